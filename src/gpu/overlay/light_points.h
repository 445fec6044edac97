// Chooses the points at which a frame measures the light, for a host and for particles.
#pragma once

#include "gpu/overlay/cell_table.h"
#include "gpu/overlay/point_index.h"
#include "karst/gpu/renderer.h"

namespace karst::gpu {

inline constexpr std::size_t most_asked_points = 1024, most_light_points = CellTable::capacity;

struct LightPoints {
    std::vector<Spot> spots;  ///< Those that were asked for, in their order, and then the particles'.
    /// The spot that lights each. It is -1 deep inside voxels, and where no spot was left to give.
    std::vector<int> of_particles;
    std::vector<std::uint64_t> cells;  ///< The key of the cell that each of the particles' spots serves...
    CellTable of_cells;                ///< ...and the reverse.
};

/// Particles that are close together share a spot, unless a voxel or the edge of the sun's shadow lies
/// between them. They are grouped more and more coarsely until there are about `wanted` groups. `to_sun` is
/// zero if there is no sun.
[[nodiscard]] LightPoints place_light_points(const Frame& frame, std::span<const glm::dvec3> asked,
                                             std::size_t wanted, glm::vec3 to_sun);

/// For each spot, one of the last frame whose light it can go on from, or -1.
[[nodiscard]] std::vector<int> earlier_spots(const LightPoints& now, const LightPoints& last,
                                             const Snapshot& voxels);

}  // namespace karst::gpu
