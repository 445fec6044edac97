#pragma once

#include "render_options.h"

namespace karst::app {

/// Rays on the chosen device. `automatic` takes a hardware GPU if one works, and otherwise the CPU.
[[nodiscard]] TraceRays make_tracer(Device device, const Snapshot& snapshot, JobSystem* jobs);

}  // namespace karst::app
