// Many inputs, each with an output in one folder.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "input.h"

namespace karst::app {

struct Batch {
    std::vector<std::string> inputs;
    std::string output;     ///< A folder, or for one input a file.
    std::string extension;  ///< From --to, with its dot. Empty if that was not given.

    /// Takes the value of --to, which must be one of `choices`, such as "png|gif".
    void choose_format(const std::string& text, const char* choices);

    /// Calls `work` for each input, with the path and the output of `options` set. Into a folder it goes on
    /// past one that throws, or that would replace what any input reads, and throws at the end. `check` comes
    /// first, with the first output set, for what is wrong whatever the input.
    void run(InputOptions& options, const char* default_extension, const std::function<void()>& check,
             const std::function<void()>& work) const;
};

}  // namespace karst::app
