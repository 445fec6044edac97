// Play mode: turns the mouse and the keys into the actions of a `Player`, and keeps the camera at the
// player's eye.
#include "sandbox/play/play_mode.h"

#include <SDL.h>

#include <set>

#include "command.h"
#include "sandbox/play/hud.h"
#include "sandbox/play/player.h"
#include "sandbox/workbench.h"

namespace karst::app::sandbox {
namespace {

constexpr double seconds_between_blows = 0.3;

/// Connects a player to the mouse, the keys and the camera.
class PlayMode final : public Play {
public:
    explicit PlayMode(Workbench& bench)
        : bench_(bench),
          document_(*bench.document),
          sounds_(document_.scene(), bench.has_sound ? AudioOutput::device : AudioOutput::none),
          player_(document_, bench.session.get(), sounds_, bench.navigator.camera()) {
        bench.navigator.orbits = false;
        bench.look.path_traced = false;
        bench.wants_cut = true;
        SDL_SetRelativeMouseMode(SDL_TRUE);
    }
    PlayMode(const PlayMode&) = delete;
    PlayMode& operator=(const PlayMode&) = delete;
    ~PlayMode() override { SDL_SetRelativeMouseMode(SDL_FALSE); }

    bool take(const SDL_Event& event) override {
        switch (event.type) {
            case SDL_KEYDOWN: return !bench_.chats && press(event.key);
            case SDL_KEYUP: held_.erase(event.key.keysym.scancode); return false;
            case SDL_MOUSEBUTTONDOWN:
                button_ = event.button.button;
                strike();
                return true;
            case SDL_MOUSEBUTTONUP: button_ = 0; return true;
            case SDL_MOUSEWHEEL: player_.hotbar.choose(player_.hotbar.chosen() - event.wheel.y); return true;
            case SDL_MOUSEMOTION: bench_.look_around({event.motion.xrel, event.motion.yrel}); return true;
            default: return false;
        }
    }

    void tick(double seconds) override {
        player_.tick(intent(), aim(), seconds);
        tapped_.clear();
        bench_.navigator.go_to(player_.eye());
        seconds_since_blow_ += seconds;
        if (button_ != 0 && seconds_since_blow_ > seconds_between_blows) strike();
        if (const auto notice = sounds_.update(document_.voxels(), bench_.navigator.camera(),
                                               bench_.settings.volume, seconds)) {
            bench_.say(*notice);
            bench_.has_sound = false;
        }
    }

    void show_in(Models& models) const override {
        player_.creatures().show_in(models);
        if (!has_torch_) return;
        const double metre = 1 / document_.scene().voxel_size;
        const Camera camera = bench_.navigator.camera();
        const Camera::Axes axes = camera.axes();
        // Out of the picture, where it does not dazzle, but too near to be in a wall.
        const glm::dvec3 hand = camera.eye + (0.24 * axes.right + 0.05 * axes.forward) * metre;
        const ModelId model = must(models.add(torch_));
        must(models.place(
            {.model = model,
             .pose = {.position = hand, .scale = glm::dvec3(prop_scale(document_.scene().voxel_size))}}));
    }

    [[nodiscard]] const Character& character() const override { return player_.character(); }

    [[nodiscard]] std::span<const Particle> particles() const override { return player_.dust().particles(); }

    void draw_hud() const override {
        draw_crosshair();
        if (bench_.shows_panels) draw_hotbar(player_.hotbar, document_.scene());
    }

    void store() override { player_.store(); }

private:
    [[nodiscard]] glm::dvec3 aim() const { return bench_.navigator.camera().axes().forward; }

    /// Keys go by their place, on any layout.
    bool press(const SDL_KeyboardEvent& event) {
        const SDL_Scancode key = event.keysym.scancode;
        const bool is_command = (event.keysym.mod & (KMOD_CTRL | KMOD_GUI)) != 0 ||
                                key == SDL_SCANCODE_ESCAPE || key == SDL_SCANCODE_RETURN ||
                                event.keysym.sym == SDLK_n || event.keysym.sym == SDLK_h ||
                                (key >= SDL_SCANCODE_F1 && key <= SDL_SCANCODE_F12);
        if (is_command || event.repeat != 0) return !is_command;
        held_.insert(key);
        tapped_.insert(key);
        if (key >= SDL_SCANCODE_1 && key <= SDL_SCANCODE_9) player_.hotbar.choose(key - SDL_SCANCODE_1);
        if (key == SDL_SCANCODE_T) has_torch_ = !has_torch_;
        if (key == SDL_SCANCODE_G) player_.throw_prop(Prop::light, aim());
        if (key == SDL_SCANCODE_B) player_.throw_prop(Prop::charge, aim());
        if (key == SDL_SCANCODE_R) tell(player_.build(Machine::door, aim()));
        if (key == SDL_SCANCODE_V) tell(player_.build(Machine::cart, aim()));
        if (key == SDL_SCANCODE_E) tell(player_.use(aim()));
        if (key == SDL_SCANCODE_F) call_creature();
        return true;
    }

    void call_creature() {
        const char* const problem = player_.call_creature(aim());
        tell(problem == nullptr && document_.shared() ? "Only you see your creatures." : problem);
    }

    [[nodiscard]] Intent intent() const {
        const auto down = [&](SDL_Scancode key) { return held_.contains(key) || tapped_.contains(key); };
        const auto axis = [&](SDL_Scancode less, SDL_Scancode more) {
            return (down(more) ? 1.0 : 0.0) - (down(less) ? 1.0 : 0.0);
        };
        const glm::dvec3 right = bench_.navigator.camera().axes().right;
        return {axis(SDL_SCANCODE_A, SDL_SCANCODE_D) * glm::dvec2(right.x, right.z) +
                    axis(SDL_SCANCODE_S, SDL_SCANCODE_W) * glm::dvec2(right.z, -right.x),
                down(SDL_SCANCODE_LSHIFT) || down(SDL_SCANCODE_RSHIFT), down(SDL_SCANCODE_SPACE),
                down(SDL_SCANCODE_C)};
    }

    void strike() {
        seconds_since_blow_ = 0;
        if (button_ == SDL_BUTTON_LEFT) player_.dig(aim());
        if (button_ == SDL_BUTTON_RIGHT) tell(player_.place(aim()));
    }

    void tell(const char* problem) {
        if (problem != nullptr) bench_.say(problem);
    }

    Workbench& bench_;
    Document& document_;
    Soundscape sounds_;
    Player player_;
    ModelSet torch_ = model_of(Prop::torch);
    std::set<SDL_Scancode> held_, tapped_;  // The second are those pressed since the last frame.
    int button_ = 0;
    double seconds_since_blow_ = 0;
    bool has_torch_ = false;
};

}  // namespace

std::unique_ptr<Play> start_play(Workbench& bench) {
    return std::make_unique<PlayMode>(bench);
}

}  // namespace karst::app::sandbox
