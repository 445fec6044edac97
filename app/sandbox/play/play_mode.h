// The interface to play mode. It names no physics or audio types, so that builds without those modules can
// include it.
#pragma once

#include <SDL_events.h>

#include <memory>

#include "karst/gpu/particles.h"
#include "karst/trace/snapshot.h"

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
    virtual void tick(double seconds, int frame) = 0;
    /// The document's voxels, with the creatures and the torch that the player carries.
    [[nodiscard]] virtual const Snapshot& voxels() const = 0;
    [[nodiscard]] virtual std::span<const Particle> particles() const = 0;
    virtual void draw_hud() const = 0;
    /// Puts the bodies' speeds in the document, for a save.
    virtual void store() = 0;
};

/// Starts play mode. It exists only in a build with physics and audio. Throws if there is nowhere to stand.
[[nodiscard]] std::unique_ptr<Play> start_play(Workbench& bench);

}  // namespace karst::app::sandbox
