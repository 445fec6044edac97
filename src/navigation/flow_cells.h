// What a flow field holds, and how it is worked out: by Dijkstra's algorithm, backwards from the goals.
#pragma once

#include "navigation/search/places.h"

namespace karst::navigation {

struct FlowCells {
    static constexpr std::uint32_t none = PositionMap::none;

    struct Cell {
        glm::dvec3 position;
        float cost;
        std::uint32_t next;      ///< On the way to the goal. None at a goal.
        std::uint32_t same_key;  ///< Another cell with this one's key.
        Move move;               ///< To the next.
    };

    /// A walker's cells are found by their columns, since it is often above its floor.
    [[nodiscard]] glm::ivec3 key_at(glm::dvec3 position) const {
        const VoxelPos cell = cell_at(position, rules->center());
        return {cell.x, rules->walks() ? 0 : cell.y, cell.z};
    }

    std::shared_ptr<const Rules> rules;
    std::vector<Cell> cells{};
    PositionMap by_key{};
    PathStatus outside = PathStatus::no_way;  ///< Why it has no more cells.
};

template <class Graph>
void spread_flow(Graph& graph, std::span<const Node> goals, double range, std::size_t limit,
                 FlowCells& field) {
    struct Visit {
        float cost = endless_cost;
        std::uint32_t next = FlowCells::none;
        Move move = Move::none;
        bool closed = false;
    };
    NodeTable<Visit> visits;
    OpenList open;
    for (const Node goal : goals) {
        visits[goal].cost = 0;
        open.push(0, goal);
    }
    while (!open.empty()) {
        const Node node = open.pop();
        Visit& visit = visits[node];
        if (std::exchange(visit.closed, true)) continue;
        if (visit.cost > range || graph.spent() > limit) {
            field.outside = PathStatus::limit_reached;
            return;
        }
        const auto number = static_cast<std::uint32_t>(field.cells.size());
        const glm::dvec3 position = graph.position(node);
        const glm::ivec3 key = field.key_at(position);
        field.cells.push_back({position, visit.cost, visit.next, field.by_key.get(key), visit.move});
        field.by_key.set(key, number);
        graph.for_each_move(node, Direction::backwards, [&](Node before, float step, Move move) {
            Visit& known = visits[before];
            if (visit.cost + step >= known.cost) return;
            known = {visit.cost + step, number, move};
            open.push(known.cost, before);
        });
        if (graph.may_border_unloaded() && graph.borders_unloaded(node)) field.outside = PathStatus::unloaded;
    }
}

}  // namespace karst::navigation
