#pragma once

#include "karst/voxel/model.h"
#include "world/change/three_way.h"

namespace karst {

/// An asset's `present` nodes, with what was done between `before` and `after`. Nothing on a clash. In all
/// three lists, and in the result, a parent comes before its children.
[[nodiscard]] std::optional<std::vector<Instance>> merged_nodes(const std::vector<Instance>& present,
                                                                const std::vector<Instance>& before,
                                                                const std::vector<Instance>& after, Fit fit);

}  // namespace karst
