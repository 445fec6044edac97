// The options of the commands that join a server to do one job.
#pragma once

#include "command.h"

namespace karst::app {

struct JoinOptions {
    std::string name;
    double timeout_seconds = 60;  ///< How long to wait for a server that is gone, or does not answer.
    bool given = false;           ///< Whether the command line has any of these.

    /// For an input that is no invitation.
    void warn_if_given() const;
};

/// --name and --timeout. They fill `options`, which must outlive them.
[[nodiscard]] OptionGroup join_options(JoinOptions& options);

}  // namespace karst::app
