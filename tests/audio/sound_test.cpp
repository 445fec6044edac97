#include <sndfile.h>

#include "audio/listening.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

/// Channel n holds a tone of 100 * (n + 1) Hz.
void write_with_sndfile(const std::filesystem::path& path, int format, int rate, int channels,
                        double seconds = 0.5) {
    std::vector<float> samples;
    for (int channel = 0; channel < channels; ++channel) {
        const Sound tone = tones({100.0 * (channel + 1)}, seconds, rate);
        samples.resize(tone.frames() * channels);
        for (std::size_t i = 0; i < tone.frames(); ++i) samples[i * channels + channel] = tone.samples[i];
    }
    SF_INFO info{};
    info.samplerate = rate;
    info.channels = channels;
    info.format = format;
    SNDFILE* const file = sf_open(path.c_str(), SFM_WRITE, &info);
    ASSERT_NE(file, nullptr) << sf_strerror(nullptr);
    sf_write_float(file, samples.data(), std::ssize(samples));
    sf_close(file);
}

constexpr int wav = SF_FORMAT_WAV;
constexpr int vorbis = int{SF_FORMAT_OGG} | SF_FORMAT_VORBIS;

TEST(SoundFile, ReadsEveryDepthRateAndChannelCount) {
    struct Case {
        int format, rate, channels;
    };
    const ScratchFolder folder;
    const std::filesystem::path path = folder / "höhle 洞窟.sound";
    for (const Case c : {Case{wav | SF_FORMAT_PCM_U8, 8000, 1},
                         {wav | SF_FORMAT_PCM_16, 44100, 2},
                         {int{SF_FORMAT_WAVEX} | SF_FORMAT_PCM_24, 96000, 6},
                         {wav | SF_FORMAT_PCM_32, 11025, 3},
                         {wav | SF_FORMAT_DOUBLE, 22050, 1},
                         {wav | SF_FORMAT_PCM_16 | SF_ENDIAN_BIG, 8000, 1},
                         {int{SF_FORMAT_RF64} | SF_FORMAT_PCM_24, 48000, 2},
                         {vorbis, 44100, 2},
                         {int{SF_FORMAT_OGG} | SF_FORMAT_OPUS, 48000, 1}}) {
        SCOPED_TRACE(c.format);
        write_with_sndfile(path, c.format, c.rate, c.channels);
        const Result<Sound> sound = read_sound_file(path);
        ASSERT_TRUE(sound) << sound.error().message;
        EXPECT_EQ(sound->rate, c.rate);
        ASSERT_EQ(sound->channels, c.channels);
        EXPECT_NEAR(sound->seconds(), 0.5, 1e-4);
        for (int channel = 0; channel < c.channels; ++channel)
            EXPECT_NEAR(amplitude(*sound, 100 * (channel + 1), channel), 0.1, 0.005);
    }
}

TEST(SoundFile, ReadsEveryLinkOfAChain) {
    const ScratchFolder folder;
    write_with_sndfile(folder / "a", vorbis, 8000, 1, 0.25);
    write_with_sndfile(folder / "b", vorbis, 8000, 1, 0.5);
    write_with_sndfile(folder / "stereo", vorbis, 8000, 2, 0.25);
    folder.write("chain", folder.read("a") + folder.read("b") + folder.read("a"));
    const Sound chain = read_sound_file(folder / "chain").value();
    ASSERT_EQ(chain.frames(), 8000U);
    EXPECT_TRUE(std::ranges::equal(std::span(chain.samples).subspan(2000, 4000),
                                   read_sound_file(folder / "b").value().samples));
    folder.write("mixed", folder.read("a") + folder.read("stereo"));
    EXPECT_TRUE(fails_with(read_sound_file(folder / "mixed"), "parts differ"));
}

