// Parses the command line with CLI11, from the commands' descriptions of their options, and runs the command
// that is named.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "command.h"
#include "karst/core/version.h"

namespace karst::app {
namespace {

void add_option(CLI::App& app, const std::string& group, const Option& option) {
    if (option.value.empty()) {
        app.add_flag_callback(
               option.names, [&] { option.set(""); }, option.help)
            ->group(group)
            ->disable_flag_override();
        return;
    }
    const auto set_each = [&](const CLI::results_t& values) {
        try {
            for (const std::string& value : values) option.set(value);
        } catch (const UsageError& error) {
            throw UsageError(
                fmt::format("{}: {}", option.names.substr(option.names.find(',') + 1), error.what()));
        }
        return true;
    };
    const bool optional = option.names.starts_with('[');
    const std::string names = optional ? option.names.substr(1, option.names.size() - 2)
                                       : option.names.substr(0, option.names.find("..."));
    CLI::Option* const added = app.add_option(names, set_each, option.help)->option_text(option.value);
    if (option.names.starts_with('-')) {
        added->group(group)->take_all();
        if (option.value.starts_with('[')) added->expected(0, 1);
    } else {
        added->required(!optional)->option_text(" ");
        if (option.names.ends_with("...")) added->expected(1, -1)->allow_extra_args()->take_all();
    }
}

/// Words the commonest mistakes better than CLI11 does.
std::string describe(const CLI::ParseError& error, const CLI::App& app) {
    std::string message = error.what();
    if (message.ends_with("missing")) {
        return message.substr(0, message.find(':')) +
               " needs a value; in a script, put quotes around one that starts with #";
    }
    const std::vector<std::string> extra = app.remaining(true);
    if (extra.empty()) return message;
    if (extra[0].starts_with('-')) return fmt::format("there is no option {}", extra[0]);
    if (app.get_subcommands().empty()) return fmt::format("there is no command '{}'", extra[0]);
    return fmt::format("'{}' is one argument too many", extra[0]);
}

}  // namespace

void run_command_line(const std::vector<Command>& commands, int argc, const char* const* argv) {
    CLI::App app("Karst, a voxel engine.", "karst");
    app.set_version_flag("--version", fmt::format("karst {}", version()), "Print the version and exit");
    app.footer("Run 'karst COMMAND --help' for a command's options and examples.");
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app.require_subcommand(0, 1);
    for (const Command& command : commands) {
        CLI::App* const sub = app.add_subcommand(command.name, command.summary)->group("Commands");
        sub->footer(command.examples);
        for (const OptionGroup& group : command.groups) {
            for (const Option& option : group.options) add_option(*sub, group.title, option);
        }
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        const auto chosen = app.get_subcommands();
        if (error.get_exit_code() != 0) {
            throw UsageError(fmt::format("{} (see 'karst {}--help')", describe(error, app),
                                         chosen.empty() ? "" : chosen[0]->get_name() + " "));
        }
        app.exit(error);
        return;
    }
    const auto command =
        std::ranges::find_if(commands, [&](const Command& c) { return app.got_subcommand(c.name); });
    if (command == commands.end())
        throw UsageError("name a command, such as view or render (see 'karst --help')");
    command->run();
}

}  // namespace karst::app
