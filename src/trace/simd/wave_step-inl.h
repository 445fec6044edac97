// One step of every ray in a wave, without branches. "walk.h" explains the step.
// Included once for each SIMD target.
#if defined(KARST_TRACE_WAVE_STEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WAVE_STEP_INL_H
#undef KARST_TRACE_WAVE_STEP_INL_H
#else
#define KARST_TRACE_WAVE_STEP_INL_H
#endif

#include "trace/simd/wave-inl.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

/// As `Accel::Cell`, with the address that the word came from.
struct Cells {
    Ints word, node, shift, address;
};

HWY_INLINE Ints child_indices(Ints x, Ints y, Ints z) {
    return hn::OrAnd(hn::OrAnd(x & all(3), z, all(12)), y, all(48));
}

/// Lanes that have reached a uniform cell read its word again, which needs no masked load.
HWY_INLINE void descend(const Grid& grid, Cells& cells, Ints child, Ints shift) {
    const IntMask branch = cells.word < all(0);
    cells.node = hn::IfThenElse(branch, cells.node - cells.word, cells.node);
    cells.address = hn::IfThenElse(branch, cells.node + child, cells.address);
    cells.shift = hn::IfThenElse(branch, shift, cells.shift);
    cells.word = grid.load(cells.address);
}

HWY_INLINE Ints section_in_chunk(Ints x, Ints y, Ints z) {
    return child_indices(hn::ShiftRight<4>(x), y, hn::ShiftRight<2>(z));
}

HWY_INLINE Ints brick_in_section(Ints x, Ints y, Ints z) {
    return child_indices(hn::ShiftRight<2>(x), hn::ShiftLeft<2>(y), z);
}

HWY_INLINE Ints index_in_brick(Ints x, Ints y, Ints z) {
    return child_indices(x, hn::ShiftLeft<4>(y), hn::ShiftLeft<2>(z));
}

/// As `Accel::material`, for voxels that are not air.
HWY_INLINE Ints material_at(const Grid& grid, Ints word, Ints node, Ints index) {
    const IntMask leaf = word < all(0);
    const auto load = [&](Ints offset) { return grid.load(hn::IfThenElseZero(leaf, node + offset)); };
    const Ints indices = hn::IfThenElseZero(leaf, load(all(section_indices)));
    const Ints width_log2 = indices & all(7);
    const Ints first_voxel = hn::IfThenElseZero(leaf, hn::ShiftLeft<5>(all(-section_leaves) - word));
    const Ints bit = (first_voxel + index) << width_log2;
    const Ints fields = load(hn::ShiftRight<3>(indices) + hn::ShiftRight<5>(bit)) >> (bit & all(31));
    const Ints entry = fields & ((all(1) << (all(1) << width_log2)) - all(1));
    return hn::IfThenElse(leaf, load(load(all(section_palette)) + entry), word & all(material_bits));
}

/// The bits of a leaf word that lie at `shift` or further on, along an axis with the given stride.
template <int First, int Stride>
HWY_INLINE Ints not_ahead(Ints shift, Ints backward) {
    const Ints first = hn::IfVecThenElse(
        backward, all(static_cast<int>(static_cast<unsigned>(First) << Stride)), all(First));
    return ((first << shift) - all(First)) ^ backward;
}

/// What each part of a step hands to the next.
struct Scratch {
    Wave::Field word, node, shift, address;  // `Cells`.
    Wave::Field clip, level;  // As in `Accel::Cell`. The level is set only if the grid has levels.
    Wave::Field in_chunk, in_section, in_brick;  // Child indices.
    Wave::Field half;                            // Of a leaf: the one that the ray is in.
    std::array<Wave::Field, 3> last;
    Wave::Field exit_distance, exit_axis;

    [[nodiscard]] HWY_INLINE Cells cells(int lane) const {
        return {word.ints(lane), node.ints(lane), shift.ints(lane), address.ints(lane)};
    }
    HWY_INLINE void store(int lane, const Cells& cells) {
        word.store(lane, cells.word);
        node.store(lane, cells.node);
        shift.store(lane, cells.shift);
        address.store(lane, cells.address);
    }
};

