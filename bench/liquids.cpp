// A step of a breach beside lakes of two sizes, and a dam that breaks against a dense automaton.
#include "karst/liquid/liquids.h"
#include "benchmarks.h"
#include "karst/world/world.h"
#include "liquid/dense_flow.h"

namespace karst::bench {
namespace {

constexpr MaterialId basin_rock = 1, basin_water = 2;

field::Shape filling(const Box& box, MaterialId id) {
    const glm::dvec3 size(box.size());
    return field::box(size.x, size.y, size.z).translate(glm::dvec3(box.min.vec()) + size / 2.0).as(id);
}

/// Hollows in solid rock, loaded, with water in the last.
struct Basin {
    Basin(const std::vector<Box>& hollows, int loaded_across)
        : world(world_of(hollows)), liquids(must(Liquids::create(world))) {
        must(world.add_loader({{0, 0, 0}, loaded_across * chunk_side / 2, loaded_across}));
        world.wait();
    }

    static World world_of(const std::vector<Box>& hollows) {
        Scene scene;
        must(scene.materials.add({.name = "rock"}));
        must(scene.materials.add({.name = "water", .state = MatterState::liquid}));
        field::Shape rock = field::plane(1000).as(basin_rock);
        for (const Box& box : hollows) rock = subtract(rock, filling(box, basin_rock));
        scene.shape = field::union_of({rock, filling(hollows.back(), basin_water)});
        return must(World::create(scene, {.trees = false}));
    }

    void dig(const Box& box) {
        Edit edit = world.edit();
        must(edit.carve(filling(box, air)));
        must(world.commit(edit));
    }

    void step() { must(liquids.update(LiquidOptions().step)); }

    [[nodiscard]] std::int64_t amount_in(const Box& box) const {
        std::int64_t sum = 0;
        for_each_voxel(box, [&](VoxelPos p) { sum += world.liquid(p).value_or(Liquid()).amount; });
        return sum;
    }

    World world;
    Liquids liquids;
};

}  // namespace

Row liquid_still() {
    constexpr int steps = 400;
    constexpr Box cave{{3, -40, -16}, {35, 8, 16}};
    std::array<std::unique_ptr<Basin>, 2> basins;
    const auto make = [&](std::size_t i) {
        const int side = i == 0 ? 640 : 64;
        const Box lake{{-side, 0, -side / 2}, {0, 8, side / 2}};
        basins[i] = std::make_unique<Basin>(std::vector{cave, {lake.min, {0, 16, lake.max.z}}, lake}, 22);
        basins[i]->dig({{0, 2, -1}, {3, 4, 1}});
    };
    std::array<std::int64_t, 2> drained{};
    const auto run = [&](std::size_t i) {
        for (int step = 0; step < steps; ++step) basins[i]->step();
    };
    make(0);
    make(1);
    const std::vector<Timing> times = race({[&] { run(0); }, [&] { run(1); }}, [&](std::size_t i) {
        drained[i] = std::max(drained[i], basins[i]->amount_in(cave));
        make(i);
    });
    require(drained[1] > std::int64_t{100} * Liquid::full && drained[0] >= drained[1] * 9 / 10,
            "the lakes did not drain alike");
    return time_row(in_ms, times[0].times(1.0 / steps), "beside a lake a hundredth as large",
                    times[1].times(1.0 / steps));
}

Row liquid_flow() {
    constexpr int steps = 100;
    constexpr Box valley = Box::cube({-128, -128, -128}, 256);
    constexpr Box reservoir{valley.min, {-64, -96, 128}};
    std::unique_ptr<Basin> basin;
    std::unique_ptr<test::DenseFlow> dense;
    const auto make = [&](std::size_t i) {
        if (i == 0) {
            basin = std::make_unique<Basin>(std::vector{valley, reservoir}, 6);
            must(basin->liquids.wake({{-65, -128, -128}, reservoir.max}));
            return;
        }
        dense = std::make_unique<test::DenseFlow>(256);
        for_each_voxel(reservoir,
                       [&](VoxelPos p) { (*dense)[VoxelPos::from(p - valley.min)] = Liquid::full; });
    };
    make(0);
    make(1);
    const auto sparse_steps = [&] {
        for (int step = 0; step < steps; ++step) basin->step();
    };
    const auto dense_steps = [&] {
        for (int step = 0; step < steps; ++step) dense->step();
    };
    const std::vector<Timing> times = race({sparse_steps, dense_steps}, make);
    std::int64_t dense_beyond = 0;
    const Box beyond{{-64, -128, -128}, valley.max};
    for_each_voxel(beyond, [&](VoxelPos p) { dense_beyond += (*dense)[VoxelPos::from(p - valley.min)]; });
    require(basin->amount_in(valley) == std::int64_t{64} * 32 * 256 * Liquid::full, "water was made or lost");
    require(dense_beyond > 0 && basin->amount_in(beyond) >= dense_beyond, "less water has passed the dam");
    return time_row(in_ms, times[0].times(1.0 / steps), "a dense automaton", times[1].times(1.0 / steps));
}

}  // namespace karst::bench
