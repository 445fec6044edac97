// The rules of docs/navigation.md, written plainly and without tiles, and Dijkstra's algorithm over them.
#pragma once

#include <map>
#include <vector>

#include "karst/navigation/path.h"
#include "karst/world/world.h"

namespace karst::test {

/// Every cell in which an agent can be within a region, and every move.
struct BruteForce {
    struct Arc {
        int to;
        double cost;
        Move move;
    };

    /// Floors must be at whole or half voxels. The agent must not swim.
    [[nodiscard]] static BruteForce walking(World& world, const Box& region, const Agent& agent);
    /// In a world with no liquids, for an agent with no costs and no tread. Lengths and angles are rounded in
    /// the product, so a positive `leeway` allows all that is nearly allowed, and a negative one the reverse.
    [[nodiscard]] static BruteForce walking_smoothly(World& world, const Box& region, const Agent& agent,
                                                     double leeway);
    /// For a swimmer or a flier.
    [[nodiscard]] static BruteForce floating(World& world, const Box& region, const Agent& agent);

    /// The cell at a position, or -1.
    [[nodiscard]] int find(glm::dvec3 position) const;
    /// The cost of the best way to each cell. It is infinite where there is none.
    [[nodiscard]] std::vector<double> costs_from(int start) const;
    /// The cost of a way, or nothing if it breaks a rule.
    [[nodiscard]] std::optional<double> cost_of(const Path& path) const;

    /// The cells whose middle is at this X and Z.
    [[nodiscard]] std::span<const int> column(double x, double z) const;
    int add(glm::dvec3 position, double cost);
    void join(int from, int to, Move move);
    [[nodiscard]] Move move(int from, int to) const;

    std::vector<glm::dvec3> positions;
    std::vector<double> costs;
    std::vector<std::vector<Arc>> arcs;
    std::map<std::pair<double, double>, std::vector<int>> columns;
};

}  // namespace karst::test
