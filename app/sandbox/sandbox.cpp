// Starts the sandbox and runs its frame loop: take the events, update the camera and streaming, build the
// panels, render and present.
#include "sandbox/launch.h"

#include <SDL.h>
#include <fmt/chrono.h>

#include "karst/formats/image_file.h"
#include "karst/gpu/pacer.h"
#include "sandbox/files/file_actions.h"
#include "sandbox/input/controls.h"
#include "sandbox/panels/panels.h"
#include "sandbox/window/imgui_layer.h"

namespace karst::app::sandbox {
namespace {

/// After a longer frame, as when a shader was compiled, the camera must not leap.
constexpr double longest_step = 0.25;
constexpr double animation_frames_a_second = 10;
/// With nothing to render, a frame would otherwise take a core from the shader compiler.
constexpr Uint32 empty_frame_ms = 15;
/// How long a hidden window waits for an event. With other players it must keep up with them.
constexpr int hidden_wait_ms = 200, shared_hidden_wait_ms = 15;
constexpr int first_view_distance = 160;
constexpr auto scene_poll_interval = std::chrono::milliseconds(250);

/// The frame loop.
class Sandbox {
public:
    Sandbox(Workbench& bench, GpuOptions options)
        : bench_(bench),
          gpu_(options.index),
          window_(bench.settings, std::move(options)),
          imgui_(window_),
          renderer_(must(Renderer::create(window_.device()))),
          pacer_(window_.device().info().kind),
          controls_(bench) {
        bench.status = {window_.device().name(), window_.device().is_software()};
    }

    void run() {
        for (Clock::time_point last = Clock::now(); !bench_.wants_to_quit;) {
            const Clock::time_point now = Clock::now();
            const double seconds = std::chrono::duration<double>(now - std::exchange(last, now)).count();
            const bool hidden = window_.hidden();
            if (hidden)
                SDL_WaitEventTimeout(nullptr, bench_.session ? shared_hidden_wait_ms : hidden_wait_ms);
            take_events();
            // A host must accept no more work once the user has answered for what there is.
            if (bench_.wants_to_quit) return;
            update_sessions(seconds);
            update(std::min(seconds, longest_step));
            if (!hidden) draw(seconds);
        }
    }

private:
    void take_events() {
        SDL_Event event;
        for (bool full = false; !full && SDL_PollEvent(&event) != 0;) {
            imgui_.take(event);
            full = controls_.take(event, window_.size());
        }
    }

    void update_sessions(double seconds) {
        for (const std::shared_ptr<Session>& session : {bench_.session, bench_.joining.lock()}) {
            if (session) bench_.attempt([&] { session->update(seconds); });
        }
        if (!bench_.question || !bench_.question->is_settled || !bench_.question->is_settled()) return;
        const Action act = bench_.question->answers.at(0).act;
        bench_.question.reset();
        bench_.attempt(act);
    }

    void update(double seconds) {
        const Settings& settings = bench_.settings;
        Workbench::Status& status = bench_.status;
        const int suited_distance = status.software ? 16384 : 65536;
        status.view_distance = settings.view_distance > 0 ? settings.view_distance : suited_distance;
        controls_.tick(seconds);
        if (bench_.asks()) {
            bench_.stop_playing();
            bench_.chats = false;
        }
        if (bench_.play && !bench_.attempt([&] { bench_.play->tick(seconds); })) bench_.stop_playing();
        bench_.document->set_view({bench_.navigator.camera(), bench_.navigator.orbits});
        if (Clock::now() - last_scene_poll_ > scene_poll_interval) {
            reload_if_changed(bench_);
            last_scene_poll_ = Clock::now();
        }
        if (!bench_.look.path_traced) played_seconds_ += seconds;
        Document& document = *bench_.document;
        const bool traces = bench_.look.path_traced || bench_.look.mesher == Mesher::none;
        // Making a Minecraft world's far view would take the cores from the shaders of the first picture.
        const bool is_starting = document.source().is_minecraft && status.render.frames == 0;
        const Loader loader{bench_.navigator.focus(),
                            is_starting ? first_view_distance : status.view_distance, chunks_across(),
                            bench_.look.mesher, traces && document.scene().smooth};
        bench_.attempt([&] { document.stream(loader, animation_frame()); });
        for (const Error& problem : document.take_problems()) bench_.say(problem.message, true);
        window_.follow(bench_.settings);
    }

