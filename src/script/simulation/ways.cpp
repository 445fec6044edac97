#include "script/simulation/ways.h"

#include <glm/common.hpp>

#include "core/fail.h"

namespace karst::script {
namespace {

constexpr double read_chunk_work = 2e6, built_tile_work = 1e5, search_work = 1e6;

/// Only a wide agent is moved sideways to find room, since for a narrow one that could be through a wall.
std::optional<glm::dvec3> footing_near(Navigation& navigation, glm::dvec3 given) {
    const int cells = static_cast<int>(std::ceil(navigation.agent().width));
    const double middle = cells % 2 == 0 ? 1 : 0.5;
    const glm::dvec3 place = glm::floor(given) + glm::dvec3(middle, 0, middle);
    const auto fit = [&](double rise, int snap) -> std::optional<glm::dvec3> {
        const glm::dvec3 feet = place + glm::dvec3(0, rise, 0);
        const NavigationPath path = must(navigation.find_path(feet, feet, {.snap = snap}));
        return path ? std::optional(path.waypoints.front().position) : std::nullopt;
    };
    for (const double rise : {0, -1, 1, -2}) {
        if (const std::optional<glm::dvec3> found = fit(rise, 0)) return found;
    }
    return cells > 1 ? fit(0, cells / 2) : std::nullopt;
}

}  // namespace

Ways Ways::in_copy() {
    Ways ways;
    ways.asks_for_ground_ = true;
    return ways;
}

Result<NavigationPath> Ways::find(World& world, const Agent& agent, glm::dvec3 from, glm::dvec3 to,
                                  std::optional<int> limit, double& work) {
    return guarded([&] {
        if (!navigation_ || navigation_->agent() != agent) {
            NavigationOptions reading{.read_on_demand = true, .as_blocks = true};
            // An edit waits for the ground that it reads, which a `ChunkReader` cannot.
            if (asks_for_ground_)
                reading.before_read = [&world](ChunkPos chunk) { must(world.edit().get(voxel_at(chunk))); };
            navigation_ = must(Navigation::create(world, agent, reading));
        }
        const NavigationStats before = navigation_->stats();
        const std::optional<glm::dvec3> start = footing_near(*navigation_, from);
        const std::optional<glm::dvec3> goal = footing_near(*navigation_, to);
        SearchOptions options{.snap = 0};
        if (limit) options.limit = static_cast<std::size_t>(*limit);
        NavigationPath path = start && goal ? must(navigation_->find_path(*start, *goal, options))
                                            : NavigationPath{PathStatus::no_place};
        const NavigationStats after = navigation_->stats();
        work += search_work + read_chunk_work * static_cast<double>(after.chunks_read - before.chunks_read) +
                built_tile_work * static_cast<double>(after.tiles_built - before.tiles_built);
        return path;
    });
}

}  // namespace karst::script
