#include "navigation/brute_force.h"

#include <queue>

namespace karst::test {
namespace {

/// For a swimmer or a flier.
double cost_within(const Agent& agent, MaterialId id, const MaterialTable& materials) {
    const bool wet = materials[id].state == MatterState::liquid;
    if (id != air && materials[id].state == MatterState::solid) return no_cost;
    if (wet == (agent.locomotion == Locomotion::swim)) return cost_for(agent, id);
    return wet && agent.swims ? std::max(agent.swim_cost, cost_for(agent, id)) : no_cost;
}

}  // namespace

BruteForce BruteForce::floating(World& world, const Box& region, const Agent& agent) {
    const Volume voxels = must(world.volume(region));
    const MaterialTable& materials = world.scene().materials;
    const auto cost_in = [&](VoxelPos p) {
        return region.contains(p) ? cost_within(agent, voxels.get(p), materials) : no_cost;
    };
    BruteForce graph;
    const glm::ivec3 size = glm::ceil(glm::dvec3(agent.width, agent.height, agent.width));
    const glm::dvec3 to_middle(size.x / 2.0, 0, size.z / 2.0);
    const glm::ivec3 extent = region.max - region.min + 1;
    std::vector<int> cells(static_cast<std::size_t>(extent.x) * extent.y * extent.z, -1);
    const auto cell_at = [&](VoxelPos p) -> int& {
        const glm::ivec3 at = region.contains(p) ? p - region.min : extent - 1;
        return cells[(at.z * extent.y + at.y) * extent.x + at.x];
    };
    for_each_voxel(region, [&](VoxelPos corner) {
        double cost = 1;
        for_each_voxel({corner, corner + size}, [&](VoxelPos p) { cost = std::max(cost, cost_in(p)); });
        if (cost < no_cost) cell_at(corner) = graph.add(glm::dvec3(corner.vec()) + to_middle, cost);
    });
    for_each_voxel(region, [&](VoxelPos from) {
        if (cell_at(from) < 0) return;
        for_each_voxel(Box::cube(from - glm::ivec3(1), 3), [&](VoxelPos to) {
            bool fits = to != from;
            for_each_voxel(enclosing(Box::cube(from, 1), Box::cube(to, 1)),
                           [&](VoxelPos p) { fits = fits && cell_at(p) >= 0; });
            if (fits)
                graph.join(cell_at(from), cell_at(to),
                           agent.locomotion == Locomotion::swim ? Move::swim : Move::fly);
        });
    });
    return graph;
}

std::span<const int> BruteForce::column(double x, double z) const {
    const auto found = columns.find({x, z});
    return found == columns.end() ? std::span<const int>() : found->second;
}

int BruteForce::add(glm::dvec3 position, double cost) {
    const int cell = static_cast<int>(positions.size());
    columns[{position.x, position.z}].push_back(cell);
    positions.push_back(position);
    costs.push_back(cost);
    arcs.emplace_back();
    return cell;
}

void BruteForce::join(int from, int to, Move move) {
    if (move != Move::none)
        arcs[from].push_back(
            {to, glm::distance(positions[from], positions[to]) * (costs[from] + costs[to]) / 2, move});
}

Move BruteForce::move(int from, int to) const {
    const auto arc = std::ranges::find(arcs[from], to, &Arc::to);
    return arc == arcs[from].end() ? Move::none : arc->move;
}

int BruteForce::find(glm::dvec3 position) const {
    for (const int cell : column(position.x, position.z)) {
        if (std::abs(positions[cell].y - position.y) < 0.02) return cell;
    }
    return -1;
}

std::vector<double> BruteForce::costs_from(int start) const {
    std::vector<double> best(positions.size(), no_cost);
    std::priority_queue<std::pair<double, int>> queue;
    best[start] = 0;
    for (queue.emplace(0, start); !queue.empty();) {
        const auto [negated, cell] = queue.top();
        queue.pop();
        if (-negated > best[cell]) continue;
        for (const Arc& arc : arcs[cell]) {
            if (best[cell] + arc.cost >= best[arc.to]) continue;
            best[arc.to] = best[cell] + arc.cost;
            queue.emplace(-best[arc.to], arc.to);
        }
    }
    return best;
}

std::optional<double> BruteForce::cost_of(const NavigationPath& path) const {
    double total = 0;
    for (std::size_t i = 1; i < path.waypoints.size(); ++i) {
        const int from = find(path.waypoints[i - 1].position);
        if (from < 0) return std::nullopt;
        const auto arc = std::ranges::find(arcs[from], find(path.waypoints[i].position), &Arc::to);
        if (arc == arcs[from].end()) return std::nullopt;
        total += arc->cost;
    }
    return total;
}

}  // namespace karst::test
