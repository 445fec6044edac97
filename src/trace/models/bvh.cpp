// Builds the bounding volume hierarchy over placed models, by splitting them at the median of the longest
// axis. When models only move, the boxes are refitted. The tree is built again once its surface area cost has
// doubled.
#include "trace/models/bvh.h"

#include <cassert>
#include <numeric>

namespace karst {

void Bvh::split(std::span<const Bounds> items, std::span<std::uint32_t> order) {
    const std::size_t index = nodes_.size();
    nodes_.push_back({{}, order[0], leaf});
    if (order.size() == 1) return;
    const auto middle = [&](std::uint32_t item) { return items[item].low + items[item].high; };
    Bounds middles;
    for (const std::uint32_t item : order) middles.add({middle(item), middle(item)});
    const glm::dvec3 size = middles.high - middles.low;
    int axis = size.y > size.x ? 1 : 0;
    if (size.z > size[axis]) axis = 2;
    const std::size_t half = order.size() / 2;
    std::ranges::nth_element(order, order.begin() + static_cast<std::ptrdiff_t>(half), {},
                             [&](std::uint32_t item) { return middle(item)[axis]; });
    split(items, order.first(half));
    nodes_[index] = {{}, static_cast<std::uint32_t>(nodes_.size()), axis};
    split(items, order.subspan(half));
}

double Bvh::refit(std::span<const Bounds> items) {
    double all = 0;
    double leaves = 0;
    for (std::size_t i = nodes_.size(); i-- > 0;) {
        Node& node = nodes_[i];
        node.bounds = node.axis == leaf ? items[node.link] : nodes_[i + 1].bounds;
        if (node.axis != leaf) node.bounds.add(nodes_[node.link].bounds);
        const glm::dvec3 size = node.bounds.high - node.bounds.low;
        const double area = size.x * size.y + size.y * size.z + size.z * size.x;
        all += area;
        if (node.axis == leaf) leaves += area;
    }
    return all / leaves;
}

void Bvh::fit(std::span<const Bounds> items) {
    if (nodes_.size() + 1 == 2 * items.size() && refit(items) <= 2 * cost_when_built_) return;
    nodes_.clear();
    if (items.empty()) return;
    std::vector<std::uint32_t> order(items.size());
    std::iota(order.begin(), order.end(), 0);
    split(items, order);
    assert(nodes_.size() + 1 == 2 * items.size());
    cost_when_built_ = refit(items);
}

}  // namespace karst
