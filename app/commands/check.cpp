// `karst check`: verifies a saved world, and with --repair rewrites it without its damaged records.
#include "karst/save/check.h"

#include <fmt/core.h>

#include "input.h"
#include "platform.h"
#include "terminal.h"

namespace karst::app {
namespace {

struct CheckOptions {
    std::string path;
    bool repair = false;
};

/// Brings a repaired world's coarse levels up to date and saves them, so that later runs need not. A world
/// that needs its host's generator cannot be opened here, and is left as it is.
void save_coarse_levels(const std::string& path) {
    Result<World> world = open_saved_world(path);
    if (!world) return;
    const Result<> saved = world->unsaved() ? Result<>() : world->save();
    if (!saved) warn(saved.error().message);
    warn_of_problems(*world);
    if (!saved) world->discard_and_close();  // The coarse levels are not the user's work.
}

void run_check(const CheckOptions& options) {
    refuse_invitation(options.path);
    clean_up_on_interrupt();
    const std::string& path = options.path;
    SaveReport report = must(options.repair ? repair_save(path) : check_save(path));
    if (!report.notices.empty() && has_unsaved_work(path).value_or(false))
        report.notices.back() += recovery_advice;
    std::ranges::for_each(report.notices, warn);
    for (const std::string& line : report.damage) std::puts(printable(line).c_str());
    if (report.damage.empty()) {
        fmt::print("{}: sound, with {} edited chunks\n", printable(path), report.edited_chunks);
    } else if (options.repair) {
        save_coarse_levels(path);
        const std::string summary = fmt::format(
            "{}: repaired, with {} edited chunks. Damaged chunks are as they were generated. The original is "
            "{}",
            path, report.edited_chunks, report.original.string());
        std::puts(printable(summary).c_str());
        // The repair has happened, so the exit status must not say that it failed.
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) note(summary);
        std::clearerr(stdout);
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
        {{"WORLD", "FILE", "A .karst world", [=](Text text) { options->path = text; }},
         {"--repair", "", "Rewrite it with all that is sound, and keep the original as WORLD.damaged",
          [=](Text) { options->repair = true; }}}};
    return {"check", "Verify a saved world", "Example:\n  karst check home.karst", {own}, [=] {
                run_check(*options);
            }};
}

}  // namespace karst::app
