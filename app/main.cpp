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
        run_command_line({view_command(), render_command(), info_command(), convert_command(), edit_command(),
                          check_command(), upgrade_command()},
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
