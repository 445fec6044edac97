// The parts from which built-in sounds are mixed. Times are in seconds, and a decay is the time in which
// the amplitude falls by a factor of e.
#pragma once

#include <vector>

#include "audio/rng.h"

namespace karst::audio {

inline constexpr int synthesis_rate = 48000;

/// Mono, at `synthesis_rate`.
using Layer = std::vector<float>;

/// A two-pole state-variable filter with trapezoidal integrators (Zavalishin, "The Art of VA Filter
/// Design"). It may be tuned while it runs.
class TwoPole {
public:
    struct Output {
        double low, band;  ///< Each has a gain of 1 where it passes most.
    };

    TwoPole(double hertz, double quality) : damping_(1 / quality) { tune(hertz); }
    void tune(double hertz);
    Output step(double input) {
        const double high = (input - (damping_ + gain_) * first_ - second_) * scale_;
        const double band = gain_ * high + first_;
        const double low = gain_ * band + second_;
        first_ = band + gain_ * high;
        second_ = low + gain_ * band;
        return {low, band * damping_};
    }

private:
    double damping_;
    double gain_ = 0, scale_ = 1;
    double first_ = 0, second_ = 0;
};

/// A band of noise that swells and dies, while its pitch slides towards `end_hertz`.
struct Burst {
    double hertz, end_hertz, quality, attack, decay;
};
[[nodiscard]] Layer burst(const Burst& shape, Rng& rng);

/// A struck body: damped sines, of which the higher die sooner. Mode n lies near `hertz` * n^`stretch`.
struct Ring {
    double hertz, stretch, decay;
    int modes;
};
[[nodiscard]] Layer ring(const Ring& shape, Rng& rng);

/// Many small collisions at random times, after Cook's "Physically Informed Sonic Modeling".
struct Grains {
    double hertz, cycles;  ///< Of one grain: its pitch, and its decay in periods.
    double count, spread;  ///< How many, and their mean time.
};
[[nodiscard]] Layer grains(const Grains& shape, Rng& rng);

/// One bubble, whose pitch climbs as it nears the surface. The damping is from van den Doel's "Physically
/// Based Models for Liquid Sounds".
[[nodiscard]] Layer bubble(double hertz, double rise);

/// Adds `layer` from time `start`, scaled so that its energy is the square of `level`.
void mix(Layer& track, const Layer& layer, double start, double level);

/// Removes what is too low or too faint to hear, and closes both ends. The loudest 50 ms get a root mean
/// square of `loudness`, unless a peak would then pass 0.9.
[[nodiscard]] Layer mastered(Layer track, double loudness);

}  // namespace karst::audio
