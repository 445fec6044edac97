// The state of the sandbox that its input, its panels and its frame loop share.
#pragma once

#include <chrono>
#include <deque>
#include <glm/vec4.hpp>

#include "input.h"
#include "karst/formats/mesh_file.h"
#include "sandbox/editing/editor.h"
#include "sandbox/editing/palette.h"
#include "sandbox/editing/timeline.h"
#include "sandbox/multiplayer/session.h"
#include "sandbox/play/play_mode.h"
#include "sandbox/settings.h"
#include "sandbox/view/navigator.h"
#include "sandbox/view/refinement.h"
#include "sandbox/view/sprite_preview.h"
#include "sandbox/view/view_overrides.h"

namespace karst::app::sandbox {

using Clock = std::chrono::steady_clock;
using Action = std::function<void()>;

struct Notice {
    std::string text;
    bool is_error;
    double seconds_shown = 0;
};

/// A modal question. Escape closes it without an answer.
struct Question {
    struct Answer {
        std::string label;
        Action act;
        /// Whether the answer loses work. Its key is then Ctrl and its first letter, which no one presses by
        /// accident. Otherwise Enter chooses the first answer.
        bool destroys = false;
    };
    std::string text;
    std::vector<Answer> answers;
    /// If it has one, it is polled, and once it holds the first answer is chosen without the user.
    std::function<bool()> is_settled{};
};

/// A modal dialog that asks for a file, and gives its path to `accept`.
struct FilePrompt {
    std::string verb, note;
    std::filesystem::path folder;
    std::string name;
    std::function<void(const std::filesystem::path&)> accept;
    /// Only files with these extensions are listed.
    std::vector<std::string> extensions{".karst",     ".lua", ".vox", ".qb",     ".schem",       ".schematic",
                                        ".litematic", ".nbt", ".png", ".glb",    ".gltf",        ".obj",
                                        ".stl",       ".ply", ".gox", ".binvox", ".mcstructure", ".mts",
                                        ".dat",       ".mca", ".zip"};
    /// These draw inside the dialog, to the left of the list of files and under it. They may be null.
    std::function<void(FilePrompt&)> draw_beside{}, draw_below{};
};

/// What the Export dialog was last set to.
struct ExportChoice {
    std::size_t format = 0;  ///< In its list.
    bool only_selection = true, animates = true, smooth = false;
    MeshFileOptions mesh{};
    int directions = 1;
};

/// The pages of the right panel.
enum class Tab : std::uint8_t { objects, color, render, sprite, view, players };

/// All that the user is working with. Controls and panels change it, and the frame shows it.
struct Workbench {
    Settings settings;
    InputOptions input;
    JobSystem* jobs = nullptr;
    std::unique_ptr<Document> document;
    Navigator navigator;
    ToolOptions tools;
    Copied copied;
    std::unique_ptr<Editor> editor;  ///< Of the document.
    Timeline timeline;
    MaterialsInUse materials_in_use;
    MaterialId ramp_end = air;  ///< With the chosen material, it marks a run of the palette.
    /// Set in a front, side or top view: the plane to go back to once the camera is turned.
    std::optional<DrawingPlane> plane_before;
    ExportChoice export_choice;
    std::vector<std::string> accepted_losses;  ///< What the user has agreed that the `.vox` will not hold.
    /// The picture that is being rendered for a file, and what writes it.
    std::unique_ptr<Refinement> still;
    std::function<void(const Image&)> write_still;
    ViewOverrides look;
    SpritePreview sprite;
    std::shared_ptr<Session> session;  ///< Null unless the document is shared.
    /// A session that is not on show yet. It belongs to the dialog or the question that leads to it.
    std::weak_ptr<Session> joining;
    std::optional<std::string> player_name;  ///< The last that the user gave.
    std::unique_ptr<Play> play;              ///< Null while editing.
    bool has_sound = true;                   ///< False once there has proved to be no sound card.

