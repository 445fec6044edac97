#include "core/block_allocator.h"

namespace karst {

void BlockAllocator::remove(std::map<int, int>::iterator range) {
    by_size_.erase({range->second, range->first});
    free_.erase(range);
}

std::optional<int> BlockAllocator::take(int size) {
    const auto fit = by_size_.lower_bound({size, 0});
    if (fit == by_size_.end()) return std::nullopt;
    const auto [room, address] = *fit;
    remove(free_.find(address));
    if (room > size) give_back(address + size, room - size);
    return address;
}

void BlockAllocator::give_back(int address, int size) {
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
