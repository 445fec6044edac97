// Grows the lit cells of a section by one in all six directions. A vector holds the 16 rows of one z, or a
// part of them, so x is a shift within each lane, y is the next lane and z is the next vector.
#include "mesh/light/flood_step.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mesh/light/flood_step.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using RowTag = hn::CappedTag<std::uint16_t, section_side>;
using RowVector = hn::Vec<RowTag>;
using Slice = std::array<std::uint16_t, section_side>;

constexpr int last_slice = section_side * (section_side - 1);

/// The rows from `row` on, which may begin or end in a margin.
HWY_INLINE RowVector load_rows(const ReachedCells* cells, int row) {
    return hn::LoadU(RowTag(), reinterpret_cast<const std::uint16_t*>(cells) + section_side + row);
}

/// The cells beside a reached one, in the rows from `y + slice` on.
HWY_INLINE RowVector beside_reached(const std::array<const ReachedCells*, 7>& reached, int y, int slice) {
    const RowTag tag;
    const auto [west, east, below, above, north, south, own] = reached;
    const int row = y + slice;
    const RowVector ys = hn::Iota(tag, static_cast<std::uint16_t>(y));
    const RowVector cells = load_rows(own, row);
    const RowVector along_x = hn::ShiftLeft<1>(cells) | hn::ShiftRight<1>(cells) |
                              hn::ShiftRight<15>(load_rows(west, row)) |
                              hn::ShiftLeft<15>(load_rows(east, row));
    const RowVector along_y =
        hn::IfThenElse(ys == hn::Zero(tag), load_rows(below, row + 15), load_rows(own, row - 1)) |
        hn::IfThenElse(ys == hn::Set(tag, 15), load_rows(above, row - 15), load_rows(own, row + 1));
    const RowVector along_z =
        (slice == 0 ? load_rows(north, y + last_slice) : load_rows(own, row - section_side)) |
        (slice == last_slice ? load_rows(south, y) : load_rows(own, row + section_side));
    return along_x | along_y | along_z;
}

HWY_INLINE bool any_cell(RowVector cells) {
    return !hn::AllTrue(RowTag(), cells == hn::Zero(RowTag()));
}

constexpr unsigned face_bit(Face face, bool set) {
    return static_cast<unsigned>(set) << static_cast<int>(face);
}

/// Notes the faces along x and y. `fresh` has the new cells of all slices, laid over each other.
HWY_INLINE void note_sides(const Slice& fresh, FloodGrowth& growth) {
    const auto words = std::bit_cast<std::array<std::uint64_t, 4>>(fresh);
    const std::uint64_t any = words[0] | words[1] | words[2] | words[3];
    growth.grew = any != 0;
    growth.faces |= face_bit(Face::neg_x, (any & runs(1, 16)) != 0) |
                    face_bit(Face::pos_x, (any & runs(1, 16) << 15) != 0) |
                    face_bit(Face::neg_y, fresh.front() != 0) | face_bit(Face::pos_y, fresh.back() != 0);
}

template <bool HasDue>
HWY_INLINE FloodGrowth grow_section(const FloodStep step, Rows& next) {
    const RowTag tag;
    FloodGrowth growth;
    Slice fresh_in_any;
    for (int y = 0; y < section_side; y += static_cast<int>(hn::Lanes(tag))) {
        RowVector all_fresh = hn::Zero(tag);
        // NOLINTNEXTLINE(misc-const-correctness): one instance of the template changes it.
        RowVector all_due = hn::Zero(tag);
        HWY_UNROLL(16)
        for (int slice = 0; slice <= last_slice; slice += section_side) {
            const int row = y + slice;
            const RowVector before = load_rows(step.reached.back(), row);
            // NOLINTNEXTLINE(misc-const-correctness): likewise.
            RowVector entered =
                hn::AndNot(hn::LoadU(tag, &(*step.occluders)[row]), beside_reached(step.reached, y, slice));
            if constexpr (HasDue) {
                const RowVector dimmed = entered & hn::LoadU(tag, &(*step.dimmers)[row]);
                entered = (entered ^ dimmed) | hn::LoadU(tag, &(*step.due)[row]);
                const RowVector due = hn::AndNot(before | entered, dimmed);
                hn::StoreU(due, tag, &(*step.due)[row]);
                all_due = all_due | due;
            }
            const RowVector fresh = hn::AndNot(before, entered);
            hn::StoreU(before | entered, tag, &next[row]);
            all_fresh = all_fresh | fresh;
            if (slice == 0) growth.faces |= face_bit(Face::neg_z, any_cell(fresh));
            if (slice == last_slice) growth.faces |= face_bit(Face::pos_z, any_cell(fresh));
        }
        hn::StoreU(all_fresh, tag, &fresh_in_any[y]);
        growth.more_due = growth.more_due || any_cell(all_due);
    }
    note_sides(fresh_in_any, growth);
    return growth;
}

FloodGrowth grow_lit_cells(const FloodStep& step, Rows& next) {
    return step.due != nullptr ? grow_section<true>(step, next) : grow_section<false>(step, next);
}

void write_level(const Rows& before, const Rows& after, int level, LevelPlanes& planes) {
    const RowTag tag;
    for (int bit = 0; bit < level_bits; ++bit) {
        if ((level >> bit & 1) == 0) continue;
        HWY_UNROLL(4)
        for (std::size_t row = 0; row < before.size(); row += hn::Lanes(tag)) {
            const RowVector fresh = hn::LoadU(tag, &before[row]) ^ hn::LoadU(tag, &after[row]);
            hn::StoreU(hn::LoadU(tag, &planes[bit][row]) | fresh, tag, &planes[bit][row]);
        }
    }
}

}  // namespace
}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst {

HWY_EXPORT(grow_lit_cells);
HWY_EXPORT(write_level);

FloodGrowth take_step(const FloodStep& step, Rows& next) {
    return HWY_DYNAMIC_DISPATCH(grow_lit_cells)(step, next);
}

void record_level(const Rows& before, const Rows& after, int level, LevelPlanes& planes) {
    HWY_DYNAMIC_DISPATCH(write_level)(before, after, level, planes);
}

}  // namespace karst
#endif
