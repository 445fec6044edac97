// The `karst` program. It runs one command, and turns any exception into a line on standard error and an exit
// status: 2 for wrong usage, and 1 for any other failure.
#include <cstdio>
#include <new>

#include "command.h"
#include "input.h"
#include "platform.h"
#include "terminal.h"

int main(int argc, char** argv) {
    using namespace karst::app;
    prepare_process();
    try {
        run_command_line(
            {view_command(), render_command(), info_command(), convert_command(), edit_command(),
             check_command(), upgrade_command(), serve_command(), invite_command(), gpu_command()},
            argc, argv);
        if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return 0;
        report("cannot write to standard output");
    } catch (const UsageError& error) {
        report(error.what());
        return 2;
    } catch (const std::bad_alloc&) {
        report("out of memory");
    } catch (const std::exception& error) {
        report(message_with_advice(error));
    }
    return 1;
}
