// One step of every ray in a wave, without branches. "walk.h" explains the step.
// Included once for each SIMD target.
#if defined(KARST_TRACE_WAVE_STEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WAVE_STEP_INL_H
#undef KARST_TRACE_WAVE_STEP_INL_H
#else
#define KARST_TRACE_WAVE_STEP_INL_H
#endif

#include "trace/simd/wave-inl.h"
#include "trace/simd/wave_lookup-inl.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

/// The low bits of a voxel's coordinates that an empty box in a leaf spans. The box is all that lies ahead in
/// the ray's half of the leaf, or else one layer of that, or else one voxel.
HWY_INLINE std::array<Ints, 3> leaf_box(Ints half, Ints index, const std::array<Ints, 3>& backward) {
    const Ints z = index & all(12);
    const Ints x_layer = all(leaf_first_x) << (index & all(3));
    const Ints y_layer = all(0xFFFF) << (index & all(16));
    const Ints z_layer = all(15 * leaf_first_z) << z;
    const auto behind = [&](Ints below, Ints layer, int a) {
        return hn::OrAnd(below, layer, backward[a]) ^ backward[a];
    };
    const Ints passed = hn::Or3(behind(x_layer - all(leaf_first_x), x_layer, 0),
                                hn::AndNot(y_layer, all(0xFFFF) ^ backward[1]),
                                behind((all(leaf_first_z) << z) - all(leaf_first_z), z_layer, 2));
    const Ints ahead = hn::AndNot(passed, half);
    const auto is_clear = [](Ints bits) { return hn::VecFromMask(IntTag(), bits == all(0)); };
    const Ints x_clear = is_clear(ahead & x_layer);
    const Ints y_clear = is_clear(ahead & y_layer);
    const Ints z_clear = is_clear(ahead & z_layer);
    return {(y_clear | hn::AndNot(x_clear, z_clear)) & all(3),
            (is_clear(ahead) | hn::AndNot(y_clear, x_clear | z_clear)) & all(1),
            (y_clear | x_clear) & all(3)};
}

/// Sets `blocked`, and leaves in `last` what `leaf_box` gives.
template <class Grid>
HWY_INLINE void look_into_leaves(const Grid& grid, Wave& wave, int lane, Scratch& scratch) {
    const Ints word = scratch.word.ints(lane);
    const Ints half = grid.load(lane, &scratch.address[lane]);
    const Ints index = scratch.in_brick.ints(lane);
    const Ints solid = choose(word < all(0), half << hn::AndNot(index, all(31)), word + word);
    wave.blocked.store(lane, hn::BroadcastSignBit(solid));
    const std::array box =
        leaf_box(half, index, {wave.backward(0, lane), wave.backward(1, lane), wave.backward(2, lane)});
    for (int a = 0; a < 3; ++a) scratch.last[a].store(lane, box[a]);
}

/// Finds the last voxel of an empty box ahead of each ray.
template <bool Levels>
HWY_INLINE void find_boxes(const Wave& wave, int lane, Scratch& scratch) {
    const Ints word = scratch.word.ints(lane);
    const Ints shift = scratch.shift.ints(lane);
    const IntMask leaf = word < all(0);
    const Ints octant_shift = (wave.backward(0, lane) & all(reach_bits)) +
                              (wave.backward(1, lane) & all(2 * reach_bits)) +
                              (wave.backward(2, lane) & all(4 * reach_bits));
    const Ints reach = hn::IfThenZeroElse(leaf, (word >> octant_shift & all(max_reach)) << shift);
    const Ints inner = (all(1) << shift) - all(1);
    const Ints clip = scratch.clip.ints(lane);
    for (int a = 0; a < 3; ++a) {
        // NOLINTNEXTLINE(misc-const-correctness): one instance of the template changes it.
        Ints in_leaf = scratch.last[a].ints(lane);
        if constexpr (Levels) in_leaf = ((in_leaf + all(1)) << scratch.level.ints(lane)) - all(1);
        const Ints cell = wave.cell[a].ints(lane);
        scratch.last[a].store(lane, hn::Min((cell | choose(leaf, in_leaf, inner)) + reach, cell | clip));
    }
}

/// The distance at which a ray passes `plane`.
HWY_INLINE Floats distance_to(const Wave& wave, int a, int lane, Ints plane) {
    const Floats whole = hn::ConvertTo(FloatTag(), plane - wave.start[a].ints(lane));
    return (whole - wave.fraction[a].floats(lane)) * wave.inverse[a].floats(lane);
}

/// Finds where each ray leaves its box, and sets `going`.
HWY_INLINE void find_exits(Wave& wave, int lane, Scratch& scratch) {
    const auto leave = [&](int a) { return distance_to(wave, a, lane, scratch.last[a].ints(lane) + all(1)); };
    const Floats tx = leave(0);
    const Floats ty = leave(1);
    const Floats t = hn::Min(hn::Min(tx, ty), leave(2));
    const Ints in_range = ones_where(t < wave.limit.floats(lane));
    wave.going.store(lane, hn::AndNot(wave.blocked.ints(lane), in_range));
    scratch.exit_distance.store(lane, t);
    scratch.exit_axis.store(lane, hn::AndNot(ones_where(tx == t), all(2) + ones_where(ty == t)));
}

/// The voxel coordinate that a ray has reached after `distance`.
HWY_INLINE Ints cell_after(const Wave& wave, int a, int lane, Floats distance) {
    const Floats speed = hn::Abs(wave.direction[a].floats(lane));
    return wave.start[a].ints(lane) + truncate(hn::MulAdd(distance, speed, wave.fraction[a].floats(lane)));
}

HWY_INLINE void leave_boxes(Wave& wave, int lane, const Scratch& scratch) {
    const Floats t = scratch.exit_distance.floats(lane);
    const Ints axis = scratch.exit_axis.ints(lane);
    const IntMask going = hn::MaskFromVec(wave.going.ints(lane));
    const auto update = [&](Wave::Field& field, Ints value) {
        field.store(lane, choose(going, value, field.ints(lane)));
    };
    for (int a = 0; a < 3; ++a) {
        const Ints last = scratch.last[a].ints(lane);
        const Ints within = hn::Min(hn::Max(cell_after(wave, a, lane, t), wave.cell[a].ints(lane)), last);
        update(wave.cell[a], choose(axis == all(a), last + all(1), within));
    }
    update(wave.distance, hn::BitCast(IntTag(), t + wave.skipped.floats(lane)));
    update(wave.axis, axis);
}

template <bool Levels, class Grid>
HWY_NOINLINE void step(const Grid& trees, Wave& HWY_RESTRICT wave, Scratch& HWY_RESTRICT scratch) {
    const Grid grid = trees;  // Copies that stores to the wave cannot alias.
    const int size = wave.size;
    look_up_cells<Levels>(grid, wave, scratch);
    for (int lane = 0; lane < size; lane += lanes) look_into_leaves(grid, wave, lane, scratch);
    for (int lane = 0; lane < size; lane += lanes) find_boxes<Levels>(wave, lane, scratch);
    for (int lane = 0; lane < size; lane += lanes) find_exits(wave, lane, scratch);
    for (int lane = 0; lane < size; lane += lanes) leave_boxes(wave, lane, scratch);
}

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
