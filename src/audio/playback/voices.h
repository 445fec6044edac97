// Voice management: the sounds that are playing, and which of them get one of the mixer's channels.
#pragma once

#include <glm/mat3x3.hpp>
#include <limits>
#include <map>
#include <optional>

#include "audio/acoustics/acoustics.h"
#include "audio/playback/mixer.h"
#include "karst/audio/audio.h"

namespace karst::audio {

/// A sound that is loaded: its buffer in the mixer, and enough of its loudness to rank its voices.
struct Clip {
    Clip(const Sound& sound, unsigned mixer_buffer);

    /// The root mean square of the loudest moment from this time on.
    [[nodiscard]] float loudness_after(double offset_seconds) const;

    unsigned buffer;
    double seconds;
    std::vector<float> loudness_left;
};

struct Voice {
    const Clip* clip;
    const float* group_volume;
    PlayOptions options;
    double offset_seconds = 0;
    Muffling measured{}, heard{};  ///< The second follows the first smoothly.
    double since_measured = std::numeric_limits<double>::infinity();  ///< Seconds.
    bool audible = false;                                             ///< Within the voice limit.
    std::optional<int> channel{};
};

/// The voices that play: which of them are heard, and how. It trusts its input. A null mixer is silent.
class Voices {
public:
    Voices(int limit, double voxel_size) : limit_(limit), voxel_size_(voxel_size) {}

    void add(VoiceId id, Voice voice) { voices_.emplace(id, std::move(voice)); }
    [[nodiscard]] Voice* find(VoiceId id);
    void stop(VoiceId id, Mixer* mixer);
    void stop_all_of(const Clip& clip, Mixer* mixer);
    /// Call this after the mixer is destroyed. The voices go on without channels.
    void forget_channels();
    void set_master_volume(float volume) { master_volume_ = volume; }

    /// Traces the rays, and decides which voices are heard.
    void listen(const Snapshot& voxels, const MaterialTable& materials, const Listener& listener,
                Mixer* mixer);
    /// Moves what is heard towards what was measured, for this long, and tells the mixer.
    void glide(double seconds, Mixer* mixer);
    /// Lets the time pass, and removes what has ended.
    void pass(double seconds, Mixer* mixer);

    [[nodiscard]] Acoustics acoustics() const { return {room_.openness, room_.decay_seconds, submerged_}; }

private:
    void face(const Listener& listener);
    void choose(SoundRays& world, const RayProbe& probe);
    [[nodiscard]] ChannelMix mix_of(const Voice& voice, const Muffling& muffling) const;
    [[nodiscard]] std::pair<int, float> rank_of(const Voice& voice, const Muffling& muffling) const;

    std::size_t limit_;
    double voxel_size_;
    float master_volume_ = 1;
    std::map<VoiceId, Voice> voices_;

    glm::dvec3 position_{0};
    glm::dmat3 world_from_head_{1};
    bool has_listened_ = false;
    Room measured_room_, room_;  // `room_` follows `measured_room_` smoothly.
    bool submerged_ = false;
    float wetness_ = 0;  // From 0 to 1; it follows `submerged_` smoothly.
};

}  // namespace karst::audio
