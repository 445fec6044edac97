// The sounds of play mode: steps, impacts, splashes, wind and drips.
#pragma once

#include <random>
#include <span>

#include "karst/audio/audio.h"
#include "karst/physics/body.h"
#include "karst/physics/character.h"
#include "karst/scene/scene.h"

namespace karst::app::sandbox {

/// What the player hears. The scene must outlive it.
class Soundscape {
public:
    Soundscape(const Scene& scene, AudioOutput output);

    void play(SoundKind kind, MaterialId material, glm::dvec3 where, double volume = 1);
    /// Steps, landings and splashes.
    void follow(const Character& character, double seconds);
    void follow(std::span<const ContactEvent> events);
    /// Returns a notice, once, if there is no sound card.
    [[nodiscard]] std::optional<std::string> update(const Snapshot& voxels, const Camera& camera,
                                                    float volume, double seconds);

private:
    void drip(const Snapshot& voxels, glm::dvec3 ear, double seconds);

    const Scene& scene_;
    Audio audio_;
    double metres_since_step_ = 0, seconds_to_drip_ = 2;
    bool swimming_ = false;
    std::minstd_rand random_;
};

}  // namespace karst::app::sandbox
