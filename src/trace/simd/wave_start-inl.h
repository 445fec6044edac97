// Adds rays to a wave: `begin_walk` for many at once. Included once for each SIMD target.
#if defined(KARST_TRACE_WAVE_START_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WAVE_START_INL_H
#undef KARST_TRACE_WAVE_START_INL_H
#else
#define KARST_TRACE_WAVE_START_INL_H
#endif

#include <limits>

#include "trace/simd/wave-inl.h"
#include "trace/simd/wave_step-inl.h"
#include "trace/walk.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

using DoubleTag = hn::CappedTag<double, 8>;
using Doubles = hn::Vec<DoubleTag>;
using NarrowIntTag = hn::Rebind<std::int32_t, DoubleTag>;
using NarrowFloatTag = hn::Rebind<float, DoubleTag>;
inline constexpr int double_lanes = static_cast<int>(hn::MaxLanes(DoubleTag()));

HWY_INLINE Doubles all(double value) {
    return hn::Set(DoubleTag(), value);
}

HWY_INLINE Doubles widen_ints(const std::int32_t& first) {
    return hn::PromoteTo(DoubleTag(), hn::LoadU(NarrowIntTag(), &first));
}

HWY_INLINE Doubles widen_floats(const std::int32_t& first) {
    return hn::PromoteTo(DoubleTag(), hn::BitCast(NarrowFloatTag(), hn::LoadU(NarrowIntTag(), &first)));
}

HWY_INLINE void narrow_to_ints(Doubles values, std::int32_t& first) {
    hn::StoreU(hn::DemoteTo(NarrowIntTag(), values), NarrowIntTag(), &first);
}

HWY_INLINE void narrow_to_floats(Doubles values, std::int32_t& first) {
    hn::StoreU(hn::BitCast(NarrowIntTag(), hn::DemoteTo(NarrowFloatTag(), values)), NarrowIntTag(), &first);
}

/// A group of rays on its way into the columns.
struct Arrivals {
    std::array<std::array<double, group_size>, 3> origin;  ///< From the grid's.
    std::array<std::array<float, 4>, group_size> direction_and_limit;

    HWY_INLINE void set(int i, glm::dvec3 from, glm::vec3 direction, float limit) {
        origin[0][i] = from.x;
        origin[1][i] = from.y;
        origin[2][i] = from.z;
        direction_and_limit[i] = {direction.x, direction.y, direction.z, limit};
    }

    /// Makes a ray invalid, so that it takes no lane.
    HWY_INLINE void cancel(int i) { set(i, glm::dvec3(1), glm::vec3(0), 0); }

    HWY_INLINE void pad(int count) {
        for (int i = count; i % lanes != 0; ++i) cancel(i);
    }

    /// Whether all are strictly inside a grid. They must be padded.
    [[nodiscard]] HWY_INLINE bool in_grid(int count, double side) const {
        auto inside = hn::FirstN(DoubleTag(), double_lanes);
        for (const auto& column : origin) {
            for (int i = 0; i < count; i += double_lanes) {
                const Doubles place = hn::LoadU(DoubleTag(), &column[i]);
                inside = hn::And(inside, hn::And(place > all(0.0), place < all(side)));
            }
        }
        return hn::AllTrue(DoubleTag(), inside);
    }

    /// Whether all are beyond the same face of a box and do not go towards it, as are the rays that leave the
    /// outside of a volume.
    [[nodiscard]] HWY_INLINE bool all_leave(int count, glm::dvec3 low, glm::dvec3 high) const {
        for (int a = 0; a < 3; ++a) {
            const bool below = origin[a][0] < low[a];
            const double outward = below ? -1 : 1;
            const double face = below ? low[a] : high[a];
            int i = 0;
            while (i < count && (origin[a][i] - face) * outward > 0 &&
                   direction_and_limit[i][a] * outward >= 0)
                ++i;
            if (i == count) return true;
        }
        return false;
    }
};