    /// The document's voxels, with the models that are no part of its world.
    Snapshot voxels_to_draw() {
        const Document& document = *bench_.document;
        const bool has_figures = bench_.session && bench_.session->has_figures();
        const Snapshot previous = std::exchange(with_extras_, {}).value_or(document.voxels());
        if (!bench_.play && !has_figures) return document.voxels();
        bench_.attempt([&] {
            Models models = document.scene().models;
            if (has_figures) bench_.session->show_in(models);
            if (bench_.play) bench_.play->show_in(models);
            with_extras_ = must(document.voxels().with_models(models, animation_frame(), previous));
        });
        return with_extras_.value_or(document.voxels());
    }

    /// The chunks across each level of detail. Fewer load faster and have fewer triangles, and look the same
    /// at a software driver's small resolution.
    [[nodiscard]] int chunks_across() const {
        const bool modest = bench_.status.software && !bench_.navigator.orbits;
        if (bench_.look.mesher != Mesher::none) return modest ? 6 : 12;
        return modest ? 8 : 16;
    }

    void set_title(bool compiles) {
        const Document& document = *bench_.document;
        const char* const loading = document.loading() ? " (loading)" : "";
        window_.set_title(fmt::format(
            "{}{}{}{} - Karst", printable(document.name()), document.unsaved() ? "*" : "",
            bench_.session ? bench_.session->title_note() : "", compiles ? " (preparing shaders)" : loading));
    }

    [[nodiscard]] int animation_frame() const {
        const bool has_models = !bench_.document->scene().models.instances().empty();
        return has_models ? static_cast<int>(played_seconds_ * animation_frames_a_second) : 0;
    }

    void build_editor_ui() {
        ImGui::BeginDisabled(bench_.asks());
        if (bench_.shows_panels) {
            draw_menus(bench_);
            draw_tool_panel(bench_);
            draw_view_panel(bench_);
            draw_sprite_panel(bench_);
        }
        ImGui::EndDisabled();
        if (bench_.document->locked()) return;
        Outline outline;
        bench_.tools.preview(*bench_.document, controls_.pointer(), outline);
        bench_.models.preview(*bench_.document, controls_.pointer(), outline);
        draw_outline(outline, {bench_.navigator.camera(), window_.size()});
    }

    void build_ui() {
        imgui_.begin_frame(!controls_.has_mouse() && !bench_.play);
        bench_.panel_areas.clear();
        if (bench_.play) {
            bench_.play->draw_hud();
            if (bench_.shows_panels) draw_players_panel(bench_);
        } else {
            build_editor_ui();
        }
        if (bench_.session) bench_.session->draw_overlay({bench_.navigator.camera(), window_.size()});
        draw_status(bench_);
        draw_help(bench_);
        draw_dialogs(bench_);
        bench_.closes_popup = false;
        ImGui::Render();
    }

    void configure() {
        const Settings& settings = bench_.settings;
        const bool automatic = settings.quality < 0;
        // Where the pacer may raise the quality of a software driver, it starts from the lowest by itself.
        const Quality suited = bench_.status.software && !settings.adapts_size ? Quality::low : Quality::high;
        RenderSettings render{.size = {window_.pixels().x, window_.pixels().y},
                              .method = bench_.look.method(),
                              .quality = automatic ? suited : static_cast<Quality>(settings.quality),
                              .scale = settings.scale,
                              .view = bench_.look.view,
                              .foliage = settings.foliage,
                              .shader_wait = ShaderWait::never};
        if (!settings.bloom) render.bloom = 0;
        if (!settings.adapts_eye) render.darken_stops = render.brighten_stops = 0;
        Pacing pacing{.refresh_hz = static_cast<double>(window_.refresh_hz())};
        if (!automatic) pacing.control = PacerControl::resolution;
        if (!settings.adapts_size) pacing.control = PacerControl::nothing;
        must(renderer_.configure(pacer_.fit(render, pacing)));
        bench_.status.quality = renderer_.settings().quality;
        if (std::exchange(bench_.wants_cut, false)) renderer_.cut();
    }

