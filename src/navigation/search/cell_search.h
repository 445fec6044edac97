// A* over single cells (Hart, Nilsson and Raphael, 1968).
#pragma once

#include "karst/navigation/path.h"
#include "navigation/search/node_table.h"

namespace karst::navigation {

enum class Outcome : std::uint8_t {
    found,
    exhausted,  ///< It has tried all that it may.
    stopped,    ///< Its caller told it to.
};

/// Searches ask their callers whether to go on after this many nodes.
inline constexpr std::size_t nodes_between_checks = 32;

struct CellSearchOptions {
    /// Multiplies the estimate. The way costs at most this many times the best, and is found sooner.
    float weight = 1;
    float below = endless_cost;  ///< It wants only a way that costs less.
};

/// It can run many times on one graph, and then reuses its memory.
template <class Graph>
class CellSearch {
public:
    explicit CellSearch(Graph& graph) : graph_(graph) {}

    /// `moves(Node, visit)` calls `visit` as `Graph::for_each_move` does. `go_on(expanded)` returns false to
    /// stop the search.
    template <class Moves, class GoOn>
    Outcome run(Node start, Node goal, const CellSearchOptions& options, const Moves& moves,
                const GoOn& go_on) {
        const glm::dvec3 target = graph_.position(goal);
        round_ += 2;
        open_.clear();
        open_.push(0, start);
        visits_[start] = {0, no_node, round_};
        for (std::size_t expanded = 0; !open_.empty();) {
            const Node node = open_.pop();
            if (node == goal) return Outcome::found;
            Visit& visit = visits_[node];
            if (visit.round != round_) continue;
            visit.round = round_ + 1;
            ++expanded;
            if (expanded % nodes_between_checks == 0 && !go_on(expanded)) return Outcome::stopped;
            moves(node, [&](Node next, float step, Move /*move*/) {
                const float cost = visit.cost + step;
                Visit& known = visits_[next];
                if (known.round > round_ || (known.round == round_ && known.cost <= cost)) return;
                const float rest = Graph::estimate(graph_.position(next), target);
                if (cost + rest >= options.below) return;
                known = {cost, node, round_};
                open_.push(cost + options.weight * rest, next);
            });
        }
        return Outcome::exhausted;
    }

    /// The same along the graph's own moves.
    template <class GoOn>
    Outcome run(Node start, Node goal, const CellSearchOptions& options, const GoOn& go_on) {
        const auto moves = [&](Node node, const auto& visit) {
            graph_.for_each_move(node, Direction::forwards, visit);
        };
        return run(start, goal, options, moves, go_on);
    }

    /// After a run that found this goal.
    [[nodiscard]] Way way_to(Node goal) {
        Way way;
        for (Node node = goal; node != no_node; node = visits_[node].parent)
            way.push_back({node, visits_[node].cost});
        std::ranges::reverse(way);
        return way;
    }

private:
    struct Visit {
        float cost = 0;
        Node parent = no_node;
        /// `round_` while it is open, and one more once it is closed. Any less is left from an earlier run.
        std::uint32_t round = 0;
    };

    Graph& graph_;
    NodeTable<Visit> visits_;
    OpenList open_;
    std::uint32_t round_ = 0;
};

}  // namespace karst::navigation
