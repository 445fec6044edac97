// The interface to play mode. It includes nothing of physics or audio, so that builds without those modules
// can include it.
#pragma once

#include <SDL_events.h>

#include <memory>

#include "karst/gpu/particles.h"
#include "karst/voxel/models.h"

namespace karst {
struct Character;
}

namespace karst::app::sandbox {

struct Workbench;

/// The play mode, which has the mouse and the keys for as long as it lasts. It must end before its document.
class Play {
public:
    Play() = default;
    Play(const Play&) = delete;
    Play& operator=(const Play&) = delete;
    virtual ~Play() = default;

    /// Returns whether the event was for it.
    virtual bool take(const SDL_Event& event) = 0;
    /// Once a frame, after the events.
    virtual void tick(double seconds) = 0;
    /// Adds the creatures and the torch to a copy of the world's models. They are no part of the world, so
    /// that they are never saved.
    virtual void show_in(Models& models) const = 0;
    [[nodiscard]] virtual const Character& character() const = 0;
    [[nodiscard]] virtual std::span<const Particle> particles() const = 0;
    virtual void draw_hud() const = 0;
    /// Puts the bodies' speeds in the document, for a save.
    virtual void store() = 0;
};

/// Starts play mode. It exists only in a build with physics and audio. Throws if there is nowhere to stand.
[[nodiscard]] std::unique_ptr<Play> start_play(Workbench& bench);

}  // namespace karst::app::sandbox
