// Marching cubes one cube at a time, for cubes whose cells may be of two levels. A coarse cell then stands at
// several of a cube's corners, and some of its edges are one and the same.
#pragma once

#include <functional>

#include "karst/mesh/smooth.h"
#include "mesh/smooth/field.h"

namespace karst::smooth {

/// Two cells that share a face, of which just one is inside a surface.
struct CellPair {
    Cell low, high;
    int axis;
    bool low_is_inside;

    [[nodiscard]] const Cell& inside() const { return low_is_inside ? low : high; }
    [[nodiscard]] const Cell& outside() const { return low_is_inside ? high : low; }
    [[nodiscard]] glm::ivec3 outwards() const { return from_edge_axes({low_is_inside ? 1 : -1, 0, 0}, axis); }
    /// As a vertex's position: the point some `edge_steps` from the low cell's centre.
    [[nodiscard]] glm::ivec3 point_at(int steps) const;
};

struct PatchRules {
    std::function<bool(const Cell&)> is_inside;
    std::function<SmoothVertex(const CellPair&)> vertex_between;
};

/// Appends the surface in the cubes of some corners.
void add_patch(const Field& field, std::span<const glm::ivec3> corners, const PatchRules& rules,
               SmoothMesh& mesh);

/// The most of each channel in a cell and up to `reach` of the chunk's cells round it, as
/// `LightLevels::bytes`.
[[nodiscard]] std::uint32_t brightest_near(const ChunkLight* light, const Cell& cell, int reach);

}  // namespace karst::smooth
