#define AL_ALEXT_PROTOTYPES
#include <AL/alc.h>
#include <AL/alext.h>

#include <array>
#include <cstdlib>
#include <thread>

#include "audio/listening.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

PlayOptions loop_at(glm::dvec3 position) {
    return {.position = position, .loop = true};
}

double right_over_left(const Sound& sound) {
    return decibels(amplitude(sound, 500, 1) / amplitude(sound, 500, 0));
}

TEST(Audio, TellsLeftFromRightAnywhereInTheWorld) {
    for (const double far : {0.0, world_limit - 8.0, 8.0 - world_limit}) {
        Stage stage;
        const glm::dvec3 here(far);
        stage.listener.position = here;
        const VoiceId voice = stage.play(tones({500}), loop_at(here + glm::dvec3(3, 0, 0)));
        const double to_the_right = right_over_left(stage.hear());
        RecordProperty("right_dB", std::to_string(to_the_right));
        EXPECT_GT(to_the_right, 15);
        EXPECT_LT(to_the_right, 30);
        ASSERT_TRUE(stage.audio.move(voice, here + glm::dvec3(-3, 0, 0)));
        EXPECT_LT(right_over_left(stage.hear()), -15);
        stage.listener.forward = {-7, 0, 0};
        EXPECT_NEAR(right_over_left(stage.hear()), 0, 0.1);
        stage.listener.forward = {0, 0, 1};
        EXPECT_GT(right_over_left(stage.hear()), 15);
        stage.listener.forward = {0, -1, 0};
        EXPECT_GT(right_over_left(stage.hear()), 15) << "looking down";
        ASSERT_TRUE(stage.audio.move(voice, here));
        EXPECT_NEAR(right_over_left(stage.hear()), 0, 0.1);
    }
}

TEST(Audio, FallsOffAsTheInverseOfMetres) {
    for (const double voxel_size : {1.0, 0.1}) {
        Stage stage({.output = AudioOutput::buffer, .voxel_size = voxel_size});
        const VoiceId voice = stage.play(tones({500}), loop_at({0, 0, -1 / voxel_size}));
        const double full = amplitude(stage.hear(), 500);
        for (const double metres : {2, 4, 8, 32}) {
            ASSERT_TRUE(stage.audio.move(voice, {0, 0, -metres / voxel_size}));
            const double heard = decibels(amplitude(stage.hear(), 500) / full);
            RecordProperty("dB_at_" + std::to_string(std::lround(metres)), std::to_string(heard));
            EXPECT_NEAR(heard, decibels(2 / metres), 0.05) << metres;
        }
    }
}

TEST(Audio, PlaysAnyRateAndChannelCountAtItsPitch) {
    Stage stage({.output = AudioOutput::buffer, .buffer_rate = 44100});
    Sound stereo{.rate = 11025, .channels = 2};
    Sound surround{.rate = 96000, .channels = 6};
    for (const float sample : tones({500}, 1, 11025).samples)
        stereo.samples.insert(stereo.samples.end(), {sample, 0});
    for (const float sample : tones({700}, 1, 96000).samples)
        surround.samples.insert(surround.samples.end(), 6, sample);
    const VoiceId voice = stage.play(stereo, {.loop = true});
    stage.play(surround, {.loop = true});
    const Sound heard = stage.hear();
    EXPECT_EQ(heard.frames(), 4410U);
    EXPECT_NEAR(amplitude(heard, 500, 0), 0.1, 0.002);
    EXPECT_LT(amplitude(heard, 500, 1), 1e-4);
    EXPECT_GT(amplitude(heard, 700, 1), 0.04);
    ASSERT_TRUE(stage.audio.set_pitch(voice, 2));
    EXPECT_NEAR(amplitude(stage.hear(), 1000, 0), 0.1, 0.002);

    ASSERT_TRUE(stage.audio.stop(voice));
    stage.play(stereo, loop_at({3, 0, 0}));
    EXPECT_GT(right_over_left(stage.hear()), 15) << "a position overrides the recording's sides";
}

TEST(Audio, PlaysAMonoSoundAsRecordedOnBothSides) {
    Stage stage;
    stage.play(tones({500}), {.loop = true});
    const Sound heard = stage.hear();
    EXPECT_NEAR(amplitude(heard, 500, 0), 0.1, 0.001);
    EXPECT_NEAR(amplitude(heard, 500, 1), 0.1, 0.001);
}

