#include "navigation/tiles/moves.h"

#include <cstdlib>

namespace karst::navigation {
namespace {

/// The gap of a list that has room for the agent within `space`, if any.
const Gap* gap_within(Gaps gaps, const Gap& space, int height) {
    for (const Gap& gap : gaps) {
        if (std::min(gap.ceiling, space.ceiling) - std::max(gap.floor, space.floor) >= height) return &gap;
    }
    return nullptr;
}

/// Whether the agent, raised by a step from `place`, can go on for its tread.
bool has_tread(const Clearance& clearance, glm::ivec2 place, glm::ivec2 side, const Gap& from) {
    const Rules& rules = clearance.rules();
    const int raised = std::min(from.floor + rules.step, from.ceiling - rules.height);
    const Gap body{.floor = raised, .ceiling = raised + rules.height};
    for (int ahead = 2; ahead <= rules.tread; ++ahead) {
        if (gap_within(clearance.at(place + ahead * side), body, rules.height) == nullptr) return false;
    }
    return true;
}

/// How the ground rises and falls from one gap to the next.
struct Relief {
    int rise = 0, fall = 0;      ///< The tallest single ledge each way.
    int climb = 0, descent = 0;  ///< From the lowest floor up to the highest, and from that down to the end.
};

Move move_over(const Relief& relief, const Gap& from, const Gap& to, bool can_step, const Rules& rules) {
    const bool from_liquid = from.footing == Footing::afloat;
    const bool to_liquid = to.footing == Footing::afloat;
    const int step = from.rough || to.rough ? rules.step : std::max(rules.step, rules.slope_rise);
    // Ledges count from the surface of a liquid, and not from a swimmer's soles.
    const int surface = to_liquid && !from_liquid ? rules.wade : 0;
    if (relief.fall > step && relief.descent > rules.drop + surface) return Move::none;
    if (from_liquid && relief.rise > 0)
        return relief.climb <= rules.step + (to_liquid ? 0 : rules.wade) && can_step ? Move::swim
                                                                                     : Move::none;
    if (relief.rise > step || !can_step)
        return relief.climb <= rules.jump && !to_liquid ? Move::jump : Move::none;
    if (relief.fall > step) return Move::drop;
    return from_liquid || to_liquid ? Move::swim : Move::walk;
}

/// Among stairs, slabs and fences, the floor is followed in quarters of a voxel.
MovePair moves_among_boxes(Clearance& clearance, glm::ivec2 place, glm::ivec2 side, const Gap& here,
                           const Gap& there) {
    constexpr int parts = 4;
    const Rules& rules = clearance.rules();
    const Gap ends = common_gap(here, there);
    Gap space = ends;
    Relief forth;
    int floor = here.floor;
    int lowest = std::min(here.floor, there.floor);
    const auto pass = [&](int next_floor) {
        forth.rise = std::max(forth.rise, next_floor - floor);
        forth.fall = std::max(forth.fall, floor - next_floor);
        lowest = std::min(lowest, next_floor);
        floor = next_floor;
    };
    for (int part = 0; part < parts; ++part) {
        const auto along = [&](int i) { return glm::vec2(place) + glm::vec2(i * side) / float{parts}; };
        const Gap* const gap = gap_within(clearance.swept(along(part), along(part + 1)), ends, rules.height);
        if (gap == nullptr || !gap->bears()) return {};
        space = common_gap(space, *gap);
        pass(gap->floor);
    }
    pass(there.floor);
    if (space.ceiling - space.floor < rules.height || space.floor - lowest > rules.reach) return {};
    const bool dips = lowest < std::min(here.floor, there.floor);
    forth.climb = space.floor - (dips ? lowest : here.floor);
    forth.descent = space.floor - (dips ? lowest : there.floor);
    const Relief back{forth.fall, forth.rise, forth.descent, forth.climb};
    return {move_over(forth, here, there, true, rules), move_over(back, there, here, true, rules)};
}

}  // namespace

MovePair moves_between(Clearance& clearance, glm::ivec2 place, glm::ivec2 side, const Gap& here,
                       const Gap& there) {
    const Rules& rules = clearance.rules();
    const int rise = there.floor - here.floor;
    if (std::min(here.ceiling, there.ceiling) - std::max(here.floor, there.floor) < rules.height ||
        std::abs(rise) > rules.reach)
        return {};
    if (clearance.near_boxes(place) || clearance.near_boxes(place + side))
        return moves_among_boxes(clearance, place, side, here, there);
    if (rise == 0 && here.footing == Footing::firm && there.footing == Footing::firm)
        return {Move::walk, Move::walk};

    const bool up = rise > 0;
    const Gap& low = up ? here : there;
    const Gap& high = up ? there : here;
    const int ledge = std::abs(rise);
    const bool is_slope = rules.smooth && !here.rough && !there.rough;
    const bool can_step = rules.tread == 1 || ledge == 0 || is_slope || low.footing == Footing::afloat ||
                          has_tread(clearance, up ? place : place + side, up ? side : -side, low);
    const MovePair upwards{move_over({.rise = ledge, .climb = ledge}, low, high, can_step, rules),
                           move_over({.fall = ledge, .descent = ledge}, high, low, true, rules)};
    return up ? upwards : upwards.reversed();
}

std::array<Move, 2> diagonal_moves(Clearance& clearance, glm::ivec2 place,
                                   const std::array<const Gap*, 4>& corners) {
    const Rules& rules = clearance.rules();
    Gap space = *corners[0];
    bool near_boxes = false;
    for (int i = 0; i < 4; ++i) {
        space.floor = std::max(space.floor, corners[i]->floor);
        space.ceiling = std::min(space.ceiling, corners[i]->ceiling);
        space.rough = space.rough || corners[i]->rough;
        near_boxes = near_boxes || clearance.near_boxes(place + glm::ivec2(i & 1, i >> 1));
    }
    if (near_boxes) {
        const Gap* const gap = gap_within(clearance.swept(place, place + 1), space, rules.height);
        if (gap == nullptr) return {};
        space = common_gap(space, *gap);
    }
    if (space.ceiling - space.floor < rules.height) return {};

    const bool is_slope = rules.smooth && !space.rough;
    const auto move = [&](const Gap& a, const Gap& b) {
        // Unless all is one slope, a corner that is higher than both ends is in the way.
        if (!is_slope &&
            (space.floor > std::max(a.floor, b.floor) || std::abs(a.floor - b.floor) > rules.step))
            return Move::none;
        if (std::abs(a.floor - b.floor) > rules.reach) return Move::none;
        return a.footing == Footing::afloat || b.footing == Footing::afloat ? Move::swim : Move::walk;
    };
    return {move(*corners[0], *corners[3]), move(*corners[1], *corners[2])};
}

}  // namespace karst::navigation