/// The true voxel of each ray, along an axis.
HWY_INLINE Ints unmirrored(const Grid& grid, const Wave& wave, int a, int lane) {
    return wave.cell[a].ints(lane) ^ (wave.backward(a, lane) & grid.last_voxel);
}

HWY_INLINE void look_up_grid(const Grid& grid, const Wave& wave, int lane, Scratch& scratch) {
    const auto cell = [&](int a) {
        return hn::ShiftRightSame(unmirrored(grid, wave, a, lane), grid.cell_shift);
    };
    const Ints layer = cell(2) | hn::ShiftLeftSame(cell(1), grid.grid_shift);
    const Ints address = all(grid.grid) + (cell(0) | hn::ShiftLeftSame(layer, grid.grid_shift));
    scratch.store(lane, {grid.load(address), all(grid.grid), all(grid.cell_shift), address});
}

/// One of the levels between the grid and the chunks.
HWY_INLINE void look_up_upper(const Grid& grid, const Wave& wave, int shift, int lane, Scratch& scratch) {
    Cells cells = scratch.cells(lane);
    if (hn::AllFalse(IntTag(), cells.word < all(0))) return;
    const auto digit = [&](int a, int place) {
        return hn::ShiftRightSame(unmirrored(grid, wave, a, lane), shift - place);
    };
    descend(grid, cells, child_indices(digit(0, 0), digit(1, 4), digit(2, 2)), all(shift));
    scratch.store(lane, cells);
}

/// Sets `clip`, `level` and the child indices, and turns each `chunk_word` into a branch.
template <bool Levels>
HWY_INLINE void enter_chunks(const Grid& grid, const Wave& wave, int lane, Scratch& scratch) {
    const Ints word = scratch.word.ints(lane);
    const Ints shift = scratch.shift.ints(lane);
    const IntMask chunk = Levels ? hn::TestBit(word, all(chunk_word)) : word < all(0);
    const Ints width = all(1) << shift;
    const Ints node_last =
        hn::IfThenElse(shift == all(grid.cell_shift), grid.last_voxel, hn::ShiftLeft<2>(width) - all(1));
    scratch.clip.store(lane, hn::IfThenElse(chunk, width - all(1), node_last));
    std::array p{unmirrored(grid, wave, 0, lane), unmirrored(grid, wave, 1, lane),
                 unmirrored(grid, wave, 2, lane)};
    if constexpr (Levels) {
        const Ints level = hn::IfThenElseZero(chunk, hn::ShiftRight<chunk_level_shift>(word) & all(15));
        const Ints root = (word & all((1 << chunk_level_shift) - 1)) * all(chunk_alignment);
        scratch.level.store(lane, level);
        scratch.word.store(lane, hn::IfThenElse(chunk, all(-1), word));
        scratch.node.store(lane, root - all(1));
        for (Ints& coordinate : p) coordinate = coordinate >> level;
    }
    scratch.in_chunk.store(lane, section_in_chunk(p[0], p[1], p[2]));
    scratch.in_section.store(lane, brick_in_section(p[0], p[1], p[2]));
    scratch.in_brick.store(lane, index_in_brick(p[0], p[1], p[2]));
}

template <bool Levels>
HWY_INLINE void look_up_child(const Grid& grid, const Wave::Field& child, int shift, int lane,
                              Scratch& scratch) {
    Cells cells = scratch.cells(lane);
    descend(grid, cells, child.ints(lane), Levels ? all(shift) + scratch.level.ints(lane) : all(shift));
    scratch.store(lane, cells);
}

HWY_INLINE void look_up_leaves(const Grid& grid, int lane, Scratch& scratch) {
    const Ints word = scratch.word.ints(lane);
    const Ints address = scratch.node.ints(lane) - word + hn::ShiftRight<5>(scratch.in_brick.ints(lane));
    scratch.half.store(lane, grid.load(hn::IfThenElseZero(word < all(0), address)));
}

