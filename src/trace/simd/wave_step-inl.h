// One step of every ray in a wave, without branches. "walk.h" explains the step.
// Included once for each SIMD target.
#if defined(KARST_TRACE_WAVE_STEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WAVE_STEP_INL_H
#undef KARST_TRACE_WAVE_STEP_INL_H
#else
#define KARST_TRACE_WAVE_STEP_INL_H
#endif

#include <array>

#include "trace/simd/wave-inl.h"
#include "trace/simd/wave_lookup-inl.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

/// Finds a box of free cells ahead of child `index`, in its half of a leaf or a node. `half` has a bit for
/// each cell there that is not free. The box is all that lies ahead, or else one layer of that, or else one
/// cell. Returns all ones for each axis along which it reaches the end of the half.
HWY_INLINE std::array<Ints, 3> free_box(Ints half, Ints index, const std::array<Ints, 3>& backward) {
    const Ints x_layer = all(leaf_first_x) << (index & all(3));
    const Ints y_layer = all(0xFFFF) ^ ones_if(hn::TestBit(index, all(16)));
    const Ints z_layer = all(15 * leaf_first_z) << (index & all(12));
    // A layer minus the runs' first bits is the bits before it. This is the complement of that.
    const auto from = [&](Ints layer, int first, int a) {
        return layer | ((all(first - 1) - layer) ^ backward[a]);
    };
    const Ints ahead = half & from(x_layer, leaf_first_x, 0) & from(z_layer, leaf_first_z, 2) &
                       (y_layer | (all(~0xFFFF) ^ backward[1]));
    const auto is_clear = [](Ints bits) { return ones_if(bits == all(0)); };
    const Ints x_clear = is_clear(ahead & x_layer);
    const Ints y_clear = is_clear(ahead & y_layer);
    const Ints z_clear = is_clear(ahead & z_layer);
    return {y_clear | hn::AndNot(x_clear, z_clear), is_clear(ahead) | hn::AndNot(y_clear, x_clear | z_clear),
            y_clear | x_clear};
}

/// Sets `blocked`, and finds the last voxel of an empty box ahead of each other ray.
template <bool Deep, class Grid>
HWY_INLINE void find_boxes(const Grid& grid, const Wave& wave, int lane, Scratch& scratch) {
    const Ints word = grid.load(lane, &scratch.half_at[lane]);  // In a leaf, it is the half's bits.
    const Ints index = scratch.in_brick.ints(lane);
    const std::array backward{wave.backward(0, lane), wave.backward(1, lane), wave.backward(2, lane)};
    const std::array spans = free_box(word, index, backward);
    const Depths depths(scratch, lane);
    // The sign becomes a uniform word's `solid_word` bit, or the voxel's bit of a leaf.
    scratch.blocked.store(
        lane, hn::IfNegativeThenElse(depths.brick, word + word, word << hn::AndNot(index, all(31))));

    const CellSizes sizes = cell_sizes<Deep>(grid, scratch, depths, lane);
    const Ints octant_shift = (backward[0] & all(reach_bits)) + (backward[1] & all(2 * reach_bits)) +
                              (backward[2] & all(4 * reach_bits));
    const Ints reach = (word >> octant_shift & all(max_reach) & depths.brick) * sizes.width;
    const Ints inner = sizes.width - all(1);
    for (int a = 0; a < 3; ++a) {
        // Outside a leaf the span means nothing, but there it lies within `inner`.
        const Ints span = spans[a] & (a == 1 ? sizes.voxel : sizes.voxel + sizes.voxel + sizes.voxel);
        const Ints cell = wave.cell[a].ints(lane);
        scratch.last[a].store(lane, hn::Min(hn::Or3(cell, inner, span) + reach, cell | sizes.clip));
    }
}

/// The first half of a step for rays in air. Lists the rays that are in a solid voxel.
template <bool Deep, class Grid>
HWY_NOINLINE void look_ahead(const Grid& trees, const Wave& HWY_RESTRICT wave, Scratch& HWY_RESTRICT scratch,
                             LaneList& HWY_RESTRICT blocked) {
    const Grid grid = trees;  // Copies that stores to the columns cannot alias.
    const int size = wave.stepping();
    look_up_bricks<Deep>(grid, wave, scratch);
    for (int lane = 0; lane < size; lane += lanes) enter_leaves(grid, lane, scratch);
    for (int lane = 0; lane < size; lane += lanes) {
        find_boxes<Deep>(grid, wave, lane, scratch);
        blocked.add(lane, scratch.blocked.ints(lane) < all(0));
    }
}

/// The distance at which a ray passes `plane`.
HWY_INLINE Floats distance_to(const Wave& wave, int a, int lane, Ints plane) {
    const Floats whole = hn::ConvertTo(FloatTag(), plane - wave.start[a].ints(lane));
    return (whole - wave.fraction[a].floats(lane)) * wave.inverse[a].floats(lane);
}

/// The voxel coordinate that a ray has reached after `distance`.
HWY_INLINE Ints cell_after(const Wave& wave, int a, int lane, Floats distance) {
    const Floats speed = hn::Abs(wave.direction[a].floats(lane));
    return wave.start[a].ints(lane) + truncate(hn::MulAdd(distance, speed, wave.fraction[a].floats(lane)));
}

/// The second half of a step: takes each ray out of its box. Returns those that are still within their
/// limits. The others' voxels mean nothing afterwards.
HWY_INLINE IntMask leave_boxes(Wave& wave, int lane, const Scratch& scratch) {
    const auto beyond = [&](int a) { return scratch.last[a].ints(lane) + all(1); };
    const Floats tx = distance_to(wave, 0, lane, beyond(0));
    const Floats ty = distance_to(wave, 1, lane, beyond(1));
    const Floats t = hn::Min(hn::Min(tx, ty), distance_to(wave, 2, lane, beyond(2)));
    const Ints by_x = ones_where(tx == t);
    const Ints by_x_or_y = by_x | ones_where(ty == t);
    const std::array exits{by_x, by_x ^ by_x_or_y, hn::Not(by_x_or_y)};
    for (int a = 0; a < 3; ++a) {
        const Ints within = hn::Min(hn::Max(cell_after(wave, a, lane, t), wave.cell[a].ints(lane)),
                                    scratch.last[a].ints(lane));
        wave.cell[a].store(lane, hn::IfNegativeThenElse(exits[a], beyond(a), within));
    }
    wave.axis.store(lane, all(2) + by_x + by_x_or_y);
    return for_ints(t < wave.limit.floats(lane));
}

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
