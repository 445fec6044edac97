// Judges the sites of the backlog.
#pragma once

#include "physics/collapse/context.h"
#include "physics/collapse/task.h"

namespace karst::physics::collapse {

/// Takes all the sites that wait, drops what has come loose there, and breaks what is overloaded. What a
/// break cuts loose is left to the next survey.
Task survey(Context& context);

}  // namespace karst::physics::collapse
