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
    nodes_.reserve(2 * pieces_.size());
    if (!empty()) build(0, pieces_.size());
}

void Collider::build(std::size_t first, std::size_t end) {
    const std::span mine = std::span(pieces_).subspan(first, end - first);
    Bounds all;
    Bounds centers;
    for (const Piece& piece : mine) {
        all = all.with(piece.bounds());
        centers = centers.with({piece.center, piece.center});
    }
    const std::size_t index = nodes_.size();
    nodes_.push_back({all, static_cast<std::uint32_t>(first), 0});
    if (mine.size() > 1) {
        const Vec spread = centers.max - centers.min;
        int axis = 0;
        while (spread[axis] < most(spread)) ++axis;
        // Unlike a median, this gives the same order with any standard library.
        const auto upper = std::ranges::stable_partition(
            mine, [&](const Piece& piece) { return piece.center[axis] < centers.center()[axis]; });
        const std::size_t middle = first + std::max<std::size_t>(mine.size() - upper.size(), 1);
        build(first, middle);
        build(middle, end);
    }
    nodes_[index].next = static_cast<std::uint32_t>(nodes_.size());
}

bool Collider::meets(const Bounds& bounds) const {
    for (std::size_t i = 0; i < nodes_.size();) {
        const bool enters = nodes_[i].bounds.meets(bounds);
        if (enters && nodes_[i].next == i + 1) return true;
        i = enters ? i + 1 : nodes_[i].next;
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

}  // namespace karst::physics