TEST(SoundFile, SkipsId3Tags) {
    const ScratchFolder folder;
    // A tag of 130 bytes, whose length has seven bits to the byte, and an empty one with a footer.
    const std::string tags = std::string("ID3\3\0\0\0\0\1\2", 10) + std::string(130, 'x') +
                             std::string("ID3\4\0\x10\0\0\0\0", 10) + std::string("3DI\4\0\x10\0\0\0\0", 10);
    for (const int format : {wav | SF_FORMAT_PCM_24, vorbis}) {
        write_with_sndfile(folder / "plain", format, 8000, 1);
        folder.write("tagged", tags + folder.read("plain"));
        EXPECT_EQ(read_sound_file(folder / "tagged").value().samples,
                  read_sound_file(folder / "plain").value().samples);
    }
    folder.write("mp3", tags + "\xFF\xFB\x90\x64");
    EXPECT_TRUE(fails_with(read_sound_file(folder / "mp3"), "not a WAV or Ogg"));
}

TEST(SoundFile, RefusesAnRf64ThatIsCutShort) {
    const ScratchFolder folder;
    write_with_sndfile(folder / "cut", int{SF_FORMAT_RF64} | SF_FORMAT_PCM_16, 8000, 1);
    std::filesystem::resize_file(folder / "cut", 7000);
    EXPECT_TRUE(fails_with(read_sound_file(folder / "cut"), "cut short"));
}

TEST(SoundFile, WritesWhatItReads) {
    const ScratchFolder folder;
    const Sound sound{{0, 1, -1, 0.25f, 1e-9f, 3}, 12345, 3};
    ASSERT_TRUE(write_wav_file(folder / "a.wav", sound));
    const Sound read = read_sound_file(folder / "a.wav").value();
    EXPECT_EQ(read.samples, sound.samples);
    EXPECT_EQ(read.rate, 12345);
    EXPECT_EQ(read.channels, 3);
    EXPECT_TRUE(fails_with(write_wav_file(folder / "b.wav", {}), "b.wav: the sound has no samples"));
    EXPECT_TRUE(fails_with(write_wav_file(folder / "no/b.wav", sound), "cannot write"));
}

TEST(SoundFile, RefusesEveryTruncationOfAWav) {
    const ScratchFolder folder;
    write_with_sndfile(folder / "cut", wav | SF_FORMAT_PCM_16, 8000, 1, 0.02);
    for (std::size_t size = std::filesystem::file_size(folder / "cut") - 1; size >= 4; --size) {
        std::filesystem::resize_file(folder / "cut", size);
        const Result<Sound> sound = read_sound_file(folder / "cut");
        ASSERT_FALSE(sound) << size;
        ASSERT_EQ(sound.error().code, ErrorCode::damaged) << size;
        ASSERT_EQ(sound.error().path, folder / "cut");
    }
}

TEST(SoundFile, NeverInventsSamplesForADamagedOgg) {
    const ScratchFolder folder;
    write_with_sndfile(folder / "whole", vorbis, 8000, 1, 30);
    const Sound whole = read_sound_file(folder / "whole").value();
    std::string bytes = folder.read("whole");
    // The headers are left whole, since libsndfile leaks memory when it refuses them.
    const std::size_t last_page = bytes.rfind("OggS");
    folder.write("cut", bytes.substr(0, last_page));
    const Sound start = read_sound_file(folder / "cut").value();
    ASSERT_LT(start.frames(), whole.frames());
    EXPECT_TRUE(std::equal(start.samples.begin(), start.samples.end(), whole.samples.begin()));

    bytes[last_page - 1] ^= 1;
    folder.write("holed", bytes);
    EXPECT_TRUE(fails_with(read_sound_file(folder / "holed"), "holed: it is damaged"));
}

