// Chooses sounds from the character's motion and from contact events, and plays them through the audio
// module.
#include "sandbox/play/soundscape.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <utility>

#include "command.h"

namespace karst::app::sandbox {
namespace {

constexpr double stride_metres = 1.9;
/// Metres a second, below which a knock is silent, and at which it is loudest.
constexpr double softest_knock = 1, hardest_knock = 8;

}  // namespace

Soundscape::Soundscape(const Scene& scene, AudioOutput output)
    : scene_(scene), audio_(must(Audio::open({output, scene.voxel_size}))), random_(std::random_device()()) {
    must(audio_.play({SoundKind::wind}, {.volume = 0.3f, .loop = true, .outdoor = true}));
}

void Soundscape::play(SoundKind kind, MaterialId material, glm::dvec3 where, double volume) {
    const Substance substance = material == air ? Substance::wood : substance_of(scene_.materials[material]);
    audio_.play({kind, substance}, {.position = where,
                                    .volume = static_cast<float>(std::min(volume, 1.0)),
                                    .radius = kind == SoundKind::blast ? 20.0f : 3.0f});
}

void Soundscape::follow(const Character& character, double seconds) {
    const double landing = character.landing_speed * scene_.voxel_size;
    if (std::exchange(swimming_, character.swimming) != character.swimming && swimming_)
        play(SoundKind::splash, air, character.position);
    if (character.on_ground)
        metres_since_step_ += glm::length(character.velocity) * scene_.voxel_size * seconds;
    if (metres_since_step_ < stride_metres && landing < 2 * softest_knock) return;
    metres_since_step_ = 0;
    play(SoundKind::step, character.ground, character.position,
         (character.crouching ? 0.2 : 0.5) + landing / hardest_knock);
}

void Soundscape::follow(std::span<const ContactEvent> events) {
    for (const ContactEvent& event : events) {
        const double speed = event.speed * scene_.voxel_size;
        if (event.kind == ContactEvent::Kind::ended || speed < softest_knock) continue;
        play(event.kind == ContactEvent::Kind::splashed ? SoundKind::splash : SoundKind::impact,
             event.touch.material, event.touch.point, speed / hardest_knock);
    }
}

/// In an enclosed space, plays a drip every few seconds from a random point of the roof.
void Soundscape::drip(const Snapshot& voxels, glm::dvec3 ear, double seconds) {
    if (audio_.acoustics().openness < 0.1f && !audio_.acoustics().submerged) seconds_to_drip_ -= seconds;
    if (seconds_to_drip_ > 0) return;
    std::uniform_real_distribution<float> spread(-2, 2);
    seconds_to_drip_ = 3 + spread(random_);
    const glm::vec3 upwards = glm::normalize(glm::vec3{spread(random_), 1, spread(random_)});
    if (const Hit roof = voxels.trace({ear, upwards}))
        play(SoundKind::drip, air, ear + 0.9 * glm::dvec3(upwards * roof.distance), 0.5);
}

std::optional<std::string> Soundscape::update(const Snapshot& voxels, const Camera& camera, float volume,
                                              double seconds) {
    drip(voxels, camera.eye, seconds);
    must(audio_.set_master_volume(volume));
    must(audio_.update(voxels, scene_.materials, {camera.eye, camera.axes().forward}, seconds));
    return audio_.take_notice();
}

}  // namespace karst::app::sandbox