    void draw(double seconds) {
        build_ui();
        configure();
        const glm::uvec2 pixels = window_.pixels();
        const std::optional<VulkanTarget> target =
            window_.swapchain().acquire({pixels.x, pixels.y}, bench_.settings.vsync);
        if (!target) {
            SDL_WaitEventTimeout(nullptr, 20);
            return;
        }
        const Scene& scene = bench_.document->scene();
        must(draw_to(renderer_,
                     {voxels_to_draw(), scene, bench_.navigator.camera(), std::min(seconds, longest_step),
                      bench_.look.lighting(scene), bench_.look.exposure, &bench_.document->meshes(),
                      bench_.play ? bench_.play->particles() : std::span<const Particle>()},
                     *target));
        const RenderStats before = std::exchange(bench_.status.render, renderer_.stats());
        set_title(compiles_since(before));
        window_.swapchain().present(ImGuiLayer::draw);
        if (bench_.status.lacks_shaders()) {
            SDL_Delay(empty_frame_ms);
        } else {
            note_time(seconds);
        }
        if (std::exchange(bench_.wants_screenshot, false)) bench_.attempt([&] { take_screenshot(); });
        if (std::exchange(bench_.wants_command, false)) bench_.attempt([&] { copy_command(); });
    }

    /// A software driver finishes compiling a shader in the first frame that uses it.
    [[nodiscard]] bool compiles_since(const RenderStats& before) const {
        const Workbench::Status& status = bench_.status;
        return status.render.awaited_shaders > 0 ||
               (status.software && (before.awaited_shaders > 0 || before.shaders != status.render.shaders));
    }

    void note_time(double seconds) {
        Workbench::Status& status = bench_.status;
        const double share = status.frame_seconds > 0 ? std::min(2 * seconds, 1.0) : 1;
        status.frame_seconds += (seconds - status.frame_seconds) * share;
        // A software driver shares its cores with loading, which soon ends.
        if (!status.software || !bench_.document->loading()) pacer_.note(seconds, status.render);
    }

    void take_screenshot() {
        if (bench_.status.render.frames == 0)
            throw std::runtime_error("There is no picture to save yet, since shaders are being prepared.");
        const std::string stem = fmt::format("karst-{:%Y%m%d-%H%M%S}", fmt::localtime(std::time(nullptr)));
        std::filesystem::path path =
            outside_inputs(*bench_.document, std::filesystem::current_path()) / (stem + ".png");
        for (int copy = 2; std::filesystem::exists(path); ++copy)
            path.replace_filename(fmt::format("{}-{}.png", stem, copy));
        must(write_image(path, must(renderer_.picture()), OutputRule(OutputRule::Replace::nothing)));
        bench_.say("Saved " + path.string());
    }

    void copy_command() {
        if (bench_.document->joined())
            throw std::runtime_error("A joined world has no file to render. Export a copy first.");
        RenderSettings render = renderer_.settings();
        render.size = {window_.pixels().x, window_.pixels().y};
        std::string line = render_command_for(*bench_.document, bench_.look, bench_.navigator.camera(),
                                              render, bench_.status.view_distance, animation_frame());
        if (gpu_) line += fmt::format(" --gpu {}", *gpu_);
        SDL_SetClipboardText(line.c_str());
        fmt::print("{}\n", line);
        std::fflush(stdout);
        bench_.say(bench_.document->unsaved() ? "Copied. Save first, or the picture will lack your changes."
                                              : "Copied the command.");
    }

    Workbench& bench_;
    std::optional<int> gpu_;  // If the user chose one.
    Window window_;
    ImGuiLayer imgui_;
    Renderer renderer_;
    FramePacer pacer_;
    Controls controls_;
    std::optional<Snapshot> with_extras_;  // Of the last frame, so that its trees are used again.
    Clock::time_point last_scene_poll_;
    double played_seconds_ = 0;
};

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
        Sandbox sandbox(bench, std::move(options));
        if (invitation) {
            fmt::print("{}\n", *invitation);
            std::fflush(stdout);
        }
        sandbox.run();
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
