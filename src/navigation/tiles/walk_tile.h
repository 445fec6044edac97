// Where a walker can stand in one tile, and its moves. Positions count from the tile's lowest corner.
#pragma once

#include <cmath>
#include <mutex>

#include "navigation/tiles/moves.h"

namespace karst::navigation {

/// A place to stand.
struct Stance {
    int floor = 0;  ///< In `height_unit`s.
    std::uint32_t first_link = 0;
    Cost cost = plain_cost;
    std::int8_t x = 0, z = 0;
};

/// From one stance to another, with which there is a move one way at least.
struct Link {
    std::uint16_t to;
    MovePair moves;
};

/// The cost of a move between neighbours, either way: its length, times the mean of their costs.
[[nodiscard, gnu::always_inline]] inline float cost_between(const Stance& a, const Stance& b) {
    const float rise = static_cast<float>(b.floor - a.floor) * (1.0f / height_unit);
    const auto level_squared = static_cast<float>(((a.x ^ b.x) & 1) + ((a.z ^ b.z) & 1));
    return std::sqrt(level_squared + rise * rise) * static_cast<float>(a.cost + b.cost) * (0.5f / plain_cost);
}

/// It depends only on the voxels of its window, and not on other tiles. Any number of threads may read it.
struct WalkTile {
    WalkTile(const VoxelWindow& window, const Box& cells);

    /// For one of the tile's own stances.
    [[nodiscard]] std::span<const Link> links_of(std::uint32_t stance) const {
        return {links.data() + stances[stance].first_link, links.data() + stances[stance + 1].first_link};
    }
    /// For each own stance in turn, the cost of the best way within the tile to each exit, or else infinity.
    /// The first call works them out, since only long ways need them.
    [[nodiscard]] std::span<const float> costs_to_exits() const;
    /// With `costs_to_exits`.
    [[nodiscard]] std::size_t memory_bytes() const;

    /// Its own, by column and upwards. Then come the ghosts: those of other tiles to which it has links. The
    /// last one only ends the list.
    std::vector<Stance> stances;
    std::uint32_t own_count = 0;
    std::vector<Link> links;
    /// The first own stance of each column, with X fastest.
    std::array<std::uint16_t, 16 * 16 + 1> columns{};
    /// The ghosts through which long ways leave the tile. A way can go on from one of them wherever it can
    /// from any ghost.
    std::vector<std::uint16_t> exits;
    /// For each own stance, how far the agent can rise there, in `height_unit`s. It may be too little if that
    /// is beyond `Rules::reach`.
    std::vector<std::uint16_t> headroom;
    /// For each own stance, whether ground that is not loaded could give it more moves. Empty if none.
    std::vector<bool> borders_unloaded;

private:
    mutable std::once_flag costs_found_;
    mutable std::vector<float> costs_to_exits_;
};

/// For each own stance in turn, the cost of the best way within the tile to each of some stances, which may
/// be ghosts. It is infinite where there is no way.
[[nodiscard]] std::vector<float> costs_to(const WalkTile& tile, std::span<const std::uint16_t> targets);

}  // namespace karst::navigation
