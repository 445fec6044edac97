// Moves a group of nearly parallel rays ahead together. Included once for each SIMD target.
#if defined(KARST_TRACE_WAVE_BEAM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WAVE_BEAM_INL_H
#undef KARST_TRACE_WAVE_BEAM_INL_H
#else
#define KARST_TRACE_WAVE_BEAM_INL_H
#endif

#include <cmath>

#include "trace/beam.h"
#include "trace/wave-inl.h"
#include "trace/wave_step-inl.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

/// A quick test of three rays, which nearly all groups of scattered rays fail.
HWY_INLINE bool looks_like_beam(Wave& wave, int first) {
    constexpr int fewest_rays = 16;
    constexpr float widest_spread = 0.15f;
    if (wave.size - first < fewest_rays) return false;
    float spread = 0;
    for (Wave::Field& direction : wave.direction) {
        const auto at = [&](int lane) { return std::bit_cast<float>(direction[lane]); };
        spread += std::abs(at(first) - at(first + 1)) + std::abs(at(first) - at(wave.size - 1));
    }
    return spread < widest_spread;
}

struct Range {
    float low, high;
};

/// The range of `value(lane)` over the rays from `first` on, of which there is at least a vector.
template <class Value>
HWY_INLINE Range range_of(const Wave& wave, int first, Value value) {
    Floats low = value(wave.size - lanes);
    Floats high = low;
    for (int lane = first; lane < wave.size - lanes; lane += lanes) {
        low = hn::Min(low, value(lane));
        high = hn::Max(high, value(lane));
    }
    return {hn::GetLane(hn::MinOfLanes(FloatTag(), low)), hn::GetLane(hn::MaxOfLanes(FloatTag(), high))};
}

/// False if the rays are not all in one octant.
HWY_INLINE bool bound_rays(Wave& wave, int first, Beam& beam) {
    for (int a = 0; a < 3; ++a) {
        const Range direction =
            range_of(wave, first, [&](int lane) { return wave.direction[a].floats(lane); });
        if (direction.low < 0 && direction.high > 0) return false;
        const int base = wave.start[a][first];
        const Range origin = range_of(wave, first, [&](int lane) {
            return hn::ConvertTo(FloatTag(), wave.start[a].ints(lane) - all(base)) +
                   wave.fraction[a].floats(lane);
        });
        const bool backward = direction.low < 0;
        beam.axes[a] = {backward,
                        base,
                        origin.low,
                        origin.high,
                        backward ? -direction.high : direction.low,
                        backward ? -direction.low : direction.high};
    }
    beam.limit = range_of(wave, first, [&](int lane) { return wave.limit.floats(lane); }).high;
    return true;
}

/// Moves the rays from `first` on past the empty space that they share, and drops those that end in it.
inline void skip_as_beam(const Forest& forest, Wave& wave, int first) {
    Beam beam{};
    if (!looks_like_beam(wave, first) || !bound_rays(wave, first, beam)) return;
    const Floats distance = all(clear_distance(forest, beam));
    if (hn::GetLane(distance) == 0) return;
    int kept = first;
    for (int lane = first, end = wave.size; lane < end; lane += lanes) {
        for (int a = 0; a < 3; ++a) {
            wave.cell[a].store(lane, hn::Min(cell_after(wave, a, lane, distance), all(forest.side() - 1)));
        }
        const IntMask present = hn::FirstN(IntTag(), static_cast<std::size_t>(end - lane));
        kept = wave.keep(lane, hn::And(present, hn::RebindMask(IntTag(), distance < wave.limit.floats(lane))),
                         kept);
    }
    wave.size = kept;
}

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
