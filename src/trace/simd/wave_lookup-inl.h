// Looks up the cells and the materials of a wave's voxels in their trees. Included once for each SIMD target.
//
// There are many short loops in place of one long one, so that the processor overlaps the work of many
// vectors. Each loop leaves addresses in a column, and the next one loads their words.
#if defined(KARST_TRACE_WAVE_LOOKUP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KARST_TRACE_WAVE_LOOKUP_INL_H
#undef KARST_TRACE_WAVE_LOOKUP_INL_H
#else
#define KARST_TRACE_WAVE_LOOKUP_INL_H
#endif

#include "trace/simd/grids-inl.h"
#include "trace/simd/wave-inl.h"

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {

/// What each part of a step hands to the next.
struct Scratch {
    Wave::Field word, node, shift, clip,
        level;            ///< As in `Accel::Cell`. The level is set only if the grid has levels.
    Wave::Field address;  ///< Of the word that is needed next.
    Wave::Field in_chunk, in_section, in_brick;  ///< Child indices.
    std::array<Wave::Field, 3> last;
    Wave::Field exit_distance, exit_axis;
};

HWY_INLINE Ints child_indices(Ints x, Ints y, Ints z) {
    return hn::OrAnd(hn::OrAnd(x & all(3), z, all(12)), y, all(48));
}

/// The true voxel of each ray, along an axis. Beyond the grid it wraps around.
template <class Grid>
HWY_INLINE Ints unmirrored(const Grid& grid, const Wave& wave, int a, int lane) {
    return (wave.cell[a].ints(lane) ^ wave.backward(a, lane)) & grid.last_voxel(lane);
}

/// `x`, `y` and `z` count the cells of a chunk.
HWY_INLINE void find_child_indices(Ints x, Ints y, Ints z, int lane, Scratch& scratch) {
    scratch.in_chunk.store(lane, child_indices(hn::ShiftRight<4>(x), y, hn::ShiftRight<2>(z)));
    scratch.in_section.store(lane, child_indices(hn::ShiftRight<2>(x), hn::ShiftLeft<2>(y), z));
    scratch.in_brick.store(lane, child_indices(x, hn::ShiftLeft<4>(y), hn::ShiftLeft<2>(z)));
}

/// Moves the lanes that `branch` on to a child of `node`. The others will read their word again, which needs
/// no masked load.
HWY_INLINE void descend(IntMask branch, Ints node, Ints child, Ints shift, int lane, Scratch& scratch) {
    scratch.node.store(lane, node);
    scratch.address.store(lane, choose(branch, node + child, scratch.address.ints(lane)));
    scratch.shift.store(lane, choose(branch, shift, scratch.shift.ints(lane)));
}

template <bool Levels, class Grid>
HWY_INLINE void enter_grids(const Grid& grid, const Wave& wave, int lane, Scratch& scratch) {
    const Ints x = unmirrored(grid, wave, 0, lane);
    const Ints y = unmirrored(grid, wave, 1, lane);
    const Ints z = unmirrored(grid, wave, 2, lane);
    const Ints cell_shift = grid.cell_shift(lane);
    const Ints grid_shift = grid.grid_shift(lane);
    const Ints layer = z >> cell_shift | (y >> cell_shift) << grid_shift;
    scratch.address.store(lane, grid.first_word() + (x >> cell_shift | layer << grid_shift));
    scratch.node.store(lane, grid.first_word());
    scratch.shift.store(lane, cell_shift);
    if constexpr (!Levels) find_child_indices(x, y, z, lane, scratch);
}

/// One of the levels between the grid and the chunks. A lane whose grid lacks that level waits.
template <class Grid>
HWY_INLINE void enter_upper_nodes(const Grid& grid, const Wave& wave, int shift, int lane, Scratch& scratch) {
    const Ints above = scratch.shift.ints(lane);
    if (hn::AllFalse(IntTag(), above == all(shift + 2))) return;
    const Ints word = grid.load(lane, &scratch.address[lane]);
    const IntMask branch = hn::And(word<all(0), above> all(shift));
    const auto digit = [&](int a, int place) {
        return hn::ShiftRightSame(unmirrored(grid, wave, a, lane), shift - place);
    };
    descend(branch, scratch.node.ints(lane) - hn::IfThenElseZero(branch, word),
            child_indices(digit(0, 0), digit(1, 4), digit(2, 2)), all(shift), lane, scratch);
}

/// Also sets `clip` and `level`.
template <bool Levels, class Grid>
HWY_INLINE void enter_chunks(const Grid& grid, const Wave& wave, int lane, Scratch& scratch) {
    const Ints word = grid.load(lane, &scratch.address[lane]);
    const Ints shift = scratch.shift.ints(lane);
    const IntMask chunk = Levels ? hn::TestBit(word, all(chunk_word)) : word < all(0);
    const Ints width = all(1) << shift;
    const Ints node_last =
        choose(shift == grid.cell_shift(lane), grid.last_voxel(lane), hn::ShiftLeft<2>(width) - all(1));
    scratch.clip.store(lane, choose(chunk, width - all(1), node_last));
    if constexpr (Levels) {
        const Ints level = hn::IfThenElseZero(chunk, hn::ShiftRight<chunk_level_shift>(word) & all(15));
        const Ints root = (word & all((1 << chunk_level_shift) - 1)) * all(chunk_alignment);
        const auto cell = [&](int a) { return unmirrored(grid, wave, a, lane) >> level; };
        scratch.level.store(lane, level);
        find_child_indices(cell(0), cell(1), cell(2), lane, scratch);
        descend(chunk, root, scratch.in_chunk.ints(lane), all(4) + level, lane, scratch);
    } else {
        descend(chunk, scratch.node.ints(lane) - hn::Min(word, all(0)), scratch.in_chunk.ints(lane), all(4),
                lane, scratch);
    }
}

template <bool Levels, class Grid>
HWY_INLINE void enter_sections(const Grid& grid, int lane, Scratch& scratch) {
    const Ints word = grid.load(lane, &scratch.address[lane]);
    descend(word < all(0), scratch.node.ints(lane) - hn::Min(word, all(0)), scratch.in_section.ints(lane),
            Levels ? all(2) + scratch.level.ints(lane) : all(2), lane, scratch);
}

template <class Grid>
HWY_INLINE void enter_leaves(const Grid& grid, int lane, Scratch& scratch) {
    const Ints word = grid.load(lane, &scratch.address[lane]);
    const Ints half =
        scratch.node.ints(lane) - hn::Min(word, all(0)) + hn::ShiftRight<5>(scratch.in_brick.ints(lane));
    scratch.word.store(lane, word);
    scratch.address.store(lane, hn::IfThenElseZero(word < all(0), half));
}

/// Finds the deepest word over each ray's voxel. In a leaf, `address` is left at the half that the ray is in.
template <bool Levels, class Grid>
HWY_INLINE void look_up_cells(const Grid& grid, const Wave& wave, Scratch& scratch) {
    const int size = wave.size;
    for (int lane = 0; lane < size; lane += lanes) enter_grids<Levels>(grid, wave, lane, scratch);
    for (int shift = grid.widest_cell_shift() - 2; shift >= chunk_shift; shift -= 2) {
        for (int lane = 0; lane < size; lane += lanes) enter_upper_nodes(grid, wave, shift, lane, scratch);
    }
    for (int lane = 0; lane < size; lane += lanes) enter_chunks<Levels>(grid, wave, lane, scratch);
    for (int lane = 0; lane < size; lane += lanes) enter_sections<Levels>(grid, lane, scratch);
    for (int lane = 0; lane < size; lane += lanes) enter_leaves(grid, lane, scratch);
}

/// As `Accel::material`, for `count` cells. Only a leaf's word needs its `nodes` and `in_brick`. The rest of
/// the last vector must be cells too, or words of 0.
template <class Grid>
HWY_NOINLINE void find_materials(const Grid& trees, const Wave::Field& words, const Wave::Field& nodes,
                                 const Wave::Field& in_brick, int count, Wave::Field& materials) {
    const Grid grid = trees;  // Copies that stores to the columns cannot alias.
    Wave::Field address;
    Wave::Field palette;
    Wave::Field first_bit;
    Wave::Field width_log2;
    const auto in_leaves = [&](int i, Ints values) {
        return hn::IfThenElseZero(words.ints(i) < all(0), values);
    };
    for (int i = 0; i < count; i += lanes)
        address.store(i, in_leaves(i, nodes.ints(i) + all(section_indices)));
    for (int i = 0; i < count; i += lanes) {
        palette.store(i, in_leaves(i, nodes.ints(i) + all(section_palette)));
        const Ints indices = in_leaves(i, grid.load(i, &address[i]));
        const Ints first_voxel = hn::ShiftLeft<5>(in_leaves(i, all(-section_leaves) - words.ints(i)));
        const Ints bit = (first_voxel + in_leaves(i, in_brick.ints(i))) << (indices & all(7));
        address.store(i, in_leaves(i, nodes.ints(i) + hn::ShiftRight<3>(indices) + hn::ShiftRight<5>(bit)));
        first_bit.store(i, bit & all(31));
        width_log2.store(i, indices & all(7));
    }
    for (int i = 0; i < count; i += lanes) {
        const Ints fields = grid.load(i, &address[i]) >> first_bit.ints(i);
        const Ints entry = fields & ((all(1) << (all(1) << width_log2.ints(i))) - all(1));
        address.store(i, in_leaves(i, nodes.ints(i) + grid.load(i, &palette[i]) + entry));
    }
    for (int i = 0; i < count; i += lanes) {
        const Ints word = words.ints(i);
        const Ints uniform = hn::IfThenElseZero(word > all(solid_word - 1), word & all(material_bits));
        materials.store(i, choose(word < all(0), grid.load(i, &address[i]), uniform));
    }
}

}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
