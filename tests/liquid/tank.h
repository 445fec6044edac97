#pragma once

#include "karst/liquid/liquids.h"
#include "support/worlds.h"

namespace karst::test {

inline constexpr MaterialId lava = 5, sea = 6, kelp = 7, slab = 8, pane = 9;
inline constexpr double liquid_step = LiquidOptions().step;

/// Solid rock, with these hollows and then these liquids in it.
inline Scene rock_with(const std::vector<Box>& hollows, const std::vector<Box>& liquids = {},
                       MaterialId liquid = water, bool smooth = false) {
    field::Shape shape = field::plane(1000).as(stone);
    for (const Box& box : hollows) shape = subtract(shape, block(box));
    for (const Box& box : liquids) shape = field::union_of({subtract(shape, block(box)), block(box, liquid)});
    Scene scene = scene_of(shape, smooth);
    const auto shaped = [](const char* name, ShapeBox box) {
        return Material{.name = name, .shape = BlockShape::boxes, .boxes = {box}};
    };
    for (const Material& material :
         {Material{.name = "lava", .state = MatterState::liquid, .viscosity = 100},
          Material{.name = "sea", .state = MatterState::liquid, .endless = true},
          Material{.name = "kelp", .state = MatterState::passable, .shape = BlockShape::cross},
          shaped("slab", {{0, 0, 0}, {1, 0.5f, 1}}), shaped("pane", {{0.45f, 0, 0}, {0.55f, 1, 1}})})
        must(scene.materials.add(material));
    return scene;
}

/// A world that is loaded for 64 voxels around the origin, with its liquids.
struct Tank {
    explicit Tank(Scene scene, const LiquidOptions& options = {})
        : Tank(must(World::create(std::move(scene), {.trees = false})), options) {}

    explicit Tank(World made, const LiquidOptions& options = {})
        : world(std::move(made)),
          loader(must(world.add_loader({{0, 0, 0}, 64, 2}))),
          liquids(must(Liquids::create(world, options))) {
        world.wait();
    }

    void set(const Box& box, MaterialId id) {
        Edit edit = world.edit();
        EditView view = must(edit.view(box));
        view.fill(box, id);
        must(edit.apply(view));
        must(world.commit(edit));
    }

    void run(int steps) {
        for (int i = 0; i < steps; ++i)
            std::ranges::copy(must(liquids.update(liquid_step)), std::back_inserter(contacts));
    }

    /// Returns the steps that it took.
    int settle(int most = 5000) {
        int steps = 0;
        do {
            run(1);
        } while (++steps < most && !liquids.asleep());
        EXPECT_TRUE(liquids.asleep());
        return steps;
    }

    /// Loaded or not.
    [[nodiscard]] std::int64_t amount_in(const Box& box, MaterialId liquid = water) {
        const Volume volume = must(world.volume(box));
        std::int64_t sum = 0;
        for_each_voxel(box, [&](VoxelPos p) {
            const Liquid found = volume.liquid(p, world.scene().materials);
            sum += found.material == liquid ? found.amount : 0;
        });
        return sum;
    }

    /// Of the liquid in a column, in voxels.
    [[nodiscard]] double depth_at(int x, int z, MaterialId liquid = water) {
        return static_cast<double>(amount_in({{x, -64, z}, {x + 1, 64, z + 1}}, liquid)) / Liquid::full;
    }

    World world;
    LoaderId loader;
    Liquids liquids;
    std::vector<LiquidContact> contacts;
};

}  // namespace karst::test
