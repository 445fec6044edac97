// The commands of the `karst` program, and its two kinds of failure. Commands describe their options as data,
// so that only command_line.cpp compiles the parser.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "karst/core/result.h"

namespace karst::app {

/// Wrong usage: exit status 2. Any other exception is bad input or a failed read or write: status 1.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// As `karst::must`, with the error's message after `prefix`.
template <class T>
T must(Result<T> result, const std::string& prefix) {
    if (!result) result.error().message.insert(0, prefix);
    return karst::must(std::move(result));
}

/// Returns the value, or throws the error as a `UsageError`.
template <class T>
T or_usage_error(Result<T> result) {
    if (!result) throw UsageError(result.error().message);
    return karst::must(std::move(result));
}

struct Option {
    std::string names;  ///< Such as "-o,--output". Without dashes it is positional, and required unless in
                        ///< [brackets]. One that ends in "..." takes many values.
    std::string value;  ///< How help shows the value. Empty for a flag. One in [brackets] may be left out.
    std::string help;
    /// Called for each use of the option, in order. Throws `UsageError`.
    std::function<void(const std::string&)> set;
};

struct OptionGroup {
    std::string title;
    std::vector<Option> options;

    /// Calls `note(option, text)` too, after each use of any of the options.
    OptionGroup& noting(const std::function<void(const Option&, const std::string&)>& note) {
        for (Option& option : options) {
            option.set = [note, plain = option](const std::string& text) {
                plain.set(text);
                note(plain, text);
            };
        }
        return *this;
    }
};

struct Command {
    std::string name, summary, examples;
    std::vector<OptionGroup> groups;
    std::function<void()> run;
};

[[nodiscard]] Command view_command();
[[nodiscard]] Command render_command();
[[nodiscard]] Command info_command();
[[nodiscard]] Command convert_command();
[[nodiscard]] Command edit_command();
[[nodiscard]] Command check_command();
[[nodiscard]] Command upgrade_command();
[[nodiscard]] Command serve_command();
[[nodiscard]] Command invite_command();
[[nodiscard]] Command gpu_command();

/// Runs the command that the arguments name, or prints help.
void run_command_line(const std::vector<Command>& commands, int argc, const char* const* argv);

}  // namespace karst::app