TEST(SoundFile, NamesWhatIsWrong) {
    const ScratchFolder folder;
    const auto reading = [&](const std::string& bytes) {
        folder.write("bad.wav", bytes);
        return read_sound_file(folder / "bad.wav");
    };
    EXPECT_TRUE(fails_with(read_sound_file(folder / "missing.ogg"), "missing.ogg: cannot read"));
    EXPECT_TRUE(fails_with(read_sound_file(folder / ""), "cannot read"));
    EXPECT_TRUE(fails_with(reading(""), "bad.wav: it is empty"));
    EXPECT_TRUE(fails_with(reading("some plain text"), "not a WAV or Ogg"));

    write_with_sndfile(folder / "good.wav", wav | SF_FORMAT_FLOAT, 8000, 1);
    const std::string good = folder.read("good.wav");
    const auto patched = [&](std::size_t offset, const std::string& bytes) {
        return reading(std::string(good).replace(offset, bytes.size(), bytes));
    };
    EXPECT_TRUE(fails_with(patched(20, {'\x55', 0}), "bad.wav: it "));
    EXPECT_TRUE(fails_with(patched(22, {0, 0}), "damaged"));
    EXPECT_TRUE(fails_with(patched(24, {1, 0, 0, 0}), "rate is 1,"));
    EXPECT_TRUE(fails_with(patched(good.size() - 4, "\xff\xff\xff\x7f"), "NaN"));
    EXPECT_EQ(patched(good.find("data") + 4, "\xff\xff\xff\xff").value().frames(), 4000U)
        << "written to a pipe";
    write_with_sndfile(folder / "none.wav", wav | SF_FORMAT_PCM_16, 8000, 1, 0);
    EXPECT_TRUE(fails_with(read_sound_file(folder / "none.wav"), "no samples"));
}

TEST(SoundFile, SurvivesDamage) {
    const ScratchFolder folder;
    Random random(5);
    for (const int format : {wav | SF_FORMAT_PCM_16, wav | SF_FORMAT_IMA_ADPCM}) {
        write_with_sndfile(folder / "whole", format, 8000, 2, 0.1);
        for (int round = 0; round < 100; ++round) {
            std::string bytes = folder.read("whole");
            bytes[random.integer(0, 60)] ^= static_cast<char>(random.integer(1, 256));
            std::filesystem::remove(folder / "damaged");  // Writing over a file waits for the disk.
            folder.write("damaged", bytes);
            const Result<Sound> sound = read_sound_file(folder / "damaged");
            EXPECT_TRUE(sound || sound.error().path == folder / "damaged") << format << ", round " << round;
        }
    }
}

TEST(Substance, FollowsNamesThenProperties) {
    const std::vector<std::pair<Material, Substance>> cases{
        {{.name = "palette-7"}, Substance::stone},
        {{.name = "sandstone"}, Substance::stone},
        {{.name = "gold ore", .metallic = 1}, Substance::stone},
        {{.name = "thousand"}, Substance::stone},
        {{.name = "oak_planks"}, Substance::wood},
        {{.name = "mod:oak leaves"}, Substance::leaves},
        {{.name = "SnowyGravel"}, Substance::gravel},
        {{.name = "door 90"}, Substance::wood},
        {{.name = "iron fence"}, Substance::metal},
        {{.name = "door", .metallic = 1}, Substance::metal},
        {{.name = "SAND 2"}, Substance::sand},
        {{.name = "forest floor"}, Substance::soil},
        {{.name = "snow"}, Substance::snow},
        {{.name = "molten iron", .state = MatterState::liquid}, Substance::liquid},
        {{.name = "bell", .metallic = 1}, Substance::metal},
        {{.name = "vitrail", .opacity = Opacity::translucent}, Substance::glass},
        {{.name = "poppy", .state = MatterState::passable}, Substance::leaves},
        {{.name = "Wiese", .foliage = {.grass = 1}}, Substance::grass},
    };
    for (const auto& [material, substance] : cases)
        EXPECT_EQ(substance_of(material), substance) << material.name;
}

