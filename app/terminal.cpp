#include "terminal.h"

#include <fmt/core.h>

#include <cstdio>

#include "platform.h"

namespace karst::app {
namespace {

int progress_lines = 0;

}  // namespace

std::string printable(std::string_view text, std::string_view kept) {
    std::string shown;
    for (const char c : text) {
        const auto code = static_cast<unsigned char>(c);
        shown += (code < ' ' || code == 127) && kept.find(c) == std::string_view::npos
                     ? fmt::format("\\x{:02x}", code)
                     : std::string(1, c);
    }
    return shown;
}

std::string shell_word(std::string_view text) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:";
    if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) return std::string(text);
    std::string quoted = "'";
    for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return quoted + "'";
}

void report(std::string_view message) {
    std::fprintf(stderr, "karst: %s\n", printable(message, "\t").c_str());
}

void note(std::string_view message) {
    report(fmt::format("note: {}", message));
}

void warn(std::string_view message) {
    report(fmt::format("warning: {}", message));
}

ProgressLine::ProgressLine(const char* work)
    : work_(work), on_terminal_(progress_lines++ == 0 && errors_go_to_a_terminal()) {}

ProgressLine::~ProgressLine() {
    --progress_lines;
    if (shown_ != start_) std::fputs("\r\033[K", stderr);
}

void ProgressLine::show(float done) {
    if (!on_terminal_ || done <= 0) return;
    const Clock::time_point now = Clock::now();
    if (now - shown_ < std::chrono::milliseconds(200) && done < 1) return;
    shown_ = now;
    const double left = std::chrono::duration<double>(now - start_).count() * (1 - done) / done;
    const std::string line =
        done < 1 ? fmt::format("{}: {:.0f}%, {:.0f} s left", work_, 100 * done, left) : "Finishing";
    std::fprintf(stderr, "\r%s\033[K", line.c_str());
}

}  // namespace karst::app
