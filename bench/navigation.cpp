// Navigation: the repair after a dig, long ways, and a crowd that follows a player.
#include <cmath>
#include <numbers>
#include <queue>
#include <random>

#include "benchmarks.h"
#include "karst/world/world.h"
#include "navigation_recast.h"
#include "voxel/cells.h"

namespace karst::bench {
namespace {

/// Rolling hills, with outcrops of rock that must be walked round.
World rocky_hills() {
    const field::Field hills = 22 * field::noise2({.size = 160, .octaves = 3});
    const field::Field rocks =
        8 * field::smoothstep(0.2, 0.22, field::noise2({.size = 70, .octaves = 2, .seed = 1}));
    Scene scene;
    scene.shape = field::heightfield(hills + rocks).as(must(scene.materials.add({.name = "stone"})));
    return must(World::create(scene, {.trees = false}));
}

/// The feet of one who stands on top of a column.
glm::dvec3 on_top(const Volume& voxels, int x, int z) {
    int y = 40;
    while (y > -60 && voxels.get({x, y - 1, z}) == air) --y;
    return {x + 0.5, y, z + 0.5};
}

/// A* as a textbook has it, for the default agent, on a dense array of the heights of a world with no
/// overhangs.
class PlainAStar {
public:
    PlainAStar(const Volume& voxels, int side) : side_(side), cells_(static_cast<std::size_t>(side) * side) {
        for (int z = 0; z < side; ++z) {
            for (int x = 0; x < side; ++x) {
                const bool is_rim = std::min(x, z) == 0 || std::max(x, z) == side - 1;
                cells_[z * side + x].height = is_rim ? 1000 : static_cast<int>(on_top(voxels, x, z).y);
            }
        }
    }

    /// Empty if there is no way.
    std::vector<glm::dvec3> find(glm::dvec3 from, glm::dvec3 to) {
        const int start = index_of(from);
        const int goal = index_of(to);
        round_ += 2;
        open_ = {};
        goal_ = glm::ivec3(to);
        reach(start, start, 0);
        while (!open_.empty() && open_.top().second != goal) {
            const int index = open_.top().second;
            open_.pop();
            if (std::exchange(cells_[index].round, round_ + 1) == round_) expand(index);
        }
        std::vector<glm::dvec3> way;
        for (int index = goal; !open_.empty() && (way.empty() || way.back() != from);
             index = cells_[index].parent)
            way.emplace_back(glm::dvec3(cell_of(index)) + glm::dvec3(0.5, 0, 0.5));
        return way;
    }

private:
    struct Cell {
        int height = 0, round = 0, parent = 0;
        float cost = 0;
    };

    [[nodiscard]] int index_of(glm::dvec3 p) const {
        return static_cast<int>(p.z) * side_ + static_cast<int>(p.x);
    }
    [[nodiscard]] glm::ivec3 cell_of(int index) const {
        return {index % side_, cells_[index].height, index / side_};
    }
    [[nodiscard]] bool steps(int a, int b) const {
        return std::abs(cells_[a].height - cells_[b].height) <= 1;
    }

    void reach(int index, int parent, float cost) {
        Cell& cell = cells_[index];
        if (cell.round > round_ || (cell.round == round_ && cell.cost <= cost)) return;
        cell = {cell.height, round_, parent, cost};
        const glm::vec3 gap = glm::abs(cell_of(index) - goal_);
        const float level =
            std::max(gap.x, gap.z) + (std::numbers::sqrt2_v<float> - 1) * std::min(gap.x, gap.z);
        open_.emplace(cost + std::sqrt(level * level + gap.y * gap.y), index);
    }

    void expand(int index) {
        const Cell& cell = cells_[index];
        const auto move = [&](int next, int axes) {
            const int rise = std::abs(cells_[next].height - cell.height);
            reach(next, index, cell.cost + std::sqrt(static_cast<float>(axes + rise)));
        };
        for (const int next : {index - 1, index + 1, index - side_, index + side_}) {
            if (steps(index, next)) move(next, 1);
        }
        for (const int left : {index - 1, index + 1}) {
            for (const int right : {index - side_, index + side_}) {
                const int next = left + right - index;
                if (steps(index, left) && steps(index, right) && steps(left, next) && steps(right, next) &&
                    steps(index, next) &&
                    std::max(cells_[left].height, cells_[right].height) <=
                        std::max(cell.height, cells_[next].height))
                    move(next, 2);
            }
        }
    }

