// Batches among shaped blocks and models, on each SIMD target, against single rays. Those work in doubles
// there, and "shapes_test.cpp" and "models_test.cpp" hold them to meshes and to brute force.
#include <cmath>
#include <glm/common.hpp>

#include "support/shaped_blocks.h"
#include "support/simd_targets.h"
#include "trace/tree_pool.h"

namespace karst::test {
namespace {

bool same_hit(const Hit& a, const Hit& b) {
    if (!a || !b) return !a && !b;
    return std::abs(a.distance - b.distance) <= 1e-3f + 1e-6f * b.distance &&
           std::tie(a.voxel, a.material, a.face, a.part, a.model) ==
               std::tie(b.voxel, b.material, b.face, b.part, b.model);
}

/// One ray in 2,000 may pass an edge or a pixel on its other side. Returns the single rays' hits.
std::vector<Hit> expect_as_single_rays(const Snapshot& snapshot, const std::vector<Ray>& rays) {
    std::vector<Hit> expected(rays.size());
    std::ranges::transform(rays, expected.begin(), [&](const Ray& ray) { return snapshot.trace(ray); });
    for_each_simd_target([&] {
        std::vector<Hit> hits(rays.size(), {1, {9, 9, 9}, 9, Face::pos_y, 9, 9});
        std::vector<std::uint8_t> blocked(rays.size(), 1);
        snapshot.trace(rays, hits);
        snapshot.occluded(rays, blocked);
        std::size_t wrong = 0;
        std::size_t example = 0;
        for (std::size_t i = 0; i < rays.size(); ++i) {
            ASSERT_EQ(blocked[i] != 0, static_cast<bool>(hits[i])) << i;
            if (!same_hit(hits[i], expected[i]) && wrong++ == 0) example = i;
        }
        EXPECT_LE(wrong, rays.size() / 2000) << "the first is ray " << example;
    });
    return expected;
}

/// Scattered rays, some with a limit or along a plane, and then tiles of camera rays, which go as beams.
std::vector<Ray> rays_into(const Box& box, int scattered, int tiles, Random& random) {
    const Box around{box.min - glm::ivec3(20), box.max + glm::ivec3(20)};
    std::vector<Ray> rays;
    for (int tile = 0; tile < tiles; ++tile) {
        const glm::dvec3 eye = random.point(around);
        const glm::dvec3 target = random.point(box);
        for (int i = 0; i < 64; ++i)
            rays.push_back({eye, target + 0.4 * glm::dvec3(random.direction()) - eye});
    }
    for (int i = 0; i < scattered; ++i) {
        const glm::dvec3 origin = random.point(i % 4 == 0 ? around : box);
        Ray& ray = rays.emplace_back(Ray{origin, random.point(box) - origin});
        if (i % 3 == 0) ray.max_distance = static_cast<float>(random.real(0, 12));
        if (i % 7 == 0) ray.direction[i % 3] = 0;
    }
    return rays;
}

std::ptrdiff_t count_on_shapes(const std::vector<Hit>& hits) {
    return std::ranges::count_if(hits, [](const Hit& hit) { return hit.part != 0; });
}

TEST(Lanes, MeetShapesCutOutsAndWater) {
    ShapedBlocks blocks;
    Random random(1);
    std::vector<glm::u8vec4> bytes(30);
    for (glm::u8vec4& pixel : bytes) pixel = glm::u8vec4(glm::ivec4(random.integer(126, 130)));
    blocks.textures["coarse"] = std::make_shared<Image>(Image::from_srgb8(5, 6, bytes));
    const MaterialId water = blocks.materials.add({.name = "water", .opacity = Opacity::translucent}).value();
    for (const auto& [corner, share] : {std::pair(-9, 0.05), {50, 0.7}, {world_limit - 60, 0.2}}) {
        const Box box = Box::cube({corner, -corner, corner}, 24);
        Volume volume = blocks.jumble(box, share, random);
        fill(volume, Box::cube(box.min, 9), water);
        std::vector<Ray> rays = rays_into(box, 5001, 40, random);
        for (Ray& ray : rays) {
            if (volume.get(VoxelPos::from(glm::floor(ray.origin))) == water) ray.medium = water;
        }
        const Snapshot snapshot =
            Snapshot::build(volume).value().with_shapes(blocks.materials, blocks.textures);
        EXPECT_GT(count_on_shapes(expect_as_single_rays(snapshot, rays)), 600);
    }
    EXPECT_FALSE(blocks.textures["coarse"]->srgb8().empty()) << "the picture was converted to floats";
}

TEST(Lanes, TakeCoarseCellsAsCubesOrAir) {
    const ShapedBlocks blocks;
    Random random(2);
    const Volume cells = blocks.jumble(Box::cube({}, 64), 0.03, random);
    const auto pool = std::make_shared<TreePool>();
    const PooledTree fine = pool->add({{0, 0, 0}, 0}, cells.chunk({}).ids);
    const PooledTree coarse = pool->add({{0, 0, 0}, 1}, cells.chunk({}).ids);
    const Snapshot snapshot =
        pool->snapshot({&fine, &coarse}, {}).value().with_shapes(blocks.materials, blocks.textures);
    const std::vector<Hit> hits =
        expect_as_single_rays(snapshot, rays_into(Box::cube({30, 30, 30}, 50), 6000, 30, random));
    EXPECT_GT(count_on_shapes(hits), 300);
    EXPECT_GT(std::ranges::count_if(hits, [](const Hit& hit) { return hit && hit.voxel.x >= 64; }), 100);
}

TEST(Lanes, CrossACoarseChunkThatIsWiderThanTheGrid) {
    Random random(5);
    Volume cells;
    fill(cells, Box::cube({}, 8), 1);
    for (int i = 0; i < 200; ++i) cells.set(random.voxel(Box::cube({}, 14)), 2);
    const auto pool = std::make_shared<TreePool>();
    const PooledTree coarse = pool->add({{0, 0, 0}, 4}, cells.chunk({}).ids);
    const Snapshot snapshot = pool->snapshot({&coarse}, {}).value();
    std::vector<Ray> rays = rays_into(Box::cube({}, 224), 4000, 0, random);
    for (Ray& ray : rays) ray.medium = snapshot.get(VoxelPos::from(glm::floor(ray.origin)));
    EXPECT_GT(std::ranges::count_if(expect_as_single_rays(snapshot, rays),
                                    [](const Hit& hit) { return hit.material == 2; }),
              500);
}

/// Models whose grids differ in size, with and without shapes, turned and stretched among some terrain.
struct Menagerie {
    ShapedBlocks blocks;
    Random random{3};
    Box box = Box::cube({-40, -40, -40}, 80);
    Models models;
    std::vector<InstanceId> instances;

