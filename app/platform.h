// The program's only calls to the operating system. They need POSIX.
#pragma once

namespace karst::app {

/// Call it first, before there are any threads.
void prepare_process();

/// From now on Ctrl+C, and the other signals that ask a program to end, first delete its unfinished files.
void clean_up_on_interrupt();

[[nodiscard]] bool errors_go_to_a_terminal();

}  // namespace karst::app
