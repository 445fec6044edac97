// The queries of a view. Each checks its input, and then runs on the kind of graph that suits the agent.
#include "core/ranges.h"
#include "karst/navigation/navigation.h"
#include "navigation/flow_cells.h"
#include "navigation/search/path_finder.h"

namespace karst {
namespace {

using namespace navigation;

constexpr int furthest_snap = 128;

/// Returns `query(graph)`, or the error that it throws.
template <class Query>
auto with_graph(const Ground& ground, const Query& query) {
    return guarded([&] {
        if (ground.rules->walks()) {
            WalkGraph graph(ground);
            return query(graph);
        }
        SpaceGraph graph(ground);
        return query(graph);
    });
}

/// The snap of a query, once its options have been checked. It throws if they are out of range.
int checked_snap(std::optional<int> snap, std::size_t limit, const Rules& rules) {
    must(Ranges()("snap", snap.value_or(0), 0, furthest_snap)("limit", static_cast<double>(limit), 1, 1 << 30)
             .result());
    return snap.value_or(std::max(static_cast<int>(std::ceil(rules.agent.height)), 2));
}

void require_in_world(std::string_view name, glm::dvec3 position) {
    must(Ranges()(name, position, world_limit).result());
}

}  // namespace

Result<NavigationPath> NavigationView::find_path(glm::dvec3 from, glm::dvec3 to,
                                                 const SearchOptions& options) const {
    return with_graph(*ground_, [&](auto& graph) -> NavigationPath {
        require_in_world("a coordinate of the start", from);
        require_in_world("a coordinate of the goal", to);
        const int snap = checked_snap(options.snap, options.limit, graph.rules());
        const Place start = nearest_place(graph, from, snap, options.limit);
        const Place goal = nearest_place(graph, to, snap, options.limit);
        if (start.node != no_node && goal.node != no_node)
            return PathFinder(graph, start.node, goal.node, options.limit).find(options.exact);
        if (start.otherwise == PathStatus::no_place || goal.otherwise == PathStatus::no_place)
            return {PathStatus::no_place};
        return {start.node == no_node ? start.otherwise : goal.otherwise};
    });
}

Result<FlowField> NavigationView::flow_field(glm::dvec3 goal, const FlowFieldOptions& options) const {
    return flow_field(std::span(&goal, 1), options);
}

Result<FlowField> NavigationView::flow_field(std::span<const glm::dvec3> goals,
                                             const FlowFieldOptions& options) const {
    return with_graph(*ground_, [&](auto& graph) {
        const int snap = checked_snap(options.snap, options.limit, graph.rules());
        must(check_range("range", options.range, 0, std::numeric_limits<double>::infinity()));
        FlowCells field{ground_->rules};
        std::vector<Node> nodes;
        for (const glm::dvec3 goal : goals) {
            require_in_world("a coordinate of a goal", goal);
            const Place place = nearest_place(graph, goal, snap, options.limit);
            if (place.node != no_node) {
                nodes.push_back(place.node);
            } else if (place.otherwise != PathStatus::no_place) {
                field.outside = place.otherwise;
            }
        }
        if (nodes.empty() && field.outside == PathStatus::no_way) field.outside = PathStatus::no_place;
        FlowSpreader(graph, field).run(nodes, options.range, options.limit);
        return FlowField(std::make_shared<const FlowCells>(std::move(field)));
    });
}

Result<bool> NavigationView::can_follow(std::span<const Waypoint> waypoints) const {
    return with_graph(*ground_, [&](auto& graph) {
        if (waypoints.empty()) return false;
        require_in_world("a coordinate of the first waypoint", waypoints[0].position);
        Node node = nearest_place(graph, waypoints[0].position, 0, SearchOptions().limit).node;
        for (const Waypoint& waypoint : waypoints.subspan(1)) {
            if (node == no_node) break;
            // The floor may have moved a little, as the surface of a lake does.
            graph.for_each_move(
                std::exchange(node, no_node), Direction::forwards, [&](Node next, float /*cost*/, Move move) {
                    const double offset = glm::distance(graph.position(next), waypoint.position);
                    if (move == waypoint.move && offset < 0.5) node = next;
                });
        }
        return node != no_node;
    });
}

Result<> NavigationView::prepare(const Box& region, JobSystem* jobs) const {
    const Box cells = intersection(region, Box::world());
    if (cells.empty()) return {};
    const Box tiles = TileGrid(*ground_->rules).meeting(cells);
    if (voxel_count(tiles) > 1 << 20)
        return fail(ErrorCode::too_large, "the region meets more than 2^20 tiles");
    // A job takes the tiles of one chunk's columns, so that few chunks are read on demand by two.
    constexpr int batch = chunk_side / TileGrid::side;
    std::vector<Box> batches;
    for_each_cell(tiles, batch,
                  [&](VoxelPos corner) { batches.push_back(intersection(Box::cube(corner, batch), tiles)); });
    return guarded([&] {
        parallel_for(jobs, batches.size(), [&](std::size_t i) {
            GroundReader reader(*ground_);
            for_each_voxel(batches[i], [&](VoxelPos tile) {
                if (reader.rules().walks()) {
                    static_cast<void>(reader.walk_tile(tile.vec())->costs_to_exits());
                } else {
                    static_cast<void>(reader.space_tile(tile.vec()));
                }
            });
        });
    });
}

}  // namespace karst
