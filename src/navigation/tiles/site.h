#pragma once

#include "navigation/tiles/moves.h"

namespace karst::navigation {

/// A stance in or around a tile, while the tile is being built.
struct Site {
    static constexpr int none = -1;
    /// A neighbour on one side.
    struct Beside {
        std::int16_t site = none;
        MovePair moves{};
    };

    const Gap* gap = nullptr;
    std::int8_t x = 0, z = 0;  ///< From -1 to 16.
    std::int8_t layer = 0;     ///< How many tiles it is above this one.
    bool own = false;
    std::int16_t stance = none;  ///< Its number in the tile, once it has one.
    /// By `sides`: the neighbour with even moves if there is one, and otherwise any.
    std::array<Beside, 4> beside{};
};

/// A move to a side that leaves the tile.
struct Crossing {
    int from, to;  ///< Sites.
    int side;
};

/// Picks a few of the crossings to stand for all, and returns the sites that they lead to. `crossings` are in
/// the order of their first sites, which are by column with X fastest.
[[nodiscard]] std::vector<int> choose_exits(std::span<const Site> sites, std::span<const Crossing> crossings);

}  // namespace karst::navigation
