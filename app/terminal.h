// Messages and the progress line on standard error, and the escaping that makes a file's name safe to print.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace karst::app {

/// Control characters and invalid UTF-8, which a file's name may hold, become visible escapes, but for the
/// characters in `kept`.
[[nodiscard]] std::string printable(std::string_view text, std::string_view kept = "");

/// As one word of a POSIX shell, quoted if it has to be. It is printable, whatever the text holds.
[[nodiscard]] std::string shell_word(std::string_view text);

/// With each invitation in it cut short, since that holds a secret.
[[nodiscard]] std::string without_secrets(std::string_view text);

/// Prints "karst: MESSAGE" on standard error, without secrets. `note` and `warn` add a word of their own
/// before the message.
void report(std::string_view message);
void note(std::string_view message);
void warn(std::string_view message);

/// Shows the share done and the time left, on a terminal only. It erases itself.
/// One that is made while another lives shows nothing.
class ProgressLine {
public:
    explicit ProgressLine(const char* work);
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    void show(float done);

private:
    using Clock = std::chrono::steady_clock;
    const char* work_;
    bool on_terminal_;
    Clock::time_point start_ = Clock::now(), shown_ = start_;
};

}  // namespace karst::app
