// Routes each event: to play mode if that is on, then to any open dialog or panel, and otherwise to the
// camera, the tools or a command.
#include "sandbox/input/controls.h"

#include <SDL.h>
#include <imgui.h>

#include <algorithm>

#include "sandbox/files/file_actions.h"
#include "sandbox/input/commands.h"
#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

constexpr double sprint_factor = 5;

bool menu_is_open() {
    return ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopupId | ImGuiPopupFlags_AnyPopupLevel);
}

/// Whether a key moves the camera. These go by their place on the keyboard, whatever its layout.
bool moves(SDL_Scancode key) {
    constexpr std::array keys{SDL_SCANCODE_W, SDL_SCANCODE_A, SDL_SCANCODE_S,    SDL_SCANCODE_D,
                              SDL_SCANCODE_Q, SDL_SCANCODE_E, SDL_SCANCODE_SPACE};
    return std::ranges::count(keys, key) > 0;
}

bool works_in_play(std::string_view key) {
    constexpr std::array<std::string_view, 9> keys{"F1", "F2", "F5", "F11", "F12", "Return", "H", "N", "P"};
    return std::ranges::count(keys, key) > 0;
}

/// The name of a key with its modifiers, in the form of `MenuCommand::keys`.
std::string name_of(const SDL_Keysym& key) {
    const bool control = (key.mod & (KMOD_CTRL | KMOD_GUI)) != 0;
    // The number row and the brackets go by their place, since some layouts need Shift or AltGr for them.
    const bool is_latin = key.sym < 128 || (key.sym & SDLK_SCANCODE_MASK) != 0;
    const bool by_place = !is_latin || (key.scancode >= SDL_SCANCODE_1 && key.scancode <= SDL_SCANCODE_0) ||
                          key.scancode == SDL_SCANCODE_LEFTBRACKET ||
                          key.scancode == SDL_SCANCODE_RIGHTBRACKET;
    return std::string(control ? "Ctrl+" : "") + (control && (key.mod & KMOD_SHIFT) != 0 ? "Shift+" : "") +
           (by_place ? SDL_GetScancodeName(key.scancode) : SDL_GetKeyName(key.sym));
}

}  // namespace

bool Controls::on_panel() const {
    const auto holds = [&](glm::vec4 area) {
        return mouse_.x >= area.x && mouse_.y >= area.y && mouse_.x < area.z && mouse_.y < area.w;
    };
    return bench_.asks() || menu_is_open() || std::ranges::any_of(bench_.panel_areas, holds);
}

Pointer Controls::mouse() const {
    return {viewport(), mouse_, (modifiers_ & KMOD_SHIFT) != 0, (modifiers_ & KMOD_ALT) != 0};
}

std::optional<Pointer> Controls::pointer() const {
    const bool aims = button_ == SDL_BUTTON_LEFT || (button_ == 0 && mouse_.x >= 0 && !on_panel());
    return aims ? std::optional(mouse()) : std::nullopt;
}

void Controls::answer(const std::string& keys) {
    if (!bench_.question) return;
    const std::vector<Question::Answer> answers = bench_.question->answers;
    for (const Question::Answer& answer : answers) {
        const bool by_enter = (keys == "Return" || keys == "Keypad Enter") && &answer == answers.data();
        if (answer.destroys ? keys != std::string("Ctrl+") + answer.label[0] : !by_enter) continue;
        bench_.question.reset();
        answer.act();
    }
}

void Controls::escape() {
    if (menu_is_open()) {
        bench_.closes_popup = true;
        return;
    }
    if (bench_.asks() || bench_.shows_help || bench_.chats) {
        bench_.close_dialogs();
        bench_.shows_help = bench_.chats = false;
        return;
    }
    if (bench_.play || bench_.look.mode == ViewMode::render) {
        bench_.stop_playing();
        bench_.leave_render_view();
    } else {
        bench_.editor->escape();
    }
}

bool Controls::run_command(const std::string& keys, bool is_repeat) {
    const auto commands = menu_commands();
    const auto command = std::ranges::find(commands, keys, &MenuCommand::keys);
    if (keys.empty() || command == commands.end()) return false;
    if (is_repeat && !command->repeats) return true;
    if (bench_.play && !keys.starts_with("Ctrl+") && !works_in_play(keys)) return true;
    const bool resizes_brush = (keys == "[" || keys == "]") && bench_.tools.tool == Tool::draw;
    if (button_ == SDL_BUTTON_LEFT && !resizes_brush) release();
    if (keys.starts_with("Ctrl+") && keys != "Ctrl+S") bench_.stop_playing();
    command->run(bench_);
    if (bench_.play) {
        release();
        held_.clear();
    }
    return true;
}

void Controls::take_plain_key(const std::string& key) {
    for (const ToolChoice& choice : tool_keys()) {
        if (key == choice.key && button_ != SDL_BUTTON_LEFT) bench_.choose(choice);
    }
    const Ray ray = mouse().ray();
    if (const Hit hit = key == "F" ? bench_.document->voxels().trace(ray) : Hit()) {
        // A parallel view keeps its direction, and moves sideways instead.
        if (bench_.navigator.orthographic)
            bench_.navigator.go_to(bench_.navigator.perspective().eye + ray.at(hit.distance) -
                                   bench_.navigator.focus());
        bench_.navigator.look_at(ray.at(hit.distance));
        bench_.navigator.orbits = true;
    }
}

