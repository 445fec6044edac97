// The block mesher keeps or culls a face whole, so a cube shows all of its side to a slab. Here it finds only
// the faces between cubes and air, and those in and around cells of boxes are cut to fit.
#include "formats/meshes/geometry/solid_faces.h"

#include <algorithm>

#include "karst/mesh/blocks.h"
#include "karst/voxel/volume.h"
#include "mesh/blocks/face_axes.h"
#include "voxel/section_masks.h"

namespace karst::meshes {
namespace {

using Quads = std::vector<BlockQuad>;

MaterialTable filled(const MaterialTable& materials) {
    MaterialTable table;
    for (std::size_t id = 1; id < materials.size(); ++id) {
        const Material& material = materials[static_cast<MaterialId>(id)];
        // What one table took, another takes.
        static_cast<void>(
            table.add(material.shape == BlockShape::cross ? material : Material{.name = material.name}));
    }
    return table;
}

/// Where a side of the cell at the origin lies along its axis.
std::uint16_t plane_of(int face) {
    return static_cast<std::uint16_t>(face % 2 * mesh_steps);
}

bool on_cell_side(const BlockQuad& quad) {
    return quad.facing < BlockQuad::towards_px_nz && quad.low[quad.facing / 2] == plane_of(quad.facing);
}

/// The parts of one side of its cell that a block fills.
Quads cover_of(const BlockType& type, int face) {
    Quads cover;
    if (type.cube) {
        BlockQuad& whole = cover.emplace_back();
        whole.low[face / 2] = plane_of(face);
        whole.size = {mesh_steps, mesh_steps};
        whole.facing = static_cast<std::uint8_t>(face);
    }
    std::ranges::copy_if(type.faces, std::back_inserter(cover),
                         [&](const BlockQuad& quad) { return quad.facing == face && on_cell_side(quad); });
    return cover;
}

/// Appends what is left of `quad` when a parallel one is cut out of it.
void subtract(BlockQuad quad, const BlockQuad& hole, Quads& rest) {
    const std::array axes{u_axis_of(quad.facing / 2), v_axis_of(quad.facing / 2)};
    const auto end_of = [&](const BlockQuad& q, int side) { return q.low[axes[side]] + q.size[side]; };
    const auto part = [&](int side, int from, int to) {
        BlockQuad cut = quad;
        cut.low[axes[side]] = static_cast<std::uint16_t>(from);
        cut.size[side] = static_cast<std::uint16_t>(to - from);
        return cut;
    };
    const auto apart = [&](int side) {
        return hole.low[axes[side]] >= end_of(quad, side) || quad.low[axes[side]] >= end_of(hole, side);
    };
    if (apart(0) || apart(1)) {
        rest.push_back(quad);
        return;
    }
    for (int side = 0; side < 2; ++side) {
        const int from = std::max(quad.low[axes[side]], hole.low[axes[side]]);
        const int to = std::min(end_of(quad, side), end_of(hole, side));
        if (quad.low[axes[side]] < from) rest.push_back(part(side, quad.low[axes[side]], from));
        if (to < end_of(quad, side)) rest.push_back(part(side, to, end_of(quad, side)));
        quad = part(side, from, to);
    }
}

Quads without(Quads quads, const Quads& holes) {
    for (const BlockQuad& hole : holes) {
        Quads rest;
        for (const BlockQuad& quad : quads) subtract(quad, hole, rest);
        quads = std::move(rest);
    }
    return quads;
}

BlockQuad placed(BlockQuad quad, glm::ivec3 cell, MaterialId material) {
    for (int axis = 0; axis < 3; ++axis)
        quad.low[axis] = static_cast<std::uint16_t>(quad.low[axis] + cell[axis] * mesh_steps);
    quad.material = material;
    return quad;
}

}  // namespace

SolidFaces::SolidFaces(const MaterialTable& materials) : types_(materials), filled_(filled(materials)) {}

bool SolidFaces::has_boxes(MaterialId id) const {
    return !types_[id].cube && filled_[id].cube;
}

void SolidFaces::add_boxes(const Volume& volume, VoxelPos voxel, Quads& quads) const {
    const MaterialId id = volume.get(voxel);
    const glm::ivec3 cell = local_of(voxel).vec();
    for (const BlockQuad& quad : types_[id].faces) {
        if (!on_cell_side(quad)) quads.push_back(placed(quad, cell, id));
    }
    for (int face = 0; face < 6; ++face) {
        const glm::ivec3 step = normal_of(static_cast<Face>(face));
        const MaterialId other = volume.get(voxel + step);
        const Quads own = cover_of(types_[id], face);
        const Quads opposite = cover_of(types_[other], face ^ 1);
        for (const BlockQuad& quad : without(own, opposite)) quads.push_back(placed(quad, cell, id));
        if (!types_[other].cube) continue;
        for (const BlockQuad& quad : without(opposite, own))
            quads.push_back(placed(quad, cell + step, other));
    }
}

Quads SolidFaces::find(const Volume& volume, ChunkPos position, SectionMask sections) const {
    BlockMesh mesh;
    mesh_blocks(Surroundings::of(volume, position), filled_, mesh,
                {.occlusion = false, .sections = sections});
    Quads quads = std::move(mesh.quads);
    std::erase_if(quads, [&](const BlockQuad& quad) { return !types_[quad.material].cube; });

    const auto boxes = [&](MaterialId id) { return has_boxes(id); };
    for (int s = 0; s < 64; ++s) {
        const Section& section = volume.chunk(position).ids.section(s);
        if ((sections >> s & 1) == 0) continue;
        if (!any_value(section, boxes)) continue;
        const VoxelPos corner = voxel_at(position) + child_offset(s) * section_side;
        for (int i = 0; i < Section::voxel_count; ++i) {
            if (boxes(section.get(i))) add_boxes(volume, corner + Section::offset_of(i), quads);
        }
    }
    return quads;
}

}  // namespace karst::meshes
