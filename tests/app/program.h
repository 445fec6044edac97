#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include "support/drivers.h"
#include "support/scratch_folder.h"

namespace karst::test {

/// Runs the karst program as a script would, in a folder of its own. What it prints goes to "out" and "err".
class ProgramTest : public testing::Test {
protected:
    /// The exit status, or -1 after a signal.
    int shell(const std::string& command) {
        const int status =
            std::system(fmt::format("cd '{}' && export XDG_CONFIG_HOME='{}' && ({}) >out 2>err",
                                    (folder / "").string(), (config / "").string(), command)
                            .c_str());
        return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    }

    int run(const std::string& arguments) {
        return shell(fmt::format("{} '{}' {}", environment, KARST_PROGRAM, arguments));
    }

    testing::AssertionResult said(const std::string& words) {
        return testing::AssertionResult(folder.read("err").find(words) != std::string::npos)
               << folder.read("err");
    }

    ScratchFolder folder, config;
    std::string environment;  ///< Words for the shell, before the program's name.
};

}  // namespace karst::test
