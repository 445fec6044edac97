// Signal handling, and the settings of the process that must be made before any thread starts.
#include "platform.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/resource.h>
#endif

#include "karst/core/files.h"

namespace karst::app {
namespace {

// Very few calls are safe in a signal handler, so it only wakes a thread that does the cleaning up.
sem_t interrupted;
std::atomic<int> interrupting_signal = 0;

void on_interrupt(int signal) {
    interrupting_signal = signal;
    sem_post(&interrupted);
}

void end_when_interrupted() {
    while (sem_wait(&interrupted) != 0) {
    }
    abandon_unfinished_files();
    // Dying of the signal itself tells a shell to stop its loop too.
    std::signal(interrupting_signal, SIG_DFL);
    std::raise(interrupting_signal);
}

}  // namespace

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

void clean_up_on_interrupt() {
    sem_init(&interrupted, 0, 0);
    std::thread(end_when_interrupted).detach();
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        // One that is ignored, as under nohup, stays so.
        if (std::signal(signal, on_interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
}

bool errors_go_to_a_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

}  // namespace karst::app