TEST(Audio, MultipliesVolumes) {
    Stage stage;
    const VoiceId voice = stage.play(tones({500}), {.loop = true, .group = "music"});
    stage.play(tones({700}), {.loop = true});
    const Sound before = stage.hear();
    ASSERT_TRUE(stage.audio.set_volume(voice, 8));
    ASSERT_TRUE(stage.audio.set_group_volume("music", 0.75f));
    ASSERT_TRUE(stage.audio.set_master_volume(0.5f));
    const Sound after = stage.hear();
    EXPECT_NEAR(amplitude(after, 500) / amplitude(before, 500), 3, 0.01);
    EXPECT_NEAR(amplitude(after, 700) / amplitude(before, 700), 0.5, 0.01);
}

TEST(Audio, KeepsALoudMixWithinFullScale) {
    Stage stage;
    for (int i = 0; i < 8; ++i) ASSERT_TRUE(stage.audio.play({SoundKind::blast}, {.volume = 2}));
    const Sound heard = stage.run(0.5);
    EXPECT_LE(std::ranges::max(heard.samples), 1.01);
    EXPECT_GT(std::ranges::max(heard.samples), 0.5);
}

TEST(Audio, EndsOneShotsOnTimeWithOrWithoutOutput) {
    for (const AudioOutput output : {AudioOutput::buffer, AudioOutput::none}) {
        Stage stage({.output = output});
        const VoiceId once = stage.play(tones({500}, 0.25));
        const VoiceId slow = stage.play(tones({500}, 0.25), {.pitch = 0.5f});
        const VoiceId loop = stage.play(tones({700}, 0.1), {.loop = true});
        stage.run(0.24);
        EXPECT_TRUE(stage.audio.playing(once));
        stage.run(0.02);
        EXPECT_FALSE(stage.audio.playing(once));
        stage.run(0.22);
        EXPECT_TRUE(stage.audio.playing(slow));
        stage.run(0.04);
        EXPECT_FALSE(stage.audio.playing(slow));
        EXPECT_TRUE(stage.audio.playing(loop));
        EXPECT_EQ(energy(stage.hear()) > 1, output == AudioOutput::buffer);
        EXPECT_FALSE(stage.audio.take_notice());
    }
}

TEST(Audio, RendersEveryFrameOfOddTimes) {
    Stage stage;
    for (int i = 0; i < 70; ++i)
        ASSERT_TRUE(stage.audio.update({}, stage.materials, {}, i % 10 == 0 ? 0 : 1.0 / 630));
    EXPECT_EQ(stage.audio.take_rendered().frames(), 4800U);
}

TEST(Audio, DropsTheLeastAudibleAtTheLimit) {
    Stage stage({.output = AudioOutput::buffer, .voice_limit = 2});
    const VoiceId far_loop = stage.play(tones({500}), loop_at({0, 0, -20}));
    const VoiceId quiet = stage.play(tones({700}), {.volume = 0.01f});
    stage.run(0.1);
    stage.play(tones({900}, 0.4), {.position = glm::dvec3(0, 0, -4)});
    stage.play(tones({1100}, 0.4));
    const Sound crowded = stage.hear();
    EXPECT_LT(amplitude(crowded, 500) + amplitude(crowded, 700), 1e-5);
    EXPECT_GT(std::min(amplitude(crowded, 900), amplitude(crowded, 1100)), 0.02);
    EXPECT_FALSE(stage.audio.playing(quiet));
    EXPECT_TRUE(stage.audio.playing(far_loop));
    stage.run(0.2);
    EXPECT_GT(amplitude(stage.hear(), 500), 0.004) << "the loop comes back";
}

TEST(Audio, CountsWallsTailsAndPriorityAtTheLimit) {
    Stage stage({.output = AudioOutput::buffer, .voice_limit = 1});
    stage.build({{-20, -20, -8}, {20, 20, -2}});
    const VoiceId buried = stage.play(tones({500}), {.position = glm::dvec3(0, 0, -5)});
    const VoiceId open = stage.play(tones({500}, 0.1), {.position = glm::dvec3(0, 0, 10)});
    stage.run(0.02);
    EXPECT_FALSE(stage.audio.playing(buried));
    EXPECT_TRUE(stage.audio.playing(open));

    const VoiceId blast = stage.audio.play({SoundKind::blast}).value();
    const VoiceId early_step = stage.audio.play({SoundKind::step}).value();
    stage.run(0.02);
    EXPECT_FALSE(stage.audio.playing(early_step));
    stage.run(2);
    EXPECT_TRUE(stage.audio.playing(blast));
    ASSERT_TRUE(stage.audio.play({SoundKind::step}));
    stage.run(0.02);
    EXPECT_FALSE(stage.audio.playing(blast));

    const VoiceId music = stage.play(tones({500}), {.volume = 0.001f, .priority = 1});
    stage.run(0.02);
    EXPECT_TRUE(stage.audio.playing(music));
}

