#pragma once

#include <map>
#include <optional>
#include <set>

namespace karst {

/// Hands out ranges of an array, by best fit, and joins those that come back.
class BlockAllocator {
public:
    [[nodiscard]] std::optional<int> take(int size);
    /// Also adds new room.
    void give_back(int address, int size);

private:
    void remove(std::map<int, int>::iterator range);

    std::map<int, int> free_;                // Sizes by address.
    std::set<std::pair<int, int>> by_size_;  // Sizes and addresses.
};

}  // namespace karst
