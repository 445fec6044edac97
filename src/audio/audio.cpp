// The public face of sound. `Audio` checks every argument, owns the sounds, and hands playback to `Voices`.
// Each `update` traces rays from the listener, moves the mix towards what they found, and lets the time pass.
// With no sound card it goes on silently, so a game needs no second code path.
#include "karst/audio/audio.h"

#include <array>
#include <glm/geometric.hpp>
#include <utility>

#include "audio/playback/voices.h"
#include "audio/rng.h"
#include "audio/sound_check.h"
#include "core/ranges.h"

namespace karst {
namespace {

/// The number of variations of each built-in sound.
constexpr int takes_of_a_sound = 6;
// Sound for a buffer is rendered in short blocks, so that volumes change as gradually as on a sound card.
constexpr int blocks_in_a_second = 100;

Result<> check_volume(float volume) {
    return check_range("the volume", volume, 0, 16);
}

Result<> check_pitch(float pitch) {
    return check_range("the pitch", pitch, 1.0 / 16, 16);
}

Result<> check_position(const char* whose, glm::dvec3 p) {
    if (glm::all(glm::lessThanEqual(glm::abs(p), glm::dvec3(world_limit)))) return {};
    return fail("{} position ({}, {}, {}) is not in the world", whose, p.x, p.y, p.z);
}

Result<> check(const PlayOptions& options) {
    return first_failure({check_position("the sound's", options.position.value_or(glm::dvec3(0))),
                          check_volume(options.volume), check_pitch(options.pitch),
                          check_range("the radius", options.radius, 1e-3, 1e9)});
}

tl::unexpected<Error> no_such(VoiceId id) {
    return fail(ErrorCode::not_found, "voice {} is not playing", id.number);
}

tl::unexpected<Error> no_such(SoundId id) {
    return fail(ErrorCode::not_found, "there is no sound {}", id.number);
}

}  // namespace

struct Audio::State {
    struct Takes {
        std::array<SoundId, takes_of_a_sound> ids{};
        int last = 0;
    };

    explicit State(const AudioOptions& given) : options(given), voices(given.voice_limit, given.voxel_size) {}

    void fall_silent(const std::string& cause) {
        notice = fmt::format("sound is off, because {}", cause);
        voices.forget_channels();
        mixer.reset();
    }

    void render(double seconds) {
        const double rate = options.buffer_rate;
        frames_due += seconds * rate;
        auto frames = static_cast<std::size_t>(std::max(std::round(frames_due), 0.0));
        frames_due -= static_cast<double>(frames);
        const std::size_t longest = options.buffer_rate / blocks_in_a_second;
        for (std::size_t blocks = (frames + longest - 1) / longest; blocks > 0; --blocks) {
            const std::size_t block = frames / blocks;
            frames -= block;
            voices.glide(static_cast<double>(block) / rate, mixer.get());
            rendered.resize(rendered.size() + 2 * block);
            mixer->render(std::span(rendered).last(2 * block));
            voices.pass(static_cast<double>(block) / rate, mixer.get());
        }
    }