    explicit Menagerie(int count) {
        std::vector<ModelId> kinds;
        for (const int stray : {0, 300, 3000, 40'000}) {
            Volume volume = blocks.jumble(Box::cube({-3, -3, -3}, 7), 0.4, random);
            volume.set({stray, 0, 0}, 1);
            kinds.push_back(models.add(volume));
        }
        const auto cubes = std::make_shared<MaterialTable>();
        for (int i = 0; i < count; ++i)
            instances.push_back(
                models.place({.model = kinds[i % 4], .materials = i % 3 == 2 ? cubes : nullptr}).value());
        scatter();
    }

    void scatter() {
        for (const InstanceId id : instances) {
            const glm::dvec3 angles = random.point(Box::cube({}, 360));
            const glm::dvec3 scale = glm::dvec3(random.direction()) * 0.5 + glm::dvec3(1, -1, 1);
            EXPECT_TRUE(models.move(
                id, {random.point(box), rotation_from_degrees(angles.x, angles.y, angles.z), scale}));
        }
    }

    [[nodiscard]] Snapshot snapshot(const Snapshot& previous = {}) {
        return Snapshot::build(blocks.jumble(Box::cube({}, 20), 0.1, random))
            .value()
            .with_models(models, 0, previous)
            .value()
            .with_shapes(blocks.materials, blocks.textures);
    }
};

std::ptrdiff_t count_on_models(const std::vector<Hit>& hits) {
    return std::ranges::count_if(hits, [](const Hit& hit) { return hit.model != 0; });
}

TEST(Lanes, MeetModelsOfAnySizeAndShapeAfterTheyMove) {
    for (const int count : {1, 9, 150}) {
        Menagerie scene(count);
        std::vector<Ray> rays = rays_into(scene.box, 4000, 10, scene.random);
        for (std::size_t i = 0; i < rays.size(); i += 50) rays[i].model = 1;
        rays.push_back({{1e13, 0, 0}, {-1, 0, 0}});
        rays.push_back({{0, std::nan(""), 0}, {-1, 0, 0}});
        rays.push_back({{0, 0, 0}, {0, 0, 0}});
        Snapshot snapshot;
        for (int round = 0; round < 3; ++round, scene.scatter()) {
            snapshot = scene.snapshot(snapshot);
            EXPECT_GT(count_on_models(expect_as_single_rays(snapshot, rays)), 2 * count);
        }
    }
}

TEST(Lanes, MeetModelsThatAreFarApart) {
    Menagerie scene(40);
    std::vector<Ray> rays;
    for (std::size_t i = 0; i < scene.instances.size(); ++i) {
        const glm::dvec3 place = glm::dvec3(scene.random.direction()) * 9e8;
        const double scale = i % 2 == 0 ? 0.05 : 20;
        ASSERT_TRUE(scene.models.move(scene.instances[i],
                                      {place, rotation_from_degrees(20, 30, 40), glm::dvec3(scale)}));
        for (int k = 0; k < 100; ++k) {
            const glm::dvec3 from = glm::dvec3(scene.random.direction()) * scale * 9.0;
            rays.push_back({place + from, glm::dvec3(scene.random.direction()) * scale * 4.0 - from});
        }
    }
    EXPECT_GT(count_on_models(expect_as_single_rays(scene.snapshot(), rays)), 1500);
}

TEST(Lanes, GiveTheSameBitsOnAnyNumberOfThreads) {
    Menagerie scene(60);
    const Snapshot snapshot = scene.snapshot();
    const std::vector<Ray> rays = rays_into(scene.box, 30'000, 50, scene.random);
    std::vector<Hit> together(rays.size());
    std::vector<Hit> alone(rays.size());
    snapshot.trace(rays, together, make_thread_pool(3).get());
    snapshot.trace(rays, alone);
    EXPECT_TRUE(std::ranges::equal(together, alone, [](const Hit& a, const Hit& b) {
        return a.distance == b.distance && same_hit(a, b);
    }));
}

}  // namespace
}  // namespace karst::test
