// The collision shape of a body or of a patch of terrain, and the two queries between such shapes: contact
// points, and the first impact of a sweep.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "physics/collision/geometry.h"

namespace karst::physics {

/// Boxes under a bounding volume hierarchy, or one sphere or capsule.
class Collider {
public:
    Collider() = default;
    explicit Collider(std::vector<Piece> pieces);
    /// Under a hierarchy of their own, colliders of boxes that it shares. None may be empty or have parts.
    [[nodiscard]] static Collider of_parts(std::vector<std::shared_ptr<const Collider>> parts);

    [[nodiscard]] bool empty() const { return nodes_.empty(); }
    [[nodiscard]] bool one_piece() const { return pieces_.size() == 1; }
    [[nodiscard]] bool round() const { return one_piece() && pieces_[0].radius > 0; }
    [[nodiscard]] Bounds bounds() const { return empty() ? Bounds() : nodes_[0].bounds; }

    /// Calls `visit(const Piece&)` for the pieces whose bounds, and all above them, pass the test.
    template <class Test, class Visit>
    void find(Test passes, Visit visit) const {
        const auto find_in = [&](const Collider& flat) {
            flat.find_leaves(passes, [&](std::uint32_t leaf) { visit(flat.pieces_[leaf]); });
        };
        if (parts_.empty()) {
            find_in(*this);
        } else {
            find_leaves(passes, [&](std::uint32_t leaf) { find_in(*parts_[leaf]); });
        }
    }
    /// Whether `bounds` overlaps the bounds of any piece.
    [[nodiscard]] bool meets(const Bounds& bounds) const;

private:
    /// Nodes are stored depth first, each with a link past its subtree, so a search needs no stack.
    struct Node {
        Bounds bounds;
        std::uint32_t leaf;  ///< For a leaf, the index of its piece or part.
        std::uint32_t next;  ///< The first node that is not under it.
    };

    template <class Test, class Visit>
    void find_leaves(Test& passes, Visit visit) const {
        for (std::size_t i = 0; i < nodes_.size();) {
            const Node& node = nodes_[i];
            const bool enters = passes(node.bounds);
            if (enters && node.next == i + 1) visit(node.leaf);
            i = enters ? i + 1 : node.next;
        }
    }

    /// A piece or a part, while the hierarchy is built.
    struct Leaf {
        Bounds bounds;
        Vec center;
        std::uint32_t index;
    };
    /// `scratch` is at least as long as `leaves`.
    void build(std::span<Leaf> leaves, std::span<Leaf> scratch);
    void build(std::vector<Leaf> leaves);

    std::vector<Piece> pieces_;  // One of these two is empty.
    std::vector<std::shared_ptr<const Collider>> parts_;
    std::vector<Node> nodes_;
};

/// A collider as it stands in the world.
struct Placed {
    const Collider* collider;
    Frame frame;

    [[nodiscard]] Bounds bounds() const { return collider->bounds().placed(frame); }
    [[nodiscard]] Placed moved(Vec translation) const { return {collider, frame.moved(translation)}; }
};

/// Appends the points at which the two are nearer than `margin`.
void find_contacts(const Placed& a, const Placed& b, double margin, std::vector<Contact>& out);
/// Where A first hits B as it moves along the sweep, without turning.
[[nodiscard]] Impact find_impact(const Placed& a, const Placed& b, const Sweep& sweep);

// The same two where B is an upright box in the world, as a character is.
void find_contacts(const Placed& a, const Bounds& b, double margin, std::vector<Contact>& out);
[[nodiscard]] Impact find_impact(const Placed& a, const Bounds& b, const Sweep& sweep);

}  // namespace karst::physics
