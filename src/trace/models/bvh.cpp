// Builds the bounding volume hierarchy over placed models, by splitting them at the median of the longest
// axis. When many models move together, the boxes are refitted, and the tree is built again once its surface
// area cost has doubled. "bvh_edits.cpp" has the changes to single items.
#include "trace/models/bvh.h"

#include <cassert>

namespace karst {

void Bvh::sum_up(std::uint32_t index) {
    Node& node = nodes_[index];
    Node& first = nodes_[node.children[0]];
    Node& second = nodes_[node.children[1]];
    first.parent = second.parent = index;
    node.bounds = {glm::min(first.bounds.low, second.bounds.low),
                   glm::max(first.bounds.high, second.bounds.high)};
    node.items = first.items + second.items;
    node.height = 1 + std::max(first.height, second.height);
    node.version = version_;
}

std::uint32_t Bvh::split(std::span<std::uint32_t> leaves, std::span<const std::uint32_t> inner) {
    assert(leaves.size() == inner.size() + 1);
    if (inner.empty()) return leaves[0];
    const auto middle = [&](std::uint32_t index) {
        return nodes_[index].bounds.low + nodes_[index].bounds.high;
    };
    Bounds middles;
    for (const std::uint32_t index : leaves) middles.add({middle(index), middle(index)});
    const glm::dvec3 size = middles.high - middles.low;
    int axis = size.y > size.x ? 1 : 0;
    if (size.z > size[axis]) axis = 2;
    const std::size_t half = leaves.size() / 2;
    std::ranges::nth_element(leaves, leaves.begin() + static_cast<std::ptrdiff_t>(half), {},
                             [&](std::uint32_t index) { return middle(index)[axis]; });
    nodes_[inner[0]].children = {split(leaves.first(half), inner.subspan(1, half - 1)),
                                 split(leaves.subspan(half), inner.subspan(half))};
    nodes_[inner[0]].axis = axis;
    sum_up(inner[0]);
    return inner[0];
}

double Bvh::refit(std::uint32_t index) {
    const Node& node = nodes_[index];
    if (node.axis == leaf) return node.bounds.half_area();
    const double below = refit(node.children[0]) + refit(node.children[1]);
    sum_up(index);
    return below + node.bounds.half_area();
}

void Bvh::fit(std::span<const Bounds> items) {
    ++version_;
    const bool same_items = cost_when_built_ > 0 && nodes_.size() + 1 == 2 * items.size();
    if (!same_items) nodes_.assign(items.empty() ? 0 : 2 * items.size() - 1, {});
    if (items.empty()) return;
    double leaf_area = 0;
    for (std::size_t item = 0; item < items.size(); ++item) {
        nodes_[2 * item].bounds = items[item];
        nodes_[2 * item].version = version_;
        leaf_area += items[item].half_area();
    }
    // The cost of a ray is roughly in proportion to the area of all nodes over that of the leaves.
    if (same_items && refit(root_) / leaf_area <= 2 * cost_when_built_) return;
    std::vector<std::uint32_t> leaves;
    std::vector<std::uint32_t> inner;
    for (std::uint32_t index = 0; index < nodes_.size(); ++index)
        (index % 2 == 0 ? leaves : inner).push_back(index);
    root_ = split(leaves, inner);
    nodes_[root_].parent = no_node;
    cost_when_built_ = refit(root_) / leaf_area;
}

/// A node that only has a new parent does not count as changed, so the parents are set from above.
void Bvh::copy_changes(const Bvh& later, std::uint32_t index,
                       const std::function<void(std::uint32_t)>& copied) {
    const Node& node = later.nodes_[index];
    nodes_[index].parent = node.parent;
    if (node.version <= version_) return;
    nodes_[index] = node;
    if (node.axis == leaf) {
        copied(item_of(index));
    } else {
        for (const std::uint32_t child : node.children) copy_changes(later, child, copied);
    }
}

void Bvh::catch_up(const Bvh& later, const std::function<void(std::uint32_t)>& copied) {
    assert(version_ <= later.version_);
    nodes_.resize(later.nodes_.size());
    if (!nodes_.empty()) copy_changes(later, later.root_, copied);
    root_ = later.root_;
    version_ = later.version_;
    cost_when_built_ = later.cost_when_built_;
}

}  // namespace karst
