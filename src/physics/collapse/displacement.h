// Makes room for rubble in a liquid.
#pragma once

#include "physics/collapse/context.h"

namespace karst::physics::collapse {

/// Moves the liquid in some voxels up, to where there is room. That is a commit of its own which undo passes
/// over, as it does the flow. Returns false, and changes nothing, if the liquid is shut in or there is too
/// much of it. Failures throw.
[[nodiscard]] bool displace_liquid(Context& context, const SparseBits& voxels);

}  // namespace karst::physics::collapse
