// The collision shape of a body or of a patch of terrain, and the two queries between such shapes: contact
// points, and the first impact of a sweep.
#pragma once

#include <vector>

#include "physics/collision/geometry.h"

namespace karst::physics {

/// Boxes under a bounding volume hierarchy, or one sphere or capsule.
class Collider {
public:
    Collider() = default;
    explicit Collider(std::vector<Piece> pieces);

    [[nodiscard]] bool empty() const { return pieces_.empty(); }
    [[nodiscard]] bool round() const { return !empty() && pieces_[0].radius > 0; }
    [[nodiscard]] Bounds bounds() const { return empty() ? Bounds() : nodes_[0].bounds; }

    /// Calls `visit(const Piece&)` for the pieces whose bounds, and all above them, pass the test.
    template <class Test, class Visit>
    void find(Test passes, Visit visit) const {
        for (std::size_t i = 0; i < nodes_.size();) {
            const Node& node = nodes_[i];
            const bool enters = passes(node.bounds);
            if (enters && node.next == i + 1) visit(pieces_[node.piece]);
            i = enters ? i + 1 : node.next;
        }
    }
    /// Whether `bounds` overlaps the bounds of any piece.
    [[nodiscard]] bool meets(const Bounds& bounds) const;

private:
    /// Nodes are stored depth first, each with a link past its subtree, so a search needs no stack.
    struct Node {
        Bounds bounds;
        std::uint32_t piece;  ///< For a leaf.
        std::uint32_t next;   ///< The first node that is not under it.
    };

    void build(std::size_t first, std::size_t end);

    std::vector<Piece> pieces_;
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

}  // namespace karst::physics
