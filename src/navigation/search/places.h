// Between the host's positions and a graph's nodes.
#pragma once

#include <glm/geometric.hpp>

#include "karst/navigation/path.h"
#include "navigation/ground/ground.h"
#include "navigation/search/node_table.h"
#include "voxel/cells.h"

namespace karst::navigation {

/// The cell of `Waypoint::cell`, for an agent whose soles are at a position.
[[nodiscard]] inline VoxelPos cell_at(glm::dvec3 position, double center) {
    return VoxelPos::from(glm::floor(position + glm::dvec3(0.5 - center, 0.5, 0.5 - center)));
}

/// A node near a position, or else why there is none.
struct Place {
    Node node = no_node;
    PathStatus otherwise = PathStatus::found;
};

/// The nearest node that is at most `snap` columns away, and less than `snap + 1` above or below.
template <class Graph>
[[nodiscard]] Place nearest_place(Graph& graph, glm::dvec3 position, int snap, std::size_t limit) {
    const VoxelPos cell = cell_at(position, graph.rules().center());
    Place place;
    double nearest = std::numeric_limits<double>::infinity();
    std::vector<Node> nodes;
    // Most positions are on the ground, so it looks in ever larger cubes, until none outside can be nearer.
    for (int radius = 0;; radius = std::min(2 * radius + 1, snap)) {
        const Box cube = grown(Box::cube(cell, 1), glm::ivec3(radius, radius + 2, radius));
        nodes.clear();
        for_each_voxel({cube.min, {cube.max.x, cube.min.y + 1, cube.max.z}}, [&](VoxelPos bottom) {
            if (radius == 0 || graph.spent() <= limit)
                graph.add_nodes_in({bottom, {bottom.x + 1, cube.max.y, bottom.z + 1}}, nodes);
        });
        if (radius > 0 && graph.spent() > limit) return {.otherwise = PathStatus::limit_reached};
        for (const Node node : nodes) {
            const glm::dvec3 offset = graph.position(node) - position;
            if (std::abs(offset.y) >= snap + 1 || glm::length(offset) >= nearest) continue;
            nearest = glm::length(offset);
            place.node = node;
        }
        if (radius == snap || nearest <= radius + 0.5) break;
    }
    if (place.node != no_node) return place;
    place.otherwise = PathStatus::no_place;
    const Box needed = graph.rules().voxels_around(grown(Box::cube(cell, 1), snap));
    for_each_cell(intersection(needed, Box::world()), chunk_side, [&](VoxelPos corner) {
        if (!graph.reader().chunk(chunk_of(corner))) place.otherwise = PathStatus::unloaded;
    });
    return place;
}

template <class Graph>
[[nodiscard]] Waypoint waypoint_at(const Graph& graph, Node node, Move move) {
    const glm::dvec3 position = graph.position(node);
    return {cell_at(position, graph.rules().center()), position, move};
}

}  // namespace karst::navigation
