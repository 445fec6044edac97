// Builds a collider's bounding volume hierarchy by midpoint splits, and collides two colliders. Their
// hierarchies give the pairs of pieces that are near each other, and the tests of "contacts.h" do the rest.
#include "physics/collision/collider.h"

#include <algorithm>
#include <span>

#include "physics/collision/contacts.h"

namespace karst::physics {
namespace {

/// Calls `visit(piece of A, piece of B)` for those that may come within `margin` while A moves by
/// `translation`. The frame and the translation are in B's space.
template <class Visit>
void for_each_pair(const Collider& a, const Frame& frame, const Collider& b, double margin, Vec translation,
                   Visit visit) {
    const auto in_b = [&](const Bounds& bounds) {
        return bounds.placed(frame).grown(margin).swept(translation);
    };
    Bounds reach;
    a.find([&](const Bounds& bounds) { return b.meets(reach = in_b(bounds)); },
           [&](const Piece& of_a) {
               b.find([&](const Bounds& bounds) { return bounds.meets(reach); },
                      [&](const Piece& of_b) { visit(of_a, of_b); });
           });
}

/// The same contact with A and B swapped.
Contact reversed(const Contact& contact) {
    const Vec point = contact.point + contact.distance * contact.normal;
    return {point, -contact.normal, contact.distance, point + 1e-3 * contact.normal, contact.buried};
}

}  // namespace

Collider::Collider(std::vector<Piece> pieces) : pieces_(std::move(pieces)) {
    std::vector<Leaf> leaves;
    leaves.reserve(pieces_.size());
    for (const Piece& piece : pieces_)
        leaves.push_back({piece.bounds(), piece.center, static_cast<std::uint32_t>(leaves.size())});
    build(std::move(leaves));
}

Collider Collider::of_parts(std::vector<std::shared_ptr<const Collider>> parts) {
    std::vector<Leaf> leaves;
    leaves.reserve(parts.size());
    for (const auto& part : parts)
        leaves.push_back(
            {part->bounds(), part->bounds().center(), static_cast<std::uint32_t>(leaves.size())});
    Collider whole;
    whole.parts_ = std::move(parts);
    whole.build(std::move(leaves));
    return whole;
}

void Collider::build(std::vector<Leaf> leaves) {
    if (leaves.empty()) return;
    nodes_.reserve(2 * leaves.size());
    std::vector<Leaf> scratch(leaves.size());
    build(leaves, scratch);
}

void Collider::build(std::span<Leaf> leaves, std::span<Leaf> scratch) {
    const std::size_t index = nodes_.size();
    nodes_.push_back({leaves[0].bounds, leaves[0].index, 0});
    if (leaves.size() > 1) {
        Bounds centers;
        for (const Leaf& leaf : leaves) centers = centers.with({leaf.center, leaf.center});
        const Vec spread = centers.max - centers.min;
        int axis = 0;
        while (spread[axis] < most(spread)) ++axis;
        // Unlike a median, a stable partition gives the same order with any standard library.
        const double split = centers.center()[axis];
        std::size_t lower = 0;
        std::size_t upper = 0;
        for (const Leaf& leaf : leaves)
            (leaf.center[axis] < split ? leaves[lower++] : scratch[upper++]) = leaf;
        std::ranges::copy(scratch.first(upper), leaves.subspan(lower).begin());
        const std::size_t middle = std::max<std::size_t>(lower, 1);
        build(leaves.first(middle), scratch);
        const std::size_t second = nodes_.size();
        build(leaves.subspan(middle), scratch);
        nodes_[index].bounds = nodes_[index + 1].bounds.with(nodes_[second].bounds);
    }
    nodes_[index].next = static_cast<std::uint32_t>(nodes_.size());
}

bool Collider::meets(const Bounds& bounds) const {
    for (std::size_t i = 0; i < nodes_.size();) {
        const Node& node = nodes_[i];
        const bool enters = node.bounds.meets(bounds);
        if (enters && node.next == i + 1 && (parts_.empty() || parts_[node.leaf]->meets(bounds))) return true;
        i = enters ? i + 1 : node.next;
    }
    return false;
}

void find_contacts(const Placed& a, const Placed& b, double margin, std::vector<Contact>& out) {
    const std::size_t before = out.size();
    if (b.collider->round() && !a.collider->round()) {
        find_contacts(b, a, margin, out);
        for (Contact& contact : std::span(out).subspan(before)) contact = reversed(contact);
        return;
    }
    const Frame frame = a.frame.seen_from(b.frame);
    const auto between = a.collider->round() ? round_contacts : box_contacts;
    for_each_pair(*a.collider, frame, *b.collider, margin, Vec(0),
                  [&](const Piece& of_a, const Piece& of_b) { between(of_a, frame, of_b, margin, out); });
    for (Contact& contact : std::span(out).subspan(before)) contact = contact.placed(b.frame);
}

Impact find_impact(const Placed& a, const Placed& b, const Sweep& sweep) {
    if (b.collider->round() && !a.collider->round()) {
        Impact impact = find_impact(b, a, {-sweep.translation, sweep.depth});
        if (impact)
            impact.contact = reversed(impact.contact).placed({.origin = impact.share * sweep.translation});
        return impact;
    }
    const Frame frame = a.frame.seen_from(b.frame);
    const Sweep local{sweep.translation * b.frame.axes, sweep.depth};
    const auto between = a.collider->round() ? round_impact : box_impact;
    Impact first;
    for_each_pair(
        *a.collider, frame, *b.collider, 0, local.translation,
        [&](const Piece& of_a, const Piece& of_b) { first.keep_first(between(of_a, frame, of_b, local)); });
    first.contact = first.contact.placed(b.frame);
    return first;
}

void find_contacts(const Placed& a, const Bounds& b, double margin, std::vector<Contact>& out) {
    const std::size_t before = out.size();
    const Frame at_b{.origin = b.center()};
    const Frame frame = a.frame.moved(-at_b.origin);
    const Piece box{Vec(0), 0.5 * (b.max - b.min)};
    const auto between = a.collider->round() ? round_contacts : box_contacts;
    a.collider->find(
        [&](const Bounds& bounds) { return bounds.placed(frame).grown(margin).meets(box.bounds()); },
        [&](const Piece& piece) { between(piece, frame, box, margin, out); });
    for (Contact& contact : std::span(out).subspan(before)) contact = contact.placed(at_b);
}

Impact find_impact(const Placed& a, const Bounds& b, const Sweep& sweep) {
    const Frame at_b{.origin = b.center()};
    const Frame frame = a.frame.moved(-at_b.origin);
    const Piece box{Vec(0), 0.5 * (b.max - b.min)};
    const auto between = a.collider->round() ? round_impact : box_impact;
    Impact first;
    a.collider->find(
        [&](const Bounds& bounds) {
            return bounds.placed(frame).swept(sweep.translation).meets(box.bounds());
        },
        [&](const Piece& piece) { first.keep_first(between(piece, frame, box, sweep)); });
    first.contact = first.contact.placed(at_b);
    return first;
}

}  // namespace karst::physics
