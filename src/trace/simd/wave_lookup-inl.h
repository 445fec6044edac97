// Looks up the cells of a wave's voxels in their trees. Included once for each SIMD target.
//
// There are many short loops in place of one long one, so that the processor overlaps the work of many
// vectors. Each loop leaves addresses in a column, and the next one loads their words. A lane that has found
// its cell reads the same word again, which needs no masked load.
//
// A grid is `Deep` if it has levels of detail, or nodes between it and the chunks. The others take a shorter
// way.
#if defined(KARST_TRACE_WAVE_LOOKUP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WAVE_LOOKUP_INL_H
#undef KARST_TRACE_WAVE_LOOKUP_INL_H
#else
#define KARST_TRACE_WAVE_LOOKUP_INL_H
#endif

#include <array>

#include "trace/simd/grids-inl.h"
#include "trace/simd/wave-inl.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

/// What each part of a step hands to the next.
struct Scratch {
    /// The addresses of the words over a ray's voxel: that of its chunk or of a larger cell, its section's
    /// and its brick's, and then its half of a leaf. After a word that is no branch, the address stays the
    /// same.
    Wave::Field chunk_at, section_at, brick_at, half_at;
    Wave::Field in_chunk, in_section, in_brick;  ///< Child indices.
    /// Only in a deep grid: all cells are 2^this times their usual width, and the `Accel::Cell::clip`.
    /// Above the chunks, `scale` holds the whole shift of a lane's cell.
    Wave::Field scale, clip;
    Wave::Field node;                 ///< The upper node that holds the chunk's word, in a deep grid.
    std::array<Wave::Field, 3> last;  ///< The voxel with which each ray's box ends.
    Wave::Field blocked;              ///< Negative where a ray stops at its voxel.
};

/// All ones in the lanes whose descent has ended at or above the word of each kind of cell.
struct Depths {
    Ints chunk, section, brick;

    HWY_INLINE Depths(const Scratch& scratch, int lane)
        : chunk(ones_if(scratch.section_at.ints(lane) == scratch.chunk_at.ints(lane))),
          section(ones_if(scratch.brick_at.ints(lane) == scratch.section_at.ints(lane))),
          brick(ones_if(scratch.half_at.ints(lane) == scratch.brick_at.ints(lane))) {}

    /// The width of each lane's cell less one, before any scaling. In a leaf the cell is a voxel.
    [[nodiscard]] HWY_INLINE Ints inner() const {
        return hn::OrAnd(hn::OrAnd(brick & all(3), section, all(12)), chunk, all(48));
    }
};

/// The true voxel of each ray along an axis, but for the bits above the grid's.
HWY_INLINE Ints unmirrored(const Wave& wave, int a, int lane) {
    return wave.cell[a].ints(lane) ^ wave.backward(a, lane);
}

/// `x`, `y` and `z` count the cells of a chunk.
HWY_INLINE void find_child_indices(Ints x, Ints y, Ints z, int lane, Scratch& scratch) {
    const Ints high_y = hn::ShiftLeft<4>(y);
    const Ints high_z = hn::ShiftLeft<2>(z);
    const auto digits = [&](int mask) {
        return hn::OrAnd(hn::OrAnd(x & all(mask), high_z, all(mask << 2)), high_y, all(mask << 4));
    };
    scratch.in_chunk.store(lane, hn::ShiftRight<4>(digits(48)));
    scratch.in_section.store(lane, hn::ShiftRight<2>(digits(12)));
    scratch.in_brick.store(lane, digits(3));
}

template <class Grid>
HWY_INLINE void enter_shallow_grids(const Grid& grid, const Wave& wave, int lane, Scratch& scratch) {
    const Ints x = unmirrored(wave, 0, lane);
    const Ints y = unmirrored(wave, 1, lane);
    const Ints z = unmirrored(wave, 2, lane);
    const Ints chunk_bits = hn::AndNot(all(chunk_side - 1), grid.last_voxel(lane));
    const Ints row = hn::OrAnd(grid.times_cells(y & chunk_bits, lane), z, chunk_bits);
    scratch.chunk_at.store(lane, grid.first_word() + hn::ShiftRight<chunk_shift>(hn::OrAnd(
                                                         grid.times_cells(row, lane), x, chunk_bits)));
    find_child_indices(x, y, z, lane, scratch);
}

template <class Grid>
HWY_INLINE void enter_shallow_chunks(const Grid& grid, int lane, Scratch& scratch) {
    const Ints word = grid.load(lane, &scratch.chunk_at[lane]);
    const Ints child = grid.first_word() + scratch.in_chunk.ints(lane) - word;
    scratch.section_at.store(lane, hn::IfNegativeThenElse(word, child, scratch.chunk_at.ints(lane)));
}

/// Until the chunks are entered, `scale` is the whole shift of each lane's cell.
template <class Grid>
HWY_INLINE void enter_deep_grids(const Grid& grid, const Wave& wave, int lane, Scratch& scratch) {
    const Ints shift = grid.cell_shift(lane);
    const auto cell = [&](int a) {
        return grid.cells_in(unmirrored(wave, a, lane) & grid.last_voxel(lane), lane);
    };
    const Ints row = grid.times_cells(cell(1), lane) | cell(2);
    scratch.chunk_at.store(lane, grid.first_word() + (grid.times_cells(row, lane) | cell(0)));
    scratch.node.store(lane, grid.first_word());
    scratch.scale.store(lane, shift);
}

