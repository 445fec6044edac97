// Builds the bounding volume hierarchy over placed models, by splitting them at the median of the longest
// axis. When models only move, the boxes are refitted. The tree is built again once its surface area cost has
// doubled.
#include "trace/models/bvh.h"

#include <cassert>
#include <cmath>
#include <numeric>

namespace karst {
namespace {

double half_area_of(const Bounds& bounds) {
    const glm::dvec3 size = bounds.high - bounds.low;
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

}  // namespace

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

void Bvh::find_links() {
    Links links;
    links.leaf_of_item.resize((nodes_.size() + 1) / 2);
    links.parent_of_node.resize(nodes_.size());
    for (std::uint32_t i = 0; i < nodes_.size(); ++i) {
        if (nodes_[i].axis == leaf) {
            links.leaf_of_item[nodes_[i].link] = i;
        } else {
            links.parent_of_node[i + 1] = links.parent_of_node[nodes_[i].link] = i;
        }
    }
    links_ = std::make_shared<Links>(std::move(links));
}

void Bvh::refit(std::span<const Bounds> items) {
    node_area_ = leaf_area_ = 0;
    for (std::size_t i = nodes_.size(); i-- > 0;) {
        Node& node = nodes_[i];
        node.bounds = node.axis == leaf ? items[node.link] : nodes_[i + 1].bounds;
        if (node.axis != leaf) node.bounds.add(nodes_[node.link].bounds);
        node_area_ += half_area_of(node.bounds);
        if (node.axis == leaf) leaf_area_ += half_area_of(node.bounds);
    }
}

void Bvh::move_item(std::uint32_t item, const Bounds& bounds) {
    std::uint32_t index = links_->leaf_of_item[item];
    leaf_area_ += half_area_of(bounds) - half_area_of(nodes_[index].bounds);
    for (Bounds next = bounds;;) {
        node_area_ += half_area_of(next) - half_area_of(nodes_[index].bounds);
        nodes_[index].bounds = next;
        if (index == 0) return;
        index = links_->parent_of_node[index];
        next = nodes_[index + 1].bounds;
        next.add(nodes_[nodes_[index].link].bounds);
    }
}

void Bvh::copy_item(const Bvh& later, std::uint32_t item) {
    assert(links_ == later.links_);
    for (std::uint32_t index = links_->leaf_of_item[item]; index != 0; index = links_->parent_of_node[index])
        nodes_[index] = later.nodes_[index];
    nodes_[0] = later.nodes_[0];
    node_area_ = later.node_area_;
    leaf_area_ = later.leaf_area_;
}

bool Bvh::is_worn() const {
    const double cost = node_area_ / leaf_area_;
    return std::isnan(cost) || cost > 2 * cost_when_built_;
}

void Bvh::fit(std::span<const Bounds> items) {
    if (nodes_.size() + 1 == 2 * items.size()) {
        refit(items);
        if (!is_worn()) return;
    }
    nodes_.clear();
    if (items.empty()) return;
    std::vector<std::uint32_t> order(items.size());
    std::iota(order.begin(), order.end(), 0);
    split(items, order);
    assert(nodes_.size() + 1 == 2 * items.size());
    find_links();
    refit(items);
    cost_when_built_ = node_area_ / leaf_area_;
}

}  // namespace karst
