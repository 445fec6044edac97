// The rules for how a walker gets from one gap to another beside it.
#pragma once

#include <array>

#include "karst/navigation/path.h"
#include "navigation/tiles/clearance.h"

namespace karst::navigation {

/// The four sides of a place. Opposite ones differ in the lowest bit.
inline constexpr std::array<glm::ivec2, 4> sides{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};

/// The moves between two gaps. Each may be `Move::none`.
struct MovePair {
    Move forth = Move::none, back = Move::none;

    [[nodiscard]] bool any() const { return forth != Move::none || back != Move::none; }
    [[nodiscard]] bool two_way() const { return forth != Move::none && back != Move::none; }
    /// Whether it needs no jump and no drop, either way.
    [[nodiscard]] bool even() const { return forth == back && (forth == Move::walk || forth == Move::swim); }
    [[nodiscard]] MovePair reversed() const { return {back, forth}; }
};

/// Between a gap at `place` and one at the next place along +X or +Z, both of which bear the agent.
[[nodiscard]] MovePair moves_between(Clearance& clearance, glm::ivec2 place, glm::ivec2 side, const Gap& here,
                                     const Gap& there);

/// The moves along the two diagonals of a square of places, whose lowest is `place`. `corners` are its gaps,
/// with X in the low bit of the index, and the moves along all four sides are even. The first diagonal begins
/// at corner 0 and the second at corner 1. Each move is the same both ways.
[[nodiscard]] std::array<Move, 2> diagonal_moves(Clearance& clearance, glm::ivec2 place,
                                                 const std::array<const Gap*, 4>& corners);

}  // namespace karst::navigation
