#include <glm/trigonometric.hpp>
#include <numeric>

#include "navigation/brute_force.h"

namespace karst::test {
namespace {

/// The free space over a floor of smooth ground.
struct Room {
    double floor, ceiling;
    bool steep, rough;
};

/// The rooms on an upright line, by sampling the world's own surface.
std::vector<Room> rooms_on(const World& world, const Box& region, double x, double z, double steepest_deg,
                           double leeway) {
    const auto surface_at = [&](glm::dvec3 point) {
        return world.sample_surface(point).value_or(SurfaceSample());
    };
    std::vector<Room> rooms;
    double below = 1;
    for (int voxel = region.min.y - 2; voxel < region.max.y + 2; ++voxel) {
        const double y = voxel + 0.5;
        const double here = surface_at({x, y, z}).distance;
        const double crossing = y - here / (here - below);
        if (below >= 0 && here < 0 && !rooms.empty()) rooms.back().ceiling = crossing;
        if (below < 0 && here >= 0) {
            glm::dvec3 gradient(0);
            for (const double nudge : {-tiny, tiny}) {
                const glm::dvec3 point(x + nudge, std::clamp(crossing, y - 1 + tiny, y - tiny), z + nudge);
                gradient = glm::max(gradient, glm::dvec3(glm::abs(surface_at(point).gradient)));
            }
            const bool thin = surface_at({x, crossing - 0.75 + leeway, z}).distance >= 0;
            const bool steep = thin || glm::degrees(std::atan2(std::hypot(gradient.x, gradient.z),
                                                               gradient.y)) > steepest_deg;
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

/// The rooms in which the agent can stand, with its middle at an X and a Z.
std::vector<Room> standing_rooms(const World& world, const Box& region, const Agent& agent, glm::dvec3 at,
                                 double leeway) {
    // The lines through the box's corners, through the centres of voxels, and where the two kinds cross.
    const std::vector<double> corners{-agent.width / 2 + 0.02, agent.width / 2 - 0.02};
    std::vector<double> centers(static_cast<std::size_t>(std::ceil(agent.width)));
    std::iota(centers.begin(), centers.end(), (1 - std::ceil(agent.width)) / 2);
    std::vector<double> all = centers;
    all.insert(all.end(), corners.begin(), corners.end());
    const auto rooms_over = [&](const std::vector<double>& offsets) {
        std::vector<Room> found{{-no_cost, no_cost, true, false}};
        for (const double z : offsets) {
            for (const double x : offsets) {
                const std::vector<Room> line =
                    rooms_on(world, region, at.x + x, at.z + z, agent.steepest_deg + 5 * leeway, leeway);
                found = shared_rooms(found, line, agent.height - leeway, leeway);
            }
        }
        return found;
    };
    std::vector<Room> rooms = rooms_over(all);
    std::erase_if(rooms, [&](const Room& room) {
        const auto bears = [&](const Room& under) {
            return !under.steep && under.floor <= room.floor && under.floor >= room.floor - 0.75 - leeway &&
                   under.ceiling >= room.ceiling;
        };
        return room.steep || std::ranges::none_of(rooms_over(centers), bears) ||
               (agent.width <= 1 && std::ranges::none_of(rooms_over(corners), bears));
    });
    return rooms;
}

Move move_between(const Room& a, const Room& b, const Agent& agent, double leeway) {
    if (std::min(a.ceiling, b.ceiling) - std::max(a.floor, b.floor) < agent.height - leeway)
        return Move::none;
    const bool rough = a.rough || b.rough;
    const double ledge = std::abs(b.floor - a.floor) - leeway;
    const double slope = std::tan(glm::radians(agent.steepest_deg));
    if (rough && b.floor > a.floor && ledge > agent.step / 2 && ledge <= agent.jump) return Move::jump;
    if (ledge <= (rough ? agent.step : std::max(agent.step, slope))) return Move::walk;
    if (b.floor > a.floor) return ledge <= agent.jump ? Move::jump : Move::none;
    return ledge <= agent.drop.value_or(std::max(agent.step, agent.jump)) ? Move::drop : Move::none;
}

}  // namespace

BruteForce BruteForce::walking_smoothly(World& world, const Box& region, const Agent& agent, double leeway) {
    BruteForce graph;
    std::vector<Room> rooms;
    const double height = agent.height - leeway;
    const glm::ivec3 margin(static_cast<int>(agent.width) + 1);
    for_each_middle({region.min - margin, region.max + margin}, agent, [&](glm::dvec3 at) {
        for (const Room& room : standing_rooms(world, region, agent, at, leeway)) {
            graph.add({at.x, room.floor, at.z}, 1);
            rooms.push_back(room);
        }
    });
    for_each_pair(graph, [&](int from, int to, glm::dvec3 /*side*/) {
        graph.join(from, to, move_between(rooms[from], rooms[to], agent, leeway));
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

}  // namespace karst::test
