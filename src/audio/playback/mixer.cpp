// The only file that calls OpenAL. It keeps a fixed pool of sources, each with a low-pass filter and a send
// to one shared reverb. A source that is released fades out before it is used again, which avoids clicks.
#include "audio/playback/mixer.h"

#define AL_ALEXT_PROTOTYPES
#include <AL/al.h>
#include <AL/alc.h>
#include <AL/alext.h>
#include <AL/efx.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

#include "core/fail.h"

namespace karst::audio {
namespace {

constexpr float max_gain = 16;
// A card takes a change at its next period and glides to it over that period, each of some 20 ms.
constexpr double fade_seconds = 0.1;

class UseContext {
public:
    explicit UseContext(ALCcontext* context) : before_(alcGetThreadContext()) {
        alcSetThreadContext(context);
    }
    UseContext(const UseContext&) = delete;
    UseContext& operator=(const UseContext&) = delete;
    ~UseContext() { alcSetThreadContext(before_); }

private:
    ALCcontext* before_;
};

/// OpenAL Soft lists ALSA's default even with no card behind it, and both libraries print if it is opened.
bool lists_a_card() {
    const char* name = alcGetString(nullptr, ALC_ALL_DEVICES_SPECIFIER);
    for (; name != nullptr && *name != 0; name += std::string_view(name).size() + 1) {
        if (std::string_view(name) != "ALSA Default") return true;
    }
    return false;
}

std::vector<float> mixed_to_mono(const Sound& sound) {
    std::vector<float> mono(sound.frames());
    for (std::size_t i = 0; i < mono.size(); ++i) {
        const auto frame = std::span(sound.samples).subspan(i * sound.channels, sound.channels);
        mono[i] = std::accumulate(frame.begin(), frame.end(), 0.0f) / static_cast<float>(sound.channels);
    }
    return mono;
}

std::vector<float> on_both_sides(std::span<const float> mono) {
    std::vector<float> stereo(2 * mono.size());
    for (std::size_t i = 0; i < stereo.size(); ++i) stereo[i] = mono[i / 2];
    return stereo;
}

/// The value of `AL_DIRECT_CHANNELS_SOFT` that plays stereo as recorded and drops no channel.
ALint as_recorded_mode(ALCdevice* device) {
    constexpr ALint remix_unmatched =
        2;  // AL_REMIX_UNMATCHED_SOFT, which OpenAL Soft names only from 1.20 on.
    if (alIsExtensionPresent("AL_SOFT_direct_channels_remix") != AL_FALSE) return remix_unmatched;
    // Without that, direct channels are silent on a mono device, and nothing tells that a device is mono. So
    // they serve only to bypass HRTF, which needs stereo. Plain panning keeps the two sides apart as well.
    ALCint hrtf = ALC_FALSE;
    alcGetIntegerv(device, ALC_HRTF_SOFT, 1, &hrtf);
    return hrtf != ALC_FALSE ? AL_TRUE : AL_FALSE;
}

bool differs(float now, float before, float share) {
    return std::abs(now - before) > share * before;
}

}  // namespace

struct Mixer::Handles {
    ALCdevice* device = nullptr;
    ALCcontext* context = nullptr;
    // A source or a slot copies a filter or an effect, so one of each serves all.
    ALuint filter = 0, effect = 0, slot = 0;
    ALint as_recorded = AL_FALSE;
};

Mixer::Mixer() : al_(std::make_unique<Handles>()) {}

Mixer::~Mixer() {
    if (al_->context != nullptr) {
        const UseContext use(al_->context);
        for (const Channel& channel : channels_) alDeleteSources(1, &channel.source);
        for (const ALuint buffer : buffers_) alDeleteBuffers(1, &buffer);
        alDeleteAuxiliaryEffectSlots(1, &al_->slot);
        alDeleteEffects(1, &al_->effect);
        alDeleteFilters(1, &al_->filter);
    }
    if (al_->context != nullptr) alcDestroyContext(al_->context);
    if (al_->device != nullptr) alcCloseDevice(al_->device);
}

Result<std::unique_ptr<Mixer>> Mixer::for_device(const std::string& name, int channels) {
    if (name.empty() && !lists_a_card()) return fail(ErrorCode::device, "no sound card was found");
    auto mixer = std::make_unique<Mixer>();
    mixer->al_->device = alcOpenDevice(name.empty() ? nullptr : name.c_str());
    if (mixer->al_->device == nullptr)
        return fail(ErrorCode::device, "the sound card \"{}\" cannot be opened",
                    name.empty() ? "default" : name);
    if (const Result<> ready = mixer->prepare({}, channels); !ready) return pass_on(ready);
    return mixer;
}

Result<std::unique_ptr<Mixer>> Mixer::for_buffer(int rate, int channels) {
    auto mixer = std::make_unique<Mixer>();
    mixer->al_->device = alcLoopbackOpenDeviceSOFT(nullptr);
    if (mixer->al_->device == nullptr) return fail(ErrorCode::device, "OpenAL cannot render to a buffer");
    const Result<> ready = mixer->prepare({ALC_FREQUENCY, rate, ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT,
                                           ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT, ALC_HRTF_SOFT, ALC_FALSE},
                                          channels);
    if (!ready) return pass_on(ready);
    return mixer;
}

Result<> Mixer::prepare(std::vector<int> attributes, int channels) {
    const int sources = 2 * channels;  // Each voice may take the place of one that is still fading.
    for (const int value : {ALC_MONO_SOURCES, sources, ALC_OUTPUT_LIMITER_SOFT, ALC_TRUE, 0})
        attributes.push_back(value);
    al_->context = alcCreateContext(al_->device, attributes.data());
    if (al_->context == nullptr)
        return fail(ErrorCode::device, "OpenAL cannot start: error {:#x}", alcGetError(al_->device));
    const UseContext use(al_->context);
    alDistanceModel(AL_NONE);  // The voice limit needs the fall-off too, so the caller works it out.
    al_->as_recorded = as_recorded_mode(al_->device);
    alGenFilters(1, &al_->filter);
    alFilteri(al_->filter, AL_FILTER_TYPE, AL_FILTER_LOWPASS);
    alGenEffects(1, &al_->effect);
    alEffecti(al_->effect, AL_EFFECT_TYPE, AL_EFFECT_EAXREVERB);
    alGenAuxiliaryEffectSlots(1, &al_->slot);
    const ALint best_resampler = alGetInteger(AL_NUM_RESAMPLERS_SOFT) - 1;
    channels_.resize(sources);
    for (Channel& channel : channels_) {
        alGenSources(1, &channel.source);
        alSourcef(channel.source, AL_MAX_GAIN, max_gain);
        alSourcei(channel.source, AL_SOURCE_RESAMPLER_SOFT, best_resampler);
    }
    if (const ALenum error = alGetError(); error != AL_NO_ERROR)
        return fail(ErrorCode::device, "OpenAL cannot start: {}", alGetString(error));
    return {};
}

bool Mixer::connected() const {
    ALCint connected = ALC_TRUE;
    alcGetIntegerv(al_->device, ALC_CONNECTED, 1, &connected);
    return connected != ALC_FALSE;
}

Result<unsigned> Mixer::upload(const Sound& sound) {
    if (sound.channels == 2) return make_buffer(sound.samples, true, sound.rate);
    const std::vector<float> mixed = sound.channels > 2 ? mixed_to_mono(sound) : std::vector<float>();
    const std::span mono(sound.channels > 2 ? mixed : sound.samples);
    const Result<unsigned> buffer = make_buffer(mono, false, sound.rate);
    if (!buffer) return pass_on(buffer);
    // A twin of more than ten minutes would take too much memory. Such a sound plays a little quieter.
    if (mono.size() > std::size_t{1} << 25) return *buffer;
    const Result<unsigned> twin = make_buffer(on_both_sides(mono), true, sound.rate);
    if (!twin) {
        discard(*buffer);
        return pass_on(twin);
    }
    stereo_twins_[*buffer] = *twin;
    return *buffer;
}

void Mixer::discard(unsigned buffer) {
    discarded_.push_back(buffer);
    if (const auto twin = stereo_twins_.extract(buffer)) discarded_.push_back(twin.mapped());
}

Result<unsigned> Mixer::make_buffer(std::span<const float> samples, bool stereo, int rate) {
    const UseContext use(al_->context);
    alGetError();
    ALuint buffer = 0;
    alGenBuffers(1, &buffer);
    alBufferData(buffer, stereo ? AL_FORMAT_STEREO_FLOAT32 : AL_FORMAT_MONO_FLOAT32, samples.data(),
                 static_cast<ALsizei>(samples.size_bytes()), rate);
    if (const ALenum error = alGetError(); error != AL_NO_ERROR) {
        alDeleteBuffers(1, &buffer);
        return fail(error == AL_OUT_OF_MEMORY ? ErrorCode::out_of_memory : ErrorCode::device,
                    "OpenAL cannot hold the sound: {}", alGetString(error));
    }
    buffers_.push_back(buffer);
    return buffer;
}

int Mixer::start(const ChannelStart& start, const ChannelMix& mix) {
    const auto idlest = std::ranges::min_element(
        channels_, {}, [](const Channel& c) { return std::pair(c.held, c.fade_left); });
    assert(!idlest->held);
    const auto channel = static_cast<int>(idlest - channels_.begin());
    const ALuint source = idlest->source;
    const auto twin = start.placed ? stereo_twins_.end() : stereo_twins_.find(start.buffer);
    const ALuint buffer = twin != stereo_twins_.end() ? twin->second : start.buffer;
    *idlest = {.source = source, .buffer = buffer, .held = true};
    const UseContext use(al_->context);
    alSourceRewind(source);
    alSourcei(source, AL_BUFFER, static_cast<ALint>(buffer));
    alSourcei(source, AL_LOOPING, start.loop ? AL_TRUE : AL_FALSE);
    alSourcei(source, AL_SOURCE_SPATIALIZE_SOFT, start.placed ? AL_TRUE : AL_FALSE);
    alSourcei(source, AL_DIRECT_CHANNELS_SOFT, start.placed ? AL_FALSE : al_->as_recorded);
    alSourcef(source, AL_SEC_OFFSET, static_cast<float>(start.offset_seconds));  // It fades in, unless 0.
    set(channel, mix);
    alSourcePlay(source);
    return channel;
}

void Mixer::set(int channel, const ChannelMix& mix) {
    const ALuint source = channels_[channel].source;
    const auto filter = static_cast<ALint>(al_->filter);
    const UseContext use(al_->context);
    alDeferUpdatesSOFT();
    alSourcef(source, AL_GAIN, std::min(mix.volume, max_gain));
    alSourcef(source, AL_PITCH, mix.pitch);
    alSource3f(source, AL_POSITION, mix.direction.x, mix.direction.y, mix.direction.z);
    alSourcef(source, AL_SOURCE_RADIUS, mix.spread / std::max(1 - mix.spread, 0.01f));
    alFilterf(al_->filter, AL_LOWPASS_GAINHF, mix.treble);
    alFilterf(al_->filter, AL_LOWPASS_GAIN, mix.direct);
    alSourcei(source, AL_DIRECT_FILTER, filter);
    alFilterf(al_->filter, AL_LOWPASS_GAIN, mix.reverb);
    alSource3i(source, AL_AUXILIARY_SEND_FILTER, static_cast<ALint>(al_->slot), 0, filter);
    alProcessUpdatesSOFT();
}

bool Mixer::finished(int channel) const {
    const UseContext use(al_->context);
    ALint state = AL_STOPPED;
    alGetSourcei(channels_[channel].source, AL_SOURCE_STATE, &state);
    return state != AL_PLAYING;
}

void Mixer::release(int channel) {
    assert(channels_[channel].held);
    const UseContext use(al_->context);
    channels_[channel].held = false;
    channels_[channel].fade_left = finished(channel) ? 0 : fade_seconds;
    alSourcef(channels_[channel].source, AL_GAIN, 0);
}

void Mixer::set_room(const Room& room) {
    const UseContext use(al_->context);
    const auto set = [&](ALenum name, float value) { alEffectf(al_->effect, name, value); };
    // The reverb cross-fades its delay lines when these change, which would flutter if it never stopped.
    if (differs(room.free_path, room_.free_path, 0.25f)) {
        room_.free_path = room.free_path;
        const float crossing_seconds = room.free_path / speed_of_sound;
        set(AL_EAXREVERB_DENSITY, std::clamp(std::pow(room.free_path / 8, 2.0f), 0.05f, 1.0f));
        set(AL_EAXREVERB_REFLECTIONS_DELAY, std::min(0.7f * crossing_seconds, 0.15f));
        set(AL_EAXREVERB_LATE_REVERB_DELAY, std::min(0.5f * crossing_seconds, 0.08f));
    }
    if (differs(room.decay_seconds, room_.decay_seconds, 0.03f)) {
        room_.decay_seconds = room.decay_seconds;
        set(AL_EAXREVERB_DECAY_TIME, std::max(room.decay_seconds, AL_EAXREVERB_MIN_DECAY_TIME));
    }
    set(AL_EAXREVERB_GAIN, 0.5f * std::sqrt(room.echo));
    set(AL_EAXREVERB_GAINHF, 0.7f);
    set(AL_EAXREVERB_DECAY_HFRATIO, 0.6f);
    set(AL_EAXREVERB_REFLECTIONS_GAIN, 0.6f);
    set(AL_EAXREVERB_LATE_REVERB_GAIN, 1.2f);
    alAuxiliaryEffectSloti(al_->slot, AL_EFFECTSLOT_EFFECT, static_cast<ALint>(al_->effect));
}

void Mixer::pass(double seconds) {
    const UseContext use(al_->context);
    for (Channel& channel : channels_) {
        if (channel.held || channel.buffer == 0) continue;
        // Most of a long frame may have gone by before the release.
        channel.fade_left -= std::min(seconds, fade_seconds / 3);
        if (channel.fade_left > 0) continue;
        alSourceStop(channel.source);
        alSourcei(channel.source, AL_BUFFER, 0);
        channel = {.source = channel.source};
    }
    std::erase_if(discarded_, [&](ALuint buffer) {
        if (std::ranges::count(channels_, buffer, &Channel::buffer) > 0) return false;
        alDeleteBuffers(1, &buffer);
        std::erase(buffers_, buffer);
        return true;
    });
}

void Mixer::render(std::span<float> samples) {
    assert(samples.size() % 2 == 0);
    alcRenderSamplesSOFT(al_->device, samples.data(), static_cast<ALCsizei>(samples.size() / 2));
}

}  // namespace karst::audio
