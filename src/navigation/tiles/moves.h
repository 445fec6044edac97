// The rules for how a walker gets from one gap to another beside it.
#pragma once

#include <array>
#include <cstdlib>

#include "karst/navigation/path.h"
#include "navigation/tiles/clearance.h"

namespace karst::navigation {

/// The four sides of a place. Opposite ones differ in the lowest bit.
inline constexpr std::array<glm::ivec2, 4> sides{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};

[[nodiscard]] constexpr bool is_even(Move move) {
    return move == Move::walk || move == Move::swim;
}

/// An agent swims from where it is afloat, and walks from anywhere else.
[[nodiscard]] inline Move even_move_from(const Gap& gap) {
    return gap.footing == Footing::afloat ? Move::swim : Move::walk;
}

/// The moves between two gaps. Each may be `Move::none`.
struct MovePair {
    Move forth = Move::none, back = Move::none;

    [[nodiscard]] bool any() const { return forth != Move::none || back != Move::none; }
    [[nodiscard]] bool two_way() const { return forth != Move::none && back != Move::none; }
    /// Whether it needs no jump and no drop, either way.
    [[nodiscard]] bool even() const { return is_even(forth) && is_even(back); }
    [[nodiscard]] MovePair reversed() const { return {back, forth}; }
};

/// As `moves_between`, for gaps that have room for the agent in common.
[[nodiscard]] MovePair moves_over_uneven_ground(Clearance& clearance, glm::ivec2 place, glm::ivec2 side,
                                                const Gap& here, const Gap& there);

/// Between a gap at `place` and one at the next place along +X or +Z, both of which bear the agent.
[[nodiscard]] inline MovePair moves_between(Clearance& clearance, glm::ivec2 place, glm::ivec2 side,
                                            const Gap& here, const Gap& there) {
    const Rules& rules = clearance.rules();
    if (std::min(here.ceiling, there.ceiling) - std::max(here.floor, there.floor) < rules.height) return {};
    // Most moves are plain steps.
    const bool is_firm = here.footing == Footing::firm && there.footing == Footing::firm;
    if (std::abs(there.floor - here.floor) <= clearance.plain_step() && is_firm)
        return {Move::walk, Move::walk};
    return moves_over_uneven_ground(clearance, place, side, here, there);
}

/// Whether the agent can go along each diagonal of a square of places, whose lowest is `place`. `corners` are
/// its gaps, with X in the low bit of the index, and the moves along all four sides are even. The first
/// diagonal begins at corner 0 and the second at corner 1.
[[nodiscard]] inline std::array<bool, 2> open_diagonals(Clearance& clearance, glm::ivec2 place,
                                                        const std::array<const Gap*, 4>& corners) {
    const Rules& rules = clearance.rules();
    Gap space = *corners[0];
    for (const Gap* const corner : corners) {
        space.floor = std::max(space.floor, corner->floor);
        space.ceiling = std::min(space.ceiling, corner->ceiling);
        space.rough = space.rough || corner->rough;
    }
    if (clearance.near_boxes(place, place + 1)) {
        const Gap* const gap = gap_within(clearance.swept(place, place + 1), space, rules.height);
        if (gap == nullptr) return {};
        space = common_gap(space, *gap);
    }
    if (space.ceiling - space.floor < rules.height) return {};

    const bool is_slope = rules.smooth && !space.rough;
    const auto is_open = [&](const Gap& a, const Gap& b) {
        // Unless all is one slope, a corner that is higher than both ends is in the way.
        return std::abs(a.floor - b.floor) <= (is_slope ? rules.reach : rules.step) &&
               (is_slope || space.floor <= std::max(a.floor, b.floor));
    };
    return {is_open(*corners[0], *corners[3]), is_open(*corners[1], *corners[2])};
}

}  // namespace karst::navigation
