// Makes room for rubble in a liquid.
#pragma once

#include "physics/collapse/context.h"
#include "physics/collapse/task.h"

namespace karst::physics::collapse {

/// Moves the liquid in some voxels up, to where there is room. That is a commit of its own which undo passes
/// over, as it does the flow. Returns false, and changes nothing, if the liquid is shut in or there is too
/// much of it. It adds to `work` either way. Failures throw.
[[nodiscard]] bool displace_liquid(Context& context, const SparseBits& voxels, Work& work);

}  // namespace karst::physics::collapse
