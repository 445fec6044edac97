// Which cubes a chunk marches. They are those of the dual grid (Schaefer and Warren, 2004): each corner of a
// cell has one, between the centres of the eight cells round it. A corner belongs to the finest chunk that
// touches it, and among equals to the one with the greatest position.
#pragma once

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

/// The chunk's corners that touch both a liquid and a cell that is neither liquid nor solid.
[[nodiscard]] std::vector<glm::ivec3> liquid_corners(const Field& field, const Masks& solid,
                                                     const Masks& liquid);

}  // namespace karst::smooth
