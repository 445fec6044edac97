// Adds, moves and removes single items of a hierarchy. A new leaf goes down the side that grows least. On the
// way back up, rotations shrink the boxes (after Kensler, "Tree rotations for improving bounding volume
// hierarchies", 2008), and a subtree that has grown too tall is built again, as in a scapegoat tree.
#include <cmath>
#include <tuple>
#include <utility>

#include "trace/models/bvh.h"

namespace karst {
namespace {

double half_area_around(Bounds a, const Bounds& b) {
    a.add(b);
    return a.half_area();
}

/// Whether a box has left its cell, in a grid whose cells are a little larger than it. That needs no memory
/// of where the box joined the tree, and still notices any number of small steps.
bool has_left_its_cell(const Bounds& before, const Bounds& after) {
    const glm::dvec3 size = after.high - after.low;
    int exponent = 0;
    std::frexp(std::max({size.x, size.y, size.z}), &exponent);
    const double side = std::ldexp(1.0, exponent);
    // The grid is shifted, since things often jitter about round coordinates.
    const auto cell_of = [&](const Bounds& box) { return glm::floor(box.middle() / side + 0.3); };
    return cell_of(before) != cell_of(after);
}

}  // namespace

void Bvh::replace(std::uint32_t old, std::uint32_t next) {
    const std::uint32_t parent = nodes_[next].parent = nodes_[old].parent;
    if (parent == no_node) {
        root_ = next;
    } else {
        std::ranges::replace(nodes_[parent].children, old, next);
    }
}

void Bvh::refit_above(std::uint32_t index) {
    for (index = nodes_[index].parent; index != no_node; index = nodes_[index].parent) sum_up(index);
}

/// As `sum_up`, for children that may be new to each other.
void Bvh::join_children(std::uint32_t index) {
    sum_up(index);
    Node& node = nodes_[index];
    const glm::dvec3 apart =
        nodes_[node.children[1]].bounds.middle() - nodes_[node.children[0]].bounds.middle();
    node.axis = std::abs(apart.y) > std::abs(apart.x) ? 1 : 0;
    if (std::abs(apart.z) > std::abs(apart[node.axis])) node.axis = 2;
    if (apart[node.axis] < 0) std::swap(node.children[0], node.children[1]);
}

/// Swaps one child with a child of the other, if that shrinks the other.
void Bvh::rotate(std::uint32_t index) {
    std::array<std::uint32_t, 2>& children = nodes_[index].children;
    double best_gain = 0;
    std::size_t best_side = 0;
    std::size_t best_raised = 0;
    for (std::size_t side = 0; side < 2; ++side) {
        const Node& other = nodes_[children[1 - side]];
        for (std::size_t raised = 0; raised < 2 && other.axis != leaf; ++raised) {
            const double gain =
                other.bounds.half_area() -
                half_area_around(nodes_[children[side]].bounds, nodes_[other.children[1 - raised]].bounds);
            if (gain > best_gain)
                std::tie(best_gain, best_side, best_raised) = std::tuple(gain, side, raised);
        }
    }
    if (best_gain == 0) return;
    const std::uint32_t other = children[1 - best_side];
    std::swap(children[best_side], nodes_[other].children[best_raised]);
    join_children(other);
    rebuild_if_too_tall(other);
}

void Bvh::rebuild_if_too_tall(std::uint32_t index) {
    if (nodes_[index].height <= height_allowed_for(nodes_[index].items)) return;
    std::vector<std::uint32_t> leaves;
    std::vector inner{index};
    for (std::size_t i = 0; i < inner.size(); ++i) {
        for (const std::uint32_t child : nodes_[inner[i]].children)
            (nodes_[child].axis == leaf ? leaves : inner).push_back(child);
    }
    split(leaves, inner);
}

void Bvh::reshape_from(std::uint32_t index) {
    for (; index != no_node; index = nodes_[index].parent) {
        rotate(index);
        join_children(index);
        rebuild_if_too_tall(index);
    }
}

void Bvh::attach(std::uint32_t leaf_node, std::uint32_t inner) {
    // Among boxes that are all alike, the count of items keeps the tree balanced.
    const auto cost_of_joining = [&](std::uint32_t index) {
        const Node& node = nodes_[index];
        const double area = node.bounds.half_area();
        return std::tuple(half_area_around(node.bounds, nodes_[leaf_node].bounds) - area, area, node.items);
    };
    std::uint32_t sibling = root_;
    while (nodes_[sibling].axis != leaf)
        sibling = std::ranges::min(nodes_[sibling].children, {}, cost_of_joining);
    replace(sibling, inner);
    nodes_[inner].children = {sibling, leaf_node};
    reshape_from(inner);
}

std::uint32_t Bvh::detach(std::uint32_t leaf_node) {
    const std::uint32_t inner = nodes_[leaf_node].parent;
    const std::uint32_t sibling = nodes_[inner].children[nodes_[inner].children[0] == leaf_node ? 1 : 0];
    replace(inner, sibling);
    reshape_from(nodes_[sibling].parent);
    return inner;
}

void Bvh::relocate(std::uint32_t from, std::uint32_t to) {
    if (from == to) return;
    nodes_[to] = nodes_[from];
    nodes_[to].version = version_;
    replace(from, to);
    if (nodes_[to].axis != leaf) sum_up(to);
    refit_above(to);
}

void Bvh::add_item(const Bounds& bounds) {
    cost_when_built_ = 0;
    const auto inner = static_cast<std::uint32_t>(nodes_.size());
    nodes_.resize(nodes_.empty() ? 1 : nodes_.size() + 2);
    nodes_.back() = {.bounds = bounds, .version = ++version_};
    if (nodes_.size() == 1) {
        root_ = 0;
    } else {
        attach(inner + 1, inner);
    }
}

void Bvh::move_item(std::uint32_t item, const Bounds& bounds) {
    const std::uint32_t index = 2 * item;
    const Bounds before = std::exchange(nodes_[index].bounds, bounds);
    nodes_[index].version = ++version_;
    if (index != root_ && has_left_its_cell(before, bounds)) {
        attach(index, detach(index));
    } else {
        refit_above(index);
    }
}

void Bvh::remove_item(std::uint32_t item) {
    ++version_;
    cost_when_built_ = 0;
    const auto last = static_cast<std::uint32_t>(nodes_.size() - 1);
    if (last == 0) {
        nodes_.clear();
        return;
    }
    relocate(last - 1, detach(2 * item));
    relocate(last, 2 * item);
    nodes_.resize(last - 1);
}

}  // namespace karst
