// Signal handling, and the settings of the process that must be made before any thread starts.
#include "platform.h"

#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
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

void note_interrupt(int signal) {
    interrupting_signal = signal;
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

void prepare_to_serve() {
    // A file or a socket would take the number of a closed stream, and the log would then be written into it.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
    }
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGINT, note_interrupt);
    std::signal(SIGTERM, note_interrupt);
    // Under nohup it goes on when its terminal closes.
    if (std::signal(SIGHUP, note_interrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
}

bool asked_to_stop() {
    return interrupting_signal != 0;
}

bool write_error_without_waiting(std::string_view text) {
    constexpr std::size_t room_in_a_ready_pipe = 4096;
    pollfd stream{STDERR_FILENO, POLLOUT, 0};
    return poll(&stream, 1, 0) == 1 && stream.revents == POLLOUT &&
           write(STDERR_FILENO, text.data(), std::min(text.size(), room_in_a_ready_pipe)) > 0;
}

bool errors_go_to_a_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

}  // namespace karst::app
