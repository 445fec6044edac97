// Not part of the API. It is here so that `Volume::get` can be inlined.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "karst/voxel/chunk.h"

namespace karst::detail {

/// Non-empty chunks by position, with open addressing: a random read through `std::unordered_map` takes
/// about three times as long.
class ChunkMap {
public:
    struct Slot {
        ChunkPos position;
        bool used = false;
        Chunk chunk;
    };

    /// An empty chunk where there is none.
    [[nodiscard]] const Chunk& get(ChunkPos position) const {
        return slots_.empty() ? nothing : slots_[find(position)].chunk;
    }
    /// Storing an empty chunk erases. It does not throw if room was reserved.
    void set(ChunkPos position, Chunk chunk);
    void reserve_more(std::size_t count);

    [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }

private:
    static const Chunk nothing;

    [[nodiscard]] std::size_t home(ChunkPos p) const {
        // The steps won a random search for the fewest collisions in boxes of 2 to 32 chunks a side.
        const std::uint32_t hash = static_cast<std::uint32_t>(p.x) * 0x4D58F50Du +
                                   static_cast<std::uint32_t>(p.y) * 0x56198E25u +
                                   static_cast<std::uint32_t>(p.z) * 0x8A7C0021u;
        return hash >> hash_shift_;
    }

    /// The slot that holds `position`, or the free one where it would go.
    [[nodiscard]] std::size_t find(ChunkPos position) const {
        std::size_t i = home(position);
        while (holds_another(slots_[i], position)) i = next(i);
        return i;
    }

    /// One test and not two, since whether a chunk exists is hard to predict.
    static bool holds_another(const Slot& slot, ChunkPos p) {
        const ChunkPos q = slot.position;
        return (((p.x ^ q.x) | (p.y ^ q.y) | (p.z ^ q.z)) & -static_cast<int>(slot.used)) != 0;
    }

    [[nodiscard]] std::size_t next(std::size_t i) const { return (i + 1) & (0xFFFFFFFFu >> hash_shift_); }
    void erase(std::size_t hole);

    std::vector<Slot> slots_;  // A power of two of them, at most half used.
    std::size_t used_ = 0;
    int hash_shift_ = 0;
};

}  // namespace karst::detail
