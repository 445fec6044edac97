#pragma once

#include <cstdint>
#include <vector>

#include "karst/core/coords.h"

namespace karst::navigation {

[[nodiscard]] constexpr std::uint32_t hash_of(glm::ivec3 p) {
    std::uint64_t hash = 0;
    for (const int part : {p.x, p.y, p.z})
        hash = (hash + static_cast<std::uint32_t>(part)) * 0x9E3779B97F4A7C15;
    return static_cast<std::uint32_t>(hash >> 32);
}

/// Numbers by position, with open addressing. Searches look up too many for `std::unordered_map`.
class PositionMap {
public:
    static constexpr std::uint32_t none = 0xFFFFFFFF;

    [[nodiscard]] std::uint32_t get(glm::ivec3 p) const { return entries_[index_of(p)].number; }

    /// Returns the number that was there. The new one must not be `none`.
    std::uint32_t set(glm::ivec3 p, std::uint32_t number) {
        Entry& entry = entries_[index_of(p)];
        const std::uint32_t old = entry.number;
        entry = {p, number};
        if (old == none && 2 * ++used_ > entries_.size()) grow();
        return old;
    }

private:
    struct Entry {
        glm::ivec3 position{0};
        std::uint32_t number = none;
    };

    /// Of the entry that holds `p`, or the free one where it would go.
    [[nodiscard, gnu::always_inline]] std::size_t index_of(glm::ivec3 p) const {
        const std::size_t mask = entries_.size() - 1;
        std::size_t i = hash_of(p) & mask;
        while (entries_[i].number != none && entries_[i].position != p) i = (i + 1) & mask;
        return i;
    }

    void grow() {
        std::vector<Entry> old(4 * entries_.size());
        old.swap(entries_);
        for (const Entry& entry : old) {
            if (entry.number != none) entries_[index_of(entry.position)] = entry;
        }
    }

    std::vector<Entry> entries_ = std::vector<Entry>(64);  // A power of two of them.
    std::size_t used_ = 0;
};

}  // namespace karst::navigation
