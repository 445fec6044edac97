// A binary hierarchy of boxes. It is built over all items at once, and then follows them one by one as they
// come, move and go.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <glm/common.hpp>
#include <glm/vec3.hpp>
#include <limits>
#include <span>
#include <vector>

namespace karst {

struct Bounds {
    glm::dvec3 low{std::numeric_limits<double>::max()}, high{std::numeric_limits<double>::lowest()};

    void add(const Bounds& other) {
        low = glm::min(low, other.low);
        high = glm::max(high, other.high);
    }
    [[nodiscard]] glm::dvec3 middle() const { return (low + high) / 2.0; }
    [[nodiscard]] double half_area() const {
        const glm::dvec3 size = high - low;
        return size.x * size.y + size.y * size.z + size.z * size.x;
    }
};

/// Items are numbered from 0, with no gaps. Item i has node 2i for its leaf, and inner nodes have the odd
/// indices between those.
class Bvh {
public:
    static constexpr int leaf = -1;
    static constexpr std::uint32_t no_node = std::numeric_limits<std::uint32_t>::max();

    struct Node {
        Bounds bounds;
        std::array<std::uint32_t, 2> children{};
        int axis = leaf;  ///< Along which the children are in order.
        std::uint32_t parent = no_node;
        std::uint32_t items = 1, height = 0;
        std::uint64_t version = 0;  ///< The hierarchy's, when this or a node under it last changed.
    };

    /// No subtree with so many items is taller than this.
    [[nodiscard]] static constexpr std::uint32_t height_allowed_for(std::uint32_t items) {
        return 8 + 2 * static_cast<std::uint32_t>(std::bit_width(items));
    }

    /// Keeps its shape if it has had just these items since it was built, unless that has become twice as
    /// costly.
    void fit(std::span<const Bounds> items);

    // These take time that follows the height of the tree.
    /// It gets the next number.
    void add_item(const Bounds& bounds);
    void move_item(std::uint32_t item, const Bounds& bounds);
    /// The last item takes over its number.
    void remove_item(std::uint32_t item);

    /// Becomes equal to `later`, which must have come from a copy of this, unless this is new. It copies
    /// only what has changed since, and calls `copied(item)` for each such item.
    void catch_up(const Bvh& later, const std::function<void(std::uint32_t)>& copied);

    [[nodiscard]] Bounds bounds() const { return nodes_.empty() ? Bounds() : nodes_[root_].bounds; }

    /// Calls `visit(item)` for each whose box the ray meets before `limit`, which the visitor may lower.
    /// Nearer ones tend to come first.
    template <class Visit>
    void trace(glm::dvec3 origin, glm::dvec3 direction, const float& limit, Visit visit) const {
        if (nodes_.empty()) return;
        glm::dvec3 inverse(0);
        for (int a = 0; a < 3; ++a) inverse[a] = 1 / (direction[a] == 0 ? 1e-100 : direction[a]);
        std::array<std::uint32_t, height_allowed_for(no_node) + 1> stack;
        std::size_t size = 0;
        stack[size++] = root_;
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
                visit(item_of(index));
                continue;
            }
            const std::size_t nearer = inverse[node.axis] < 0 ? 1 : 0;
            stack[size++] = node.children[1 - nearer];
            stack[size++] = node.children[nearer];
        }
    }

    [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
    /// Only if there are any nodes.
    [[nodiscard]] std::uint32_t root() const { return root_; }
    /// It grows with each change.
    [[nodiscard]] std::uint64_t version() const { return version_; }
    [[nodiscard]] static std::uint32_t item_of(std::uint32_t leaf_node) { return leaf_node / 2; }

private:
    /// Builds a subtree from these nodes, and returns its root: the first inner one, if there is any.
    std::uint32_t split(std::span<std::uint32_t> leaves, std::span<const std::uint32_t> inner);
    /// Works an inner node out from its children.
    void sum_up(std::uint32_t index);
    /// Does that for a whole subtree, and returns the sum of its nodes' half areas.
    double refit(std::uint32_t index);
    void copy_changes(const Bvh& later, std::uint32_t index,
                      const std::function<void(std::uint32_t)>& copied);

    /// Joins a leaf to the tree, under an `inner` node that is not in use.
    void attach(std::uint32_t leaf_node, std::uint32_t inner);
    /// The reverse. It returns the inner node that has come free.
    std::uint32_t detach(std::uint32_t leaf_node);
    /// Puts `next` where `old` stands in the tree.
    void replace(std::uint32_t old, std::uint32_t next);
    /// Moves a node of the tree to an index that is not in use.
    void relocate(std::uint32_t from, std::uint32_t to);
    void refit_above(std::uint32_t index);
    /// Refits and improves an inner node and its ancestors.
    void reshape_from(std::uint32_t index);
    void rotate(std::uint32_t index);
    void join_children(std::uint32_t index);
    void rebuild_if_too_tall(std::uint32_t index);

    std::vector<Node> nodes_;
    std::uint32_t root_ = 0;
    std::uint64_t version_ = 0;
    double cost_when_built_ = 0;  // It is 0 once items have come or gone.
};

}  // namespace karst
