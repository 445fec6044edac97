// Each frame takes the events, updates the camera and streaming, builds the panels, draws one of the three
// views, and presents.
#include "sandbox/frame_loop.h"

#include <SDL.h>
#include <fmt/chrono.h>

#include "karst/formats/image_file.h"
#include "sandbox/files/file_actions.h"
#include "sandbox/input/controls.h"
#include "sandbox/input/view_commands.h"
#include "sandbox/panels/panels.h"
#include "sandbox/view/lit_view.h"
#include "sandbox/view/plain_view.h"
#include "sandbox/window/imgui_layer.h"

namespace karst::app::sandbox {
namespace {

/// After a longer frame, as when a shader was compiled, the camera must not leap.
constexpr double longest_step = 0.25;
/// With nothing to render, a frame would otherwise take a core from the shader compiler.
constexpr Uint32 empty_frame_ms = 15;
/// How long a hidden window waits for an event. With other players it must keep up with them.
constexpr int hidden_wait_ms = 200, shared_hidden_wait_ms = 15;
/// A view that is made on the CPU rests once it has been still for so many frames, and then wakes this often.
constexpr int frames_before_rest = 4, resting_wait_ms = 50;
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
          lit_view_(window_, bench),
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
        controls_.set_window(window_.size(), window_.zoom());
        SDL_Event event;
        for (bool full = false; !full && SDL_PollEvent(&event) != 0;) {
            imgui_.take(event);
            full = controls_.take(event);
            still_frames_ = 0;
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
        if (!bench_.document->loading() && std::exchange(bench_.plays_when_loaded, false))
            bench_.attempt([&] { view_commands::switch_play(bench_); });
        if (bench_.awaits_asset) bench_.attempt([&] { show_arrived_asset(bench_); });
        if (bench_.still) bench_.attempt([&] { finish_saving_picture(bench_); });
        if (bench_.asks()) {
            bench_.stop_playing();
            bench_.chats = false;
        }
        if (bench_.play && !bench_.attempt([&] { bench_.play->tick(seconds); })) bench_.stop_playing();
        bench_.document->set_view({bench_.navigator.perspective(), bench_.navigator.orbits});
        if (Clock::now() - last_scene_poll_ > scene_poll_interval) {
            reload_if_changed(bench_);
            last_scene_poll_ = Clock::now();
        }
        Document& document = *bench_.document;
        // A path tracer would start again with each frame of an animation.
        const bool is_path_traced = bench_.look.mode == ViewMode::render ||
                                    (bench_.look.mode == ViewMode::lit && bench_.look.path_traced);
        const int frame = bench_.timeline.advance(document, is_path_traced ? 0 : seconds);
        bench_.attempt([&] { document.stream(loader(), frame); });
        for (const Error& problem : document.take_problems()) bench_.say(problem.message, true);
        const Box bounds = document.asset() ? document.voxels().bounds() : Box();
        const glm::dvec3 half = glm::dvec3(bounds.size()) / 2.0;
        bench_.navigator.clearance =
            document.asset() ? glm::distance(bench_.navigator.focus(), glm::dvec3(bounds.min.vec()) + half) +
                                   glm::length(half)
                             : 0;
        window_.follow(bench_.settings);
    }

