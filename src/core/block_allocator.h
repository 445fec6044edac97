// An allocator of ranges, for pools that keep many trees or meshes in one array.
#pragma once

#include <map>
#include <optional>
#include <set>

namespace karst {

/// A best-fit free list, which merges neighbouring free ranges. It starts with no room.
class BlockAllocator {
public:
    /// Returns the start of a range of `size`, or nothing if no free range is that long.
    [[nodiscard]] std::optional<int> take(int size);
    /// Frees a range. This is also how room is added.
    void give_back(int address, int size);

private:
    void remove(std::map<int, int>::iterator range);

    std::map<int, int> free_;                // Sizes by address.
    std::set<std::pair<int, int>> by_size_;  // Sizes and addresses.
};

inline void BlockAllocator::remove(std::map<int, int>::iterator range) {
    by_size_.erase({range->second, range->first});
    free_.erase(range);
}

inline std::optional<int> BlockAllocator::take(int size) {
    const auto fit = by_size_.lower_bound({size, 0});
    if (fit == by_size_.end()) return std::nullopt;
    const auto [room, address] = *fit;
    remove(free_.find(address));
    if (room > size) give_back(address + size, room - size);
    return address;
}

inline void BlockAllocator::give_back(int address, int size) {
    if (const auto next = free_.find(address + size); next != free_.end()) {
        size += next->second;
        remove(next);
    }
    if (auto before = free_.lower_bound(address); before != free_.begin()) {
        --before;
        if (before->first + before->second == address) {
            address = before->first;
            size += before->second;
            remove(before);
        }
    }
    free_.emplace(address, size);
    by_size_.emplace(size, address);
}

}  // namespace karst
