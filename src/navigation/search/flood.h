#pragma once

#include "karst/navigation/path.h"
#include "navigation/search/node_table.h"

namespace karst::navigation {

/// Visits all that can be reached from a node, or all from which it can be reached, a few cells at a time.
template <class Graph>
class Flood {
public:
    Flood(Graph& graph, Node from, Direction direction)
        : graph_(graph), direction_(direction), waiting_{from} {
        seen_[from] = true;
    }

    [[nodiscard]] bool finished() const { return visited_ == waiting_.size(); }
    [[nodiscard]] std::size_t visited() const { return visited_; }
    [[nodiscard]] bool has_seen(Node node) { return seen_[node]; }
    /// Whether ground that is not loaded might take it further.
    [[nodiscard]] bool leaks() const { return leaks_; }

    /// It must not be finished.
    void visit_next() {
        const Node node = waiting_[visited_++];
        graph_.for_each_move(node, direction_, [&](Node next, float /*cost*/, Move /*move*/) {
            if (!std::exchange(seen_[next], true)) waiting_.push_back(next);
        });
        leaks_ = leaks_ || (graph_.may_border_unloaded() && graph_.borders_unloaded(node));
    }

private:
    Graph& graph_;
    Direction direction_;
    NodeTable<bool> seen_;
    std::vector<Node> waiting_;
    std::size_t visited_ = 0;
    bool leaks_ = false;
};

}  // namespace karst::navigation
