#pragma once

#include <vector>

#include "physics/collision/geometry.h"

namespace karst::physics {

/// Keeps the few contacts that a solver needs: for each direction, the corners of their patch and the
/// deepest. A thing that is buried, and has no other way out, gets one that lifts it.
void reduce(std::vector<Contact>& contacts);

}  // namespace karst::physics
