#include "karst/voxel/detail/chunk_map.h"

#include <bit>
#include <utility>

namespace karst::detail {

const Chunk ChunkMap::nothing{};

void ChunkMap::set(ChunkPos position, Chunk chunk) {
    if (chunk.empty()) {
        if (!slots_.empty()) erase(find(position));
        return;
    }
    if (get(position).empty()) {
        reserve_more(1);
        ++used_;
    }
    slots_[find(position)] = {position, true, std::move(chunk)};
}

void ChunkMap::reserve_more(std::size_t count) {
    if (slots_.empty()) used_ = 0;  // A map that was moved from keeps its count.
    const std::size_t wanted = 2 * (used_ + count);
    if (wanted <= slots_.size()) return;
    std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(std::bit_ceil(wanted)));
    hash_shift_ = 32 - std::countr_zero(slots_.size());
    for (Slot& slot : old) {
        if (slot.used) slots_[find(slot.position)] = std::move(slot);
    }
}

/// Moves later slots back into the hole, so that no search stops short of them.
void ChunkMap::erase(std::size_t hole) {
    if (!slots_[hole].used) return;
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t i = next(hole); slots_[i].used; i = next(i)) {
        if (((i - home(slots_[i].position)) & mask) < ((i - hole) & mask)) continue;
        slots_[hole] = std::move(slots_[i]);
        hole = i;
    }
    slots_[hole] = {};
    --used_;
}

}  // namespace karst::detail