    int side_, round_ = 0;
    std::vector<Cell> cells_;
    glm::ivec3 goal_{0};
    std::priority_queue<std::pair<float, int>, std::vector<std::pair<float, int>>, std::greater<>> open_;
};

double length_of(std::span<const glm::dvec3> way) {
    double length = 0;
    for (std::size_t i = 1; i < way.size(); ++i) length += glm::distance(way[i - 1], way[i]);
    return length;
}

/// Creatures who follow a player on a walk. They are points that go where they are steered, so
/// that only navigation is timed.
class Chase {
public:
    Chase(World& world, const Volume& voxels, int count)
        : voxels_(voxels), navigation_(must(Navigation::create(world))), followers_(count) {
        const NavigationView view = must(navigation_.view({0, 0, 0}));
        route_ = must(view.find_path(on_top(voxels, -60, 0), on_top(voxels, 60, 0))).waypoints;
        require(!route_.empty(), "the player has no way");
        field_ = must(view.flow_field(route_[0].position));
        std::mt19937 random(1);
        const auto near = [&](int middle) { return middle + static_cast<int>(random() % 100) - 50; };
        while (std::ssize(starts_) < count) {
            const int x = near(-60);
            const glm::dvec3 place = on_top(voxels, x, near(0));
            if (field_.cost_from(place).value_or(100) < 50) starts_.push_back(place);
        }
    }

    /// Over 20 seconds of play, in which all walk at 4.3 voxels a second.
    double seconds_a_frame() {
        constexpr int frame_count = 1200;
        constexpr double frame_seconds = 1.0 / 60;
        constexpr double stride = 4.3 * frame_seconds;
        std::vector<glm::dvec3> places = starts_;
        std::vector<Steering> steerings(places.size());
        std::size_t at = route_.size();
        double seconds = 0;
        for (int frame = 0; frame < frame_count; ++frame) {
            const std::size_t now = std::min(static_cast<std::size_t>(frame * stride), route_.size() - 1);
            seconds += seconds_for([&] {
                const NavigationView view = must(navigation_.view(route_[now].position));
                if (std::exchange(at, now) != now) field_ = must(view.flow_field(route_[now].position));
                for (std::size_t i = 0; i < places.size(); ++i)
                    steerings[i] = followers_[i].steer(field_, places[i], frame_seconds);
            });
            for (std::size_t i = 0; i < places.size(); ++i) walk(places[i], stride * steerings[i].direction);
        }
        const auto is_close = [&](glm::dvec3 place) { return field_.cost_from(place).has_value(); };
        require(std::ranges::all_of(places, is_close), "a creature has been left behind");
        return seconds / frame_count;
    }

private:
    void walk(glm::dvec3& place, glm::dvec3 way) const {
        glm::dvec3 next = place + way;
        const auto is_solid = [&](double rise) {
            return voxels_.get(VoxelPos::from(glm::floor(next + glm::dvec3(0, rise, 0)))) != air;
        };
        if (is_solid(1)) return;
        if (is_solid(0)) ++next.y;
        while (!is_solid(-1)) --next.y;
        place = next;
    }

