#include "platform.h"

#include <csignal>
#include <cstdlib>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#include <sys/resource.h>
#endif

namespace karst::app {

#if __has_include(<unistd.h>)
void prepare_process() {
    std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size becomes a failed write, which cleans up.
    // Mesa's device-selection layer looks for a desktop, and complains on standard error if there is none.
    if (std::getenv("XDG_RUNTIME_DIR") == nullptr) setenv("NODEVICE_SELECT", "1", 0);
#ifdef __GLIBC__
    // A heap for each thread reserves 64 MiB of address space, which many threads would take from the world.
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 2);
#endif
}

bool errors_go_to_a_terminal() {
    return isatty(STDERR_FILENO) != 0;
}
#else
void prepare_process() {}

bool errors_go_to_a_terminal() {
    return false;
}
#endif

}  // namespace karst::app
