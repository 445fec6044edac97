// What a collapse costs in a game's frame: a dig that brings nothing down, and a tower that falls.
#include "karst/physics/collapse.h"

#include <array>

#include "benchmarks.h"
#include "karst/world/world.h"

namespace karst::bench {
namespace {

constexpr int collapse_rounds = 11;

/// A world of stone that is loaded for 320 voxels around the origin.
struct CollapseSite {
    explicit CollapseSite(const field::Shape& ground)
        : world(must(World::create(stone_scene(ground), {.trees = false}))),
          physics(must(Physics::create(world))),
          collapse(must(Collapse::create(physics))) {
        must(world.add_loader({glm::dvec3(0), 320, 10}));
        world.wait();
    }

    static Scene stone_scene(const field::Shape& ground) {
        Scene scene;
        scene.shape = ground.as(must(scene.materials.add({.name = "stone"})));
        scene.voxel_size = 0.25;
        return scene;
    }

    void dig(const field::Shape& shape) {
        Edit edit = world.edit();
        must(edit.carve(shape));
        must(world.commit(edit));
        world.update();
    }

    World world;
    Physics physics;
    Collapse collapse;
};

Row collapse_dig() {
    constexpr int digs = 16;
    CollapseSite site(field::heightfield(6 * field::noise2({.size = 48, .octaves = 2})));
    std::array<std::vector<double>, 2> seconds;
    for (int round = 0; round < collapse_rounds; ++round) {
        std::array<double, 2> sums{};
        for (int i = 0; i < digs; ++i) {
            const glm::dvec3 center(13 * i - 100, i % 2 == 0 ? -2 : -30, 17 * round - 90);
            sums[1] += thread_seconds_for([&] { site.dig(field::sphere(3).translate(center)); });
            sums[0] += thread_seconds_for([&] { must(site.collapse.update()); });
            require(!site.collapse.busy(), "an ordinary dig was not decided at once");
        }
        for (int side = 0; side < 2; ++side) seconds[side].push_back(sums[side] / digs);
    }
    return time_row(in_ms, Timing::of(seconds[0]), "the dig itself", Timing::of(seconds[1]));
}

field::Shape hollow_tower(double side) {
    return field::subtract(field::box(side, 4 * side, side), field::box(side - 8, 4 * side - 8, side - 8));
}

/// Cuts the tower loose, and puts it back afterwards.
double longest_update(CollapseSite& site, double side) {
    site.dig(field::box(side, 2, side).translate(0, 1, 0));
    double longest = 0;
    while (site.collapse.busy())
        longest = std::max(longest, thread_seconds_for([&] { must(site.collapse.update()); }));
    require(site.physics.bodies().size() == 1, "the tower has not come loose");
    must(site.world.undo());
    must(site.collapse.update());
    return longest;
}

Row collapse_tower() {
    CollapseSite large(field::union_of({field::plane(0), hollow_tower(120)}));
    CollapseSite small(field::union_of({field::plane(0), hollow_tower(40)}));
    std::array<std::vector<double>, 2> seconds;
    for (int round = 0; round < collapse_rounds; ++round) {
        seconds[0].push_back(longest_update(large, 120));
        seconds[1].push_back(longest_update(small, 40));
    }
    return time_row(in_ms, Timing::of(seconds[0]), "a tower of a tenth as many voxels",
                    Timing::of(seconds[1]));
}

}  // namespace

void add_collapses(Benchmarks& all) {
    all.insert(all.end(), {{"collapse/dig", collapse_dig}, {"collapse/tower", collapse_tower}});
}

}  // namespace karst::bench
