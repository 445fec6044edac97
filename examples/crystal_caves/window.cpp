#include "window.h"

#include <SDL.h>
#include <karst/core/color.h>

#include <algorithm>

using namespace karst;

namespace {

SDL_Window* open_window() {
    SDL_Window* const window = SDL_Init(SDL_INIT_VIDEO) != 0
                                   ? nullptr
                                   : SDL_CreateWindow("", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, 960,
                                                      540, SDL_WINDOW_RESIZABLE);
    if (window == nullptr) throw std::runtime_error(std::string("there is no window: ") + SDL_GetError());
    SDL_SetRelativeMouseMode(SDL_TRUE);
    return window;
}

Renderer open_renderer() {
    const GpuDevice device = must(GpuDevice::open());
    // Frames that are read back would otherwise wait for new shaders, in the middle of the game.
    return must(
        Renderer::create(device, {.size = device.is_software() ? ImageSize{320, 180} : ImageSize{960, 540},
                                  .quality = device.is_software() ? Quality::low : Quality::high,
                                  .shader_wait = ShaderWait::first_frame}));
}

}  // namespace

Window::Window() : window_(open_window(), SDL_DestroyWindow), renderer_(open_renderer()) {}

std::optional<Input> Window::input() {
    input_.jump = input_.dig = false;
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
        const SDL_Keycode key = event.type == SDL_KEYDOWN ? event.key.keysym.sym : SDLK_UNKNOWN;
        if (event.type == SDL_QUIT || key == SDLK_ESCAPE) return std::nullopt;
        input_.jump |= key == SDLK_SPACE;
        input_.dig |= event.type == SDL_MOUSEBUTTONDOWN;
        if (event.type != SDL_MOUSEMOTION) continue;
        input_.view.yaw_deg -= 0.2 * event.motion.xrel;
        input_.view.pitch_deg = std::clamp(input_.view.pitch_deg + 0.2 * event.motion.yrel, -60.0, 80.0);
    }
    const Uint8* const down = SDL_GetKeyboardState(nullptr);
    input_.walk = {down[SDL_SCANCODE_D] - down[SDL_SCANCODE_A], down[SDL_SCANCODE_W] - down[SDL_SCANCODE_S]};
    input_.run = down[SDL_SCANCODE_LSHIFT] != 0;
    input_.jump |= down[SDL_SCANCODE_SPACE] != 0;
    input_.dig |= SDL_GetMouseState(nullptr, nullptr) != 0;
    return input_;
}

void Window::show(const Game& game, double seconds) {
    must(renderer_.draw({game.voxels(), game.scene(), game.camera(), seconds}));
    const Image picture = must(renderer_.picture());
    std::vector<Srgb8> pixels(picture.pixels().size());
    std::ranges::transform(picture.pixels(), pixels.begin(), [](glm::vec4 pixel) { return to_srgb8(pixel); });
    const std::unique_ptr<SDL_Surface, void (*)(SDL_Surface*)> surface(
        SDL_CreateRGBSurfaceWithFormatFrom(pixels.data(), picture.width(), picture.height(), 24,
                                           3 * picture.width(), SDL_PIXELFORMAT_RGB24),
        SDL_FreeSurface);
    SDL_BlitScaled(surface.get(), nullptr, SDL_GetWindowSurface(window_.get()), nullptr);
    SDL_UpdateWindowSurface(window_.get());
    SDL_SetWindowTitle(window_.get(), (game.status() + " - Crystal Caves").c_str());
}
