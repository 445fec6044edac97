#include "multiplayer/join_options.h"

#include <fmt/core.h>

#include "terminal.h"
#include "values.h"

namespace karst::app {

void JoinOptions::warn_if_given() const {
    if (given) warn("--name and --timeout are for invitations");
}

OptionGroup join_options(JoinOptions& options) {
    using Text = const std::string&;
    OptionGroup group{
        "Joining a server",
        {{"--name", "NAME", "What the server and the other players call you. Default: " + options.name,
          [&](Text text) { options.name = text; }},
         {"--timeout", "SECONDS",
          fmt::format("How long to keep trying a server that has gone or is silent. Default: {}",
                      options.timeout_seconds),
          [&](Text text) { options.timeout_seconds = parse_number(text, 0.1, 1e6); }}}};
    return group.noting([&](const Option&, Text) { options.given = true; });
}

}  // namespace karst::app
