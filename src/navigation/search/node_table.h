// The small parts that searches share.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <vector>

namespace karst::navigation {

/// A cell of a graph. One query numbers them as it meets them, in an order that depends only on the query.
using Node = std::uint32_t;
inline constexpr Node no_node = 0xFFFFFFFF;
inline constexpr int node_page_shift = 6;
inline constexpr Node node_page_size = 1 << node_page_shift;

inline constexpr float endless_cost = std::numeric_limits<float>::infinity();

/// Along moves, or against them.
enum class Direction : std::uint8_t { forwards, backwards };

/// A node of a way, with the cost from the way's start.
struct Step {
    Node node;
    float cost;
};
using Way = std::vector<Step>;

/// A value for each node, in pages that are made when they are first touched. References stay valid.
template <class Value>
class NodeTable {
public:
    Value& operator[](Node node) {
        const Node page = node >> node_page_shift;
        if (page >= pages_.size() || !pages_[page]) [[unlikely]]
            add_page(page);
        return (*pages_[page])[node & (node_page_size - 1)];
    }

private:
    using Page = std::array<Value, node_page_size>;

    void add_page(Node page) {
        if (page >= pages_.size()) pages_.resize(std::max<std::size_t>(page + 1, 2 * pages_.size()));
        pages_[page] = std::make_unique<Page>();
    }

    std::vector<std::unique_ptr<Page>> pages_;
};

/// A priority queue of numbers. The lowest priority comes first, and of equal ones the lowest number.
class OpenList {
public:
    [[nodiscard]] bool empty() const { return heap_.empty(); }
    void clear() { heap_.clear(); }

    /// The priority must not be negative, so that its bits are in its order.
    void push(float priority, std::uint32_t number) {
        heap_.push_back(std::uint64_t{std::bit_cast<std::uint32_t>(priority)} << 32 | number);
        std::ranges::push_heap(heap_, std::greater());
    }

    std::uint32_t pop() {
        const std::uint64_t first = heap_.front();
        const std::uint64_t last = heap_.back();
        // The hole sinks to the bottom with no branch on the keys, and the last entry rises from there.
        const std::size_t count = heap_.size() - 1;
        std::size_t hole = 0;
        for (std::size_t child = 1; child < count; child = 2 * hole + 1) {
            child += static_cast<std::size_t>(heap_[child + 1] < heap_[child]);
            if (child == count) break;
            heap_[hole] = heap_[child];
            hole = child;
        }
        for (; hole > 0 && last < heap_[(hole - 1) / 2]; hole = (hole - 1) / 2)
            heap_[hole] = heap_[(hole - 1) / 2];
        heap_[hole] = last;
        heap_.pop_back();
        return static_cast<std::uint32_t>(first);
    }

private:
    std::vector<std::uint64_t> heap_;
};

}  // namespace karst::navigation
