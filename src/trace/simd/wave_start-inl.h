// Adds rays to a wave: `begin_walk` for many at once. Included once for each SIMD target.
#if defined(KARST_TRACE_WAVE_START_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WAVE_START_INL_H
#undef KARST_TRACE_WAVE_START_INL_H
#else
#define KARST_TRACE_WAVE_START_INL_H
#endif

#include <hwy/cache_control.h>

#include <bit>
#include <utility>

#include "trace/simd/wave-inl.h"
#include "trace/simd/wave_beam-inl.h"
#include "trace/simd/wave_step-inl.h"
#include "trace/walk.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

/// A group of rays on its way into the columns, with room to load a whole vector at the last one.
struct Arrivals {
    static constexpr int room = group_size + 16;

    std::array<std::array<double, room>, 3> origin;  ///< From the grid's.
    std::array<std::array<float, 4>, room> direction_and_limit;
};

inline void answer(Hit& slot, const Hit& hit) {
    slot = hit;
}

inline void answer(std::uint8_t& slot, const Hit& hit) {
    slot = hit ? 1 : 0;
}

/// Returns whether any of the rays is in a medium. A long batch is in main memory, so what lies `ahead`
/// places on is fetched into the cache meanwhile.
template <class Answer>
HWY_INLINE bool copy_rays(const Accel& accel, std::span<const Ray> rays, int ahead, const Answer* answers,
                          Arrivals& arrivals) {
    const glm::dvec3 grid_origin(accel.origin.vec());
    unsigned media = air;
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const Ray& ray = rays[i];
        hwy::Prefetch(&ray + ahead);
        hwy::Prefetch(answers + i + ahead);
        for (int a = 0; a < 3; ++a) arrivals.origin[a][i] = ray.origin[a] - grid_origin[a];
        arrivals.direction_and_limit[i] = {ray.direction.x, ray.direction.y, ray.direction.z,
                                           ray.max_distance};
        media |= ray.medium;
    }
    for (std::size_t i = rays.size(); i % lanes != 0; ++i) {
        for (auto& origin : arrivals.origin) origin[i] = 1;
        arrivals.direction_and_limit[i] = {};
    }
    return media != air;
}

HWY_INLINE bool all_in_grid(const Accel& accel, const Arrivals& arrivals, int count) {
    const hn::CappedTag<double, 8> wide;
    auto inside = hn::FirstN(wide, hn::Lanes(wide));
    for (const auto& column : arrivals.origin) {
        for (int i = 0; i < count; i += static_cast<int>(hn::Lanes(wide))) {
            const auto origin = hn::LoadU(wide, &column[i]);
            inside = hn::And(inside, hn::And(origin > hn::Zero(wide), origin < hn::Set(wide, accel.side())));
        }
    }
    return hn::AllTrue(wide, inside);
}

/// Moves the rays that start outside the grid up to it. Rays in a medium are rare, and are traced here one by
/// one, so that the lanes need no materials. Those that need no lane are made invalid.
template <class Answer>
void admit_unusual_rays(const Accel& accel, std::span<const Ray> rays, Answer* answers, Arrivals& arrivals,
                        Wave& wave) {
    for (int i = 0; i < std::ssize(rays); ++i) {
        std::optional<Entry> entry;
        if (rays[i].medium != air) {
            answer(answers[i], trace_one(accel, rays[i]));
        } else if (in_grid({arrivals.origin[0][i], arrivals.origin[1][i], arrivals.origin[2][i]},
                           accel.side())) {
            continue;
        } else {
            entry = enter_grid(accel, rays[i]);
        }
        for (int a = 0; a < 3; ++a) arrivals.origin[a][i] = entry ? entry->position[a] : 1;
        if (entry) {
            wave.skipped[wave.size + i] = std::bit_cast<int>(entry->distance);
            wave.axis[wave.size + i] = entry->axis;
        } else {
            arrivals.direction_and_limit[i] = {};
        }
    }
}