    std::deque<Notice> notices;
    std::optional<Question> question;
    std::optional<FilePrompt> prompt;
    Action form;              ///< Draws the contents of any other modal dialog, and is null if there is none.
    bool chats = false;       ///< Whether the keys go to a line of chat.
    std::string scene_error;  ///< Stays until the scene is mended.
    std::optional<std::filesystem::file_time_type> scene_time;  ///< Of a scene file that is watched.
    bool shows_help = false, shows_panels = true, shows_sprite = true, closes_popup = false;
    bool shows_only_used = false;  ///< Of the palette.
    Tab tab = Tab::objects;
    bool had_session = false;  ///< When the tabs were last drawn.
    std::set<ObjectRef>
        toggled_rows;  ///< Those of the outliner that are not open or shut as they are at first.
    /// The rectangle of each panel in the last frame, as left, top, right and bottom.
    std::vector<glm::vec4> panel_areas;
    glm::vec4 render_frame{0, 0, 1, 1};  ///< Likewise, that of the render view's picture.
    /// What the panels have asked for. It is done once they are all drawn, since they point into the
    /// document.
    std::vector<Action> deferred;

    // Requests that the frame loop carries out. A cut drops the renderer's temporal history.
    bool wants_cut = false, wants_screenshot = false, wants_command = false, wants_to_quit = false;
    bool plays_when_loaded = false, awaits_asset = false;
    bool returns_to_picture =
        false;  ///< Whether the render view starts at the camera that the document has kept.
    bool wants_new_views = false;  ///< What the views have kept is of another document.

    /// What the frame knows, for the panels.
    struct Status {
        std::string device;
        bool software = false;
        double frame_seconds = 0;
        int view_distance = 0;
        Quality quality{};
        RenderStats render;
        float refined = 0;  ///< The share of the render view that is done.
        bool is_buried = false;

        /// Whether the last frame drew no voxels, for want of shaders. Such a frame starts the count again.
        [[nodiscard]] bool lacks_shaders() const { return render.awaited_shaders > 0 && render.frames <= 1; }
    } status;

    /// Shows a notice for a few seconds.
    void say(std::string text, bool is_error = false) {
        constexpr std::size_t most_shown = 4;
        std::erase_if(notices, [&](const Notice& notice) { return notice.text == text; });
        if (notices.size() == most_shown) notices.pop_front();
        notices.push_back({std::move(text), is_error});
    }

    /// Runs `act`, and returns whether it succeeded. A failure ends the stroke and becomes a notice.
    bool attempt(const Action& act) {
        bool succeeded = true;
        try {
            act();
        } catch (const std::exception& error) {
            succeeded = false;
            if (editor) editor->cancel();
            say(error.what(), true);
        }
        if (editor) editor->follow();
        return succeeded;
    }

    /// Defers a change, as a step of undo of its own.
    void defer_step(Action act) {
        deferred.emplace_back([this, act = std::move(act)] {
            document->begin_step();
            act();
        });
    }

    /// Whether a modal dialog is open.
    [[nodiscard]] bool asks() const { return question || prompt || form; }

    void close_dialogs() {
        question.reset();
        prompt.reset();
        form = nullptr;
    }

    void look_around(glm::dvec2 pixels) {
        constexpr double degrees_a_pixel = 0.2;
        if (const std::optional<DrawingPlane> plane = std::exchange(plane_before, {})) {
            tools.plane = *plane;
            navigator.orthographic = false;
        }
        navigator.turn(pixels * (degrees_a_pixel * settings.mouse_speed));
    }

    void stop_playing() {
        if (const std::unique_ptr<Play> ended = std::move(play)) attempt([&] { ended->store(); });
    }

    /// Stops hosting or leaves the server, without asking.
    void end_session() {
        stop_playing();
        chats = false;
        session.reset();
    }

    void look_through(const Camera& camera) {
        navigator.place(camera);
        navigator.orbits = navigator.orbits || navigator.orthographic;
    }

    void show_view(ViewMode mode) {
        if (std::exchange(look.mode, mode) == mode) return;
        wants_cut = true;
        if (mode == ViewMode::render) editor->cancel();
        const std::optional<Camera>& kept = document->picture().camera;
        if (mode == ViewMode::render && std::exchange(returns_to_picture, false) && kept) look_through(*kept);
        if (mode == ViewMode::render || tab == Tab::render)
            tab = mode == ViewMode::render ? Tab::render : Tab::objects;
    }

    void leave_render_view() {
        if (look.mode == ViewMode::render) show_view(document->asset() ? ViewMode::modelling : ViewMode::lit);
    }

    /// The render view has no tools.
    void choose(const ToolChoice& choice) {
        editor->choose(choice);
        leave_render_view();
    }
    void choose(Tool tool) { choose({"", "", tool}); }
};

}  // namespace karst::app::sandbox
