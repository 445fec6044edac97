// Rays through liquids that fill a part of a voxel or share one, against brute force and closed forms.
#include "karst/field/generator.h"
#include "support/simd_targets.h"
#include "support/wet_voxels.h"
#include "support/worlds.h"
#include "trace/tree/accel.h"
#include "voxel/liquid_rewrite.h"

namespace karst::test {
namespace {

/// In all four ways of asking, and on each SIMD target.
void expect_as_brute_force(const WetJumble& jumble, const Snapshot& snapshot, const std::vector<Ray>& rays) {
    std::vector<Hit> singles;
    for (const Ray& ray : rays) {
        singles.push_back(snapshot.trace(ray));
        ASSERT_EQ(snapshot.occluded(ray), static_cast<bool>(singles.back()));
    }
    ASSERT_NO_FATAL_FAILURE(jumble.expect_right(snapshot, rays, singles));
    for_each_simd_target([&] {
        std::vector<Hit> hits(rays.size());
        std::vector<std::uint8_t> blocked(rays.size());
        snapshot.trace(rays, hits);
        snapshot.occluded(rays, blocked);
        for (std::size_t i = 0; i < rays.size(); ++i) {
            ASSERT_EQ(blocked[i] != 0, static_cast<bool>(singles[i])) << i;
            ASSERT_NEAR(std::min(hits[i].distance, 99.0f), std::min(singles[i].distance, 99.0f), 1e-4) << i;
            ASSERT_EQ(std::tuple(hits[i].voxel, hits[i].material, hits[i].face, hits[i].part),
                      std::tuple(singles[i].voxel, singles[i].material, singles[i].face, singles[i].part))
                << i;
        }
    });
}

TEST(LiquidRays, AgreeWithBruteForce) {
    Random random(1);
    for (const int corner : {-4, 60, 100'000}) {
        const WetJumble jumble(Box::cube({corner, -corner, corner}, 8), random);
        expect_as_brute_force(jumble, must(Snapshot::build(jumble.volume)).with_shapes(jumble.materials),
                              jumble.rays(3000, random));
    }
}

TEST(LiquidRays, AgreeWithBruteForceInAModel) {
    Random random(2);
    const WetJumble jumble(Box::cube({-4, -4, -4}, 8), random);
    Models models;
    must(models.place({.model = models.add(jumble.volume)}));
    std::vector<Ray> rays = jumble.rays(3000, random);
    for (Ray& ray : rays) ray.model = ray.medium != air ? 1 : 0;
    expect_as_brute_force(jumble, must(Snapshot().with_models(models)).with_shapes(jumble.materials), rays);
}

TEST(LiquidRays, ALevelLakeShowsNoSides) {
    const MaterialTable materials = scene_of({}).materials;
    Volume volume;
    fill(volume, {{0, -64, 0}, {128, 0, 128}}, water);
    pour(volume, {{0, -1, 0}, {128, 0, 128}}, {water, 77}, materials);
    const Snapshot snapshot = must(Snapshot::build(volume));
    const double level = -1 + 77 / 256.0;
    Random random(3);
    std::vector<Ray> rays;
    std::vector<double> distances;
    for (int i = 0; i < 20'000; ++i) {
        // Each is aimed at an edge between two voxels, from over the water or under it.
        const glm::dvec3 target(random.integer(40, 88), level, random.real(40, 88));
        const double height = std::exp2(random.real(-6, 4)) * (i % 2 == 0 ? 1 : -1);
        const glm::dvec3 origin = target + glm::dvec3(random.real(-39, 39), height, random.real(-39, 39));
        rays.push_back({.origin = origin, .direction = target - origin, .medium = height > 0 ? air : water});
        distances.push_back(glm::distance(origin, target));
    }
    std::vector<Hit> hits(rays.size());
    snapshot.trace(rays, hits);
    for (std::size_t i = 0; i < rays.size(); ++i) {
        ASSERT_NEAR(hits[i].distance, distances[i], 1e-4) << i;
        const glm::dvec3 within = rays[i].at(distances[i]) - glm::dvec3(hits[i].voxel.vec());
        ASSERT_LT(glm::distance(within, glm::clamp(within, 0.0, 1.0)), 1e-4) << i;
        ASSERT_EQ(hits[i].face, i % 2 == 0 ? Face::pos_y : Face::neg_y) << i;
        ASSERT_EQ(hits[i].material, i % 2 == 0 ? water : air) << i;
    }
    // Those that go on from there end at the bed, or not at all.
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const glm::dvec3 from = rays[i].at(distances[i]);
        const glm::vec3 direction = glm::vec3(0.1f, 1, 0.1f) * random.direction() + glm::vec3(0, 1.2f, 0);
        rays[i] = {.origin = {from.x, level, from.z},
                   .direction = i % 2 == 0 ? direction : -direction,
                   .medium = i % 2 == 0 ? air : water};
    }
    snapshot.trace(rays, hits);
    for (std::size_t i = 0; i < rays.size(); i += 2) {
        ASSERT_FALSE(hits[i]) << i;
        ASSERT_NEAR(rays[i + 1].at(hits[i + 1].distance).y, -64, 1e-4) << i;
    }
    // On the level, a ray is in what it points into.
    EXPECT_FALSE(snapshot.trace({{5.5, level, 5.5}, {1, 0.01f, 0}}));
    EXPECT_FALSE(snapshot.trace({{5.5, level, 5.5}, {1, 0, 0}}));
    EXPECT_EQ(snapshot.trace({{5.5, level, 5.5}, {1, -0.01f, 0}}).face, Face::none);
    EXPECT_EQ(snapshot.material_at({5.5, level - 1e-6, 5.5}), water);
    EXPECT_EQ(snapshot.material_at({5.5, level, 5.5}), air);
    EXPECT_EQ(snapshot.material_at({5.5, std::nan(""), 1e300}), air);
}

TEST(LiquidRays, CrossAWholeChunkOfKelp) {
    MaterialTable materials = scene_of({}).materials;
    const MaterialId kelp =
        must(materials.add({.name = "kelp", .state = MatterState::passable, .shape = BlockShape::cross}));
    Volume volume;
    volume.set_chunk({}, {.ids = Channel(kelp), .liquid = Channel(water)});
    const Snapshot snapshot = must(Snapshot::build(volume)).with_shapes(materials);
    const Hit entered = snapshot.trace({{9.5, 70, 9.1}, {0, -1, 0}});
    EXPECT_EQ(std::pair(entered.distance, entered.material), std::pair(6.0f, water));
    const Hit left = snapshot.trace({.origin = {9.5, 64, 9.1}, .direction = {0, -1, 0}, .medium = water});
    EXPECT_EQ(std::pair(left.distance, left.material), std::pair(64.0f, air));
}

TEST(LiquidRays, ALiquidWithAShapeKeepsItAtAnyLevel) {
    MaterialTable materials;
    const MaterialId ooze = must(materials.add({.name = "ooze",
                                                .state = MatterState::liquid,
                                                .shape = BlockShape::boxes,
                                                .boxes = {{{0, 0, 0}, {1, 0.75f, 1}}}}));
    Volume volume;
    volume.set_chunk({}, {.ids = Channel(ooze), .fill = Channel(64)});
    const Snapshot snapshot = must(Snapshot::build(volume)).with_shapes(materials);
    const std::vector<Ray> rays(40, Ray{{9.5, 70, 9.1}, {0, -1, 0}});
    std::vector<Hit> hits(rays.size());
    snapshot.trace(rays, hits);
    EXPECT_NEAR(snapshot.trace(rays[0]).distance, 6.25, 1e-4);
    EXPECT_NEAR(hits[0].distance, 6.25, 1e-4);
}

void set_level(World& world, const Box& box, Liquid liquid) {
    Edit edit = world.edit();
    for_each_voxel(box, [&](VoxelPos p) {
        if (must(edit.liquid(p))) must(edit.set_liquid(p, liquid));
    });
    must(world.commit(edit));
    world.update();
}

TEST(LiquidRays, FollowAWorldWhenOnlyAnAmountChanges) {
    World world = must(World::create(scene_of(field::plane(0).as(water))));
    const LoaderId id = must(world.add_loader({.view_distance = 30, .chunks_across = 2}));
    world.wait();
    const std::vector<Ray> rays(64, {{1.5, 5, 1.5}, {0, -1, 0}});
    for (const int amount : {64, 192, 256, 1}) {
        set_level(world, Box::cube({1, -1, 1}, 1), {water, amount});
        const Snapshot snapshot = must(world.snapshot(id));
        std::vector<Hit> hits(rays.size());
        snapshot.trace(rays, hits);
        EXPECT_EQ(hits[9].distance, 6 - amount / 256.0);
        EXPECT_EQ(snapshot.trace(rays[9]).distance, 6 - amount / 256.0);
        EXPECT_EQ(accel_of(snapshot).is_wet, amount < 256);
    }
}

/// A round hollow in the ground, whose slope at y = 0 is about 1 in 1.5.
field::Shape smooth_basin() {
    return field::subtract(field::plane(4.3).as(stone), ball({0.3, 20.2, -0.4}, 24.5));
}

/// Each ray must end at the ground of the dry basin or at the plane of the water, whichever is nearer.
void expect_level_to_the_shore(const Snapshot& wet, const Snapshot& dry, double level) {
    Random random(4);
    std::vector<Ray> rays;
    for (int i = 0; i < 3000; ++i) {
        const glm::dvec3 target(random.real(-15, 15), level, random.real(-15, 15));
        const glm::dvec3 origin(random.real(-5, 5), level + (i % 2 == 0 ? 6 : -1.5), random.real(-5, 5));
        rays.push_back({.origin = origin, .direction = target - origin, .medium = i % 2 == 0 ? air : water});
    }
    std::vector<Hit> hits(rays.size());
    wet.trace(rays, hits);
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const Ray& ray = rays[i];
        const double to_ground = dry.trace({ray.origin, ray.direction}).distance;
        const double to_level = (level - ray.origin.y) / glm::normalize(ray.direction).y;
        ASSERT_NEAR(hits[i].distance, std::min(to_ground, to_level), 2e-3) << i;
        if (std::abs(to_ground - to_level) < 2e-3) continue;
        ASSERT_EQ(hits[i].material, to_ground < to_level ? stone : water - ray.medium) << i;
    }
}

TEST(LiquidRays, ASmoothLakeRunsOnToItsShoreAtItsLevel) {
    Scene scene = scene_of(smooth_basin(), true);
    const MaterialId kelp = must(
        scene.materials.add({.name = "kelp", .state = MatterState::passable, .shape = BlockShape::cross}));
    const Box region{{-24, -12, -24}, {24, 8, 24}};
    const Volume dry =
        must(must(Generator::create(scene.shape, scene.materials, {.smooth = true})).volume(region));
    const Snapshot ground = must(Snapshot::build_smooth(dry, scene.materials));

    World world = must(World::create(scene));
    const LoaderId id =
        must(world.add_loader({.view_distance = 30, .chunks_across = 2, .smooth_rays = true}));
    Edit edit = world.edit();
    for_each_voxel({region.min, {24, 0, 24}}, [&](VoxelPos p) {
        if (dry.get(p) == air) must(edit.set_liquid(p, {water, Liquid::full}));
    });
    must(world.commit(edit));
    world.wait();
    for (const int amount : {256, 200, 30}) {
        SCOPED_TRACE(amount);
        set_level(world, {{-24, -1, -24}, {24, 0, 24}}, {water, amount});
        world.wait();
        expect_level_to_the_shore(must(world.snapshot(id)).smoothed(), ground, -1 + amount / 256.0);
    }

    // Upright rays pass between the planes of kelp, and must find no bubble on their way to the bed.
    Volume planted = dry;
    for_each_voxel({region.min, {24, 0, 24}}, [&](VoxelPos p) {
        if (dry.get(p) != air) return;
        Chunk chunk = planted.chunk(chunk_of(p));
        set_liquid_cell(chunk, local_of(p),
                        LiquidCell::of(kelp, {water, p.y == -1 ? 100 : 256}, scene.materials));
        planted.set_chunk(chunk_of(p), std::move(chunk));
    });
    const Snapshot forest =
        must(Snapshot::build_smooth(planted, scene.materials)).with_shapes(scene.materials);
    Random random(5);
    for (int i = 0; i < 500; ++i) {
        Ray ray{{random.real(-8, 8), 3, random.real(-8, 8)}, {0, -1, 0}};
        ASSERT_FLOAT_EQ(forest.trace(ray).distance, 4 - 100 / 256.0f) << i;
        ray.origin.y = -0.7;
        const Hit bed = ground.trace(ray);
        ray.medium = water;
        ASSERT_NEAR(forest.trace(ray).distance, bed.distance, 1e-3) << i;
    }
}

TEST(LiquidRays, AStreamLiesOnItsSmoothBed) {
    const Scene scene = scene_of(field::heightfield(0.4 * field::x() + 0.15 * field::z()).as(stone), true);
    const Volume dry = must(must(Generator::create(scene.shape, scene.materials, {.smooth = true}))
                                .volume(Box::cube({-16, -16, -16}, 32)));
    Volume wet = dry;
    for_each_voxel({{-10, -12, 0}, {10, 12, 2}}, [&](VoxelPos p) {
        if (dry.get(p) == air && dry.get(p - glm::ivec3(0, 1, 0)) != air)
            pour(wet, Box::cube(p, 1), {water, 200}, scene.materials);
    });
    const Snapshot snapshot = must(Snapshot::build_smooth(wet, scene.materials));
    Random random(6);
    for (int i = 0; i < 500; ++i) {
        const Ray down{{random.real(-10, 10), 12, random.real(0, 2)}, {0, -1, 0}};
        const Hit surface = snapshot.trace(down);
        ASSERT_EQ(surface.material, water) << i;
        const Ray on{
            .origin = down.at(surface.distance + 1e-3), .direction = down.direction, .medium = water};
        ASSERT_EQ(snapshot.trace(on).material, stone) << i;
    }
}

/// Against the same voxels with no levels and nothing shared, among shapes and among cubes alone.
TEST(LiquidRays, AFrozenLiquidFillsItsOwnVoxelsAndNoOthers) {
    Random random(9);
    const WetJumble jumble(Box::cube({-4, -4, -4}, 8), random);
    const Volume dry = rewritten_levels(jumble.volume, [](LiquidCell cell) { return LiquidCell{cell.id}; });
    std::vector<Ray> rays = jumble.rays(2000, random);
    for (Ray& ray : rays) ray.medium = air;
    for (const int kind : {0, 1, 2, 3}) {
        MaterialTable materials = jumble.materials;
        for (const MaterialId id : {WetJumble::brine, WetJumble::lava})
            must(materials.replace(id, {.name = materials[id].name}));
        for (MaterialId id = WetJumble::stair; id <= WetJumble::kelp && kind == 1; ++id)
            must(materials.replace(id, {.name = materials[id].name}));
        const auto snapshot_of = [&](const Volume& volume) {
            Models models;
            must(models.place({.model = models.add(volume)}));
            if (kind == 2) return must(Snapshot().with_models(models)).with_shapes(materials);
            return must(kind == 3 ? Snapshot::build_smooth(volume, materials) : Snapshot::build(volume))
                .with_shapes(materials);
        };
        const Snapshot frozen = snapshot_of(jumble.volume);
        const Snapshot plain = snapshot_of(dry);
        std::vector<Hit> hits(rays.size());
        frozen.trace(rays, hits);
        for (std::size_t i = 0; i < rays.size(); ++i) {
            const Hit wanted = plain.trace(rays[i]);
            for (const Hit& hit : {hits[i], frozen.trace(rays[i])}) {
                ASSERT_EQ(hit.material, wanted.material) << kind << " " << i;
                ASSERT_NEAR(std::min(hit.distance, 99.0f), std::min(wanted.distance, 99.0f), 1e-4) << kind;
            }
            ASSERT_EQ(frozen.material_at(rays[i].origin), plain.material_at(rays[i].origin)) << kind;
        }
    }
}

TEST(LiquidRays, FollowAWorldThatFreezesAndThaws) {
    World world = must(World::create(scene_of(field::plane(0).as(stone))));
    const LoaderId loader = must(world.add_loader({{0, 0, 0}, 64, 2}));
    Edit edit = world.edit();
    must(edit.set_liquid({0, 0, 0}, {water, 64}));
    must(world.commit(edit));
    for (const MatterState state : {MatterState::liquid, MatterState::solid, MatterState::liquid}) {
        must(world.set_material(water, {.name = "water", .state = state}));
        world.wait();
        EXPECT_FLOAT_EQ(must(world.snapshot(loader)).trace({{0.5, 3, 0.5}, {0, -1, 0}}).distance,
                        state == MatterState::solid ? 2 : 2.75f);
    }
}

}  // namespace
}  // namespace karst::test
