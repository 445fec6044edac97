// Collapses a binary hierarchy into one of eight children to a node. Each wide node starts as one binary
// node, and opens its children until each has few enough items to fill the nodes under it. So a wide node
// depends only on the subtree under its binary one, and is kept for as long as that is unchanged.
#include "trace/models/wide_bvh.h"

#include <algorithm>
#include <cassert>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/vector_relational.hpp>
#include <limits>

#include "trace/models/model_layer.h"

namespace karst {
namespace {

/// A binary node that is to be the child of a wide one.
struct WideChild {
    std::uint32_t node = 0;
    std::uint32_t items = 0;
    int depth = 0;
    /// For each octant, a bit for each split above it, from the highest: 1 if it is on the far side.
    std::array<std::uint8_t, 8> path{};
};

/// `side` is 0 for the first child of `parent`, and 1 for the second.
WideChild half_of(const Bvh& binary, const WideChild& parent, int side) {
    const Bvh::Node& node = binary.nodes()[parent.node];
    const std::uint32_t index = node.children[side];
    WideChild child{index, binary.nodes()[index].items, parent.depth + 1};
    for (int octant = 0; octant < 8; ++octant) {
        const int far = (octant >> node.axis & 1) ^ side;
        child.path[octant] = static_cast<std::uint8_t>(parent.path[octant] | far << (7 - parent.depth));
    }
    return child;
}

void order_children(const std::array<WideChild, WideBvh::width>& children, int count, WideBvh::Node& node) {
    for (int i = 0; i < WideBvh::width; ++i) {
        std::array<std::uint8_t, 8> farther{};
        for (int other = 0; other < count; ++other) {
            for (int octant = 0; octant < 8; ++octant) {
                const int more = children[other].path[octant] > children[i].path[octant] ? 1 : 0;
                farther[octant] = static_cast<std::uint8_t>(farther[octant] + more);
            }
        }
        for (int octant = 0; octant < 8; ++octant)
            node.orders[octant][i < count ? farther[octant] : i] = static_cast<std::uint8_t>(i);
    }
}

/// All points whose distance from `middle` along each of the `normals` is within that half.
struct TurnedBox {
    glm::dmat3 normals{1};
    glm::dvec3 middle, halves;
};

TurnedBox turned_box(const ModelLayer& models, std::uint32_t index) {
    const Bvh::Node& node = models.hierarchy().nodes()[index];
    if (node.axis != Bvh::leaf)
        return {.middle = node.bounds.middle(), .halves = (node.bounds.high - node.bounds.low) / 2.0};
    const ModelLayer::Part& part = models.parts()[Bvh::item_of(index)];
    const glm::dvec3 halves = glm::dvec3(part.accel->high - part.accel->low) / 2.0;
    const glm::dvec3 middle = glm::dvec3(part.accel->origin.vec() + part.accel->low) + halves;
    TurnedBox box{glm::transpose(part.inverse_axes), part.placed.axes * middle + part.placed.origin, halves};
    for (int a = 0; a < 3; ++a) {
        const double scale = 1 / glm::length(box.normals[a]);
        box.normals[a] *= scale;
        box.halves[a] *= scale;
    }
    return box;
}

void set_slabs(const TurnedBox& box, const Bounds& bounds, glm::dvec3 anchor, int child,
               WideBvh::Node& node) {
    const glm::dvec3 farthest = glm::max(glm::abs(bounds.low - anchor), glm::abs(bounds.high - anchor));
    // The constant covers the rounding of doubles at the world's edge.
    const double margin = WideBvh::slack * (farthest.x + farthest.y + farthest.z) + 1e-6;
    for (int a = 0; a < 3; ++a) {
        for (int i = 0; i < 3; ++i) node.normal[a][i][child] = static_cast<float>(box.normals[a][i]);
        node.middle[a][child] = static_cast<float>(glm::dot(box.normals[a], box.middle - anchor));
        node.half_thickness[a][child] = static_cast<float>(box.halves[a] + margin);
    }
}

/// Unlike the middle of the whole, this stays among the items when one of them strays far off.
glm::dvec3 point_among_most_items(const Bvh& binary) {
    const std::vector<Bvh::Node>& nodes = binary.nodes();
    std::uint32_t index = binary.root();
    while (nodes[index].axis != Bvh::leaf)
        index = std::ranges::max(nodes[index].children, {},
                                 [&](std::uint32_t child) { return nodes[child].items; });
    return nodes[index].bounds.low;
}

bool is_in_range_of(glm::dvec3 anchor, Bounds bounds) {
    bounds.add({anchor, anchor});
    return glm::all(glm::lessThan(bounds.high - bounds.low, glm::dvec3(WideBvh::range)));
}

}  // namespace

bool WideBvh::needs_new_anchor(const Bvh& binary) const {
    // From there on, the slack widens each box by more than a tenth of a voxel.
    constexpr double far = 0.05 / slack;
    return nodes_.empty() || !is_in_range_of(anchor_, binary.bounds()) ||
           (nodes_derived_ > 2 * nodes_.size() &&
            glm::distance(anchor_, point_among_most_items(binary)) > far);
}

void WideBvh::follow(const ModelLayer& models) {
    const Bvh& binary = models.hierarchy();
    assert(!binary.nodes().empty() && version_ <= binary.version());
    if (version_ == binary.version()) return;
    if (needs_new_anchor(binary)) {
        *this = {};
        anchor_ = point_among_most_items(binary);
        if (!is_in_range_of(anchor_, binary.bounds())) {
            version_ = binary.version();
            return;
        }
        nodes_.reserve(binary.nodes().size() / 12 + 2);
        // The first node is never used, since a link of 0 ends a search.
        nodes_.emplace_back();
        notes_.emplace_back();
    }
    if (link_of_source_.size() < binary.nodes().size()) link_of_source_.resize(binary.nodes().size());
    const std::int32_t old_root = std::exchange(root_, link_for(models, binary.root()));
    version_ = binary.version();
    release(old_root);
}

void WideBvh::release(std::int32_t link) {
    if (link <= 0 || notes_[link / 2].kept_for == version_) return;
    if (std::int32_t& known = link_of_source_[notes_[link / 2].source]; known == link) known = 0;
    free_nodes_.push_back(link / 2);
    for (const std::int32_t child : nodes_[link / 2].links) release(child);
}

std::int32_t WideBvh::link_for(const ModelLayer& models, std::uint32_t source) {
    const Bvh& binary = models.hierarchy();
    std::int32_t& link = link_of_source_[source];
    if (link == 0 || binary.nodes()[source].version > version_) link = collapse(models, source);
    notes_[link / 2].kept_for = binary.version();
    return link;
}

std::int32_t WideBvh::collapse(const ModelLayer& models, std::uint32_t source) {
    const Bvh& binary = models.hierarchy();
    const std::uint32_t items = binary.nodes()[source].items;
    std::array<WideChild, width> children{{{source, items}}};
    std::uint64_t items_each = 1;
    while (items_each * width < items) items_each *= width;
    int count = 1;
    for (; count < width; ++count) {
        WideChild& largest = *std::ranges::max_element(children, {}, &WideChild::items);
        if (largest.items <= items_each) break;
        children[count] = half_of(binary, largest, 1);
        largest = half_of(binary, largest, 0);
    }

    if (free_nodes_.empty()) {
        free_nodes_.push_back(static_cast<std::int32_t>(nodes_.size()));
        nodes_.emplace_back();
        notes_.emplace_back();
    }
    const std::int32_t index = free_nodes_.back();
    free_nodes_.pop_back();
    Node node{};
    for (Row& halves : node.half_thickness) halves.fill(-std::numeric_limits<float>::infinity());
    order_children(children, count, node);
    int most_below = 1;
    for (int i = 0; i < count; ++i) {
        const Bvh::Node& child = binary.nodes()[children[i].node];
        set_slabs(turned_box(models, children[i].node), child.bounds, anchor_, i, node);
        if (child.axis == Bvh::leaf) {
            node.links[i] = ~static_cast<std::int32_t>(Bvh::item_of(children[i].node));
        } else {
            node.links[i] = link_for(models, children[i].node);
            most_below = std::max(most_below, notes_[node.links[i] / 2].most_waiting);
        }
    }
    nodes_[index] = node;
    notes_[index] = {source, count - 1 + most_below};
    ++nodes_derived_;
    return 2 * index + (std::ranges::min(node.links) < 0 ? 1 : 0);
}

std::size_t WideBvh::memory_bytes() const {
    return nodes_.size() * (sizeof(Node) + sizeof(Note)) + link_of_source_.size() * sizeof(std::int32_t);
}

const WideBvh& WideBvhCache::of(const ModelLayer& models) const {
    const std::scoped_lock lock(mutex_);
    // If memory runs out halfway, the next batch starts afresh.
    std::unique_ptr<WideBvh> wide = wide_ ? std::move(wide_) : std::make_unique<WideBvh>();
    wide->follow(models);
    wide_ = std::move(wide);
    return *wide_;
}

std::size_t WideBvhCache::memory_bytes() const {
    const std::scoped_lock lock(mutex_);
    return wide_ ? wide_->memory_bytes() : 0;
}

}  // namespace karst