TEST(Audio, StopsWithoutAClick) {
    Stage stage;
    const SoundId sound = stage.audio.add(tones({112})).value();
    const VoiceId voice = stage.audio.play(sound, {.loop = true}).value();
    ASSERT_TRUE(stage.audio.update({}, stage.materials, {}, 0.1));
    ASSERT_TRUE(stage.audio.remove(sound));
    EXPECT_FALSE(stage.audio.playing(voice));
    EXPECT_LT(largest_step(stage.run(0.2)), 0.1 * 2 * std::numbers::pi * 112 / 48000);
    EXPECT_EQ(energy(stage.run(0.1)), 0);
}

TEST(Audio, VariesBuiltInSounds) {
    Stage stage;
    double before = 0;
    for (int i = 0; i < 12; ++i) {
        ASSERT_TRUE(stage.audio.play({SoundKind::step, Substance::wood}));
        const double now = energy(stage.run(0.4));
        EXPECT_GT(std::abs(now - before), 1e-4 * now);
        before = now;
    }
}

TEST(Audio, RefusesBadInput) {
    EXPECT_TRUE(fails_with(Audio::open({.voxel_size = nan}), "voxel_size"));
    EXPECT_TRUE(fails_with(Audio::open({.voice_limit = 0}), "voice_limit"));
    EXPECT_TRUE(fails_with(Audio::open({.buffer_rate = -1}), "buffer_rate"));
    Stage stage;
    Audio& audio = stage.audio;
    const auto bad = static_cast<float>(nan);
    EXPECT_TRUE(fails_with(audio.add({}), "no samples"));
    EXPECT_TRUE(fails_with(audio.add({{0, bad}}), "NaN"));
    EXPECT_TRUE(fails_with(audio.add({{0}, 0}), "rate"));
    EXPECT_TRUE(fails_with(audio.add({{0}, 8000, 0}), "channels"));
    EXPECT_TRUE(fails_with(audio.add({{0}, 8000, 2}), "last frame"));

    const SoundId sound = audio.add(tones({500})).value();
    EXPECT_TRUE(fails_with(audio.play(sound, loop_at({0, nan, 0})), "position"));
    EXPECT_TRUE(fails_with(audio.play(sound, loop_at({3e9, 0, 0})), "position"));
    EXPECT_TRUE(fails_with(audio.play(sound, {.volume = -1}), "volume"));
    EXPECT_TRUE(fails_with(audio.play(sound, {.pitch = 0}), "pitch"));
    EXPECT_TRUE(fails_with(audio.play({SoundKind::drip}, {.radius = bad}), "radius"));
    EXPECT_FALSE(audio.play({static_cast<SoundKind>(99)}));

    const VoiceId voice = audio.play(sound, loop_at({0, 0, -1})).value();
    const double before = amplitude(stage.hear(), 500);
    EXPECT_TRUE(fails_with(audio.move(voice, {nan, 0, 0}), "position"));
    EXPECT_TRUE(fails_with(audio.set_volume(voice, bad), "volume"));
    EXPECT_TRUE(fails_with(audio.set_pitch(voice, bad), "pitch"));
    EXPECT_TRUE(fails_with(audio.set_group_volume("", bad), "volume"));
    EXPECT_TRUE(fails_with(audio.set_master_volume(bad), "volume"));
    EXPECT_TRUE(fails_with(audio.update({}, stage.materials, {.position = {0, 0, nan}}, 0), "position"));
    EXPECT_TRUE(fails_with(audio.update({}, stage.materials, {.forward = {0, 0, 0}}, 0), "forward"));
    EXPECT_TRUE(fails_with(audio.update({}, stage.materials, {.up = {0, nan, 0}}, 0), "up"));
    EXPECT_TRUE(fails_with(audio.update({}, stage.materials, {}, nan), "time"));
    EXPECT_TRUE(fails_with(audio.update({}, stage.materials, {}, 1e6), "2^27"));
    EXPECT_NEAR(amplitude(stage.hear(), 500), before, 1e-6);
    EXPECT_TRUE(fails_with(audio.move(audio.play(sound).value(), {0, 0, 0}), "no position"));
}