bool Controls::take_key(const SDL_KeyboardEvent& event) {
    const SDL_Keysym& key = event.keysym;
    const std::string name = name_of(key);
    const bool pressed = event.state == SDL_PRESSED;
    const bool has_field = bench_.prompt || (bench_.form && !bench_.question);
    const bool typing = has_field || (!bench_.question && (bench_.chats || ImGui::GetIO().WantTextInput) &&
                                      name != "Ctrl+S" && name != "Ctrl+Q");
    modifiers_ = key.mod;
    if (!pressed) held_.erase(key.scancode);
    if (pressed && event.repeat == 0 && key.sym == SDLK_ESCAPE && (bench_.asks() || bench_.chats || !typing))
        escape();
    // Letters reach the panels as text, which is queued. Other keys are seen only if a frame finds them down.
    if (typing) return key.sym < ' ' || key.sym > '~' || (key.mod & KMOD_CTRL) != 0;
    if (!pressed) return false;
    if (bench_.question) {
        if (event.repeat == 0) answer(name);
        return true;
    }
    if (bench_.play) {
        run_command(name, event.repeat != 0);
    } else if (moves(key.scancode) && !name.starts_with("Ctrl+")) {
        held_.insert(key.scancode);
        tapped_.insert(key.scancode);
    } else if (!run_command(name, event.repeat != 0) && event.repeat == 0) {
        take_plain_key(name);
    }
    return bench_.asks() || bench_.chats;
}

bool Controls::press(const SDL_MouseButtonEvent& event) {
    if (button_ != 0) return false;
    mouse_ = {event.x, event.y};
    if (on_panel()) return true;
    button_ = event.button;
    // What a notice asked for is most likely being done now.
    if (button_ == SDL_BUTTON_LEFT)
        std::erase_if(bench_.notices, [](const Notice& notice) { return notice.seconds_shown > 1; });
    if (button_ != SDL_BUTTON_LEFT) {
        SDL_SetRelativeMouseMode(SDL_TRUE);
    } else if (bench_.look.mode == ViewMode::render) {
        focus_at(bench_, mouse_);
    } else {
        // The tools work on the frame that was clicked on.
        if (const FrameRange frames = Timeline::frames(bench_.editor->objects);
            frames.first < frames.last && bench_.timeline.plays)
            bench_.timeline.step(bench_.editor->objects, 0);
        bench_.editor->press(mouse(), (modifiers_ & (KMOD_CTRL | KMOD_GUI)) != 0);
    }
    return false;
}

void Controls::move(const SDL_MouseMotionEvent& event) {
    const glm::dvec2 moved(event.xrel, event.yrel);
    const bool pans =
        button_ == SDL_BUTTON_MIDDLE || (bench_.navigator.orbits && (modifiers_ & KMOD_SHIFT) != 0);
    if (button_ == 0 || button_ == SDL_BUTTON_LEFT) {
        mouse_ = {event.x, event.y};
        if (bench_.editor->active()) bench_.editor->drag(mouse());
    } else if (pans) {
        bench_.navigator.pan(moved / window_.y);
    } else {
        bench_.look_around(moved);
    }
}

void Controls::release() {
    if (std::exchange(button_, 0) == SDL_BUTTON_LEFT) {
        bench_.editor->release(mouse());
    } else if (SDL_GetRelativeMouseMode() == SDL_TRUE && !bench_.play) {
        SDL_SetRelativeMouseMode(SDL_FALSE);
        SDL_WarpMouseInWindow(nullptr, static_cast<int>(mouse_.x), static_cast<int>(mouse_.y));
    }
}

void Controls::roll(int notches) {
    Navigator& navigator = bench_.navigator;
    if (button_ == SDL_BUTTON_RIGHT && !navigator.orbits) {
        navigator.speed =
            std::clamp(navigator.speed * std::pow(1.3f, static_cast<float>(notches)), 1.0f, 5000.0f);
    } else if (!on_panel()) {
        navigator.zoom(notches);
    }
}

bool Controls::take(const SDL_Event& event) {
    bool for_panels = false;
    bench_.attempt([&] {
        if (bench_.play && bench_.play->take(event)) return;
        switch (event.type) {
            case SDL_QUIT: quit(bench_); break;
            case SDL_KEYDOWN:
            case SDL_KEYUP: for_panels = take_key(event.key); break;
            case SDL_MOUSEBUTTONDOWN: for_panels = press(event.button); break;
            case SDL_MOUSEBUTTONUP:
                for_panels = button_ == 0;
                if (event.button.button == button_) release();
                break;
            case SDL_MOUSEMOTION: move(event.motion); break;
            case SDL_MOUSEWHEEL: roll(event.wheel.y); break;
            case SDL_DROPFILE:
                take_dropped(bench_, std::unique_ptr<char, void (*)(void*)>(event.drop.file, SDL_free).get());
                break;
            case SDL_WINDOWEVENT:
                if (event.window.event == SDL_WINDOWEVENT_LEAVE && button_ == 0) mouse_ = glm::dvec2(-1);
                if (event.window.event == SDL_WINDOWEVENT_FOCUS_LOST) release();
                break;
            default: break;
        }
    });
    return for_panels;
}

void Controls::tick(double seconds) {
    const auto down = [&](int key) { return held_.contains(key) || tapped_.contains(key) ? 1 : 0; };
    const glm::dvec3 wish(down(SDL_SCANCODE_D) - down(SDL_SCANCODE_A),
                          std::max(down(SDL_SCANCODE_E), down(SDL_SCANCODE_SPACE)) - down(SDL_SCANCODE_Q),
                          down(SDL_SCANCODE_W) - down(SDL_SCANCODE_S));
    tapped_.clear();
    bench_.navigator.move(wish, seconds * ((modifiers_ & KMOD_SHIFT) != 0 ? sprint_factor : 1));
    if (button_ != SDL_BUTTON_LEFT) return;
    bench_.attempt([&] { bench_.editor->tick(mouse(), seconds); });
}

}  // namespace karst::app::sandbox
