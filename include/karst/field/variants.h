// Scattering several variants of an item.
#pragma once

#include <vector>

#include "karst/field/shape.h"

namespace karst::field {

/// As `scatter` of one item, at the same places, but each place gets one of up to 64 `variants` at random.
/// A variant that is listed twice is twice as common, and an empty one leaves its places free.
/// Shapes that come straight from `tree` or `stamp` cost as much time as one of them would, as long as their
/// boxes hold no more than 2^26 voxels together.
[[nodiscard]] Shape scatter(const std::vector<Shape>& variants, const Scatter& options);

}  // namespace karst::field
