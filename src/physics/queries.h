// The host's rays, sweeps and overlaps. Their values must have been checked.
#pragma once

#include "physics/bodies/simulation.h"

namespace karst::physics {

/// In voxels.
inline constexpr double longest_query = 4096;

[[nodiscard]] std::optional<Touch> first_on_sweep(const Simulation& simulation, const Placed& start, Vec way,
                                                  const QueryOptions& options);
[[nodiscard]] std::optional<Touch> first_on_ray(const Simulation& simulation, Vec origin, Vec way,
                                                const QueryOptions& options);
[[nodiscard]] std::vector<Touch> all_overlaps(const Simulation& simulation, const Placed& shape,
                                              const QueryOptions& options);

}  // namespace karst::physics
