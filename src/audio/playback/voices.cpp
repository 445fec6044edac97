// Decides which voices are heard, and how. Each update ranks them by priority and then by loudness, and gives
// mixer channels to the best. Of the rest, loops go on silently and other sounds stop. Occlusion and reverb
// are measured with rays, and the mix moves smoothly towards each new measurement.
#include "audio/playback/voices.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <queue>
#include <tuple>

namespace karst::audio {
namespace {

constexpr double moment_seconds = 0.05;   // Over which loudness is taken.
constexpr double heard_interval = 0.08;   // Seconds between a voice's rays...
constexpr double waiting_interval = 0.6;  // ...and those of a loop that is beyond the limit.
constexpr int listener_rays = 128;
constexpr double listener_reach = 300;  // Metres. What goes further has got away.

// Seconds in which a change is heard, but for a share of 1/e.
constexpr double muffling_lag = 0.08;
constexpr double room_lag = 0.3;

constexpr float incumbent_favour = 1.25f;  // Stops two loops of like loudness from taking turns.
constexpr double head_radius = 0.4;        // Metres. A source that comes nearer spreads all round.
constexpr double least_spread = 0.35;      // Even a sound from one side reaches the other ear.
constexpr double air_treble = 0.995;       // What a metre of air leaves at 5 kHz.
constexpr Muffling under_water{0.6f, 0.6f, 0.015f};

float share_of_change(double seconds, double lag) {
    return static_cast<float>(-std::expm1(-seconds / lag));
}

/// Moves a gain towards its goal by a share of the difference in decibels. It snaps to the goal when close,
/// since OpenAL skips a filter only if its gain is exactly 1.
void approach(float& gain, float goal, float share) {
    gain *= std::pow(goal / gain, share);
    if (std::abs(gain - goal) < 1e-3f * goal) gain = goal;
    gain = std::min(gain, 1.0f);
}

}  // namespace

Clip::Clip(const Sound& sound, unsigned mixer_buffer) : buffer(mixer_buffer), seconds(sound.seconds()) {
    const std::size_t moment = static_cast<std::size_t>(moment_seconds * sound.rate) * sound.channels;
    loudness_left.resize((sound.samples.size() + moment - 1) / moment);
    for (std::size_t i = 0; i < sound.samples.size(); ++i)
        loudness_left[i / moment] += sound.samples[i] * sound.samples[i];
    const auto count = static_cast<float>(std::min(moment, sound.samples.size()));
    float loudest = 0;
    for (std::size_t i = loudness_left.size(); i-- > 0;) {
        loudest = std::max(loudest, std::sqrt(loudness_left[i] / count));
        loudness_left[i] = loudest;
    }
}

float Clip::loudness_after(double offset_seconds) const {
    return loudness_left[std::min(static_cast<std::size_t>(offset_seconds / moment_seconds),
                                  loudness_left.size() - 1)];
}

Voice* Voices::find(VoiceId id) {
    const auto found = voices_.find(id);
    return found != voices_.end() ? &found->second : nullptr;
}

void Voices::stop(VoiceId id, Mixer* mixer) {
    if (const std::optional<int> channel = voices_.at(id).channel) mixer->release(*channel);
    voices_.erase(id);
}

void Voices::stop_all_of(const Clip& clip, Mixer* mixer) {
    for (auto next = voices_.begin(); next != voices_.end();) {
        const auto& [id, voice] = *next++;
        if (voice.clip == &clip) stop(id, mixer);
    }
}

void Voices::forget_channels() {
    for (auto& [id, voice] : voices_) voice.channel.reset();
}

void Voices::face(const Listener& listener) {
    position_ = listener.position;
    const glm::dvec3 back = -glm::normalize(listener.forward);
    // Looking straight up or down leaves the right-hand direction undefined, so the last one is kept if
    // possible.
    const glm::dvec3 old_right = world_from_head_[0];
    for (const glm::dvec3 right :
         {glm::cross(glm::normalize(listener.up), back), old_right - back * glm::dot(back, old_right),
          glm::cross(world_from_head_[1], back)}) {
        if (glm::length(right) < 1e-6) continue;
        world_from_head_ = {glm::normalize(right), glm::cross(back, glm::normalize(right)), back};
        return;
    }
}

ChannelMix Voices::mix_of(const Voice& voice, const Muffling& muffling) const {
    const PlayOptions& options = voice.options;
    ChannelMix mix{.volume = options.volume * *voice.group_volume, .pitch = options.pitch};
    if (options.position) {
        const glm::dvec3 offset = (*options.position - position_) * world_from_head_ * voxel_size_;
        const double metres = glm::length(offset);
        const double beyond = std::max(metres - options.radius, 0.0);
        const auto fall_off = static_cast<float>(options.radius / (options.radius + beyond));
        mix.direct = fall_off * muffling.direct;
        // Reverb fills a space, so it falls off more slowly. That is how far sounds are known to be far.
        mix.reverb = std::sqrt(fall_off) * muffling.reverb;
        mix.treble = static_cast<float>(std::pow(air_treble, std::min(beyond, 1000.0))) * muffling.treble;
        mix.spread = static_cast<float>(std::max(1 - metres / head_radius, least_spread));
        if (metres > 1e-9) mix.direction = offset / metres;
    } else if (options.outdoor) {
        mix.direct = std::sqrt(room_.openness);
        mix.treble = std::lerp(0.05f, 1.0f, room_.openness);
    } else {
        return mix;
    }
    mix.direct *= std::pow(under_water.direct, wetness_);
    mix.reverb *= std::pow(under_water.reverb, wetness_);
    mix.treble *= std::pow(under_water.treble, wetness_);
    return mix;
}

std::pair<int, float> Voices::rank_of(const Voice& voice, const Muffling& muffling) const {
    const ChannelMix mix = mix_of(voice, muffling);
    const float loudness = voice.clip->loudness_after(voice.options.loop ? 0 : voice.offset_seconds);
    return {voice.options.priority,
            loudness * mix.volume * mix.direct * (voice.audible ? incumbent_favour : 1)};
}

/// Picks the voices to be heard. Muffling can only lower a voice's rank, so its rank without is an upper
/// bound. Voices are taken from a heap by that bound, and rays are traced only for those that reach the top.
void Voices::choose(SoundRays& world, const RayProbe& probe) {
    struct Candidate {
        std::pair<int, float> rank;
        std::uint64_t number;
        Voice* voice;
        bool is_bound;

        bool operator<(const Candidate& other) const {
            return std::tie(rank, other.number) < std::tie(other.rank, number);
        }
    };
    std::priority_queue<Candidate> candidates;
    for (auto& [id, voice] : voices_) candidates.push({rank_of(voice, {}), id.number, &voice, true});
    std::vector<Voice*> chosen;
    while (chosen.size() < limit_ && !candidates.empty()) {
        const Candidate best = candidates.top();
        candidates.pop();
        Voice& voice = *best.voice;
        if (!best.is_bound || !voice.options.position) {
            chosen.push_back(&voice);
            continue;
        }
        // Each voice has a slightly different interval, so that those which start together trace in different
        // frames.
        const double stagger = 0.6 + 0.05 * static_cast<double>(best.number % 17);
        if (voice.since_measured >= stagger * (voice.audible ? heard_interval : waiting_interval)) {
            voice.measured = measure_muffling(world, probe, *voice.options.position);
            voice.since_measured = 0;
        }
        if (!voice.audible) voice.heard = voice.measured;
        candidates.push({rank_of(voice, voice.measured), best.number, &voice, false});
    }
    for (auto& [id, voice] : voices_) voice.audible = false;
    for (Voice* const voice : chosen) voice->audible = true;
}

void Voices::listen(const Snapshot& voxels, const MaterialTable& materials, const Listener& listener,
                    Mixer* mixer) {
    face(listener);
    SoundRays world(voxels, materials, voxel_size_);
    const RayProbe probe = cast_probe(world, position_, listener_rays, listener_reach);
    measured_room_ = measure_room(world, probe);
    submerged_ = world.matter_at(position_).state == MatterState::liquid;
    if (!has_listened_) {
        room_ = measured_room_;
        wetness_ = submerged_ ? 1 : 0;
        has_listened_ = true;
    }
    choose(world, probe);
    for (auto next = voices_.begin(); next != voices_.end();) {
        auto& [id, voice] = *next++;
        if (voice.audible) continue;
        if (voice.channel) mixer->release(*voice.channel);
        voice.channel.reset();
        if (!voice.options.loop) stop(id, mixer);
    }
}

void Voices::glide(double seconds, Mixer* mixer) {
    const float slow = share_of_change(seconds, room_lag);
    for (float Room::* const part : {&Room::decay_seconds, &Room::free_path, &Room::echo, &Room::openness})
        room_.*part = std::lerp(room_.*part, measured_room_.*part, slow);
    const float quick = share_of_change(seconds, muffling_lag);
    wetness_ = std::lerp(wetness_, submerged_ ? 1.0f : 0.0f, quick);
    if (mixer == nullptr) return;
    mixer->set_room(room_);
    for (auto& [id, voice] : voices_) {
        if (!voice.audible) continue;
        for (float Muffling::* const part : {&Muffling::direct, &Muffling::reverb, &Muffling::treble})
            approach(voice.heard.*part, voice.measured.*part, quick);
        ChannelMix mix = mix_of(voice, voice.heard);
        mix.volume *= master_volume_;
        if (voice.channel) {
            mixer->set(*voice.channel, mix);
        } else {
            const PlayOptions& options = voice.options;
            voice.channel = mixer->start(
                {voice.clip->buffer, voice.offset_seconds, options.loop, options.position.has_value()}, mix);
        }
    }
}

void Voices::pass(double seconds, Mixer* mixer) {
    for (auto next = voices_.begin(); next != voices_.end();) {
        auto& [id, voice] = *next++;
        voice.since_measured += seconds;
        voice.offset_seconds += seconds * voice.options.pitch;
        if (voice.options.loop) {
            voice.offset_seconds = std::fmod(voice.offset_seconds, voice.clip->seconds);
        } else if (voice.channel ? mixer->finished(*voice.channel)
                                 : voice.offset_seconds >= voice.clip->seconds) {
            stop(id, mixer);
        }
    }
    if (mixer != nullptr) mixer->pass(seconds);
}

}  // namespace karst::audio
