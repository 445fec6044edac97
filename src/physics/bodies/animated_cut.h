// Takes voxels out of a model that has several frames, and keeps its animation.
#pragma once

#include "karst/voxel/model.h"
#include "physics/bodies/section_bits.h"

namespace karst::physics {

/// Whether the instance shows anything but one unchanging volume.
[[nodiscard]] bool is_animated(const ModelSet& model, const Instance& instance);

/// The model without the voxels that the instance's own frame has at `gone`. Each node loses them in all its
/// volumes, so a hole moves with its node, and no frame shows a part that has broken off.
[[nodiscard]] ModelSet without_voxels(const ModelSet& model, const Instance& instance,
                                      const SparseBits& gone);

}  // namespace karst::physics
