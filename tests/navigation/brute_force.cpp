#include "navigation/brute_force.h"

#include <cmath>
#include <glm/trigonometric.hpp>
#include <queue>

namespace karst::test {
namespace {

constexpr double no_cost = std::numeric_limits<double>::infinity();
constexpr double tiny = 1e-4;
constexpr std::array<glm::dvec3, 4> four_sides{{{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}}};

double cost_for(const Agent& agent, MaterialId id) {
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

/// Tests an agent's box against the boxes of voxels.
class BlockSpace {
public:
    BlockSpace(World& world, const Box& region, const Agent& agent)
        : voxels_(must(world.volume(region))), materials_(world.scene().materials), agent_(agent) {}

    /// Calls `visit(VoxelPos, MaterialId, double top)` for each obstacle that the agent meets anywhere
    /// between two places, within a range of heights.
    template <class Visit>
    void for_each_met(glm::dvec3 a, glm::dvec3 b, double low, double high, Visit visit) const {
        const double half = agent_.width / 2 - tiny;
        const glm::dvec3 min(std::min(a.x, b.x) - half, low + tiny, std::min(a.z, b.z) - half);
        const glm::dvec3 max(std::max(a.x, b.x) + half, high - tiny, std::max(a.z, b.z) + half);
        for_each_voxel({VoxelPos::from(glm::floor(min)), VoxelPos::from(glm::ceil(max))}, [&](VoxelPos p) {
            const MaterialId id = voxels_.get(p);
            if (id == air ||
                (materials_[id].state != MatterState::solid && cost_for(agent_, id) != Agent::forbidden))
                return;
            const ShapeBox whole;
            const bool shaped = materials_[id].shape == BlockShape::boxes;
            for (const ShapeBox& box : shaped ? std::span(materials_[id].boxes) : std::span(&whole, 1)) {
                const glm::dvec3 box_min = glm::dvec3(p.vec()) + glm::dvec3(box.min);
                const glm::dvec3 box_max = glm::dvec3(p.vec()) + glm::dvec3(box.max);
                if (glm::all(glm::lessThan(box_min, max)) && glm::all(glm::lessThan(min, box_max)))
                    visit(p, id, box_max.y);
            }
        });
    }

    [[nodiscard]] bool fits(glm::dvec3 a, glm::dvec3 b, double soles) const {
        bool free = true;
        for_each_met(a, b, soles, soles + agent_.height, [&](VoxelPos, MaterialId, double) { free = false; });
        return free;
    }

    /// The cost of resting at this height. It is 0 if nothing is under the agent.
    [[nodiscard]] double rest_cost(glm::dvec3 a, glm::dvec3 b, double soles) const {
        double cost = 0;
        for_each_met(a, b, soles - 0.1, soles, [&](VoxelPos p, MaterialId id, double /*top*/) {
            cost = std::max(cost, cost_for(agent_, id));
            for (p.y = static_cast<int>(std::floor(soles)); p.y < soles + agent_.height; ++p.y) {
                const MaterialId inside = voxels_.get(p);
                if (materials_[inside].state != MatterState::solid)
                    cost = std::max(cost, cost_for(agent_, inside));
            }
            const double waterline = soles + agent_.wade.value_or(0.6 * agent_.height);
            p.y = static_cast<int>(std::floor(waterline));
            if (voxels_.liquid(p, materials_).fill() > waterline - p.y) cost = no_cost;
        });
        return cost;
    }

    [[nodiscard]] Move move(glm::dvec3 a, glm::dvec3 b) const {
        const glm::dvec3 side(b.x - a.x, 0, b.z - a.z);
        // Each quarter of the way has a floor: the lowest with room for the agent at the level of the higher
        // end.
        std::vector<double> floors{a.y};
        for (int quarter = 0; quarter < 4; ++quarter) {
            const glm::dvec3 from = a + side * (quarter / 4.0);
            const glm::dvec3 to = a + side * ((quarter + 1) / 4.0);
            double floor = std::max(a.y, b.y);
            while (floor < a.y + 4 && !fits(from, to, floor)) floor += 0.5;
            while (floor > a.y - 8 && fits(from, to, floor - 0.5)) floor -= 0.5;
            if (rest_cost(from, to, floor) == no_cost) return Move::none;
            floors.push_back(floor);
        }
        floors.push_back(b.y);
        const double top = std::ranges::max(floors);
        double rise = 0;
        double fall = 0;
        for (std::size_t i = 0; i < floors.size(); ++i) {
            const glm::dvec3 at = a + side * std::min(static_cast<double>(i) / 4, 1.0);
            const glm::dvec3 before = i == 0 || i == 5 ? at : at - side / 4.0;
            for (double y = floors[i]; y <= top; y += 0.5) {
                if (!fits(before, at, y)) return Move::none;
            }
            if (i == 0) continue;
            rise = std::max(rise, floors[i] - floors[i - 1]);
            fall = std::max(fall, floors[i - 1] - floors[i]);
        }
        const double bottom = std::ranges::min(floors);
        const bool dips = bottom < std::min(a.y, b.y);
        const double drop = agent_.drop.value_or(std::max(agent_.step, agent_.jump));
        if (fall > agent_.step && top - (dips ? bottom : b.y) > drop) return Move::none;
        if (rise > agent_.step || (rise > 0 && !has_tread(a, side)))
            return top - (dips ? bottom : a.y) <= agent_.jump ? Move::jump : Move::none;
        return fall > agent_.step ? Move::drop : Move::walk;
    }

private:
    [[nodiscard]] bool has_tread(glm::dvec3 from, glm::dvec3 side) const {
        double ceiling = from.y + agent_.step + agent_.height;
        for_each_met(from, from, from.y, ceiling,
                     [&](VoxelPos p, MaterialId, double) { ceiling = std::min<double>(ceiling, p.y); });
        return agent_.tread <= 1 ||
               fits(from + 2.0 * side, from + std::ceil(agent_.tread) * side, ceiling - agent_.height);
    }

    Volume voxels_;
    const MaterialTable& materials_;
    const Agent& agent_;
};

/// The free space over a floor of smooth ground.
struct Room {
    double floor, ceiling;
    bool steep, rough;
};

/// The rooms on an upright line, by sampling the world's own surface.
std::vector<Room> rooms_on(const World& world, const Box& region, double x, double z, double steepest_deg) {
    std::vector<Room> rooms;
    double below = 1;
    for (double y = region.min.y - 1.5; y < region.max.y + 2; ++y) {
        const double here = world.sample_surface({x, y, z}).value().distance;
        const double crossing = y - here / (here - below);
        if (below >= 0 && here < 0 && !rooms.empty()) rooms.back().ceiling = crossing;
        if (below < 0 && here >= 0) {
            glm::dvec3 gradient(0);
            for (const double nudge : {-tiny, tiny}) {
                const glm::dvec3 point(x + nudge, std::clamp(crossing, y - 1 + tiny, y - tiny), z + nudge);
                gradient =
                    glm::max(gradient, glm::dvec3(glm::abs(world.sample_surface(point).value().gradient)));
            }
            const bool steep =
                glm::degrees(std::atan2(std::hypot(gradient.x, gradient.z), gradient.y)) > steepest_deg;
            rooms.push_back({crossing, no_cost, steep, steep});
        }
        below = here;
    }
    rooms.insert(rooms.begin(), {-no_cost, rooms.empty() ? no_cost : region.min.y - 1.0, true, false});
    return rooms;
}

std::vector<Room> shared_rooms(const std::vector<Room>& some, const std::vector<Room>& others, double height,
                               double leeway) {
    std::vector<Room> shared;
    for (const Room& a : some) {
        for (const Room& b : others) {
            Room both{std::max(a.floor, b.floor), std::min(a.ceiling, b.ceiling),
                      (a.floor > b.floor ? a : b).steep, a.rough || b.rough};
            if (std::abs(a.floor - b.floor) < std::abs(leeway))
                both.steep = leeway > 0 ? a.steep && b.steep : a.steep || b.steep;
            if (both.ceiling - both.floor >= height) shared.push_back(both);
        }
    }
    return shared;
}

}  // namespace

BruteForce BruteForce::walking(World& world, const Box& region, const Agent& agent) {
    const BlockSpace space(world, region, agent);
    BruteForce graph;
    const glm::ivec3 margin(static_cast<int>(agent.width) + 1);
    for_each_middle({region.min - margin, region.max + margin}, agent, [&](glm::dvec3 at) {
        for (at.y = region.min.y; at.y <= region.max.y; at.y += 0.5) {
            const double cost = space.rest_cost(at, at, at.y);
            if (cost > 0 && cost < no_cost && space.fits(at, at, at.y)) graph.add(at, cost);
        }
    });
    for_each_pair(graph, [&](int from, int to, glm::dvec3 /*side*/) {
        if (std::abs(graph.positions[from].y - graph.positions[to].y) < 7)
            graph.join(from, to, space.move(graph.positions[from], graph.positions[to]));
    });
    join_across_squares(graph, [&](int a, int b, int left, int right) {
        const auto y = [&](int cell) { return graph.positions[cell].y; };
        const double top = std::max(y(a), y(b));
        return std::abs(y(a) - y(b)) <= agent.step && std::max(y(left), y(right)) <= top &&
               space.fits(graph.positions[a], graph.positions[b], top);
    });
    return graph;
}

BruteForce BruteForce::walking_smoothly(World& world, const Box& region, const Agent& agent, double leeway) {
    BruteForce graph;
    std::vector<Room> rooms;
    const double height = agent.height - leeway;
    const double steepest_deg = agent.steepest_deg + 5 * leeway;
    const glm::ivec3 margin(static_cast<int>(agent.width) + 1);
    for_each_middle({region.min - margin, region.max + margin}, agent, [&](glm::dvec3 at) {
        // Under the box's corners, and wherever its sides and the lines of voxels' centres cross.
        std::vector<double> offsets{-agent.width / 2 + 0.02, agent.width / 2 - 0.02};
        const double count = std::ceil(agent.width);
        for (double offset = (1 - count) / 2; offset < count / 2; ++offset) offsets.push_back(offset);
        std::vector<Room> found{{-no_cost, no_cost, true, false}};
        for (const double z : offsets) {
            for (const double x : offsets)
                found = shared_rooms(found, rooms_on(world, region, at.x + x, at.z + z, steepest_deg), height,
                                     leeway);
        }
        for (const Room& room : found) {
            if (room.steep) continue;
            graph.add({at.x, room.floor, at.z}, 1);
            rooms.push_back(room);
        }
    });
    const double slope = std::tan(glm::radians(agent.steepest_deg));
    for_each_pair(graph, [&](int from, int to, glm::dvec3 /*side*/) {
        const Room& a = rooms[from];
        const Room& b = rooms[to];
        if (std::min(a.ceiling, b.ceiling) - std::max(a.floor, b.floor) < height) return;
        const double ledge = std::abs(b.floor - a.floor) - leeway;
        if (ledge <= (a.rough || b.rough ? agent.step : std::max(agent.step, slope))) {
            graph.join(from, to, Move::walk);
        } else if (ledge <= (b.floor > a.floor ? agent.jump : agent.drop.value())) {
            graph.join(from, to, b.floor > a.floor ? Move::jump : Move::drop);
        }
    });
    join_across_squares(graph, [&](int a, int b, int left, int right) {
        Room all = rooms[a];
        for (const int i : {b, left, right})
            all = {std::max(all.floor, rooms[i].floor), std::min(all.ceiling, rooms[i].ceiling), false,
                   all.rough || rooms[i].rough};
        const bool is_level = all.floor <= std::max(rooms[a].floor, rooms[b].floor) + std::max(leeway, 0.0) &&
                              std::abs(rooms[a].floor - rooms[b].floor) <= agent.step + leeway;
        return all.ceiling - all.floor >= height && (is_level || !all.rough);
    });
    return graph;
}

BruteForce BruteForce::floating(World& world, const Box& region, const Agent& agent) {
    const Volume voxels = must(world.volume(region));
    const MaterialTable& materials = world.scene().materials;
    const auto cost_in = [&](VoxelPos p) {
        const MaterialId id = voxels.get(p);
        const bool wet = materials[id].state == MatterState::liquid;
        if (!region.contains(p) || (id != air && materials[id].state == MatterState::solid)) return no_cost;
        if (wet == (agent.locomotion == Locomotion::swim)) return cost_for(agent, id);
        return wet && agent.swims ? std::max(agent.swim_cost, cost_for(agent, id)) : no_cost;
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

std::optional<double> BruteForce::cost_of(const Path& path) const {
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
