// The costs from every stance of a tile to many targets at once, with a SIMD lane for each target.
//
// It is the Bellman-Ford algorithm in Yen's order: one sweep goes up the list of stances and uses the moves
// that lead down it, and the next does the reverse. Open ground settles in two sweeps, and each further turn
// of a way may need one more. That is several times faster than Dijkstra's algorithm for each target.
#include <limits>

#include "navigation/tiles/walk_tile.h"

namespace karst::navigation {
namespace {

constexpr float unreachable = std::numeric_limits<float>::infinity();

using Lanes = float __attribute__((vector_size(16)));
using LaneFlags = int __attribute__((vector_size(16)));
constexpr std::size_t lane_count = 4, most_vectors = 4;

/// The moves between an own stance and an earlier one.
struct EarlierLink {
    std::uint32_t to;
    float forth, back;
};

/// The links among a tile's own stances, each pair once, and its moves to ghosts.
struct SweepLinks {
    explicit SweepLinks(const WalkTile& tile) : earlier(tile.links.size() / 2 + 1), ends(tile.own_count) {
        std::uint32_t count = 0;
        for (std::uint32_t from = 0; from < tile.own_count; ++from) {
            for (const Link& link : tile.links_of(from)) {
                if (link.to > from) {
                    if (link.to >= tile.own_count && link.moves.forth != Move::none)
                        leaving.emplace_back(from, link.to);
                    continue;
                }
                const float cost = cost_between(tile.stances[from], tile.stances[link.to]);
                earlier[count++] = {link.to, link.moves.forth != Move::none ? cost : unreachable,
                                    link.moves.back != Move::none ? cost : unreachable};
            }
            ends[from] = count;
        }
    }

    [[nodiscard]] std::span<const EarlierLink> of(std::size_t stance) const {
        return {earlier.data() + (stance == 0 ? 0 : ends[stance - 1]), earlier.data() + ends[stance]};
    }

    std::vector<EarlierLink> earlier;
    std::vector<std::uint32_t> ends;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> leaving;
};

template <std::size_t Vectors>
class Sweeper {
public:
    /// There are at most as many targets as lanes.
    Sweeper(const WalkTile& tile, const SweepLinks& links, std::span<const std::uint16_t> targets)
        : links_(links) {
        Row far{};
        for (Lanes& lanes : far.vectors) lanes += unreachable;
        rows_.assign(tile.own_count, far);
        std::vector<std::int8_t> lane_of(tile.stances.size(), -1);
        for (std::size_t lane = 0; lane < targets.size(); ++lane) {
            lane_of[targets[lane]] = static_cast<std::int8_t>(lane);
            if (targets[lane] < tile.own_count) set(targets[lane], lane, 0);
        }
        for (const auto& [from, to] : links.leaving) {
            if (lane_of[to] >= 0)
                set(from, static_cast<std::size_t>(lane_of[to]),
                    cost_between(tile.stances[from], tile.stances[to]));
        }
        sweep_up();
        while (sweep_down() && sweep_up()) {
        }
    }

    [[nodiscard]] float cost(std::size_t stance, std::size_t lane) const {
        return rows_[stance].vectors[lane / lane_count][lane % lane_count];
    }

private:
    struct Row {
        Lanes vectors[Vectors];  // NOLINT(modernize-avoid-c-arrays): a template would drop the attribute.
    };

    void set(std::size_t stance, std::size_t lane, float value) {
        rows_[stance].vectors[lane / lane_count][lane % lane_count] = value;
    }

    static void relax(Row& row, const Row& next, float step) {
        for (std::size_t v = 0; v < Vectors; ++v) {
            const Lanes through = next.vectors[v] + step;
            row.vectors[v] = row.vectors[v] < through ? row.vectors[v] : through;
        }
    }

    static bool any(LaneFlags flags) { return (flags[0] | flags[1] | flags[2] | flags[3]) != 0; }

    // These two return whether they lowered a cost.

    bool sweep_up() {
        LaneFlags lowered{};
        for (std::size_t stance = 0; stance < rows_.size(); ++stance) {
            Row row = rows_[stance];
            for (const EarlierLink& link : links_.of(stance)) relax(row, rows_[link.to], link.forth);
            for (std::size_t v = 0; v < Vectors; ++v)
                lowered |= row.vectors[v] < rows_[stance].vectors[v] * settled;
            rows_[stance] = row;
        }
        return any(lowered);
    }

    bool sweep_down() {
        before_ = rows_;
        LaneFlags lowered{};
        for (std::size_t stance = rows_.size(); stance-- > 0;) {
            const Row row = rows_[stance];
            for (const EarlierLink& link : links_.of(stance)) relax(rows_[link.to], row, link.back);
            for (std::size_t v = 0; v < Vectors; ++v)
                lowered |= row.vectors[v] < before_[stance].vectors[v] * settled;
        }
        return any(lowered);
    }

    /// Sums in another order differ in their last bits, which is not worth another sweep.
    static constexpr float settled = 0.9999f;

    const SweepLinks& links_;
    std::vector<Row> rows_, before_;
};

template <std::size_t Vectors>
void fill_costs(const WalkTile& tile, const SweepLinks& links, std::span<const std::uint16_t> targets,
                std::size_t first, std::vector<float>& costs) {
    const std::size_t count = std::min(targets.size() - first, Vectors * lane_count);
    const Sweeper<Vectors> sweeper(tile, links, targets.subspan(first, count));
    for (std::size_t stance = 0; stance < tile.own_count; ++stance) {
        for (std::size_t lane = 0; lane < count; ++lane)
            costs[stance * targets.size() + first + lane] = sweeper.cost(stance, lane);
    }
}

}  // namespace

std::vector<float> costs_to(const WalkTile& tile, std::span<const std::uint16_t> targets) {
    if (targets.empty()) return {};
    constexpr std::array by_vectors{&fill_costs<1>, &fill_costs<2>, &fill_costs<3>,
                                    &fill_costs<most_vectors>};
    const SweepLinks links(tile);
    std::vector<float> costs(tile.own_count * targets.size());
    for (std::size_t first = 0; first < targets.size(); first += most_vectors * lane_count) {
        const std::size_t vectors = (targets.size() - first + lane_count - 1) / lane_count;
        by_vectors[std::min(vectors, most_vectors) - 1](tile, links, targets, first, costs);
    }
    return costs;
}

}  // namespace karst::navigation
