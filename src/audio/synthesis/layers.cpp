// The building blocks of synthesised sounds: filtered noise, damped sines (modal synthesis), random grains
// and bubbles. Each returns a mono layer. `mix` adds layers at a given energy, and `mastered` sets the final
// level.
#include "audio/synthesis/layers.h"

#include <algorithm>
#include <complex>
#include <numbers>
#include <utility>

namespace karst::audio {
namespace {

constexpr double tick = 1.0 / synthesis_rate;
constexpr double full_turn = 2 * std::numbers::pi;
constexpr double highest_hertz = 18000;
constexpr double decays_to_silence = 8;  // 70 dB.

std::size_t frames_in(double seconds) {
    return static_cast<std::size_t>(seconds * synthesis_rate);
}

void add_damped_sine(Layer& layer, double start, double hertz, double decay, double amplitude) {
    if (hertz > highest_hertz) return;
    const std::size_t first = frames_in(start);
    const std::size_t end = first + frames_in(decay * decays_to_silence);
    layer.resize(std::max(layer.size(), end));
    const std::complex<double> step = std::polar(std::exp(-tick / decay), full_turn * hertz * tick);
    // The recurrence of a resonator, which needs no trigonometry for each sample.
    const double pull = 2 * step.real();
    const double drag = std::norm(step);
    double before = 0;
    double now = amplitude * step.imag();
    for (std::size_t i = first; i < end; ++i) {
        layer[i] += static_cast<float>(before);
        before = std::exchange(now, pull * now - drag * before);
    }
}

double loudest_mean_square(const Layer& layer) {
    const std::size_t window = frames_in(0.05);
    double sum = 0;
    double most = 0;
    for (std::size_t i = 0; i < layer.size(); ++i) {
        sum += layer[i] * layer[i] - (i >= window ? layer[i - window] * layer[i - window] : 0);
        most = std::max(most, sum);
    }
    return most / static_cast<double>(window);
}

}  // namespace

void TwoPole::tune(double hertz) {
    gain_ = std::tan(std::numbers::pi * std::min(hertz, highest_hertz) * tick);
    scale_ = 1 / (1 + gain_ * (gain_ + damping_));
}

Layer burst(const Burst& shape, Rng& rng) {
    Layer layer(frames_in(shape.attack + shape.decay * decays_to_silence));
    TwoPole band(shape.hertz, shape.quality);
    // A band-pass filter alone would leave a hiss on the lowest sounds, so a low-pass filter follows it.
    TwoPole roof(3 * shape.hertz, 0.6);
    const double fall = std::exp(-tick / shape.decay);
    double fading = 1;
    for (std::size_t i = 0; i < layer.size(); ++i) {
        if (i % 32 == 0) {
            const double hertz = std::lerp(shape.end_hertz, shape.hertz, fading);
            band.tune(hertz);
            roof.tune(3 * hertz);
        }
        const double swell = std::min(static_cast<double>(i) * tick / shape.attack, 1.0);
        if (swell == 1) fading *= fall;
        const double noise = roof.step(band.step(rng.between(-1, 1)).band).low;
        layer[i] = static_cast<float>(noise * swell * fading);
    }
    return layer;
}

Layer ring(const Ring& shape, Rng& rng) {
    Layer layer;
    for (int mode = 1; mode <= shape.modes; ++mode) {
        const double ratio = std::pow(mode + rng.between(-0.3, 0.3) * (mode > 1 ? 1 : 0.2), shape.stretch);
        const double decay = rng.around(shape.decay, 1.25) / std::pow(ratio, 0.6);
        const double amplitude = rng.around(1, 1.8) / std::pow(ratio, 0.3);
        add_damped_sine(layer, 0, shape.hertz * ratio, decay, rng.uniform() < 0.5 ? amplitude : -amplitude);
    }
    return layer;
}

Layer grains(const Grains& shape, Rng& rng) {
    Layer layer;
    for (int grain = 0; grain < shape.count; ++grain) {
        // A sum of two exponential waits: the rattle gathers quickly and thins out slowly.
        const double first_wait = -0.2 * std::log(rng.between(0.01, 1));
        const double wait = first_wait - 0.8 * std::log(rng.between(0.01, 1));
        const double hertz = rng.around(rng.around(shape.hertz, 1.8), 1.8);
        const double amplitude = rng.around(1, 3.5) * std::exp(-0.7 * wait);
        add_damped_sine(layer, wait * shape.spread, hertz, shape.cycles / hertz,
                        rng.uniform() < 0.5 ? amplitude : -amplitude);
    }
    return layer;
}

Layer bubble(double hertz, double rise) {
    const double damping = 0.043 * hertz + 0.0014 * hertz * std::sqrt(hertz);
    Layer layer(frames_in(decays_to_silence / damping));
    const double fall = std::exp(-damping * tick);
    double fading = 1;
    for (std::size_t i = 0; i < layer.size(); ++i) {
        const double time = static_cast<double>(i) * tick;
        const double cycles = hertz * time * (1 + rise * damping * time / 2);
        layer[i] = static_cast<float>(std::sin(full_turn * cycles) * fading * std::min(cycles / 2, 1.0));
        fading *= fall;
    }
    return layer;
}

void mix(Layer& track, const Layer& layer, double start, double level) {
    double energy = 0;
    for (const float sample : layer) energy += sample * sample;
    if (energy == 0 || level == 0) return;
    const auto gain = static_cast<float>(level / std::sqrt(energy));
    const std::size_t first = frames_in(start);
    track.resize(std::max(track.size(), first + layer.size()));
    for (std::size_t i = 0; i < layer.size(); ++i) track[first + i] += gain * layer[i];
}

Layer mastered(Layer track, double loudness) {
    TwoPole drift(12, 0.5);
    float peak = 0;
    for (float& sample : track) {
        sample -= static_cast<float>(drift.step(sample).low);
        peak = std::max(peak, std::abs(sample));
    }
    while (!track.empty() && std::abs(track.back()) < 0.001f * peak) track.pop_back();
    const double gain = std::min(loudness / std::sqrt(loudest_mean_square(track)), 0.9 / peak);
    for (std::size_t i = 0; i < track.size(); ++i) {
        const double since = static_cast<double>(i) * tick;
        const double until = static_cast<double>(track.size() - 1 - i) * tick;
        track[i] *= static_cast<float>(gain * std::min({since / 0.0002, until / 0.02, 1.0}));
    }
    return track;
}

}  // namespace karst::audio