/// Fills the columns of one vector of rays, with each origin as a voxel and a fraction, not yet mirrored.
HWY_INLINE void split_rays(const Arrivals& arrivals, int first, Wave& wave, int lane) {
    const hn::CappedTag<double, 8> wide;
    const hn::Rebind<std::int32_t, decltype(wide)> narrow_int;
    const hn::Rebind<float, decltype(wide)> narrow_float;
    for (int a = 0; a < 3; ++a) {
        for (int i = 0; i < lanes; i += static_cast<int>(hn::Lanes(wide))) {
            const auto origin = hn::LoadU(wide, &arrivals.origin[a][first + i]);
            const auto whole = hn::Floor(origin);
            const auto fraction = hn::BitCast(narrow_int, hn::DemoteTo(narrow_float, origin - whole));
            hn::StoreU(hn::DemoteTo(narrow_int, whole), narrow_int, &wave.start[a][lane + i]);
            hn::StoreU(fraction, narrow_int, &wave.fraction[a][lane + i]);
        }
    }
    std::array<Floats, 4> parts;
    hn::LoadInterleaved4(FloatTag(), arrivals.direction_and_limit[first].data(), parts[0], parts[1], parts[2],
                         parts[3]);
    for (int a = 0; a < 3; ++a) wave.direction[a].store(lane, parts[a]);
    wave.limit.store(lane, parts[3]);
}

/// Mirrors and normalises one vector of rays, and limits them to the tight box. Returns the valid ones.
HWY_INLINE IntMask mirror_rays(const Accel& accel, const Grid& grid, Wave& wave, int lane) {
    const std::array direction{wave.direction[0].floats(lane), wave.direction[1].floats(lane),
                               wave.direction[2].floats(lane)};
    const Floats squared =
        direction[0] * direction[0] + direction[1] * direction[1] + direction[2] * direction[2];
    const Floats inverse_length = all(1.0f) / hn::Sqrt(squared);
    Floats limit = wave.limit.floats(lane);
    const auto valid =
        hn::And(hn::And(squared >= all(min_direction_squared), squared <= all(max_direction_squared)),
                limit > all(0.0f));
    limit = limit - wave.skipped.floats(lane);
    for (int a = 0; a < 3; ++a) {
        const auto backward = direction[a] < all(0.0f);
        const IntMask mirrored = hn::RebindMask(IntTag(), backward);
        const Floats speed = hn::Max(hn::Abs(direction[a]) * inverse_length, all(min_speed));
        const Floats fraction = wave.fraction[a].floats(lane);
        const auto on_face = fraction == all(0.0f);
        // Mirrored, an origin on a face is at the start of the next voxel, not the end of this one.
        const Ints next = hn::VecFromMask(IntTag(), hn::RebindMask(IntTag(), on_face));
        const Ints start = wave.start[a].ints(lane);
        const Ints cell =
            hn::Min(hn::IfThenElse(mirrored, grid.last_voxel - start - next, start), grid.last_voxel);
        const Floats within = hn::IfThenElse(hn::AndNot(on_face, backward), all(1.0f) - fraction, fraction);
        wave.start[a].store(lane, cell);
        wave.cell[a].store(lane, cell);
        wave.fraction[a].store(lane, hn::Min(within, all(max_fraction)));
        wave.direction[a].store(lane, hn::IfThenElse(backward, hn::Neg(speed), speed));
        wave.inverse[a].store(lane, all(1.0f) / speed);
        const Ints far = hn::IfThenElse(mirrored, all(accel.side() - accel.low[a]), all(accel.high[a]));
        limit = hn::Min(limit, distance_to(wave, a, lane, far));
    }
    wave.limit.store(lane, limit);
    wave.distance.store(lane, wave.skipped.ints(lane));
    return hn::RebindMask(IntTag(), valid);
}

template <class Answer>
void start_group(const Accel& accel, const Grid& grid, std::span<const Ray> rays, int first_ray, int ahead,
                 Answer* all_answers, Wave& wave) {
    static constexpr std::array<Answer, group_size> misses{};
    Answer* const answers = all_answers + first_ray;
    const int count = static_cast<int>(rays.size());
    Arrivals arrivals;
    const bool any_medium = copy_rays(accel, rays, ahead, answers, arrivals);
    std::copy_n(misses.begin(), count, answers);
    for (int i = 0; i < count; i += lanes) {
        wave.skipped.store(wave.size + i, all(0));
        wave.axis.store(wave.size + i, all(no_axis));
        wave.ray.store(wave.size + i, hn::Iota(IntTag(), 0) + all(first_ray + i));
    }
    if (any_medium || !all_in_grid(accel, arrivals, count))
        admit_unusual_rays(accel, rays, answers, arrivals, wave);
    for (int i = 0; i < count; i += lanes) split_rays(arrivals, i, wave, wave.size + i);
    int kept = wave.size;
    for (int lane = wave.size; lane < wave.size + count; lane += lanes)
        kept = wave.keep(lane, mirror_rays(accel, grid, wave, lane), kept);
    const int first = std::exchange(wave.size, kept);
    trace_as_beam(accel, wave, first, all_answers);
}

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