/// For each ray of a group, the size of its grid and the box in it beyond which the ray cannot hit.
struct Extents {
    std::array<Column<group_size>, 3> low, high;
    Column<group_size> last_voxel;

    Extents(glm::ivec3 box_low, glm::ivec3 box_high, int side) {
        for (int i = 0; i < group_size; ++i) set(i, box_low, box_high, side);
    }

    HWY_INLINE void set(int i, glm::ivec3 box_low, glm::ivec3 box_high, int side) {
        for (int a = 0; a < 3; ++a) {
            low[a][i] = box_low[a];
            high[a][i] = box_high[a];
        }
        last_voxel[i] = side - 1;
    }
};

/// As `enter_grid`, for the arrivals from `first` on that fill one vector of doubles. Those that never get
/// to their boxes are given a limit of 0.
HWY_INLINE void enter_boxes(Arrivals& arrivals, const Extents& extents, int first, Wave& wave, int lane) {
    std::array<Doubles, 3> origin;
    std::array<Doubles, 3> direction;
    Doubles enter = all(0.0);
    Doubles leave = all(std::numeric_limits<double>::infinity());
    Doubles axis = all(double{no_axis});
    for (int a = 0; a < 3; ++a) {
        origin[a] = hn::LoadU(DoubleTag(), &arrivals.origin[a][first]);
        direction[a] = widen_floats(wave.direction[a][lane]);
        const Doubles inverse =
            all(1.0) / hn::IfThenElse(direction[a] == all(0.0), all(1e-200), direction[a]);
        const Doubles to_low = (widen_ints(extents.low[a][first]) - origin[a]) * inverse;
        const Doubles to_high = (widen_ints(extents.high[a][first]) - origin[a]) * inverse;
        const Doubles near = hn::Min(to_low, to_high);
        axis = hn::IfThenElse(near > enter, all(static_cast<double>(a)), axis);
        enter = hn::Max(near, enter);
        leave = hn::Min(leave, hn::Max(to_low, to_high));
    }
    const Doubles distance = enter * hn::Sqrt(direction[0] * direction[0] + direction[1] * direction[1] +
                                              direction[2] * direction[2]);
    const Doubles limit = widen_floats(wave.limit[lane]);
    const auto finite =
        hn::Abs(origin[0] + origin[1] + origin[2]) < all(std::numeric_limits<double>::infinity());
    const auto in_range =
        hn::And(distance < limit, distance < all(double{std::numeric_limits<float>::max()}));
    const auto enters = hn::And(hn::And(enter < leave, finite), in_range);
    for (int a = 0; a < 3; ++a) {
        // Rounding must not leave the ray on a far face of the box, pointing out.
        const Doubles inset = all(0x1p-24);
        const auto backward = direction[a] < all(0.0);
        const Doubles low = widen_ints(extents.low[a][first]) + hn::IfThenElseZero(backward, inset);
        const Doubles high = widen_ints(extents.high[a][first]) - hn::IfThenZeroElse(backward, inset);
        const Doubles within = hn::Min(hn::Max(hn::MulAdd(enter, direction[a], origin[a]), low), high);
        const Doubles place =
            hn::IfThenElse(axis == all(static_cast<double>(a)), hn::IfThenElse(backward, high, low), within);
        hn::StoreU(hn::IfThenElse(enters, place, all(1.0)), DoubleTag(), &arrivals.origin[a][first]);
    }
    narrow_to_floats(hn::IfThenElseZero(enters, limit), wave.limit[lane]);
    narrow_to_floats(hn::IfThenElseZero(enters, distance), wave.skipped[lane]);
    narrow_to_ints(axis, wave.axis[lane]);
}