/// Sets `blocked`, and finds the last voxel of an empty box ahead of each ray.
template <bool Levels>
HWY_INLINE void find_boxes(Wave& wave, int lane, Scratch& scratch) {
    const Ints word = scratch.word.ints(lane);
    const Ints shift = scratch.shift.ints(lane);
    const Ints half = scratch.half.ints(lane);
    const IntMask leaf = word < all(0);
    const std::array cell{wave.cell[0].ints(lane), wave.cell[1].ints(lane), wave.cell[2].ints(lane)};
    const std::array backward{wave.backward(0, lane), wave.backward(1, lane), wave.backward(2, lane)};

    const Ints index = scratch.in_brick.ints(lane);
    const Ints x = index & all(3);
    const Ints y = index & all(16);
    const Ints z = index & all(12);
    const Ints solid = hn::IfThenElse(leaf, half << hn::AndNot(index, all(31)), word + word);
    wave.blocked.store(lane, hn::BroadcastSignBit(solid));
    const Ints behind = hn::Or3(not_ahead<leaf_first_x, 1>(x, backward[0]), not_ahead<1, 16>(y, backward[1]),
                                not_ahead<leaf_first_z, 4>(z, backward[2]));
    const Ints leaf_inner = hn::IfThenElseZero(hn::AndNot(behind, half) == all(0), all(3));

    const Ints octant_shift = (backward[0] & all(reach_bits)) + (backward[1] & all(2 * reach_bits)) +
                              (backward[2] & all(4 * reach_bits));
    const Ints reach = hn::IfThenZeroElse(leaf, (word >> octant_shift & all(max_reach)) << shift);
    const auto in_voxels = [&](Ints cells) {
        return Levels ? ((cells + all(1)) << scratch.level.ints(lane)) - all(1) : cells;
    };
    const Ints inner = hn::IfThenElse(leaf, in_voxels(leaf_inner), (all(1) << shift) - all(1));
    const Ints inner_y = hn::IfThenElse(leaf, in_voxels(leaf_inner & all(1)), inner);
    const Ints clip = scratch.clip.ints(lane);
    const auto last = [&](Ints c, Ints low_bits) { return hn::Min((c | low_bits) + reach, c | clip); };
    for (int a = 0; a < 3; ++a) scratch.last[a].store(lane, last(cell[a], a == 1 ? inner_y : inner));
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
        field.store(lane, hn::IfThenElse(going, value, field.ints(lane)));
    };
    for (int a = 0; a < 3; ++a) {
        const Ints last = scratch.last[a].ints(lane);
        const Ints within = hn::Min(hn::Max(cell_after(wave, a, lane, t), wave.cell[a].ints(lane)), last);
        update(wave.cell[a], hn::IfThenElse(axis == all(a), last + all(1), within));
    }
    update(wave.distance, hn::BitCast(IntTag(), t + wave.skipped.floats(lane)));
    update(wave.axis, axis);
}

/// Many short loops in place of one long one, so that the processor overlaps the work of many vectors.
template <bool Levels>
HWY_INLINE void step(const Grid& accel_grid, Wave& wave, Scratch& scratch) {
    const Grid grid = accel_grid;  // Copies that stores to the wave cannot alias.
    const int size = wave.size;
    for (int lane = 0; lane < size; lane += lanes) look_up_grid(grid, wave, lane, scratch);
    for (int shift = grid.cell_shift - 2; shift >= chunk_shift; shift -= 2) {
        for (int lane = 0; lane < size; lane += lanes) look_up_upper(grid, wave, shift, lane, scratch);
    }
    for (int lane = 0; lane < size; lane += lanes) enter_chunks<Levels>(grid, wave, lane, scratch);
    for (int lane = 0; lane < size; lane += lanes)
        look_up_child<Levels>(grid, scratch.in_chunk, 4, lane, scratch);
    for (int lane = 0; lane < size; lane += lanes)
        look_up_child<Levels>(grid, scratch.in_section, 2, lane, scratch);
    for (int lane = 0; lane < size; lane += lanes) look_up_leaves(grid, lane, scratch);
    for (int lane = 0; lane < size; lane += lanes) find_boxes<Levels>(wave, lane, scratch);
    for (int lane = 0; lane < size; lane += lanes) find_exits(wave, lane, scratch);
    for (int lane = 0; lane < size; lane += lanes) leave_boxes(wave, lane, scratch);
}

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
