// Makes a body of terrain that has come loose.
#pragma once

#include "physics/collapse/context.h"
#include "physics/collapse/loose_parts.h"

namespace karst::physics::collapse {

/// The body is prepared a section at a time while the part still stands, and one commit then exchanges the
/// two. If an edit has meanwhile touched the part in a way that may hold it up, this does nothing and sets
/// `is_stale`.
Task lift(Context& context, FrozenGround& ground, const LoosePart& part, bool& is_stale);

}  // namespace karst::physics::collapse
