// The program's only calls to the operating system. Without POSIX it lacks just its progress line.
#pragma once

namespace karst::app {

/// Call it first, before there are any threads.
void prepare_process();

[[nodiscard]] bool errors_go_to_a_terminal();

}  // namespace karst::app
