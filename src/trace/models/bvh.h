// A binary hierarchy of boxes, split at medians, that is refitted while its items move.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <glm/common.hpp>
#include <glm/vec3.hpp>
#include <limits>
#include <memory>
#include <span>
#include <vector>

namespace karst {

struct Bounds {
    glm::dvec3 low{std::numeric_limits<double>::max()}, high{std::numeric_limits<double>::lowest()};

    void add(const Bounds& other) {
        low = glm::min(low, other.low);
        high = glm::max(high, other.high);
    }
};

class Bvh {
public:
    /// Keeps its shape if there are as many items as before, unless that has become twice as costly.
    void fit(std::span<const Bounds> items);
    /// Gives one item a new box, and refits only the nodes above it.
    void move_item(std::uint32_t item, const Bounds& bounds);
    /// Takes an item's box, and those above it, from a later copy. Once that is done for each item that has
    /// moved since, the two are equal.
    void copy_item(const Bvh& later, std::uint32_t item);
    /// Whether moves have made it twice as costly as it was when it was built.
    [[nodiscard]] bool is_worn() const;

    [[nodiscard]] Bounds bounds() const { return nodes_.empty() ? Bounds() : nodes_[0].bounds; }

    /// Calls `visit(item)` for each whose box the ray meets before `limit`, which the visitor may lower.
    /// Nearer ones tend to come first.
    template <class Visit>
    void trace(glm::dvec3 origin, glm::dvec3 direction, const float& limit, Visit visit) const {
        if (nodes_.empty()) return;
        glm::dvec3 inverse(0);
        for (int a = 0; a < 3; ++a) inverse[a] = 1 / (direction[a] == 0 ? 1e-100 : direction[a]);
        std::array<std::uint32_t, 64> stack;
        std::size_t size = 0;
        stack[size++] = 0;
        while (size > 0) {
            const std::uint32_t index = stack[--size];
            const Node& node = nodes_[index];
            const glm::dvec3 to_low = (node.bounds.low - origin) * inverse;
            const glm::dvec3 to_high = (node.bounds.high - origin) * inverse;
            const glm::dvec3 enter = glm::min(to_low, to_high);
            const glm::dvec3 leave = glm::max(to_low, to_high);
            if (std::max({enter.x, enter.y, enter.z, 0.0}) >
                std::min({leave.x, leave.y, leave.z, double{limit}}))
                continue;
            if (node.axis == leaf) {
                visit(node.link);
                continue;
            }
            const bool backward = inverse[node.axis] < 0;
            stack[size++] = backward ? index + 1 : node.link;
            stack[size++] = backward ? node.link : index + 1;
        }
    }

    static constexpr int leaf = -1;

    struct Node {
        Bounds bounds;
        std::uint32_t link;  // A leaf's item, or else the second child. The first is the next node.
        int axis;            // Along which the children are in order, or `leaf`.
    };

    [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }

private:
    void split(std::span<const Bounds> items, std::span<std::uint32_t> order);
    void refit(std::span<const Bounds> items);
    void find_links();

    /// The way up from each item. It depends only on the shape, so copies share it.
    struct Links {
        std::vector<std::uint32_t> leaf_of_item, parent_of_node;
    };

    std::vector<Node> nodes_;
    std::shared_ptr<const Links> links_;
    // The cost of a ray is roughly in proportion to the area of all nodes over that of the leaves.
    double node_area_ = 0, leaf_area_ = 0;
    double cost_when_built_ = 0;
};

}  // namespace karst
