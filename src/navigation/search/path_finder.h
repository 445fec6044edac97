// Finds a way: cell by cell if it is short, and otherwise through the hierarchy.
#pragma once

#include <type_traits>

#include "navigation/search/flood.h"
#include "navigation/search/places.h"
#include "navigation/search/space_graph.h"
#include "navigation/search/tile_search.h"

namespace karst::navigation {

/// For one query, between two nodes of a `WalkGraph` or a `SpaceGraph`.
template <class Graph>
class PathFinder {
public:
    PathFinder(Graph& graph, Node start, Node goal, std::size_t limit)
        : graph_(graph),
          start_(start),
          goal_(goal),
          limit_(limit),
          distance_(Graph::estimate(graph.position(start), graph.position(goal))),
          search_(graph),
          from_goal_(graph, goal, Direction::backwards) {}

    [[nodiscard]] NavigationPath find(bool exact) {
        Outcome outcome = Outcome::stopped;
        if (exact || distance_ < short_distance) {
            outcome =
                search_.run(start_, goal_, {.weight = exact ? 1 : cell_weight}, [&](std::size_t expanded) {
                    return go_on() && (exact || expanded < most_cells_for_short_ways);
                });
            if (outcome == Outcome::found) return path_of(search_.way_to(goal_));
        } else if (finds_direct_way()) {
            return path_of(search_.way_to(goal_));
        }
        if (outcome == Outcome::stopped && go_on()) {
            Way way;
            outcome = search_hierarchy(way);
            if (outcome == Outcome::found) return path_of(shortened(way));
        }
        if (goal_is_walled_in()) return {PathStatus::no_way};
        return {outcome == Outcome::exhausted ? why_none() : PathStatus::limit_reached};
    }

private:
    // The hierarchy's detours are a few cells long, which matters on a short way and not on a long one.
    static constexpr float short_distance = 96;
    static constexpr std::size_t most_cells_for_short_ways = 8192;
    static constexpr float cell_weight = 1.02f, hierarchy_weight = 1.05f;

    [[nodiscard]] bool goal_is_walled_in() {
        return from_goal_.finished() && !from_goal_.leaks() && !from_goal_.has_seen(start_);
    }

    /// A search from the start would take for ever to find that a goal is walled in. So a flood from the goal
    /// gets a share of the work: a small one at first, and half once the search has taken longer than a way
    /// of this length should.
    [[nodiscard]] bool go_on() {
        const std::size_t searched = graph_.spent() - spent_on_flood_;
        const auto usual = static_cast<std::size_t>(std::min(distance_ * distance_ / 2, 1e9f)) + 4096;
        const std::size_t due = 64 + searched / 128 + (searched > usual ? searched - usual : 0);
        while (from_goal_.visited() < due && !from_goal_.finished() && !from_goal_.leaks() &&
               !from_goal_.has_seen(start_) && graph_.spent() <= limit_)
            from_goal_.visit_next();
        spent_on_flood_ = graph_.spent() - searched;
        return graph_.spent() <= limit_ && !goal_is_walled_in();
    }

    /// Across open ground, where any detour would show. On other ground it gives up within a few cells.
    [[nodiscard]] bool finds_direct_way() {
        const auto is_direct = [&](std::size_t expanded) {
            return go_on() && static_cast<float>(expanded) < distance_ + 64;
        };
        return search_.run(start_, goal_, {cell_weight, distance_ * 1.0001f}, is_direct) == Outcome::found;
    }

    [[nodiscard]] Outcome search_hierarchy(Way& way) {
        const auto check = [&](std::size_t /*expanded*/) { return go_on(); };
        if constexpr (std::is_same_v<Graph, WalkGraph>) {
            return search_tiles(graph_, start_, goal_, hierarchy_weight, check, way);
        } else {
            const auto strides = [&](Node node, const auto& visit) {
                graph_.for_each_stride(node, {start_, goal_}, visit);
            };
            const Outcome outcome = search_.run(start_, goal_, {.weight = hierarchy_weight}, strides, check);
            if (outcome == Outcome::found) way = graph_.cell_by_cell(search_.way_to(goal_));
            return outcome;
        }
    }

    /// After a search that ran out of cells. Only if both ends reach ground that is not loaded could that
    /// join them.
    [[nodiscard]] PathStatus why_none() {
        if (!graph_.may_border_unloaded()) return PathStatus::no_way;
        Flood from_start(graph_, start_, Direction::forwards);
        for (Flood<Graph>* const flood : {&from_goal_, &from_start}) {
            while (!flood->finished() && !flood->leaks() && graph_.spent() <= limit_) flood->visit_next();
            if (flood->finished() && !flood->leaks()) return PathStatus::no_way;
        }
        return from_goal_.leaks() && from_start.leaks() ? PathStatus::unloaded : PathStatus::limit_reached;
    }

    /// Takes the hierarchy's detours out of a way, by searching between the ends of overlapping stretches.
    [[nodiscard]] Way shortened(const Way& way) {
        constexpr std::size_t advance = 24;
        constexpr std::size_t overlap = 12;
        constexpr std::size_t most_cells = 1024;
        constexpr float worth_having = 0.98f;
        Way result{way.front()};
        for (std::size_t next = 1; next < way.size();) {
            const std::size_t first = result.size() - std::min(result.size(), overlap + 1);
            for (const std::size_t end = std::min(next + advance, way.size()); next < end; ++next)
                result.push_back(
                    {way[next].node, result.back().cost + (way[next].cost - way[next - 1].cost)});
            const Step from = result[first];
            const Step to = result.back();
            const CellSearchOptions options{cell_weight, (to.cost - from.cost) * worth_having};
            const auto is_quick = [](std::size_t expanded) { return expanded < most_cells; };
            if (search_.run(from.node, to.node, options, is_quick) != Outcome::found) continue;
            result.resize(first);
            for (const Step& step : search_.way_to(to.node))
                result.push_back({step.node, from.cost + step.cost});
        }
        return result;
    }

    [[nodiscard]] NavigationPath path_of(const Way& way) {
        NavigationPath path{PathStatus::found};
        path.waypoints.reserve(way.size());
        path.waypoints.push_back(waypoint_at(graph_, way[0].node, Move::none));
        for (std::size_t i = 1; i < way.size(); ++i) {
            graph_.for_each_move(way[i - 1].node, Direction::forwards, [&](Node next, float cost, Move move) {
                if (next != way[i].node) return;
                path.waypoints.push_back(waypoint_at(graph_, next, move));
                path.cost += cost;
            });
        }
        return path;
    }

    Graph& graph_;
    Node start_, goal_;
    std::size_t limit_;
    float distance_;
    CellSearch<Graph> search_;
    Flood<Graph> from_goal_;
    std::size_t spent_on_flood_ = 0;
};

}  // namespace karst::navigation
