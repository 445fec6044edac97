// Runs a command over one input or many. With many, each gets an output in one folder, and an input that
// fails does not stop the rest.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "input.h"
#include "karst/formats/output_rule.h"

namespace karst::app {

/// What a command does for each input. Its functions find the input and the output in the `InputOptions`, and
/// throw if they fail.
struct Task {
    const char* default_extension;
    OutputRule::Replace replaces;                   ///< Without --force.
    std::vector<std::filesystem::path> also_reads;  ///< Files that the command's own options name.
    /// Checks the options that are wrong for any input. It is called once, with the first output.
    std::function<void()> check_usage;
    /// Asks the rule about every file that is known to be written before the input is read.
    std::function<void(const OutputRule&)> check_outputs;
    std::function<void(const OutputRule&)> work;
    std::string
        beside_suffix{};  ///< What a second file beside each output adds to its stem, if there is one.
};

struct Batch {
    std::vector<std::string> inputs;
    std::string output;     ///< A folder, or for one input a file.
    std::string extension;  ///< From --to, with its dot. Empty if that was not given.
    bool force = false;

    /// Takes the value of --to, which must be one of `choices`, such as "png|gif".
    void choose_format(const std::string& text, const char* choices);

    /// Checks all the outputs, and then does the task for each input, with the path and the output of
    /// `options` set. Into a folder it goes on past an input that fails, and throws at the end.
    void run(InputOptions& options, const Task& task) const;
};

}  // namespace karst::app
