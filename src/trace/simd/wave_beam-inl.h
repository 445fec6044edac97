// Traces a group of nearly parallel rays together. Included once for each SIMD target.
#if defined(KARST_TRACE_WAVE_BEAM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WAVE_BEAM_INL_H
#undef KARST_TRACE_WAVE_BEAM_INL_H
#else
#define KARST_TRACE_WAVE_BEAM_INL_H
#endif

#include <cmath>

#include "trace/simd/beam-inl.h"
#include "trace/simd/wave-inl.h"
#include "trace/simd/wave_contacts-inl.h"
#include "trace/simd/wave_step-inl.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR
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
HWY_INLINE bool bound_rays(const Accel& accel, const Wave& wave, int first, Beam& beam) {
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
        beam.mirror[a] = backward ? accel.side() - 1 : 0;
        beam.base[a] = base;
        beam.low_origin[a] = origin.low;
        beam.high_origin[a] = origin.high;
        beam.low_speed[a] = backward ? -direction.high : direction.low;
        beam.high_speed[a] = backward ? -direction.low : direction.high;
    }
    beam.limit = range_of(wave, first, [&](int lane) { return wave.limit.floats(lane); }).high;
    return true;
}

/// Takes the rays from `first` on as far as they go together. Those that end on the way leave the wave.
template <class Answer>
void trace_as_beam(const Accel& accel, ShapeTable shapes, Wave& wave, int first, Answer* answers) {
    Beam beam{};
    if (!looks_like_beam(wave, first) || !bound_rays(accel, wave, first, beam)) return;
    Contacts contacts(accel, shapes, wave, first, beam.mirror, std::is_same_v<Answer, Hit>);
    const Floats distance = all(BeamWalker(accel, beam, contacts).run());
    contacts.report(answers);
    int kept = first;
    for (int lane = first, end = wave.size; lane < end; lane += lanes) {
        const auto in_range = hn::Or(distance < wave.limit.floats(lane), distance == all(0.0f));
        const IntMask going = hn::And(contacts.still_going(lane), hn::RebindMask(IntTag(), in_range));
        if (!hn::AllFalse(IntTag(), going)) {
            for (int a = 0; a < 3; ++a)
                wave.cell[a].store(lane, hn::Min(cell_after(wave, a, lane, distance), all(accel.side() - 1)));
        }
        kept = wave.keep(lane, hn::Or(going, contacts.move_to_shapes(lane)), kept);
    }
    wave.size = kept;
}

#else
template <class Answer>
void trace_as_beam(const Accel& /*accel*/, ShapeTable /*shapes*/, Wave& /*wave*/, int /*first*/,
                   Answer* /*answers*/) {}
#endif

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
