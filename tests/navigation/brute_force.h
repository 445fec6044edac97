// The rules of docs/navigation.md, written plainly and without tiles, and Dijkstra's algorithm over them.
#pragma once

#include <cmath>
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
    [[nodiscard]] std::optional<double> cost_of(const NavigationPath& path) const;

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

inline constexpr double no_cost = std::numeric_limits<double>::infinity();
inline constexpr double tiny = 1e-4;
inline constexpr std::array<glm::dvec3, 4> four_sides{{{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}}};

inline double cost_for(const Agent& agent, MaterialId id) {
    return agent.costs.contains(id) ? agent.costs.at(id) : 1;
}

/// Calls `visit(position)` for the middle of each column of cells, at a height of 0.
template <class Visit>
void for_each_middle(const Box& region, const Agent& agent, Visit visit) {
    const double middle = static_cast<int>(std::ceil(agent.width)) % 2 == 0 ? 1 : 0.5;
    for (int z = region.min.z; z < region.max.z; ++z) {
        for (int x = region.min.x; x < region.max.x; ++x) visit(glm::dvec3(x + middle, 0, z + middle));
    }
}

/// Calls `visit(from, to, side)` for each pair of cells in columns that share a side.
template <class Visit>
void for_each_pair(const BruteForce& graph, Visit visit) {
    for (int from = 0; from < std::ssize(graph.positions); ++from) {
        for (const glm::dvec3 side : four_sides) {
            const glm::dvec3 beside = graph.positions[from] + side;
            for (const int to : graph.column(beside.x, beside.z)) visit(from, to, side);
        }
    }
}

/// Joins the opposite corners of each square that can be walked round both ways, if `allows(a, b, left,
/// right)`.
template <class Allows>
void join_across_squares(BruteForce& graph, Allows allows) {
    const auto walked_to = [&](int from, glm::dvec3 side) {
        if (from < 0) return -1;
        for (const int to :
             graph.column(graph.positions[from].x + side.x, graph.positions[from].z + side.z)) {
            if (graph.move(from, to) == Move::walk && graph.move(to, from) == Move::walk) return to;
        }
        return -1;
    };
    for (int a = 0; a < std::ssize(graph.positions); ++a) {
        for (int turn = 0; turn < 4; ++turn) {
            const glm::dvec3 x = four_sides[turn % 2];
            const glm::dvec3 z = four_sides[2 + turn / 2];
            const int b = walked_to(walked_to(a, x), z);
            if (b >= 0 && b == walked_to(walked_to(a, z), x) &&
                allows(a, b, walked_to(a, x), walked_to(a, z)))
                graph.join(a, b, Move::walk);
        }
    }
}

}  // namespace karst::test
