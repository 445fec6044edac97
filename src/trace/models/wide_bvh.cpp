// Collapses a binary hierarchy into one of eight children to a node. Each wide node starts as one binary
// node, and opens its children until each has few enough items to fill the nodes under it.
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
    const std::uint32_t first_items = (node.link - parent.node) / 2;
    WideChild child{side == 0 ? parent.node + 1 : node.link,
                    side == 0 ? first_items : parent.items - first_items, parent.depth + 1};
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

TurnedBox turned_box(const ModelLayer& models, const Bvh::Node& node) {
    if (node.axis != Bvh::leaf)
        return {.middle = (node.bounds.low + node.bounds.high) / 2.0,
                .halves = (node.bounds.high - node.bounds.low) / 2.0};
    const ModelLayer::Part& part = models.parts()[node.link];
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

}  // namespace

WideBvh::WideBvh(const ModelLayer& models) {
    const Bvh& binary = models.hierarchy();
    assert(!binary.nodes().empty());
    // Unlike the middle of the whole, this stays among the items when one of them strays far off.
    std::size_t middle = binary.nodes()[0].axis == Bvh::leaf ? 0 : binary.nodes()[0].link;
    while (binary.nodes()[middle].axis != Bvh::leaf) ++middle;
    anchor_ = binary.nodes()[middle].bounds.low;
    const Bounds all = binary.bounds();
    if (!glm::all(glm::lessThan(all.high - all.low, glm::dvec3(range)))) return;
    nodes_.reserve(binary.nodes().size() / 12 + 1);
    root_ = collapse(models, 0, static_cast<std::uint32_t>(binary.nodes().size() + 1) / 2, 0);
}

std::int32_t WideBvh::collapse(const ModelLayer& models, std::uint32_t root, std::uint32_t items,
                               int waiting) {
    const Bvh& binary = models.hierarchy();
    std::array<WideChild, width> children{{{root, items}}};
    std::uint64_t items_each = 1;
    while (items_each * width < items) items_each *= width;
    int count = 1;
    for (; count < width; ++count) {
        WideChild& largest = *std::ranges::max_element(children, {}, &WideChild::items);
        if (largest.items <= items_each) break;
        children[count] = half_of(binary, largest, 1);
        largest = half_of(binary, largest, 0);
    }
    most_waiting_ = std::max(most_waiting_, waiting + count);

    const auto index = static_cast<std::int32_t>(nodes_.size());
    nodes_.emplace_back();
    Node node{};
    for (Row& halves : node.half_thickness) halves.fill(-std::numeric_limits<float>::infinity());
    order_children(children, count, node);
    for (int i = 0; i < count; ++i) {
        const Bvh::Node& child = binary.nodes()[children[i].node];
        set_slabs(turned_box(models, child), child.bounds, anchor_, i, node);
        node.links[i] = child.axis == Bvh::leaf
                            ? ~static_cast<std::int32_t>(child.link)
                            : collapse(models, children[i].node, children[i].items, waiting + count - 1);
    }
    nodes_[index] = node;
    return 2 * index + (std::ranges::min(node.links) < 0 ? 1 : 0);
}

const WideBvh& WideBvhCache::of(const ModelLayer& models) const {
    const std::scoped_lock lock(mutex_);
    if (!wide_) wide_ = std::make_unique<const WideBvh>(models);
    return *wide_;
}

}  // namespace karst
