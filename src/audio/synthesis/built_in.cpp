// Synthesises the built-in sounds, so that Karst ships no recordings. A table gives each solid substance a
// timbre. A step, a dig, a placing and an impact are each a few blows on that timbre, with other timing and
// weight. Splashes, blasts, drips and wind have recipes of their own. The seed varies every part a little.
#include "karst/audio/built_in.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "audio/synthesis/layers.h"

namespace karst {
namespace audio {
namespace {

/// A solid's answer to a blow: the thud of its bulk, the ring of its body, the scuff of its surface and the
/// rattle of its loose parts. Each has a level.
struct Timbre {
    double thud_hertz, thud_level;
    Ring ring;
    double ring_level;
    Burst scuff;
    double scuff_level;
    Grains rattle;
    double rattle_level;
};

// In the order of `Substance`.
// clang-format off
constexpr std::array<Timbre, 10> timbres{{
    {150, 0.6, {620, 0.85, 0.009, 16}, 0.7, {2600, 1500, 0.7, 0.0005, 0.010}, 0.6, {3800, 2.0, 24, 0.030}, 0.2},
    {120, 0.5, {400, 0.90, 0.005, 8},  0.2, {1500, 1000, 0.6, 0.0080, 0.035}, 0.3, {2200, 2.5, 150, 0.055}, 1.0},
    {100, 0.5, {}, 0,                       {2200, 1100, 0.5, 0.0250, 0.040}, 0.6, {4200, 0.8, 900, 0.065}, 0.5},
    {110, 1.0, {190, 0.90, 0.012, 6},  0.4, {650, 320, 0.7, 0.0040, 0.022},   0.6, {1300, 1.0, 70, 0.040}, 0.3},
    {105, 0.8, {}, 0,                       {3200, 2000, 0.5, 0.0180, 0.035}, 0.3, {3600, 1.0, 220, 0.060}, 0.45},
    {130, 0.15, {}, 0,                      {4200, 2800, 0.6, 0.0300, 0.055}, 0.5, {4600, 1.3, 260, 0.095}, 0.9},
    {95, 0.55, {}, 0,                       {700, 1300, 1.2, 0.0300, 0.035},  0.3, {1100, 2.2, 260, 0.070}, 0.9},
    {130, 0.5, {210, 1.10, 0.034, 12}, 1.0, {1800, 900, 0.8, 0.0005, 0.007},  0.3, {2200, 2.0, 8, 0.020}, 0.08},
    {140, 0.4, {360, 1.05, 0.170, 20}, 1.0, {4200, 2500, 0.8, 0.0003, 0.005}, 0.3, {4500, 9.0, 8, 0.020}, 0.1},
    {170, 0.4, {1450, 1.2, 0.055, 8},  0.9, {5500, 4000, 0.8, 0.0003, 0.004}, 0.3, {5200, 40.0, 6, 0.020}, 0.15},
}};
// clang-format on

struct Blow {
    double start = 0, level = 1;
    double size = 1;     ///< Larger is lower.
    double sustain = 1;  ///< Of the ring, which a foot or a hand damps.
    double scrape = 1;   ///< The length of the scuff and the rattle.
    double weight = 1;   ///< Of the thud.
};

void strike(Layer& track, const Timbre& timbre, const Blow& blow, Rng& rng) {
    const double pitch = rng.around(1 / blow.size, 1.1);
    const auto add = [&](const Layer& layer, double level) {
        mix(track, layer, blow.start, rng.around(level * blow.level, 1.2));
    };
    const double thud_hertz = timbre.thud_hertz * pitch;
    add(burst({1.8 * thud_hertz, 0.8 * thud_hertz, 1.6, 0.002, 0.016 * blow.size}, rng),
        timbre.thud_level * blow.weight);

    Ring body = timbre.ring;
    body.hertz *= pitch;
    body.decay *= blow.sustain;
    add(ring(body, rng), timbre.ring_level);

    Burst scuff = timbre.scuff;
    scuff.hertz *= pitch;
    scuff.end_hertz *= pitch;
    scuff.attack *= std::min(blow.scrape / blow.weight, 1.0);
    scuff.decay *= blow.scrape;
    add(burst(scuff, rng), timbre.scuff_level);

    Grains rattle = timbre.rattle;
    rattle.hertz *= pitch;
    rattle.count *= blow.scrape;
    rattle.spread *= blow.scrape;
    add(grains(rattle, rng), timbre.rattle_level);
}

/// The heel, then the ball of the foot.
Layer step(const Timbre& timbre, Rng& rng) {
    Layer track;
    strike(track, timbre, {.sustain = 0.6, .scrape = 0.8}, rng);
    strike(track, timbre,
           {.start = rng.between(0.06, 0.1), .level = 0.5, .size = 0.88, .sustain = 0.5, .weight = 0.5}, rng);
    return track;
}

/// A sharp blow, and the pieces that fall.
Layer dig(const Timbre& timbre, Rng& rng) {
    Layer track;
    strike(track, timbre, {.size = 0.85, .scrape = 1.4}, rng);
    for (int piece = 1; piece <= 4; ++piece) {
        const double start = 0.055 * (piece + rng.between(-0.4, 0.4));
        strike(track, timbre, {start, 0.45 / piece, rng.around(0.62, 1.25), 0.4, 0.6, 0.3}, rng);
    }
    mix(track, grains({0.8 * timbre.rattle.hertz, timbre.rattle.cycles, 60, 0.11}, rng), 0.015, 0.45);
    return track;
}

/// A block that lands, and settles at once.
Layer place(const Timbre& timbre, Rng& rng) {
    Layer track;
    strike(track, timbre, {.size = 1.2, .sustain = 0.7, .scrape = 0.5, .weight = 1.4}, rng);
    strike(track, timbre, {.start = rng.between(0.02, 0.03), .level = 0.3, .sustain = 0.5, .scrape = 0.4},
           rng);
    return track;
}

/// A heavy body, and its bounce.
Layer impact(const Timbre& timbre, Rng& rng) {
    Layer track;
    strike(track, timbre, {.size = 1.5, .sustain = 2, .scrape = 1.6, .weight = 1.8}, rng);
    strike(track, timbre, {.start = rng.between(0.11, 0.17), .level = 0.2, .size = 1.3}, rng);
    return track;
}

/// A slap, the gulp of the hollow as it closes, then spray and a cloud of bubbles. A foot has a size of 0.4.
Layer splash(double size, Rng& rng) {
    Layer track;
    mix(track, burst({1800, 700, 0.6, 0.006 / size, 0.04 * size}, rng), 0, 0.7);
    mix(track, burst({2800, 4800, 0.6, 0.07 * size, 0.15 * size}, rng), 0.02, 0.7);
    mix(track, grains({3500, 3, 300 * size, 0.25 * size}, rng), 0.03, 0.4);
    mix(track, bubble(rng.around(210 / std::sqrt(size), 1.2), 0.25), 0.07 * size, 0.55 * size);
    const double count = 130 * size;
    for (int i = 0; i < count; ++i) {
        const double wait = -std::log(rng.between(0.02, 1));
        const double hertz = rng.around(1200, 3);
        const double level = rng.around(0.9, 2.5) * std::exp(-0.5 * wait) * std::sqrt(1000 / hertz / count);
        mix(track, bubble(hertz, rng.between(0.05, 0.25)), 0.03 + 0.24 * size * wait, level);
    }
    return track;
}

/// A crack, a roar that sinks in pitch, its rumble, and falling debris.
Layer blast(Rng& rng) {
    Layer track;
    mix(track, burst({3000, 700, 0.4, 0.0004, 0.025}, rng), 0, 0.4);
    mix(track, burst({rng.around(900, 1.2), 130, 0.5, 0.003, 0.2}, rng), 0, 0.8);
    mix(track, burst({rng.around(110, 1.15), 38, 1.5, 0.004, 0.17}, rng), 0, 1);
    for (int roll = 1; roll <= 3; ++roll) {
        const Layer rumble = burst({rng.around(150, 1.4), 50, 0.8, 0.09, 0.36}, rng);
        mix(track, rumble, 0.2 * roll * rng.between(0.7, 1.3), 0.45 / roll);
    }
    // Overdrive gives the low end overtones that small speakers can play.
    track = mastered(std::move(track), 1);
    for (float& sample : track) sample = std::tanh(2.5f * sample);
    mix(track, grains({1500, 2, 260, 0.6}, rng), 0.25, 4);
    return track;
}

/// The tick of the drop, then the bubble that it traps.
Layer drip(Rng& rng) {
    Layer track;
    const double hertz = rng.around(1050, 1.5);
    mix(track, burst({4500, 3000, 0.8, 0.0002, 0.0012}, rng), 0, 0.12);
    // Each statement draws one random number, since compilers evaluate arguments in different orders.
    const double delay = rng.between(0.006, 0.014);
    mix(track, bubble(hertz, rng.between(0.14, 0.3)), delay, 1);
    const double echo_level = rng.between(0, 0.2);
    const double echo_delay = rng.between(0.09, 0.16);
    mix(track, bubble(rng.around(1.7 * hertz, 1.2), 0.15), echo_delay, echo_level);
    return track;
}

/// One channel of wind, which loops with no click. Its noise and its gusts are periodic, and its filters are
/// warmed up on the end of the loop before they make its start.
Layer wind_channel(const Layer& gusts, std::size_t lag, Rng& rng) {
    constexpr std::size_t hold = 64;  // Frames for each value of `gusts`.
    const std::size_t frames = gusts.size() * hold;
    Layer noise(frames);
    for (float& sample : noise) sample = static_cast<float>(rng.between(-1, 1));
    const double whistle_hertz = rng.around(620, 1.2);
    TwoPole rumble(90, 0.7);
    TwoPole rush(400, 0.8);
    TwoPole whistle(whistle_hertz, 22);
    TwoPole roof(2000, 0.5);
    Layer layer(frames);
    for (std::size_t at = frames - hold * 200; at < 2 * frames; at += hold) {
        const double speed = gusts[(at / hold + lag) % gusts.size()];
        rush.tune(380 * speed);
        whistle.tune(whistle_hertz * speed);
        roof.tune(1700 * speed);
        const std::size_t first = at % frames;
        for (std::size_t i = first; i < first + hold; ++i) {
            const double air = rush.step(noise[i]).band + 1.3 * speed * whistle.step(noise[i]).band;
            const double low = rumble.step(noise[frames - 1 - i]).band;
            layer[i] = static_cast<float>(0.6 * speed * (roof.step(air).low + 1.2 * low));
        }
    }
    return layer;
}

Sound wind(Rng& rng) {
    Layer gusts(9000, 1);  // 12 seconds.
    for (const int cycles : {1, 2, 3, 5, 8, 13, 23}) {
        const double phase = rng.uniform();
        const double depth = rng.around(0.2, 1.3) / std::pow(cycles, 0.7);
        for (std::size_t i = 0; i < gusts.size(); ++i) {
            const double turns = phase + cycles * static_cast<double>(i) / static_cast<double>(gusts.size());
            gusts[i] *= static_cast<float>(1 + depth * std::sin(2 * std::numbers::pi * turns));
        }
    }
    const Layer left = wind_channel(gusts, 0, rng);
    const Layer right = wind_channel(gusts, 150, rng);
    // It begins where both ears are nearest to rest, so that starting it makes no click.
    const auto offset = [&](std::size_t i) { return std::abs(left[i]) + std::abs(right[i]); };
    std::size_t start = 0;
    for (std::size_t i = 0; i < left.size(); ++i) {
        if (offset(i) < offset(start)) start = i;
    }
    Sound sound{.samples = Layer(2 * left.size()), .rate = synthesis_rate, .channels = 2};
    for (std::size_t i = 0; i < left.size(); ++i) {
        sound.samples[2 * i] = left[(start + i) % left.size()];
        sound.samples[2 * i + 1] = right[(start + i) % left.size()];
    }
    return sound;
}

Sound mono(Layer track, double loudness) {
    return {.samples = mastered(std::move(track), loudness), .rate = synthesis_rate};
}

}  // namespace
}  // namespace audio

Sound synthesize(BuiltInSound sound, std::uint32_t seed) {
    using namespace audio;
    if (sound.substance > Substance::liquid) return {};
    const auto substance =
        static_cast<std::uint64_t>(sound.kind <= SoundKind::impact ? sound.substance : Substance{});
    Rng rng(std::uint64_t{seed} << 16 | static_cast<std::uint64_t>(sound.kind) << 8 | substance);
    const auto contact = [&](audio::Layer (*on_solid)(const Timbre&, Rng&), double splash_size,
                             double loudness) {
        const bool wet = sound.substance == Substance::liquid;
        return mono(wet ? splash(splash_size, rng) : on_solid(timbres[substance], rng), loudness);
    };
    switch (sound.kind) {
        case SoundKind::step: return contact(step, 0.4, 0.07);
        case SoundKind::dig: return contact(dig, 0.55, 0.13);
        case SoundKind::place: return contact(place, 0.3, 0.13);
        case SoundKind::impact: return contact(impact, 0.8, 0.2);
        case SoundKind::splash: return mono(splash(1, rng), 0.18);
        case SoundKind::blast: return mono(blast(rng), 0.6);
        case SoundKind::wind: return wind(rng);
        case SoundKind::drip: return mono(drip(rng), 0.08);
    }
    return {};
}

}  // namespace karst