/// Fills one vector of the columns with all that needs no origin.
HWY_INLINE void split_directions(const Arrivals& arrivals, int first, Wave& wave, int lane) {
    std::array<Floats, 4> parts;
    hn::LoadInterleaved4(FloatTag(), arrivals.direction_and_limit[first].data(), parts[0], parts[1], parts[2],
                         parts[3]);
    for (int a = 0; a < 3; ++a) wave.direction[a].store(lane, parts[a]);
    wave.limit.store(lane, parts[3]);
    wave.skipped.store(lane, all(0));
    wave.axis.store(lane, all(no_axis));
}

/// Splits one vector of doubles of origins into voxels and fractions, which are not yet mirrored.
HWY_INLINE void split_origins(const Arrivals& arrivals, int first, Wave& wave, int lane) {
    for (int a = 0; a < 3; ++a) {
        const Doubles origin = hn::LoadU(DoubleTag(), &arrivals.origin[a][first]);
        const Doubles whole = hn::Floor(origin);
        narrow_to_ints(whole, wave.start[a][lane]);
        narrow_to_floats(origin - whole, wave.fraction[a][lane]);
    }
}

/// Mirrors and normalises one vector of rays, and limits them to their boxes. Returns the valid ones.
HWY_INLINE IntMask mirror_rays(const Extents& extents, int first, Wave& wave, int lane) {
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
    const Ints last_voxel = extents.last_voxel.ints(first);
    for (int a = 0; a < 3; ++a) {
        const auto backward = direction[a] < all(0.0f);
        const IntMask mirrored = hn::RebindMask(IntTag(), backward);
        const Floats speed = hn::Max(hn::Abs(direction[a]) * inverse_length, all(min_speed));
        const Floats fraction = wave.fraction[a].floats(lane);
        const auto on_face = fraction == all(0.0f);
        // Mirrored, an origin on a face is at the start of the next voxel, not the end of this one.
        const Ints next = ones_where(on_face);
        const Ints start = wave.start[a].ints(lane);
        const Ints cell = hn::Min(choose(mirrored, last_voxel - start - next, start), last_voxel);
        const Floats within = hn::IfThenElse(hn::AndNot(on_face, backward), all(1.0f) - fraction, fraction);
        wave.start[a].store(lane, cell);
        wave.cell[a].store(lane, cell);
        wave.fraction[a].store(lane, hn::Min(within, all(max_fraction)));
        wave.direction[a].store(lane, hn::IfThenElse(backward, hn::Neg(speed), speed));
        wave.inverse[a].store(lane, all(1.0f) / speed);
        const Ints far =
            choose(mirrored, last_voxel + all(1) - extents.low[a].ints(first), extents.high[a].ints(first));
        limit = hn::Min(limit, distance_to(wave, a, lane, far));
    }
    wave.limit.store(lane, limit);
    return hn::RebindMask(IntTag(), valid);
}

/// Appends padded arrivals to the wave, whose `ray` column must already number them. Unless they are all
/// `in_grid`, they are first moved up to their boxes. `drop(rays, mask)` is told of those that need no lane.
template <class Drop>
HWY_INLINE void add_arrivals(Arrivals& arrivals, int count, const Extents& extents, bool in_grid, Wave& wave,
                             Drop drop) {
    const int first = wave.size;
    const int padded = (count + lanes - 1) / lanes * lanes;
    for (int i = 0; i < padded; i += lanes) split_directions(arrivals, i, wave, first + i);
    if (!in_grid) {
        for (int i = 0; i < padded; i += double_lanes) enter_boxes(arrivals, extents, i, wave, first + i);
    }
    for (int i = 0; i < padded; i += double_lanes) split_origins(arrivals, i, wave, first + i);
    int kept = first;
    for (int i = 0; i < padded; i += lanes) {
        const IntMask valid = mirror_rays(extents, i, wave, first + i);
        drop(wave.ray.ints(first + i), hn::AndNot(valid, present(i, count)));
        kept = wave.keep(first + i, valid, kept);
    }
    wave.size = kept;
}

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
