// Turns some or all of a world's instances into the volumes that renderers draw.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "karst/voxel/models.h"

namespace karst {

/// An entry of `Models::instances`.
using InstanceEntry = std::pair<const InstanceId, Instance>;

/// The volumes that the `chosen` instances show at a frame, in their order. An instance's children are not
/// among them unless they are chosen too. Fails as `Models::at_frame` does.
[[nodiscard]] Result<std::vector<PlacedVolume>> pose_instances(const Models& models,
                                                               std::span<const InstanceEntry* const> chosen,
                                                               int frame);

}  // namespace karst