/// One of the levels between the grid and the chunks. A lane whose grid lacks that level waits.
template <class Grid>
HWY_INLINE void enter_upper_nodes(const Grid& grid, const Wave& wave, int shift, int lane, Scratch& scratch) {
    const Ints above = scratch.scale.ints(lane);
    const IntMask due = above == all(shift + 2);
    if (hn::AllFalse(IntTag(), due)) return;
    const Ints branch = hn::IfThenElseZero(due, hn::Min(grid.load(lane, &scratch.chunk_at[lane]), all(0)));
    const auto digit = [&](int a, int place) {
        return hn::ShiftRightSame(unmirrored(wave, a, lane), shift - place) & all(3 << place);
    };
    const Ints node = scratch.node.ints(lane) - branch;
    const Ints child = node + hn::Or3(digit(0, 0), digit(1, 4), digit(2, 2));
    scratch.node.store(lane, node);
    scratch.chunk_at.store(lane, hn::IfNegativeThenElse(branch, child, scratch.chunk_at.ints(lane)));
    scratch.scale.store(lane, hn::IfNegativeThenElse(branch, all(shift), above));
}

template <class Grid>
HWY_INLINE void enter_deep_chunks(const Grid& grid, const Wave& wave, int lane, Scratch& scratch) {
    const Ints word = grid.load(lane, &scratch.chunk_at[lane]);
    const Ints shift = scratch.scale.ints(lane);
    const IntMask chunk = hn::Or(word < all(0), hn::TestBit(word, all(chunk_word)));
    const Ints width = all(1) << shift;
    const Ints node_last =
        choose(shift == grid.cell_shift(lane), grid.last_voxel(lane), hn::ShiftLeft<2>(width) - all(1));
    scratch.clip.store(lane, choose(chunk, width - all(1), node_last));
    const Ints level = hn::ShiftRight<chunk_level_shift>(hn::Max(word, all(0))) & all(15);
    scratch.scale.store(lane, choose(chunk, level, shift - all(chunk_shift)));
    // A coarse chunk may be wider than the grid, so the bits above the grid's must be cleared.
    const auto cell = [&](int a) { return (unmirrored(wave, a, lane) & grid.last_voxel(lane)) >> level; };
    find_child_indices(cell(0), cell(1), cell(2), lane, scratch);
    const Ints pooled = (word & all((1 << chunk_level_shift) - 1)) * all(chunk_alignment);
    const Ints root = hn::IfNegativeThenElse(word, scratch.node.ints(lane) - word, pooled);
    scratch.section_at.store(lane,
                             choose(chunk, root + scratch.in_chunk.ints(lane), scratch.chunk_at.ints(lane)));
}

/// The address of child `next` under each `word` that is a branch, which is child `index` of its node.
HWY_INLINE Ints descend(Ints word, Ints address, Ints index, Ints next) {
    return hn::IfNegativeThenElse(word, address - index + next - word, address);
}

template <class Grid>
HWY_INLINE void enter_sections(const Grid& grid, int lane, Scratch& scratch) {
    scratch.brick_at.store(lane,
                           descend(grid.load(lane, &scratch.section_at[lane]), scratch.section_at.ints(lane),
                                   scratch.in_chunk.ints(lane), scratch.in_section.ints(lane)));
}

/// Returns the bricks' words.
template <class Grid>
HWY_INLINE Ints enter_leaves(const Grid& grid, int lane, Scratch& scratch) {
    const Ints word = grid.load(lane, &scratch.brick_at[lane]);
    scratch.half_at.store(lane, descend(word, scratch.brick_at.ints(lane), scratch.in_section.ints(lane),
                                        hn::ShiftRight<5>(scratch.in_brick.ints(lane))));
    return word;
}

/// Sets the addresses as far as `brick_at`, and the child indices.
template <bool Deep, class Grid>
HWY_INLINE void look_up_bricks(const Grid& grid, const Wave& wave, Scratch& scratch) {
    const int size = wave.stepping();
    if constexpr (Deep) {
        for (int lane = 0; lane < size; lane += lanes) enter_deep_grids(grid, wave, lane, scratch);
        for (int shift = grid.widest_cell_shift() - 2; shift >= chunk_shift; shift -= 2) {
            for (int lane = 0; lane < size; lane += lanes)
                enter_upper_nodes(grid, wave, shift, lane, scratch);
        }
        for (int lane = 0; lane < size; lane += lanes) enter_deep_chunks(grid, wave, lane, scratch);
    } else {
        for (int lane = 0; lane < size; lane += lanes) enter_shallow_grids(grid, wave, lane, scratch);
        for (int lane = 0; lane < size; lane += lanes) enter_shallow_chunks(grid, lane, scratch);
    }
    for (int lane = 0; lane < size; lane += lanes) enter_sections(grid, lane, scratch);
}

/// What a step needs to know of the cells that a vector of rays is in.
struct CellSizes {
    Ints voxel;  ///< The width of a leaf's cells.
    Ints width;  ///< Of each lane's cell.
    Ints clip;   ///< As in `Accel::Cell`.
};

template <bool Deep, class Grid>
HWY_INLINE CellSizes cell_sizes(const Grid& grid, const Scratch& scratch, const Depths& depths, int lane) {
    const Ints width = depths.inner() + all(1);
    if constexpr (Deep) {
        const Ints scale = scratch.scale.ints(lane);
        return {all(1) << scale, width << scale, scratch.clip.ints(lane)};
    } else {
        return {all(1), width, hn::OrAnd(all(chunk_side - 1), depths.chunk, grid.last_voxel(lane))};
    }
}

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
