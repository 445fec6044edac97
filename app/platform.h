// The program's only calls to the operating system. They need POSIX.
#pragma once

#include <string_view>

namespace karst::app {

/// Call it first, before there are any threads.
void prepare_process();

/// From now on Ctrl+C, and the other signals that ask a program to end, first delete its unfinished files.
void clean_up_on_interrupt();

/// For a server, before it opens any file. The signals that ask a program to end then only make
/// `asked_to_stop` true, and it does no harm if standard output or error is closed.
void prepare_to_serve();
[[nodiscard]] bool asked_to_stop();

/// Writes up to 4,096 bytes to standard error, unless that would wait for a reader. Returns whether it did.
[[nodiscard]] bool write_error_without_waiting(std::string_view text);

[[nodiscard]] bool errors_go_to_a_terminal();

}  // namespace karst::app