TEST(Audio, DetectsStaleIds) {
    Stage stage;
    Audio& audio = stage.audio;
    const SoundId sound = audio.add(tones({500})).value();
    const VoiceId voice = audio.play(sound).value();
    ASSERT_TRUE(audio.remove(sound));
    stage.play(tones({500}));
    for (const SoundId id : {sound, SoundId()}) {
        EXPECT_TRUE(fails_with(audio.play(id), "no sound"));
        EXPECT_TRUE(fails_with(audio.remove(id), "no sound"));
        EXPECT_EQ(audio.remove(id).error().code, ErrorCode::not_found);
    }
    for (const VoiceId id : {voice, VoiceId()}) {
        for (const Result<>& result :
             {audio.stop(id), audio.move(id, {}), audio.set_volume(id, 1), audio.set_pitch(id, 1)})
            EXPECT_TRUE(fails_with(result, "not playing"));
    }
}

TEST(Audio, SharesAProcessWithOthersAndItsHost) {
    ALCdevice* const device = alcLoopbackOpenDeviceSOFT(nullptr);
    const std::array<ALCint, 7> format{
        ALC_FREQUENCY,        48000,         ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT,
        ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT};
    ALCcontext* const hosts = alcCreateContext(device, format.data());
    ASSERT_TRUE(alcSetThreadContext(hosts));
    {
        Stage first;
        Stage second;
        first.play(tones({500}));
        second.play(tones({700}));
        Sound from_second;
        std::thread other([&] { from_second = second.hear(); });
        const Sound from_first = first.hear();
        other.join();
        EXPECT_GT(amplitude(from_first, 500), 1000 * amplitude(from_first, 700));
        EXPECT_GT(amplitude(from_second, 700), 1000 * amplitude(from_second, 500));
    }
    EXPECT_EQ(alcGetThreadContext(), hosts);
    alcSetThreadContext(nullptr);
    EXPECT_EQ(alcGetCurrentContext(), nullptr);
    alcDestroyContext(hosts);
    alcCloseDevice(device);
}

/// Plays on the default device of one of OpenAL's drivers, and exits with the number of notices. OpenAL
/// chooses its driver once, so this needs a new process.
[[noreturn]] void play_on(const char* driver) {
    setenv("ALSOFT_DRIVERS", driver, 1);
    int notices = 0;
    {
        Stage stage({.output = AudioOutput::device});
        const VoiceId voice = stage.play(tones({500}, 0.05), {.position = glm::dvec3(1), .volume = 0});
        while (stage.audio.playing(voice)) {
            stage.run(0.02);
            notices += stage.audio.take_notice() ? 1 : 0;
            std::this_thread::yield();
        }
    }
    std::exit(notices);
}

TEST(AudioDeathTest, RunsOnWithOneNoticeAndPrintsNothing) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(play_on("null"), testing::ExitedWithCode(0), "^$");
    // This driver lists no device until it is given a file to write.
    EXPECT_EXIT(play_on("wave"), testing::ExitedWithCode(1), "^$");
    if (std::filesystem::exists("/dev/snd")) return;
    EXPECT_EXIT(play_on("alsa"), testing::ExitedWithCode(1), "^$");
}

/// Plays a tone on one side of a stereo sound, on a mono device that writes a file, and returns the peak
/// there.
float peak_on_a_mono_device(int side) {
    const ScratchFolder folder;
    folder.write("alsoft.conf", "channels = mono\n[wave]\nfile = " + (folder / "heard.wav").string() + "\n");
    setenv("ALSOFT_CONF", (folder / "alsoft.conf").c_str(), 1);
    setenv("ALSOFT_DRIVERS", "wave", 1);
    {
        Sound stereo{.channels = 2};
        for (const float sample : tones({500}, 0.1).samples)
            stereo.samples.insert(stereo.samples.end(), {side == 0 ? sample : 0, side == 1 ? sample : 0});
        Stage stage({.output = AudioOutput::device});
        for (const VoiceId voice = stage.play(stereo); stage.audio.playing(voice); std::this_thread::yield())
            stage.run(0.02);
    }
    const Sound heard = read_sound_file(folder / "heard.wav").value();
    return heard.channels == 1 ? std::ranges::max(heard.samples) : 0;
}

TEST(AudioDeathTest, BothSidesOfAStereoSoundAreHeardOnAMonoDevice) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    for (const int side : {0, 1})
        EXPECT_EXIT(std::exit(peak_on_a_mono_device(side) > 0.04f ? 0 : 1), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace karst::test
