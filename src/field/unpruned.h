#pragma once

#include "karst/field/generator.h"

namespace karst {

/// One that evaluates every voxel, to the same result: the plain version, for tests and benchmarks.
[[nodiscard]] Generator unpruned(const Generator& generator);

}  // namespace karst
