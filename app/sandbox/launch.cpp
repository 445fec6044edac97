// Starts the sandbox: reads the settings, opens the first document, runs the window, and tidies up after it.
#include "sandbox/launch.h"

#include <fmt/core.h>

#include "sandbox/files/file_actions.h"
#include "sandbox/frame_loop.h"

namespace karst::app::sandbox {
namespace {

void open_first_document(Workbench& bench, const Launch& launch) {
#if KARST_HAS_NET
    if (launch.joins()) {
        join_and_wait(bench, launch.input.path, launch.name.value_or("Player"));
        return;
    }
#endif
    show(bench, open_input(launch.input, bench.jobs));
}

/// Returns the invitation if it hosts, and otherwise nothing.
std::optional<std::string> host_if_asked([[maybe_unused]] Workbench& bench,
                                         [[maybe_unused]] const Launch& launch) {
#if KARST_HAS_NET
    if (launch.host) {
        HostOptions options{.public_address = launch.public_address};
        options.name = launch.name.value_or(options.name);
        if (!launch.host->empty()) options.address = *launch.host;
        return start_hosting(bench, options);
    }
#endif
    return std::nullopt;
}

/// What to add to an error that has ended the window.
std::string with_consequences(const std::string& cause, Workbench& bench, const Launch& launch) {
    bench.end_session();
    if (bench.document->unsaved())
        return cause + "; your unsaved work will be recovered when you start again";
    bench.document->discard();
    return launch.without_a_window(cause);
}

void start(Workbench& bench, const Launch& launch) {
    std::vector<std::string> problems;
    bench.settings = read_settings(problems);
    for (const std::string& problem : problems) bench.say(problem, true);
    if (launch.size) {
        bench.settings.width = launch.size->width;
        bench.settings.height = launch.size->height;
        bench.settings.full_screen = false;
    }
    bench.player_name = launch.name;
    bench.look.mesher = launch.mesher;
    open_first_document(bench, launch);
    Camera camera = bench.navigator.camera();
    camera.eye = launch.eye.value_or(camera.eye);
    camera.target = launch.target.value_or(camera.target);
    camera.fov_deg = launch.fov_deg.value_or(camera.fov_deg);
    or_usage_error(camera.check());
    bench.navigator.place(camera);
    bench.document->set_view({camera, bench.navigator.orbits});
    // To recover would replace the world that the user came to share. The offer waits for another start.
    if (!launch.joins() && !launch.host) bench.attempt([&] { offer_recovery(bench); });
}

}  // namespace

void launch(const Launch& launch) {
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(launch.input.threads);
    Workbench bench{.input = launch.input, .jobs = jobs.get()};
    start(bench, launch);
    const std::optional<std::string> invitation = host_if_asked(bench, launch);
    int messages = 0;
    GpuOptions options{.index = launch.gpu};
    if (launch.validate) {
        options.on_validation_message = [&](std::string_view message) {
            ++messages;
            report(message);
        };
    }
    try {
        run_window(bench, std::move(options), [&] {
            if (invitation) fmt::print("{}\n", *invitation);
            std::fflush(stdout);
        });
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(with_consequences(error.what(), bench, launch));
    }
    bench.end_session();
    bench.document->discard();
    try {
        write_settings(bench.settings);
    } catch (const std::exception& error) {
        warn(error.what());
    }
    if (messages > 0)
        throw std::runtime_error(fmt::format("the validation layer gave {} messages", messages));
}

}  // namespace karst::app::sandbox
