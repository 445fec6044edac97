// Typed integer coordinates. Space is right-handed with Y up, and its unit is one voxel.
// Plain values, for any thread.
#pragma once

#include <compare>
#include <cstdint>
#include <glm/vec3.hpp>

namespace karst {

// In voxels. A chunk is 2^`chunk_shift` wide.
inline constexpr int brick_side = 4;
inline constexpr int section_side = 16;
inline constexpr int chunk_side = 64;
inline constexpr int chunk_shift = 6;

/// The world spans [-world_limit, world_limit) on each axis.
inline constexpr std::int32_t world_limit = 1 << 30;

/// A point of the grid that `Space` names. Points of different grids do not convert implicitly.
template <class Space>
struct GridPos {
    std::int32_t x = 0, y = 0, z = 0;

    static constexpr GridPos from(glm::ivec3 v) { return {v.x, v.y, v.z}; }
    [[nodiscard]] constexpr glm::ivec3 vec() const { return {x, y, z}; }

    friend constexpr auto operator<=>(const GridPos&, const GridPos&) = default;
    friend constexpr GridPos operator+(GridPos p, glm::ivec3 d) { return {p.x + d.x, p.y + d.y, p.z + d.z}; }
    friend constexpr GridPos operator-(GridPos p, glm::ivec3 d) { return {p.x - d.x, p.y - d.y, p.z - d.z}; }
    friend constexpr glm::ivec3 operator-(GridPos a, GridPos b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
};

/// A voxel of the world. Voxel (i, j, k) covers [i, i + 1) on each axis.
using VoxelPos = GridPos<struct VoxelSpace>;
/// A chunk of the world.
using ChunkPos = GridPos<struct ChunkSpace>;
/// A voxel of a chunk, from 0 to 63 on each axis.
using LocalPos = GridPos<struct LocalSpace>;

constexpr ChunkPos chunk_of(VoxelPos p) {
    return {p.x >> chunk_shift, p.y >> chunk_shift, p.z >> chunk_shift};
}

constexpr LocalPos local_of(VoxelPos p) {
    return {p.x & (chunk_side - 1), p.y & (chunk_side - 1), p.z & (chunk_side - 1)};
}

constexpr VoxelPos voxel_at(ChunkPos chunk, LocalPos local = {}) {
    return {chunk.x * chunk_side + local.x, chunk.y * chunk_side + local.y, chunk.z * chunk_side + local.z};
}

/// A side of a voxel, named by its outward normal.
enum class Face : std::uint8_t { neg_x, pos_x, neg_y, pos_y, neg_z, pos_z, none };

/// The outward unit normal; zero for `Face::none`.
constexpr glm::ivec3 normal_of(Face face) {
    const int axis = static_cast<int>(face) / 2;
    const int sign = static_cast<int>(face) % 2 * 2 - 1;
    return {axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0};
}

}  // namespace karst
