// Writing files for other programs.
#pragma once

#include "sandbox/workbench.h"

namespace karst::app::sandbox {

void ask_to_export(Workbench& bench);
void ask_to_export_sprite(Workbench& bench);
void ask_to_export_replay(Workbench& bench);

}  // namespace karst::app::sandbox