    [[nodiscard]] Loader loader() const {
        const Document& document = *bench_.document;
        const bool is_lit = bench_.look.mode == ViewMode::lit;
        const Mesher mesher = is_lit ? bench_.look.mesher : Mesher::none;
        if (document.asset()) return {bench_.navigator.focus(), first_view_distance, 6, mesher, false};
        const bool traces = bench_.look.path_traced || mesher == Mesher::none;
        // Making a Minecraft world's far view would take the cores from the shaders of the first picture.
        const bool is_starting = document.source().is_minecraft && is_lit && bench_.status.render.frames == 0;
        return {bench_.navigator.focus(), is_starting ? first_view_distance : bench_.status.view_distance,
                chunks_across(), mesher, traces && document.scene().smooth};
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

    void build_editor_ui() {
        if (bench_.look.mode != ViewMode::render) {
            bench_.attempt([&] {
                overlay_ = bench_.editor->preview(controls_.viewport(), controls_.pointer());
                bench_.timeline.show_onion_skins(bench_.editor->objects, overlay_);
                show_empty_plane();
            });
            draw_overlay(overlay_, controls_.viewport());
        }
        if (!bench_.shows_panels) return;
        if (bench_.look.mode == ViewMode::modelling) draw_compass(controls_.viewport());
        ImGui::BeginDisabled(bench_.asks());
        draw_menus(bench_, overlay_.readout);
        draw_tool_panel(bench_);
        draw_side_panel(bench_);
        draw_timeline(bench_);
        ImGui::EndDisabled();
    }

    /// The lit view has no grid of its own, and with nothing in it would give no sense of where drawing
    /// falls.
    void show_empty_plane() {
        if (bench_.look.mode != ViewMode::lit || !bench_.document->voxels().bounds().empty()) return;
        const DrawingPlane& plane = bench_.tools.plane;
        overlay_.space = {};
        overlay_.add_grid(unit(plane.axis) * double(plane.level), plane.axis, 16);
    }

    /// The largest rectangle of the picture's shape between the panels.
    void place_render_frame() {
        const glm::vec2 window(window_.size());
        glm::vec2 low(0);
        glm::vec2 high = window;
        if (bench_.shows_panels) {
            low = {em(tool_panel_width + 2 * panel_margin), ImGui::GetFrameHeight() + em(panel_margin)};
            high -= glm::vec2(em(side_panel_width + 2 * panel_margin), em(2.8f));
        }
        const glm::vec2 shape(bench_.document->picture().size.width, bench_.document->picture().size.height);
        const glm::vec2 fits = glm::max(high - low, 16.0f) / shape;
        const glm::vec2 half = glm::max(shape * std::min(fits.x, fits.y) / 2.0f, 1.0f);
        bench_.render_frame = glm::round(glm::vec4((low + high) / 2.0f - half, (low + high) / 2.0f + half));
    }

    void build_ui() {
        imgui_.begin_frame(!controls_.has_mouse() && !bench_.play);
        bench_.panel_areas.clear();
        overlay_ = {};
        if (bench_.play) {
            bench_.play->draw_hud();
            if (bench_.shows_panels) draw_players_panel(bench_);
        } else {
            build_editor_ui();
        }
        if (bench_.session) bench_.session->draw_overlay(controls_.viewport());
        draw_status(bench_);
        draw_help(bench_);
        run_deferred();
        draw_dialogs(bench_);
        run_deferred();
        place_render_frame();
        bench_.closes_popup = false;
        ImGui::Render();
    }

    void run_deferred() {
        for (const Action& act : std::exchange(bench_.deferred, {})) bench_.attempt(act);
    }

    /// Returns whether the picture is new.
    bool update_plain_view() {
        const Document& document = *bench_.document;
        const Settings& settings = bench_.settings;
        const std::function<void(Models&)> figures = figures_of(bench_);
        const DrawingPlane& plane = bench_.tools.plane;
        PlainView::Request request{figures ? std::nullopt : std::optional(document.version()),
                                   bench_.navigator.camera(),
                                   {window_.pixels().x, window_.pixels().y},
                                   settings.edges};
        if (settings.grid && (document.asset() || plane.only || bench_.navigator.orbits))
            request.grid = {plane.axis, plane.level};
        const Volume* const volume = bench_.editor->objects.target().volume();
        if (settings.dims_others && bench_.tools.tool != Tool::object && bench_.tools.tool != Tool::pick &&
            !bench_.timeline.plays && bench_.editor->objects.chosen().size() == 1)
            request.focus = volume;
        request.phantoms = overlay_.phantoms;
        return plain_view_.update(extras_.added_to(document, figures, {}, {}), document.scene(),
                                  std::move(request), bench_.jobs);
    }

    bool update_render_view() {
        const glm::ivec2 pixels = window_.pixels();
        const glm::vec4 frame =
            bench_.render_frame * (static_cast<float>(pixels.x) / static_cast<float>(window_.size().x));
        const Document& document = *bench_.document;
        const bool is_new = render_view_.update(document,
                                                {document.version(), bench_.navigator.camera(),
                                                 bench_.look.lighting(document.scene()), pixels, frame},
                                                bench_.jobs);
        bench_.status.refined = render_view_.progress();
        return is_new;
    }

    /// It may be null if it has failed.
    std::shared_ptr<const Image> picture_from_cpu() {
        const bool is_plain = bench_.look.mode != ViewMode::render;
        bench_.attempt([&] {
            if (is_plain ? update_plain_view() : update_render_view()) still_frames_ = 0;
        });
        return is_plain ? plain_view_.picture() : render_view_.picture();
    }

    void draw(double seconds) {
        const Clock::time_point start = Clock::now();
        build_ui();
        if (std::exchange(bench_.wants_new_views, false)) {
            lit_view_.forget();
            plain_view_ = {};
            render_view_ = {};
            extras_ = {};
        }
        const bool is_lit = bench_.look.mode == ViewMode::lit;
        if (bench_.look.mode != ViewMode::render) render_view_.pause();
        bench_.status.is_buried =
            is_buried(bench_.document->voxels(), bench_.document->scene(), bench_.navigator.camera());
        // Someone who comes from the modelling view can go on working in it until the lit one is ready.
        const bool stands_in = is_lit && plain_view_.picture() &&
                               (bench_.status.lacks_shaders() || bench_.status.render.frames == 0);
        if (stands_in) lit_view_.draw(nullptr, overlay_.phantoms, seconds);
        const std::shared_ptr<const Image> picture = is_lit && !stands_in ? nullptr : picture_from_cpu();
        const glm::uvec2 pixels = window_.pixels();
        const std::optional<VulkanTarget> target =
            window_.swapchain().acquire({pixels.x, pixels.y}, bench_.settings.vsync);
        if (!target) {
            SDL_WaitEventTimeout(nullptr, 20);
            return;
        }
        if (is_lit && !stands_in) {
            lit_view_.draw(&*target, overlay_.phantoms, seconds);
        } else {
            window_.swapchain().show(
                picture ? picture : std::make_shared<Image>(Image::from_srgb8(1, 1, {{0, 0, 0, 255}})));
        }
        set_title(is_lit && lit_view_.compiles());
        window_.swapchain().present(ImGuiLayer::draw);
        if (std::exchange(bench_.wants_screenshot, false))
            bench_.attempt([&] { take_screenshot(picture ? *picture : lit_view_.picture()); });
        if (std::exchange(bench_.wants_command, false)) bench_.attempt([&] { copy_command(); });
        if (!is_lit) rest(Clock::now() - start);
        if (is_lit && bench_.status.lacks_shaders()) SDL_Delay(empty_frame_ms);
    }

    /// Where nothing holds frames to the display's rate, a still picture would take a whole core.
    void rest(Clock::duration spent) {
        using namespace std::chrono;
        const bool is_busy =
            controls_.is_busy() || bench_.session || bench_.timeline.plays || bench_.document->loading();
        const int wait_ms = ++still_frames_ > frames_before_rest && !is_busy
                                ? resting_wait_ms
                                : 1000 / std::max(window_.refresh_hz(), 60);
        const auto left = wait_ms - duration_cast<milliseconds>(spent).count();
        if (left > 0) SDL_WaitEventTimeout(nullptr, static_cast<int>(left));
    }

    void take_screenshot(const Image& picture) {
        const std::string stem = fmt::format("karst-{:%Y%m%d-%H%M%S}", fmt::localtime(std::time(nullptr)));
        std::filesystem::path path =
            outside_inputs(*bench_.document, std::filesystem::current_path()) / (stem + ".png");
        for (int copy = 2; std::filesystem::exists(path); ++copy)
            path.replace_filename(fmt::format("{}-{}.png", stem, copy));
        must(write_image(path, picture, OutputRule(OutputRule::Replace::nothing)));
        bench_.say("Saved " + path.string());
    }

    void copy_command() {
        if (bench_.document->joined())
            throw std::runtime_error("A joined world has no file to render. Export a copy first.");
        RenderSettings render = lit_view_.settings();
        render.size = {window_.pixels().x, window_.pixels().y};
        const int frame =
            bench_.document->asset() ? Timeline::frame(bench_.editor->objects) : bench_.document->frame();
        std::string line = render_command_for(*bench_.document, bench_.look, bench_.navigator.camera(),
                                              render, bench_.status.view_distance, frame);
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
    LitView lit_view_;
    PlainView plain_view_;
    RenderView render_view_;
    Extras extras_;  // For the modelling view.
    Controls controls_;
    Overlay overlay_;
    Clock::time_point last_scene_poll_;
    int still_frames_ = 0;
};

}  // namespace

void run_window(Workbench& bench, GpuOptions options, const Action& on_open) {
    Sandbox sandbox(bench, std::move(options));
    on_open();
    sandbox.run();
}

}  // namespace karst::app::sandbox
