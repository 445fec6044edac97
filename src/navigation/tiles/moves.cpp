#include "navigation/tiles/moves.h"

namespace karst::navigation {
namespace {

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
    // A character's step may land on the rounded edge of a smooth ledge, and slip. So it jumps if it can.
    if ((from.rough || to.rough) && 2 * relief.rise > step && relief.climb <= rules.jump && !to_liquid)
        return Move::jump;
    return relief.fall > step ? Move::drop : even_move_from(from);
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
    // What it sweeps in each part may lift it, and at the end of each it may sink, as between two fences.
    const auto along = [&](int part) { return glm::vec2(place) + glm::vec2(part * side) / float{parts}; };
    for (int i = 1; i < 2 * parts; ++i) {
        const Gap* const gap =
            gap_within(clearance.swept(along(i / 2), along((i + 1) / 2)), ends, rules.height);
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

MovePair moves_over_uneven_ground(Clearance& clearance, glm::ivec2 place, glm::ivec2 side, const Gap& here,
                                  const Gap& there) {
    const Rules& rules = clearance.rules();
    const int rise = there.floor - here.floor;
    if (std::abs(rise) > rules.reach) return {};
    if (clearance.near_boxes(place, place + side))
        return moves_among_boxes(clearance, place, side, here, there);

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

}  // namespace karst::navigation
