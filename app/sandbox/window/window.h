// The SDL window, with the Vulkan device and the swapchain that draw in it.
#pragma once

#include <SDL_video.h>

#include <glm/vec2.hpp>

#include "sandbox/settings.h"
#include "sandbox/window/swapchain.h"

namespace karst::app::sandbox {

/// A window, and the device that draws in it. Making one throws if there is no display or no driver.
class Window {
public:
    Window(const Settings& settings, GpuOptions options);

    [[nodiscard]] SDL_Window* handle() const { return window_.get(); }
    [[nodiscard]] const GpuDevice& device() const { return opened_.device; }
    [[nodiscard]] Swapchain& swapchain() { return swapchain_; }

    /// The size in the units of the mouse.
    [[nodiscard]] glm::ivec2 size() const;
    /// The size in pixels, which is larger on a high-density display.
    [[nodiscard]] glm::ivec2 pixels() const;
    /// The factor by which panels should be enlarged on this display.
    [[nodiscard]] float zoom() const;
    /// Of the display that it is on now, or 0 if that is unknown.
    [[nodiscard]] int refresh_hz() const;
    [[nodiscard]] bool hidden() const;

    void set_title(const std::string& title);
    /// Follows the settings into full screen and out, and notes its size in them.
    void follow(Settings& settings);

private:
    std::unique_ptr<SDL_Window, void (*)(SDL_Window*)> window_;
    WindowDevice opened_;  // The swapchain destroys its surface.
    Swapchain swapchain_;
    std::string title_;
    bool full_screen_ = false;
};

}  // namespace karst::app::sandbox
