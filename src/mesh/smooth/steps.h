// The steps of making a smooth mesh, which "mesher.cpp" runs.
//
// The cubes that are marched are those of the dual grid (Schaefer and Warren, 2004): each corner of a cell
// has one, between the centres of the eight cells round it. A corner belongs to the finest chunk that touches
// it, and among equals to the one with the greatest position.
//
// A plan lists the regular cubes, which are marched a brick at a time. A patch is marched one cube at a time,
// so its cells may be of two levels. A coarse cell then stands at several of a cube's corners, and some of
// its edges are one and the same.
#pragma once

#include <functional>

#include "karst/mesh/smooth.h"
#include "mesh/smooth/field.h"
#include "mesh/smooth/masks.h"

namespace karst::smooth {

/// A brick's part in the solid surface. Vertices come by axis and then by bit, and triangles by bit.
struct PlannedBrick {
    glm::ivec3 brick;
    std::uint64_t cubes;  ///< The corners whose cubes have surface, and only cells of the chunk's level.
    std::array<std::uint64_t, 3>
        edges;  ///< For each axis, the cells with a vertex between them and the one before.
    std::array<std::uint8_t, 64> cases;
    std::uint32_t first_vertex, first_index;
};

struct Plan {
    Masks solid;
    std::vector<PlannedBrick> bricks{};  ///< By Y, then Z, then X, so a cube needs no vertex of a later one.
    std::uint32_t vertex_count = 0, index_count = 0;
    std::vector<glm::ivec3> seam_corners{};  ///< Those whose cubes have surface and a coarser cell.
};

[[nodiscard]] Plan plan_solid(const Field& field, Masks solid);

/// For rays, among chunks of one level: the cubes of all the corners in some bricks, whichever chunk they
/// belong to.
[[nodiscard]] Plan plan_all_corners(Masks solid, const std::function<bool(glm::ivec3)>& wants_brick);

/// The chunk's corners that touch both a liquid and a cell that neither solid nor liquid fills. `low` is from
/// `add_levels`, or null.
[[nodiscard]] std::vector<glm::ivec3> liquid_corners(const Field& field, const Masks& solid,
                                                     const Masks& liquid, const Masks* low);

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

/// As `Field::distance` gives them, in the order of `child_index`.
using BrickDistances = std::array<std::int16_t, 64>;

/// The bricks that `crossing_of` may read for the plan's edges. Each is from -1 to 16.
[[nodiscard]] std::vector<glm::ivec3> bricks_to_read(const Plan& plan);

[[nodiscard]] BrickDistances read_distances(const Field& field, const Masks& solid, glm::ivec3 brick);

/// Fills the plan's vertices and indices, which come first in the mesh. It must have room for them.
/// "gpu/shaders/raster/march.comp" does the same.
void march(const Field& field, const Plan& plan, const ChunkLight* light, SmoothMesh& mesh);

/// Lays out a plan as shading/smooth_words.h says. `patches` is the rest of the mesh, indexed as in the
/// whole.
[[nodiscard]] std::vector<std::uint32_t> write_words(const Field& field, const Plan& plan,
                                                     const ChunkLight* light, const SmoothMesh& patches);

/// Where the solid surface passes between two cells of any levels. The gradient is in X, Y and Z.
[[nodiscard]] Crossing solid_crossing(const Field& field, const CellPair& pair);

/// Appends the solid surface in the cubes that join the chunk to coarser ones.
void add_seams(const Field& field, std::span<const glm::ivec3> corners, const ChunkLight* light,
               SmoothMesh& mesh);

/// Appends the surface of liquids. `solid` is from `cells_in_state`.
void add_liquids(const Field& field, const Masks& solid, const ChunkLight* light, SmoothMesh& mesh);

}  // namespace karst::smooth