/// The root mean square of frequency, by Parseval's theorem for the first difference.
double brightness_hertz(const Sound& sound) {
    double sum = 0;
    for (std::size_t i = 1; i < sound.samples.size(); ++i)
        sum += std::pow(sound.samples[i] - sound.samples[i - 1], 2);
    return std::sqrt(sum / energy(sound)) * sound.rate / (2 * std::numbers::pi);
}

void expect_clean_one_shot(BuiltInSound which) {
    SCOPED_TRACE(testing::Message() << static_cast<int>(which.kind) << " on "
                                    << static_cast<int>(which.substance));
    const Sound sound = synthesize(which, 1);
    ASSERT_GT(sound.seconds(), 0.02);
    EXPECT_LT(sound.seconds(), 5);
    EXPECT_EQ(sound.samples.front(), 0);
    EXPECT_EQ(sound.samples.back(), 0);
    double sum = 0;
    float peak = 0;
    for (const float sample : sound.samples) {
        sum += sample;
        peak = std::max(peak, std::abs(sample));
    }
    EXPECT_GT(peak, 0.1);
    EXPECT_LT(peak, 0.91);
    EXPECT_NEAR(sum / static_cast<double>(sound.frames()), 0, 1e-3);
    EXPECT_EQ(sound.samples, synthesize(which, 1).samples);
    EXPECT_NE(sound.samples, synthesize(which, 2).samples);
}

TEST(BuiltIn, OneShotsAreCleanAndSeeded) {
    for (const SoundKind kind : {SoundKind::step, SoundKind::dig, SoundKind::place, SoundKind::impact}) {
        for (int substance = 0; substance <= static_cast<int>(Substance::liquid); ++substance)
            expect_clean_one_shot({kind, static_cast<Substance>(substance)});
    }
    for (const SoundKind kind : {SoundKind::splash, SoundKind::blast, SoundKind::drip})
        expect_clean_one_shot({kind});
    EXPECT_TRUE(synthesize({static_cast<SoundKind>(99)}).samples.empty());
    EXPECT_TRUE(synthesize({SoundKind::step, static_cast<Substance>(99)}).samples.empty());
}

TEST(BuiltIn, SubstancesHaveTheirCharacter) {
    for (std::uint32_t seed = 0; seed < 6; ++seed) {
        const auto step = [&](Substance substance) { return synthesize({SoundKind::step, substance}, seed); };
        EXPECT_GT(brightness_hertz(step(Substance::leaves)), 3 * brightness_hertz(step(Substance::soil)));
        EXPECT_GT(brightness_hertz(step(Substance::glass)), 2 * brightness_hertz(step(Substance::wood)));
        EXPECT_GT(step(Substance::metal).seconds(), 2 * step(Substance::stone).seconds());
        EXPECT_LT(brightness_hertz(synthesize({SoundKind::blast}, seed)),
                  brightness_hertz(synthesize({SoundKind::splash}, seed)) / 2);
    }
}

TEST(BuiltIn, WindHasNoSeam) {
    const Sound wind = synthesize({SoundKind::wind}, 3);
    ASSERT_EQ(wind.channels, 2);
    EXPECT_LT(std::abs(wind.samples[0]) + std::abs(wind.samples[1]), 1e-3);
    // A seam, wherever it lay, would be a kink far beyond those of the Gaussian noise around it.
    const std::size_t size = wind.samples.size();
    for (std::size_t first = 0; first < size; first += 960) {
        double sum = 0;
        double largest = 0;
        for (std::size_t i = first; i < first + 960; ++i) {
            const double kink =
                wind.samples[i % size] - 2 * wind.samples[(i + 2) % size] + wind.samples[(i + 4) % size];
            sum += kink * kink;
            largest = std::max(largest, std::abs(kink));
        }
        ASSERT_LT(largest, 6.5 * std::sqrt(sum / 960)) << first;
    }
}

}  // namespace
}  // namespace karst::test
