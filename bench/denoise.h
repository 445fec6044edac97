// The `denoise/*` rows.
#pragma once

#include "benchmarks.h"

namespace karst::bench {

void add_denoising(Benchmarks& all);

}  // namespace karst::bench
