// Reduces many contacts to a small manifold. Contacts are grouped by their normals, and each group keeps four
// points that span its patch, and its deepest. The choice of four points follows Gregorius, "Robust Contact
// Creation for Physics Simulations" (2015).
#include "physics/collision/contacts.h"

#include <algorithm>
#include <span>

namespace karst::physics {
namespace {

constexpr double same_direction = 0.95;
constexpr int most_directions = 10;
/// A shallower overlap through a closed face is only a seam.
constexpr double buried_depth = 0.1;

/// Moves those to keep to the front, and returns their number.
std::size_t choose_corners(std::span<Contact> patch) {
    constexpr double distinct = 0.005;
    std::size_t kept = 0;
    const auto keep_best = [&](auto score, double above) {
        const auto rest = patch.subspan(kept);
        const auto best = std::ranges::max_element(rest, {}, score);
        if (best != rest.end() && score(*best) > above) std::swap(*best, patch[kept++]);
    };
    // No face lies across this direction, so the same corner comes first in every step.
    const Vec askew(0.81, 0.29, 0.51);
    const Vec some = patch[0].point;
    keep_best([&](const Contact& c) { return glm::dot(c.point - some, askew); }, -infinity);
    const Contact first = patch[0];
    keep_best([&](const Contact& c) { return glm::distance(c.point, first.point); }, distinct);
    if (kept == 2) {
        const Vec side = glm::cross(glm::normalize(patch[1].point - first.point), first.normal);
        for (const double sign : {1.0, -1.0})
            keep_best([&](const Contact& c) { return sign * glm::dot(c.point - first.point, side); },
                      distinct);
    }
    const double deepest = std::ranges::min(patch.first(kept), {}, &Contact::distance).distance;
    keep_best([](const Contact& c) { return -c.distance; }, distinct - deepest);
    return kept;
}

/// On curved ground the corners of a patch are in the air, and the points that bear the body lie between
/// them. With only the deepest of those it would tip from one to another for ever.
std::size_t choose_corners_and_supports(std::span<Contact> patch) {
    constexpr double bearing_gap = 0.01;
    const std::size_t corners = choose_corners(patch);
    const double deepest = std::ranges::min(patch.first(corners), {}, &Contact::distance).distance;
    const auto bears = [&](const Contact& c) { return c.distance < std::max(deepest, 0.0) + bearing_gap; };
    if (std::ranges::all_of(patch.first(corners), bears)) return corners;
    std::size_t end = corners;
    for (Contact& contact : patch.subspan(corners)) {
        if (bears(contact)) std::swap(contact, patch[end++]);
    }
    return end == corners ? corners : corners + choose_corners(patch.subspan(corners, end - corners));
}

}  // namespace

void reduce(std::vector<Contact>& contacts) {
    if (contacts.empty()) return;
    const Contact deepest = std::ranges::min(contacts, {}, &Contact::distance);
    std::erase_if(contacts, [](const Contact& c) { return c.buried; });
    if (contacts.empty() && deepest.distance < -buried_depth)
        contacts.push_back({deepest.point, up, -buried_depth, deepest.inside});

    std::size_t kept = 0;
    std::span rest(contacts);
    for (int i = 0; i < most_directions && !rest.empty(); ++i) {
        const Vec normal = std::ranges::min(rest, {}, &Contact::distance).normal;
        std::size_t count = 0;
        for (Contact& contact : rest) {
            if (glm::dot(contact.normal, normal) > same_direction) std::swap(contact, rest[count++]);
        }
        for (const Contact& chosen : rest.first(choose_corners_and_supports(rest.first(count))))
            contacts[kept++] = chosen;
        rest = rest.subspan(count);
    }
    contacts.resize(kept);
}

}  // namespace karst::physics
