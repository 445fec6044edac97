// Handles the mouse and the keyboard outside the panels.
#pragma once

#include <SDL_events.h>

#include <set>

#include "sandbox/workbench.h"

namespace karst::app::sandbox {

/// Turns SDL events into camera moves, strokes and commands. It takes events in order, so a slow frame loses
/// no part of a stroke.
class Controls {
public:
    explicit Controls(Workbench& bench) : bench_(bench) {}

    /// Its size is in the units of the mouse.
    void set_window(glm::dvec2 size, double zoom) { std::tie(window_, zoom_) = std::tie(size, zoom); }
    [[nodiscard]] Viewport viewport() const { return {bench_.navigator.camera(), window_, zoom_}; }

    /// Returns whether the panels must see a frame before the next event.
    bool take(const SDL_Event& event);
    /// Once a frame, after the events.
    void tick(double seconds);

    /// Whether a drag that began in the world is under way.
    [[nodiscard]] bool has_mouse() const { return button_ != 0; }
    /// Nothing while the pointer is on a panel, or steers the camera.
    [[nodiscard]] std::optional<Pointer> pointer() const;
    /// Whether a key or a button is held that changes something in every frame.
    [[nodiscard]] bool is_busy() const { return button_ != 0 || !held_.empty(); }

private:
    [[nodiscard]] Pointer mouse() const;
    [[nodiscard]] bool on_panel() const;
    bool take_key(const SDL_KeyboardEvent& event);
    void answer(const std::string& keys);
    /// Returns whether the keys are those of a command.
    bool run_command(const std::string& keys, bool is_repeat = false);
    void take_plain_key(const std::string& key);
    void escape();
    bool press(const SDL_MouseButtonEvent& event);
    void move(const SDL_MouseMotionEvent& event);
    void release();
    void roll(int notches);

    Workbench& bench_;
    glm::dvec2 window_{1}, mouse_{-1};
    double zoom_ = 1;
    int button_ = 0, modifiers_ = 0;
    std::set<int> held_, tapped_;  // Scancodes; the second are those pressed since the last frame.
};

}  // namespace karst::app::sandbox
