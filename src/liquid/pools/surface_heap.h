#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace karst::liquid {

struct Surface {
    std::int64_t level;
    std::uint32_t order;  ///< Of equal ones, those of a tile come together, so that few tiles change.
    int member;
};

/// A priority queue with the greatest surface on top. A flood spends much of its time here, and the order of
/// surfaces is unpredictable. So a node has four children, and the greatest is chosen without a branch.
class SurfaceHeap {
public:
    [[nodiscard]] bool empty() const { return keys_.empty(); }
    [[nodiscard]] Surface top() const {
        return {keys_[0].level, static_cast<std::uint32_t>(keys_[0].rest >> 32),
                static_cast<int>(keys_[0].rest)};
    }

    void push(const Surface& surface) {
        keys_.emplace_back();
        rise(keys_.size() - 1, {surface.level, std::uint64_t{surface.order} << 32 |
                                                   static_cast<std::uint32_t>(surface.member)});
    }

    /// The hole sinks to the bottom, and the last key rises from there, which is seldom far.
    void pop() {
        const Key last = keys_.back();
        const std::size_t size = keys_.size() - 1;
        std::size_t hole = 0;
        for (std::size_t first = 1; first < size; first = 4 * hole + 1) {
            const auto child = [&](std::size_t n) { return std::min(first + n, size - 1); };
            const std::size_t best = greater_of(greater_of(first, child(1)), greater_of(child(2), child(3)));
            keys_[hole] = keys_[best];
            hole = best;
        }
        rise(hole, last);
        keys_.pop_back();
    }

private:
    struct Key {
        std::int64_t level = 0;
        std::uint64_t rest = 0;

        /// As a subtraction with borrow.
        [[nodiscard]] bool is_under(const Key& other) const {
            return level < other.level + static_cast<std::int64_t>(rest < other.rest);
        }
    };

    [[nodiscard]] std::size_t greater_of(std::size_t a, std::size_t b) const {
        return a + (b - a) * static_cast<std::size_t>(keys_[a].is_under(keys_[b]));
    }

    void rise(std::size_t hole, const Key& key) {
        for (; hole > 0 && keys_[(hole - 1) / 4].is_under(key); hole = (hole - 1) / 4)
            keys_[hole] = keys_[(hole - 1) / 4];
        keys_[hole] = key;
    }

    std::vector<Key> keys_;
};

}  // namespace karst::liquid