    AudioOptions options;
    std::unique_ptr<audio::Mixer> mixer;  // Null when silent.
    std::optional<std::string> notice;
    std::uint64_t last_number = 0;
    // Voices point into these two.
    std::map<SoundId, audio::Clip> clips;
    std::map<std::string, float> group_volumes;
    audio::Voices voices;
    std::map<std::pair<SoundKind, Substance>, Takes> built_in;
    audio::Rng rng{0};
    std::vector<float> rendered;
    double frames_due = 0;  // What rounding has left over.
};

Audio::Audio(std::unique_ptr<State> state) : state_(std::move(state)) {}
Audio::Audio(Audio&& other) noexcept = default;
Audio& Audio::operator=(Audio&& other) noexcept = default;
Audio::~Audio() = default;

Result<Audio> Audio::open(const AudioOptions& options) {
    const Result<> valid = first_failure({check_range("voxel_size", options.voxel_size, 1e-3, 1e3),
                                          check_range("voice_limit", options.voice_limit, 1, 256),
                                          check_range("buffer_rate", options.buffer_rate, 16000, 192000)});
    if (!valid) return pass_on(valid);
    auto state = std::make_unique<State>(options);
    if (options.output == AudioOutput::none) return Audio(std::move(state));
    const bool to_buffer = options.output == AudioOutput::buffer;
    Result<std::unique_ptr<audio::Mixer>> mixer =
        to_buffer ? audio::Mixer::for_buffer(options.buffer_rate, options.voice_limit)
                  : audio::Mixer::for_device(options.device, options.voice_limit);
    if (mixer) {
        state->mixer = std::move(*mixer);
    } else {
        if (to_buffer) return pass_on(mixer);
        state->fall_silent(mixer.error().message);
    }
    return Audio(std::move(state));
}

std::optional<std::string> Audio::take_notice() {
    return std::exchange(state_->notice, std::nullopt);
}

Result<SoundId> Audio::add(const Sound& sound) {
    if (const Result<> playable = audio::check_sound(sound); !playable) return pass_on(playable);
    const Result<unsigned> buffer = state_->mixer ? state_->mixer->upload(sound) : 0;
    if (!buffer) return pass_on(buffer);
    const SoundId id{++state_->last_number};
    state_->clips.try_emplace(id, sound, *buffer);
    return id;
}

Result<> Audio::remove(SoundId id) {
    const auto clip = state_->clips.find(id);
    if (clip == state_->clips.end()) return no_such(id);
    state_->voices.stop_all_of(clip->second, state_->mixer.get());
    if (state_->mixer) state_->mixer->discard(clip->second.buffer);
    state_->clips.erase(clip);
    return {};
}

Result<VoiceId> Audio::play(SoundId id, const PlayOptions& options) {
    const auto clip = state_->clips.find(id);
    if (clip == state_->clips.end()) return no_such(id);
    if (const Result<> valid = check(options); !valid) return pass_on(valid);
    const VoiceId voice{++state_->last_number};
    const float& group_volume = state_->group_volumes.try_emplace(options.group, 1.0f).first->second;
    state_->voices.add(voice, {&clip->second, &group_volume, options});
    return voice;
}

Result<VoiceId> Audio::play(BuiltInSound sound, const PlayOptions& options) {
    if (const Result<> valid = check(options); !valid) return pass_on(valid);
    State::Takes& takes =
        state_->built_in[{sound.kind, sound.kind <= SoundKind::impact ? sound.substance : Substance{}}];
    // Repeats of a sound choose another of its variations each time. Wind is a long loop, and has only one.
    if (sound.kind != SoundKind::wind)
        takes.last =
            (takes.last + static_cast<int>(state_->rng.between(1, takes_of_a_sound))) % takes_of_a_sound;
    SoundId& take = takes.ids[takes.last];
    if (take == SoundId()) {
        const Result<SoundId> added = add(synthesize(sound, takes.last));
        if (!added) return pass_on(added);
        take = *added;
    }
    return play(take, options);
}

Result<> Audio::stop(VoiceId id) {
    if (!playing(id)) return no_such(id);
    state_->voices.stop(id, state_->mixer.get());
    return {};
}

bool Audio::playing(VoiceId id) const {
    return state_->voices.find(id) != nullptr;
}

Result<> Audio::move(VoiceId id, glm::dvec3 position) {
    audio::Voice* const voice = state_->voices.find(id);
    if (voice == nullptr) return no_such(id);
    if (!voice->options.position) return fail("voice {} was started with no position", id.number);
    return check_position("the sound's", position).map([&] { voice->options.position = position; });
}

Result<> Audio::set_volume(VoiceId id, float volume) {
    audio::Voice* const voice = state_->voices.find(id);
    if (voice == nullptr) return no_such(id);
    return check_volume(volume).map([&] { voice->options.volume = volume; });
}

Result<> Audio::set_pitch(VoiceId id, float pitch) {
    audio::Voice* const voice = state_->voices.find(id);
    if (voice == nullptr) return no_such(id);
    return check_pitch(pitch).map([&] { voice->options.pitch = pitch; });
}

Result<> Audio::set_group_volume(const std::string& group, float volume) {
    return check_volume(volume).map([&] { state_->group_volumes[group] = volume; });
}

Result<> Audio::set_master_volume(float volume) {
    return check_volume(volume).map([&] { state_->voices.set_master_volume(volume); });
}

Result<> Audio::update(const Snapshot& voxels, const MaterialTable& materials, const Listener& listener,
                       double seconds) {
    State& state = *state_;
    Result<> valid = first_failure(
        {check_position("the listener's", listener.position),
         check_range("the length of the listener's forward", glm::length(listener.forward), 1e-15, 1e15),
         check_range("the length of the listener's up", glm::length(listener.up), 1e-15, 1e15),
         check_range("the time", seconds, 0, 1e9)});
    if (!valid) return valid;
    const bool to_buffer = state.options.output == AudioOutput::buffer;
    const double samples =
        static_cast<double>(state.rendered.size()) + 2 * seconds * state.options.buffer_rate;
    if (to_buffer && samples > audio::max_samples)
        return fail(ErrorCode::too_large, "the rendered sound would have more than 2^27 samples");
    if (state.mixer && !state.mixer->connected()) state.fall_silent("the sound card was unplugged");

    state.voices.listen(voxels, materials, listener, state.mixer.get());
    if (to_buffer) {
        state.render(seconds);
    } else {
        state.voices.glide(seconds, state.mixer.get());
        state.voices.pass(seconds, state.mixer.get());
    }
    return {};
}

Acoustics Audio::acoustics() const {
    return state_->voices.acoustics();
}

Sound Audio::take_rendered() {
    return {std::exchange(state_->rendered, {}), state_->options.buffer_rate, 2};
}

}  // namespace karst