    const Volume& voxels_;
    Navigation navigation_;
    std::vector<Waypoint> route_;
    std::vector<glm::dvec3> starts_;
    std::vector<FlowFollower> followers_;
    FlowField field_;
};

/// Recast gets this many cells across a voxel.
Row path_dig(int cells_in_voxel) {
    constexpr int radius = 8;
    constexpr int rounds = 11;
    constexpr int digs_in_a_round = 12;
    const Box region{{-240, -96, -240}, {240, 96, 240}};
    World world = rocky_hills();
    must(world.add_loader({glm::dvec3(0), 256, 8}));
    world.wait();
    Volume voxels = must(world.volume(region));
    Navigation navigation = must(Navigation::create(world));
    must(must(navigation.view({0, 0, 0})).prepare(region));
    RecastMesh recast(navigation.agent(), cells_in_voxel);
    recast.rebuild(voxels, grown(region, -17));
    ChangeCursor feed = world.follow();

    std::array<std::vector<double>, 2> seconds{std::vector<double>(rounds), std::vector<double>(rounds)};
    int meshed = 0;
    for (int dig = 0; dig < rounds * digs_in_a_round; ++dig) {
        // The steps are odd, so that the holes lie anyhow on both grids of tiles.
        const int x = dig % digs_in_a_round * 35 - 200 + dig / digs_in_a_round;
        const int z = dig / digs_in_a_round * 37 - 200 + dig % digs_in_a_round * 3;
        const glm::dvec3 center = on_top(voxels, x, z);
        Edit edit = world.edit();
        must(edit.carve(field::sphere(radius).translate(center)));
        must(world.commit(edit));
        const std::shared_ptr<const Change> change = feed.read().at(0);
        change->apply_to(voxels);
        Box hole;
        for (const Box& box : change->boxes()) hole = enclosing(hole, box);

        const NavigationStats before = navigation.stats();
        seconds[0][dig / digs_in_a_round] += thread_seconds_for(
            [&] { must(must(navigation.view(center)).prepare(grown(hole, glm::ivec3(1, 6, 1)))); });
        seconds[1][dig / digs_in_a_round] += recast.rebuild(voxels, hole);

        must(must(navigation.view(center)).prepare(grown(hole, 24)));
        const glm::dvec3 bottom = on_top(voxels, x, z);
        const NavigationStats after = navigation.stats();
        require(after.tiles_built - before.tiles_built == after.tiles_outdated - before.tiles_outdated,
                "Karst has not repaired all");
        require(bottom.y < center.y - 6 &&
                    must(navigation.find_path(bottom, bottom + glm::dvec3(2, 0, 0), {.snap = 1})),
                "Karst has no way across the bottom of the hole");
        const std::optional<double> floor = recast.height_near(bottom);
        meshed += floor && std::abs(*floor - bottom.y) <= 2 ? 1 : 0;
    }
    // Recast leaves out a floor that is cut off and has under 64 cells, and its mesh only roughly follows a
    // pit.
    require(10 * meshed > 9 * rounds * digs_in_a_round, "Recast's mesh lacks the holes");
    return time_row(in_ms, Timing::of(seconds[0]).times(1.0 / digs_in_a_round), "Recast",
                    Timing::of(seconds[1]).times(1.0 / digs_in_a_round));
}

/// With `cold`, Karst begins each round with no tiles.
Row path_find(bool cold) {
    constexpr int side = 1280;
    constexpr int way_count = 12;
    World world = rocky_hills();
    must(world.add_loader({glm::ivec3(side / 2, 0, side / 2), side / 2, side / chunk_side}));
    world.wait();
    const Volume voxels = must(world.volume({{0, -64, 0}, {side, 64, side}}));
    PlainAStar plain(voxels, side);
    // Through the middle in all directions, between ends that are 900 apart.
    std::vector<std::array<glm::dvec3, 2>> ends;
    std::vector<double> best;
    for (double angle = 0; ends.size() < way_count; angle += 0.61) {
        const glm::ivec2 arm(450 * std::cos(angle), 450 * std::sin(angle));
        const std::array pair{on_top(voxels, side / 2 - arm.x, side / 2 - arm.y),
                              on_top(voxels, side / 2 + arm.x, side / 2 + arm.y)};
        const double length = length_of(plain.find(pair[0], pair[1]));
        if (length == 0) continue;
        ends.push_back(pair);
        best.push_back(length);
    }

    const auto fresh_view = [&] { return must(must(Navigation::create(world)).view(ends[0][0])); };
    NavigationView view = fresh_view();
    const auto ours = [&] {
        for (std::size_t i = 0; i < ends.size(); ++i) {
            const NavigationPath path = must(view.find_path(ends[i][0], ends[i][1]));
            require(path && path.cost > 0.999 * best[i] && path.cost <= 1.1 * best[i],
                    "Karst's way is not within 10% of the best");
        }
    };
    const auto theirs = [&] {
        for (const auto& [from, to] : ends) require(!plain.find(from, to).empty(), "plain A* has lost a way");
    };
    const std::vector<Timing> timings = race({ours, theirs}, [&](std::size_t contender) {
        if (cold && contender == 0) view = fresh_view();
    });
    return time_row(in_ms, timings[0].times(1.0 / way_count), "plain A*", timings[1].times(1.0 / way_count));
}

Row path_crowd() {
    World world = rocky_hills();
    must(world.add_loader({glm::dvec3(0), 192, 6}));
    world.wait();
    const Volume voxels = must(world.volume({{-192, -64, -192}, {192, 64, 192}}));
    std::array chases{Chase(world, voxels, 1000), Chase(world, voxels, 100)};
    std::array<std::vector<double>, 2> seconds;
    for (int turn = 0; turn < 2 * 11; ++turn) seconds[turn % 2].push_back(chases[turn % 2].seconds_a_frame());
    return time_row(in_ms, Timing::of(seconds[0]), "100 creatures", Timing::of(seconds[1]));
}

}  // namespace

void add_navigation(Benchmarks& all) {
    all.insert(all.end(), {{"path/dig", [] { return path_dig(3); }},
                           {"path/dig-coarse", [] { return path_dig(1); }},
                           {"path/find", [] { return path_find(false); }},
                           {"path/find-cold", [] { return path_find(true); }},
                           {"path/crowd", path_crowd}});
}

}  // namespace karst::bench
