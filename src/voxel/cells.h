#pragma once

#include "karst/core/box.h"
#include "karst/voxel/section.h"

namespace karst {

/// Calls `visit(VoxelPos corner)` for each aligned cube that meets `box`. `side` is a power of two.
template <class Visit>
void for_each_cell(const Box& box, int side, Visit visit) {
    if (box.empty()) return;
    for (int z = box.min.z & -side; z < box.max.z; z += side) {
        for (int y = box.min.y & -side; y < box.max.y; y += side) {
            for (int x = box.min.x & -side; x < box.max.x; x += side) visit(VoxelPos{x, y, z});
        }
    }
}

[[nodiscard]] constexpr Box grown(const Box& box, glm::ivec3 margin) {
    return {box.min - margin, box.max + margin};
}

/// An empty box stays empty.
[[nodiscard]] constexpr Box grown(const Box& box, int margin) {
    return box.empty() ? box : grown(box, glm::ivec3(margin));
}

[[nodiscard]] constexpr Box section_box(ChunkPos chunk, int section) {
    return Box::cube(voxel_at(chunk) + child_offset(section) * section_side, section_side);
}

/// The positions, as a box, of the chunks of a level that meet a region of the world.
[[nodiscard]] inline Box chunks_meeting(const Box& region, int level = 0) {
    const Box box = intersection(region, Box::world());
    if (box.empty()) return {};
    const int shift = chunk_shift + level;
    return {VoxelPos::from(box.min.vec() >> shift), VoxelPos::from(((box.max.vec() - 1) >> shift) + 1)};
}

/// The number of voxels in a box, as a double because the world has 2^93.
inline double voxel_count(const Box& box) {
    const glm::dvec3 size(box.size());
    return size.x * size.y * size.z;
}

}  // namespace karst
