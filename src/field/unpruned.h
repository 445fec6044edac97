// A reference generator, for checking and timing the pruning of tapes.
#pragma once

#include "karst/field/generator.h"

namespace karst {

/// A generator that gives the same chunks, but evaluates every voxel and skips nothing. Tests and benchmarks
/// compare against it.
[[nodiscard]] Generator unpruned(const Generator& generator);

}  // namespace karst
