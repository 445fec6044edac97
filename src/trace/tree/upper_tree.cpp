// Builds the top of the acceleration structure: a grid of 4, 16 or 32 cells on a side and, if those cells are
// larger than chunks, nodes of 64 children between the two.
#include "trace/tree/builders.h"

#include <cassert>

#include "core/fail.h"
#include "trace/tree/reach.h"

namespace karst {
namespace {

// Rays measure from their origin to a cell's planes in floats, which hold whole numbers up to this.
constexpr std::int64_t max_span = 1 << 24;

template <int Side>
void add_node_reach(std::int32_t* words) {
    const auto grid = std::make_unique<ReachGrid<Side>>();
    for (int i = 0; i < Side * Side * Side; ++i) {
        if (!is_empty_word(words[i])) grid->occupy_row(1u << i % Side, i / Side / Side, i / Side % Side);
    }
    grid->measure();
    for (int i = 0; i < Side * Side * Side; ++i) {
        if (is_empty_word(words[i])) words[i] = grid->empty_word(i % Side, i / Side / Side, i / Side % Side);
    }
}

}  // namespace

Result<> lay_out_grid(Accel& accel, const Box& bounds, int top_level) {
    assert(!bounds.empty());
    const std::int64_t size = std::max({bounds.size().x, bounds.size().y, bounds.size().z});
    if (size > max_span)
        return fail(ErrorCode::too_large, "the voxels span {}, and rays can cross at most {}", size,
                    max_span);
    accel.origin = ChunkKey::holding(bounds.min, top_level).box().min;
    accel.low = bounds.min - accel.origin;
    accel.high = bounds.max - accel.origin;
    const int span = std::max({accel.high.x, accel.high.y, accel.high.z});
    while (span > 32 << accel.cell_shift) accel.cell_shift += 2;
    const int cells = ((span - 1) >> accel.cell_shift) + 1;
    if (cells > 4) accel.grid_shift = cells > 16 ? 5 : 4;
    return {};
}

void measure_reach(std::int32_t* words, int side_shift) {
    switch (side_shift) {
        case 2: add_node_reach<4>(words); break;
        case 4: add_node_reach<16>(words); break;
        default: add_node_reach<32>(words); break;
    }
}

UpperTree::Slot UpperTree::make_slot(glm::ivec3 corner, int shift) {
    Slot slot{0, layout_->grid_index(corner)};
    for (int child_shift = layout_->cell_shift - 2; child_shift >= shift; child_shift -= 2) {
        if (const std::int32_t whole = words[slot.word]; whole >= 0) {
            words[slot.word] = slot.node - static_cast<int>(words.size());
            words.resize(words.size() + 64, whole);
        }
        slot.node -= words[slot.word];
        slot.word = slot.node + child_index(corner.x, corner.y, corner.z, child_shift);
    }
    return slot;
}

void UpperTree::add_reach() {
    measure_reach(words.data(), layout_->grid_shift);
    for (std::size_t node = std::size_t{1} << 3 * layout_->grid_shift; node < words.size(); node += 64)
        add_node_reach<4>(&words[node]);
}

}  // namespace karst
