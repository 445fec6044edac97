// The mixer, which is the only part of Karst that calls OpenAL.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "audio/acoustics/acoustics.h"
#include "karst/audio/sound.h"

namespace karst::audio {

/// How a channel sounds. The gains are factors of amplitude.
struct ChannelMix {
    float volume = 1;
    float direct = 1, reverb = 0, treble = 1;  ///< At most 1.
    float pitch = 1;
    glm::vec3 direction{0, 0, -1};  ///< Of unit length: X is to the listener's right, Y up and Z behind.
    float spread = 0;               ///< From 0 for a point, to 1 for all round.
};

struct ChannelStart {
    unsigned buffer;
    double offset_seconds;
    bool loop, placed;
};

/// All use of OpenAL: a device, its buffers, channels that play them, and one reverb. Each call makes its
/// context current for the calling thread alone, and then puts back what was there.
class Mixer {
public:
    /// An empty name is the default device.
    [[nodiscard]] static Result<std::unique_ptr<Mixer>> for_device(const std::string& name, int channels);
    [[nodiscard]] static Result<std::unique_ptr<Mixer>> for_buffer(int rate, int channels);
    Mixer();
    Mixer(const Mixer&) = delete;
    Mixer& operator=(const Mixer&) = delete;
    ~Mixer();

    [[nodiscard]] bool connected() const;

    /// Copies a sound, which must have passed `check_sound`, into an OpenAL buffer, and returns the buffer's
    /// name.
    [[nodiscard]] Result<unsigned> upload(const Sound& sound);
    /// Frees a buffer as soon as no channel has it.
    void discard(unsigned buffer);

    /// Starts a buffer on a free channel, and returns the channel. The caller may hold no more channels at
    /// once than the mixer was made for.
    [[nodiscard]] int start(const ChannelStart& start, const ChannelMix& mix);
    void set(int channel, const ChannelMix& mix);
    [[nodiscard]] bool finished(int channel) const;
    /// Fades the channel out, after which it is free.
    void release(int channel);

    void set_room(const Room& room);
    /// Lets the time pass, and frees the channels that have faded out and the discarded buffers that none
    /// plays.
    void pass(double seconds);
    /// Stereo frames, from a mixer for a buffer. Gains glide to their new values over each call.
    void render(std::span<float> samples);

private:
    struct Channel {
        unsigned source = 0, buffer = 0;
        bool held = false;
        double fade_left = 0;  ///< Seconds.
    };
    struct Handles;

    [[nodiscard]] Result<> prepare(std::vector<int> attributes, int channels);
    [[nodiscard]] Result<unsigned> make_buffer(std::span<const float> samples, bool stereo, int rate);

    std::unique_ptr<Handles> al_;
    std::vector<Channel> channels_;
    std::vector<unsigned> buffers_, discarded_;
    // OpenAL always pans a mono buffer, which takes 4.5 dB from each side and colours it under HRTF. So each
    // has a stereo copy, for playing with no position.
    std::map<unsigned, unsigned> stereo_twins_;
    Room room_{.decay_seconds = 0, .free_path = 0};  // As last set.
};

}  // namespace karst::audio
