// Lists the voxels of a volume that can show in a sprite, each with its open faces. A face is open if it
// touches air, a partial block, or another material that can be seen through. Buried sections are skipped
// whole.
#include "karst/sprite/look_map.h"

namespace karst {
namespace {

constexpr Box neighbourhood = Box::cube({-1, -1, -1}, 3);

/// Finds the visible voxels of a volume, a section at a time.
class SurfaceFinder {
public:
    SurfaceFinder(const Volume& volume, const LookMap& looks) : volume_(volume), looks_(looks) {}

    void add_section(const Section& section, VoxelPos corner, SpriteVoxels& found) {
        bool buried = true;
        for_each_voxel(neighbourhood, [&](VoxelPos step) {
            const VoxelPos p = corner + step.vec() * section_side;
            const Section& beside = volume_.chunk(chunk_of(p)).ids.section(child_index(p.x, p.y, p.z, 4));
            buried = buried && beside.uniform() && !opens(section.get(0), beside.get(0));
            sections_[place_of(step.vec())] = &beside;
        });
        if (buried) return;
        section.unpack(ids_);
        for_each_voxel(Box::cube({}, section_side), [&](VoxelPos p) {
            const MaterialId id = at(p);
            if (id == air) return;
            const std::uint8_t open = open_faces(p, id);
            if (open != 0 || (looks_.cover(id) == Cover::small && lies_in_crease(p, id)))
                found.push_back({glm::dvec3(corner.vec() + p.vec()) + 0.5, id, open});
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

    [[nodiscard]] bool opens(MaterialId id, MaterialId neighbour) const {
        if (neighbour == air) return true;
        const Cover cover = looks_.cover(neighbour);
        return cover == Cover::part || (cover == Cover::see_through && neighbour != id);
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

    const Volume& volume_;
    const LookMap& looks_;
    std::array<const Section*, 27> sections_{};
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

SpriteVoxels loose_voxels(const Volume& volume) {
    SpriteVoxels all;
    volume.for_each_solid([&](VoxelPos p, MaterialId id) { all.push_back({glm::dvec3(p.vec()) + 0.5, id}); });
    return all;
}

}  // namespace karst
