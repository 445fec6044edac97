// The block mesher keeps or culls a face whole, so a cube shows all of its side to a slab. Here it finds only
// the faces between cubes and air. Those in and around the cells that are cut, which hold boxes or some
// liquid, are cut to fit.
#include "formats/meshes/geometry/solid_faces.h"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

#include "karst/mesh/blocks.h"
#include "mesh/liquid_masks.h"
#include "mesh/vicinity.h"
#include "voxel/cells.h"
#include "voxel/liquid_rewrite.h"

namespace karst::meshes {
namespace {

using Quads = std::vector<BlockQuad>;

/// The id that the block mesher sees in a cell that is cut because of its liquid. Should a material have that
/// id too, its cells are all cut, which gives the same surface.
constexpr MaterialId cut_mark = std::numeric_limits<MaterialId>::max();

MaterialTable filled(const MaterialTable& materials) {
    MaterialTable table;
    for (std::size_t id = 1; id < std::min<std::size_t>(materials.size(), cut_mark); ++id) {
        const Material& material = materials[static_cast<MaterialId>(id)];
        // What one table took, another takes.
        static_cast<void>(
            table.add(material.shape == BlockShape::cross ? material : Material{.name = material.name}));
    }
    return table;
}

/// The outside of the matter in the cell at the origin.
struct CellShape {
    bool is_cut = false;
    Quads inner;
    std::array<Quads, 6> sides;  ///< By `Face`: those that lie on that side of the cell.

    void add(std::span<const StepBox> boxes, std::size_t index, MaterialId material) {
        Quads faces;
        add_outside_of(boxes, index, faces);
        for (BlockQuad& quad : faces) {
            quad.material = material;
            const bool on_side = quad.low[quad.facing / 2] == quad.facing % 2 * mesh_steps;
            (on_side ? sides[quad.facing] : inner).push_back(quad);
        }
    }
};

void add_placed(const Quads& faces, glm::ivec3 cell, Quads& quads) {
    for (BlockQuad quad : faces) {
        for (int axis = 0; axis < 3; ++axis)
            quad.low[axis] = static_cast<std::uint16_t>(quad.low[axis] + cell[axis] * mesh_steps);
        quads.push_back(quad);
    }
}

/// The shapes of a volume's voxels, each worked out once.
class CellShapes {
public:
    CellShapes(const BlockTypes& types, std::span<const std::vector<StepBox>> boxes, const Volume& volume)
        : types_(types), boxes_(boxes), volume_(volume) {}

    /// Whether its cells are cut, whatever liquid they hold.
    [[nodiscard]] bool is_cut(MaterialId id) const { return id == cut_mark || !boxes_of(id).empty(); }

    [[nodiscard]] bool is_cut(LiquidCell cell) const {
        return is_cut(cell.id) || partial_liquid(cell) != air;
    }

    void add_faces(VoxelPos voxel, Quads& quads) {
        const CellShape& own = at(voxel);
        const glm::ivec3 cell = local_of(voxel).vec();
        add_placed(own.inner, cell, quads);
        for (int face = 0; face < 6; ++face) {
            const glm::ivec3 step = normal_of(static_cast<Face>(face));
            const CellShape& other = at(voxel + step);
            add_placed(quads_without(own.sides[face], other.sides[face ^ 1]), cell, quads);
            if (!other.is_cut)
                add_placed(quads_without(other.sides[face ^ 1], own.sides[face]), cell + step, quads);
        }
    }

private:
    [[nodiscard]] std::span<const StepBox> boxes_of(MaterialId id) const {
        return id < boxes_.size() ? boxes_[id] : std::span<const StepBox>();
    }

    /// The liquid of a cell that is not one whole cube, or else air.
    [[nodiscard]] MaterialId partial_liquid(LiquidCell cell) const {
        if (has_level(types_[cell.id])) return is_low(cell.fill) ? cell.id : air;
        return !types_[cell.id].cube && has_level(types_[cell.liquid]) ? cell.liquid : air;
    }

    const CellShape& at(VoxelPos p) {
        const LiquidCell cell = liquid_cell(volume_.chunk(chunk_of(p)), local_of(p));
        const auto [entry, is_new] = known_.try_emplace({cell.id, cell.liquid, cell.fill});
        CellShape& shape = entry->second;
        if (!is_new) return shape;
        shape.is_cut = is_cut(cell);
        const MaterialId liquid = partial_liquid(cell);
        std::vector<StepBox> boxes(boxes_of(cell.id).begin(), boxes_of(cell.id).end());
        if (types_[cell.id].cube && liquid == air) boxes.push_back({glm::ivec3(0), glm::ivec3(mesh_steps)});
        const std::size_t of_block = boxes.size();
        const int level = drawn_height_of(cell.fill) * (mesh_steps / Liquid::full);
        if (liquid != air) boxes.push_back({glm::ivec3(0), {mesh_steps, level, mesh_steps}});
        for (std::size_t i = 0; i < boxes.size(); ++i) shape.add(boxes, i, i < of_block ? cell.id : liquid);
        return shape;
    }

    const BlockTypes& types_;
    std::span<const std::vector<StepBox>> boxes_;
    const Volume& volume_;
    std::map<std::tuple<MaterialId, MaterialId, std::uint16_t>, CellShape> known_;
};

}  // namespace

SolidFaces::SolidFaces(const MaterialTable& materials) : types_(materials), filled_(filled(materials)) {
    for (std::size_t id = 0; id < materials.size(); ++id)
        boxes_.push_back(step_boxes_of(materials[static_cast<MaterialId>(id)]));
}

Quads SolidFaces::find(const Volume& volume, ChunkPos position, SectionMask sections) const {
    CellShapes shapes(types_, boxes_, volume);
    Volume near;
    for (auto& [key, chunk] : Surroundings::of(volume, position).chunks)
        near.set_chunk(key.position, std::move(chunk));
    const Box read = grown(bounds_of(sections), 1);
    const auto needs_marks = [&](ChunkPos other, int s) {
        return has_liquid_levels(near.chunk(other), s) &&
               read.contains(VoxelPos::from((other - position) * 4 + child_offset(s)));
    };
    const Volume marked = rewritten_cells(near, needs_marks, [&](VoxelPos, LiquidCell cell) {
        return LiquidCell{shapes.is_cut(cell) ? cut_mark : cell.id};
    });

    BlockMesh mesh;
    mesh_blocks(Surroundings::of(marked, position), filled_, mesh,
                {.occlusion = false, .sections = sections});
    Quads quads = std::move(mesh.quads);
    std::erase_if(quads, [&](const BlockQuad& quad) {
        return !types_[quad.material].cube || shapes.is_cut(quad.material);
    });

    const auto is_cut = [&](MaterialId id) { return shapes.is_cut(id); };
    for (int s = 0; s < 64; ++s) {
        const Section& section = marked.chunk(position).ids.section(s);
        if ((sections >> s & 1) == 0 || !any_value(section, is_cut)) continue;
        const VoxelPos corner = voxel_at(position) + child_offset(s) * section_side;
        for (int i = 0; i < Section::voxel_count; ++i) {
            if (is_cut(section.get(i))) shapes.add_faces(corner + Section::offset_of(i), quads);
        }
    }
    return quads;
}

}  // namespace karst::meshes
