// The window's frame loop.
#pragma once

#include "karst/gpu/device.h"
#include "sandbox/workbench.h"

namespace karst::app::sandbox {

/// Opens the window, calls `on_open`, and runs until the user quits. Throws if the window or its device
/// fails.
void run_window(Workbench& bench, GpuOptions options, const Action& on_open);

}  // namespace karst::app::sandbox
