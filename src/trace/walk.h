// One ray at a time. The SIMD kernel and the shader take the same steps, but for shortcuts within a leaf.
//
// The grid is mirrored so that the ray points up every axis (an idea from dubiousconst282's guide to
// sparse 64-trees). Each step looks the ray's voxel up from the grid, finds an empty box ahead of it, and
// leaves that box through exactly one face. The voxel is kept in integers and never moves back, so
// rounding can neither stall a ray nor leak it through a wall.
#pragma once

#include <cstdint>
#include <glm/geometric.hpp>
#include <optional>

#include "karst/trace/ray.h"
#include "trace/shapes/block_geometry.h"
#include "trace/tree/accel.h"

namespace karst {

/// The squared lengths between which a direction is valid.
inline constexpr float min_direction_squared = 1e-30f, max_direction_squared = 1e30f;
/// Stands in for a zero component, whose reciprocal would be infinite.
inline constexpr float min_speed = 1e-25f;
/// The last float below 1.
inline constexpr float max_fraction = 0x1.fffffep-1f;

/// Whether its direction and its length are ones that can be traced.
inline bool valid(const Ray& ray) {
    const float squared = glm::dot(ray.direction, ray.direction);
    return squared >= min_direction_squared && squared <= max_direction_squared && ray.max_distance > 0;
}

/// Where a ray is first inside the grid.
struct Entry {
    glm::dvec3 position;
    float distance;  ///< From the ray's origin.
    int axis;        ///< Of the face it came in by, or `no_axis`.
};

/// Whether a position is strictly inside the grid. False for NaN.
inline bool in_grid(glm::dvec3 p, double side) {
    return p.x > 0 && p.y > 0 && p.z > 0 && p.x < side && p.y < side && p.z < side;
}

/// Moves a ray that is not `in_grid` up to the tight box, in doubles, so that starting far away costs
/// no precision. Nothing if it does not get there.
[[nodiscard]] std::optional<Entry> enter_grid(const Accel& accel, const Ray& ray);

/// A ray in the mirrored grid.
struct Walk {
    glm::ivec3 start;    ///< The first voxel.
    glm::vec3 fraction;  ///< The origin within it.
    glm::vec3 speed;     ///< The unit direction, all positive.
    int octant;          ///< A bit for each mirrored axis.
    float limit;         ///< How far it may go.
    float skipped;       ///< The distance from the ray's origin to this one.
    int axis;            ///< As `Entry::axis`.
};

/// Nothing if the ray is invalid, never reaches the grid, or is in a medium outside it.
[[nodiscard]] std::optional<Walk> begin_walk(const Accel& accel, const Ray& ray);

/// The answer for a ray for which `begin_walk` gave nothing: a miss or, for a ray in a medium, air at once.
[[nodiscard]] Hit answer_without_walk(const Ray& ray);

/// The `Hit::part` of a walk that has stopped at a voxel with this palette entry.
[[nodiscard]] constexpr std::uint8_t part_of_entry(std::int32_t entry) {
    return (entry & wet_flag) != 0 ? liquid_part : 0;
}

/// The hit of a walk that entered the mirrored voxel `cell` along `axis`, `distance` after its start, and
/// found the palette entry `entry` there.
[[nodiscard]] Hit walk_hit(const Accel& accel, const Walk& walk, glm::ivec3 cell, int axis, float distance,
                           std::int32_t entry);

[[nodiscard]] Hit trace_one(const Accel& accel, const Ray& ray);

/// Takes a walk out of the aligned cube of 2^shift voxels around `voxel`, and on to the next voxel that is
/// not air or, if it `stops_at_once`, to the very next.
[[nodiscard]] Hit walk_beyond(const Accel& accel, const Walk& walk, VoxelPos voxel, int shift,
                              bool stops_at_once);

}  // namespace karst
