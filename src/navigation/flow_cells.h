// What a flow field holds, and how it is worked out: by Dijkstra's algorithm, backwards from the goals.
#pragma once

#include <deque>

#include "navigation/search/places.h"

namespace karst::navigation {

struct FlowCells {
    static constexpr std::uint32_t none = PositionMap::none;

    struct Cell {
        glm::dvec3 position;
        float cost;
        float headroom;          ///< How far a walker can rise above it.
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

/// No move costs less than 1. So the cells whose costs have the same whole part cannot improve each other,
/// and a queue of such buckets does in place of a heap (Dial, 1969).
template <class Graph>
class FlowSpreader {
public:
    FlowSpreader(Graph& graph, FlowCells& field) : graph_(graph), field_(field) {}

    void run(std::span<const Node> goals, double range, std::size_t limit) {
        for (const Node goal : goals) visits_[goal].cost = 0;
        buckets_.emplace_back(goals.begin(), goals.end());
        bool is_cut_off = false;
        while (!buckets_.empty()) {
            const std::vector<Node> bucket = std::move(buckets_.front());
            buckets_.pop_front();
            ++first_bucket_;
            for (const Node node : bucket) {
                Visit& visit = visits_[node];
                if (std::exchange(visit.closed, true)) continue;
                const bool is_wanted = visit.cost <= range && graph_.spent() <= limit;
                if (is_wanted) add_cell(node, visit);
                is_cut_off = is_cut_off || !is_wanted;
            }
        }
        if (is_cut_off) field_.outside = PathStatus::limit_reached;
    }

private:
    struct Visit {
        float cost = endless_cost;
        std::uint32_t next = FlowCells::none;
        Move move = Move::none;
        bool closed = false;
    };

    void add_cell(Node node, Visit visit) {
        const auto number = static_cast<std::uint32_t>(field_.cells.size());
        const glm::dvec3 position = graph_.position(node);
        const std::uint32_t same_key = field_.by_key.set(field_.key_at(position), number);
        field_.cells.push_back({position, visit.cost, endless_cost, visit.next, same_key, visit.move});
        if constexpr (requires { graph_.headroom(node); })
            field_.cells.back().headroom = graph_.headroom(node);
        graph_.for_each_move(node, Direction::backwards, [&](Node before, float step, Move move) {
            Visit& known = visits_[before];
            if (visit.cost + step >= known.cost) return;
            known = {visit.cost + step, number, move};
            const std::size_t bucket =
                std::max(static_cast<std::size_t>(known.cost), first_bucket_) - first_bucket_;
            if (bucket >= buckets_.size()) buckets_.resize(bucket + 1);
            buckets_[bucket].push_back(before);
        });
        if (graph_.may_border_unloaded() && graph_.borders_unloaded(node))
            field_.outside = PathStatus::unloaded;
    }

    Graph& graph_;
    FlowCells& field_;
    NodeTable<Visit> visits_;
    std::deque<std::vector<Node>> buckets_;
    std::size_t first_bucket_ = 0;  // The whole part of the costs in the first.
};

}  // namespace karst::navigation
