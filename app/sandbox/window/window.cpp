// Opens the window through SDL2, and asks for a device that can present to it.
#include "sandbox/window/window.h"

#include <SDL.h>
#include <SDL_vulkan.h>

#include <algorithm>
#include <utility>

#include "command.h"

namespace karst::app::sandbox {
namespace {

SDL_Window* open_window(const Settings& settings) {
#if !defined(_WIN32) && !defined(__APPLE__)
    const auto is_set = [](const char* name) {
        return SDL_getenv(name) != nullptr && *SDL_getenv(name) != 0;
    };
    if (!is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") && !is_set("SDL_VIDEODRIVER"))
        throw std::runtime_error("there is no display");
    if (!is_set("WAYLAND_DISPLAY")) SDL_SetHint(SDL_HINT_VIDEODRIVER, "x11");
#endif
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        throw std::runtime_error(std::string("there is no display: ") + SDL_GetError());
    SDL_Window* const window = SDL_CreateWindow(
        "Karst", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, settings.width, settings.height,
        SDL_WINDOW_VULKAN | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (window == nullptr) {
        const std::string cause = SDL_GetError();
        SDL_Quit();
        throw std::runtime_error("there is no Vulkan driver for this display (" + cause + ")");
    }
    SDL_SetWindowMinimumSize(window, 640, 400);
    return window;
}

void close_window(SDL_Window* window) {
    SDL_DestroyWindow(window);
    SDL_Quit();
}

WindowDevice open_device_for(SDL_Window* window, GpuOptions options) {
    unsigned count = 0;
    SDL_Vulkan_GetInstanceExtensions(window, &count, nullptr);
    std::vector<const char*> names(count);
    SDL_Vulkan_GetInstanceExtensions(window, &count, names.data());
    options.instance_extensions = {names.begin(), names.end()};
    return must(open_for_window(std::move(options), [&](VkInstance instance) {
        VkSurfaceKHR surface = VK_NULL_HANDLE;
        if (SDL_Vulkan_CreateSurface(window, instance, &surface) == SDL_FALSE)
            throw Exception(ErrorCode::device,
                            std::string("Vulkan cannot draw in the window: ") + SDL_GetError());
        return surface;
    }));
}

}  // namespace

Window::Window(const Settings& settings, GpuOptions options)
    : window_(open_window(settings), close_window),
      opened_(open_device_for(handle(), std::move(options))),
      swapchain_(handles_of(opened_.device), opened_.surface) {
    if (zoom() == 1 || settings.width != Settings().width || settings.height != Settings().height) return;
    SDL_Rect screen{0, 0, settings.width, settings.height};
    SDL_GetDisplayUsableBounds(SDL_GetWindowDisplayIndex(handle()), &screen);
    const glm::ivec2 enlarged(glm::vec2(settings.width, settings.height) * zoom());
    SDL_SetWindowSize(handle(), std::min(enlarged.x, screen.w), std::min(enlarged.y, screen.h));
    SDL_SetWindowPosition(handle(), SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED);
}

glm::ivec2 Window::size() const {
    glm::ivec2 size;
    SDL_GetWindowSize(handle(), &size.x, &size.y);
    return {std::max(size.x, 1), std::max(size.y, 1)};
}

glm::ivec2 Window::pixels() const {
    glm::ivec2 size;
    SDL_Vulkan_GetDrawableSize(handle(), &size.x, &size.y);
    return {std::max(size.x, 1), std::max(size.y, 1)};
}

float Window::zoom() const {
    if (pixels().x > size().x) return 1;
    if (const char* const asked = SDL_getenv("GDK_SCALE"))
        return std::clamp(static_cast<float>(SDL_atof(asked)), 1.0f, 4.0f);
    float dots_per_inch = 0;
    SDL_GetDisplayDPI(SDL_GetWindowDisplayIndex(handle()), nullptr, &dots_per_inch, nullptr);
    return std::clamp(std::floor(dots_per_inch / 96 * 2) / 2, 1.0f, 3.0f);
}

int Window::refresh_hz() const {
    SDL_DisplayMode mode{};
    return SDL_GetCurrentDisplayMode(SDL_GetWindowDisplayIndex(handle()), &mode) == 0 ? mode.refresh_rate : 0;
}

bool Window::hidden() const {
    return (SDL_GetWindowFlags(handle()) & (SDL_WINDOW_MINIMIZED | SDL_WINDOW_HIDDEN)) != 0;
}

void Window::set_title(const std::string& title) {
    if (std::exchange(title_, title) != title) SDL_SetWindowTitle(handle(), title.c_str());
}

void Window::follow(Settings& settings) {
    if (std::exchange(full_screen_, settings.full_screen) != settings.full_screen) {
        SDL_SetWindowFullscreen(handle(), full_screen_ ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
    } else if (!full_screen_) {
        settings.width = std::clamp(size().x, 320, 8192);
        settings.height = std::clamp(size().y, 200, 8192);
    }
}

}  // namespace karst::app::sandbox
