#include "karst/save/check.h"

#include <fmt/core.h>

#include "input.h"
#include "terminal.h"

namespace karst::app {
namespace {

struct CheckOptions {
    InputOptions input;
    bool repair = false;
};

/// Spares each later run the work. A world that needs its host's generator is left to that host.
void save_coarse_levels(const std::string& path) {
    Result<World> world = World::open(path);
    if (!world || world->unsaved()) return;
    if (const Result<> saved = world->save(); !saved) warn(saved.error().message);
}

void run_check(const CheckOptions& options) {
    const std::string& path = options.input.path;
    const SaveReport report = must(options.repair ? repair_save(path) : check_save(path));
    for (const std::string& line : report.damage) fmt::print("{}\n", printable(line));
    if (report.damage.empty()) {
        fmt::print("{}: sound, with {} edited chunks\n", printable(path), report.edited_chunks);
    } else if (options.repair) {
        save_coarse_levels(path);
        fmt::print(
            "{}: repaired, with {} edited chunks. Damaged chunks are as they were generated. The original is "
            "{}\n",
            printable(path), report.edited_chunks, printable(report.original.string()));
    } else {
        std::fflush(stdout);
        const std::size_t more = report.damage.size() - 1;
        throw std::runtime_error(fmt::format("{}: {}{}; --repair keeps all that is sound", path,
                                             report.damage.back(),
                                             more > 0 ? fmt::format(" (and {} more)", more) : ""));
    }
}

}  // namespace

Command check_command() {
    const auto options = std::make_shared<CheckOptions>();
    using Text = const std::string&;
    const OptionGroup own{
        "Options",
        {{"WORLD", "FILE", "A .karst world", [=](Text text) { options->input.path = text; }},
         {"--repair", "", "Rewrite it with all that is sound, and keep the original as WORLD.damaged",
          [=](Text) { options->repair = true; }}}};
    return {"check",
            "Verify a saved world",
            "Example:\n  karst check home.karst",
            {own, common_options(options->input)},
            [=] { run_check(*options); }};
}

}  // namespace karst::app
