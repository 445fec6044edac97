// Lists the voxels of a volume that can show in a sprite, each with its open faces. A face is open if it
// touches air, a partial block, or another material that can be seen through. Buried sections are skipped
// whole. Near liquids that have levels, faces are also open above a neighbour's level.
#include "karst/sprite/look_map.h"

#include "voxel/liquid_cells.h"

namespace karst {
namespace {

constexpr Box neighbourhood = Box::cube({-1, -1, -1}, 3);

/// Without a liquid that is drawn with no level.
LiquidCell as_drawn(LiquidCell cell, const LookMap& looks) {
    if (cell == LiquidCell{cell.id}) return cell;
    return looks.has_level(cell.liquid != air ? cell.liquid : cell.id) ? cell : LiquidCell{cell.id};
}

/// What takes up the width of a voxel: its liquid if it shares one, and otherwise its material.
struct Filling {
    MaterialId id;
    int height;

    explicit Filling(LiquidCell cell)
        : id(cell.liquid != air ? cell.liquid : cell.id), height(drawn_height_of(cell.fill)) {}

    [[nodiscard]] bool is_low() const { return height < Liquid::full; }
    [[nodiscard]] SpriteVoxel at(VoxelPos p) const {
        return {.position = glm::dvec3(p.vec()) + 0.5,
                .index = id,
                .drop = static_cast<std::uint8_t>(Liquid::full - height)};
    }
};

/// Finds the visible voxels of a volume, a section at a time.
class SurfaceFinder {
public:
    SurfaceFinder(const Volume& volume, const LookMap& looks) : volume_(volume), looks_(looks) {}

    void add_section(const Section& section, VoxelPos corner, SpriteVoxels& found) {
        bool buried = true;
        bool has_levels = false;
        for_each_voxel(neighbourhood, [&](VoxelPos step) {
            const VoxelPos p = corner + step.vec() * section_side;
            const Chunk& chunk = volume_.chunk(chunk_of(p));
            const int index = child_index(p.x, p.y, p.z, 4);
            const Section& beside = chunk.ids.section(index);
            buried = buried && beside.uniform() && !opens(section.get(0), beside.get(0));
            has_levels = has_levels || has_liquid_levels(chunk, index);
            sections_[place_of(step.vec())] = &beside;
            chunks_[place_of(step.vec())] = &chunk;
        });
        if (buried && !has_levels) return;
        section.unpack(ids_);
        corner_ = corner;
        for_each_voxel(Box::cube({}, section_side), [&](VoxelPos p) {
            const MaterialId id = at(p);
            if (id == air) return;
            if (has_levels) {
                add_with_levels(p, found);
            } else if (const std::uint8_t open = open_faces(p, id); may_show(p, id, open)) {
                found.push_back({glm::dvec3(corner.vec() + p.vec()) + 0.5, id, open});
            }
        });
    }

private:
    static int place_of(glm::ivec3 step) { return 13 + step.x + 3 * step.y + 9 * step.z; }

    /// From the section's corner, and at most one voxel outside it.
    [[nodiscard]] MaterialId at(VoxelPos p) const {
        const int index = Section::index_of(p.x, p.y, p.z);
        const glm::ivec3 step = p.vec() >> 4;
        return step == glm::ivec3(0) ? ids_[index] : sections_[place_of(step)]->get(index);
    }

    [[nodiscard]] bool are_one(MaterialId id, MaterialId other) const {
        return id == other || looks_.joins(id, other);
    }

    [[nodiscard]] bool opens(MaterialId id, MaterialId neighbour) const {
        if (neighbour == air) return true;
        const Cover cover = looks_.cover(neighbour);
        return cover == Cover::part || (cover == Cover::see_through && !are_one(id, neighbour));
    }

    [[nodiscard]] std::uint8_t open_faces(VoxelPos p, MaterialId id) const {
        unsigned open = 0;
        for (int face = 0; face < 6; ++face) {
            if (opens(id, at(p + normal_of(static_cast<Face>(face))))) open |= 1u << face;
        }
        return static_cast<std::uint8_t>(open);
    }

    [[nodiscard]] bool lies_in_crease(VoxelPos p, MaterialId id) const {
        bool open = false;
        for_each_voxel(neighbourhood, [&](VoxelPos step) { open = open || opens(id, at(p + step.vec())); });
        return open;
    }

    [[nodiscard]] bool may_show(VoxelPos p, MaterialId id, std::uint8_t open) const {
        return open != 0 || (looks_.cover(id) == Cover::small && lies_in_crease(p, id));
    }

    [[nodiscard]] LiquidCell cell_at(VoxelPos p) const {
        return as_drawn(liquid_cell(*chunks_[place_of(p.vec() >> 4)], local_of(corner_ + p.vec())), looks_);
    }

    [[nodiscard]] SpriteVoxel among_levels(VoxelPos p, Filling own) const {
        SpriteVoxel voxel = own.at(corner_ + p.vec());
        unsigned open = 0;
        for (int number = 0; number < 6; ++number) {
            const auto face = static_cast<Face>(number);
            const Filling other(cell_at(p + normal_of(face)));
            bool shows = face == Face::pos_y ? own.is_low() : other.is_low();
            if (opens(own.id, other.id)) {
                shows = true;
            } else if (number / 2 != 1 && are_one(own.id, other.id)) {
                shows = other.height < own.height;
                if (shows)
                    voxel.covered[number / 4 * 2 + number % 2] = static_cast<std::uint8_t>(other.height);
            }
            if (shows) open |= 1u << number;
        }
        voxel.open_faces = static_cast<std::uint8_t>(open);
        return voxel;
    }

    /// A voxel has one depth, so of a block and its liquid, the one that is listed later is drawn over the
    /// other.
    void add_with_levels(VoxelPos p, SpriteVoxels& found) const {
        const auto add = [&](Filling filling) {
            const SpriteVoxel voxel = among_levels(p, filling);
            if (may_show(p, voxel.index, voxel.open_faces)) found.push_back(voxel);
        };
        const LiquidCell cell = cell_at(p);
        const Filling filling(cell);
        const bool is_shallow = 2 * filling.height < Liquid::full;
        if (is_shallow) add(filling);
        if (cell.liquid != air && (filling.is_low() || opens(cell.id, cell.liquid)))
            add(Filling(LiquidCell{cell.id}));
        if (!is_shallow) add(filling);
    }

    const Volume& volume_;
    const LookMap& looks_;
    std::array<const Section*, 27> sections_{};
    std::array<const Chunk*, 27> chunks_{};  // That hold those.
    VoxelPos corner_{};
    Section::Values ids_{};
};

}  // namespace

SpriteVoxels visible_voxels(const Volume& volume, const LookMap& looks) {
    SpriteVoxels found;
    SurfaceFinder finder(volume, looks);
    for (const ChunkPos position : volume.chunk_positions()) {
        for (int s = 0; s < 64; ++s) {
            const Section& section = volume.chunk(position).ids.section(s);
            if (!section.is(air))
                finder.add_section(section, voxel_at(position) + child_offset(s) * section_side, found);
        }
    }
    return found;
}

SpriteVoxels loose_voxels(const Volume& volume, const LookMap* looks) {
    SpriteVoxels all;
    volume.for_each_solid([&](VoxelPos p, MaterialId id) {
        LiquidCell cell = liquid_cell(volume.chunk(chunk_of(p)), local_of(p));
        if (looks != nullptr) cell = as_drawn(cell, *looks);
        if (cell.liquid != air) all.push_back({glm::dvec3(p.vec()) + 0.5, id});
        all.push_back(Filling(cell).at(p));
    });
    return all;
}

}  // namespace karst
