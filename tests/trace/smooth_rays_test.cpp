// Rays on the smooth surface, against the mesher's triangles by brute force and against closed forms.
#include <cmath>
#include <glm/matrix.hpp>

#include "karst/field/generator.h"
#include "karst/mesh/smooth.h"
#include "support/smooth_fields.h"
#include "support/worlds.h"
#include "trace/tree/accel.h"

namespace karst::test {
namespace {

constexpr MaterialId smooth_reed = 6, smooth_slab = 7;

MaterialTable smooth_materials() {
    MaterialTable materials = scene_of({}).materials;
    must(materials.add({.name = "glass", .opacity = Opacity::translucent}));
    must(materials.add({.name = "reed", .state = MatterState::passable, .shape = BlockShape::cross}));
    must(materials.add({.name = "slab", .shape = BlockShape::boxes, .boxes = {{{0, 0, 0}, {1, 0.5f, 1}}}}));
    return materials;
}

Volume smooth_volume(const field::Shape& shape, const Box& region) {
    return must(must(Generator::create(shape, smooth_materials(), {.smooth = true})).volume(region));
}

Snapshot smooth_snapshot(const Volume& volume) {
    return must(Snapshot::build_smooth(volume, smooth_materials())).with_shapes(smooth_materials());
}

/// The triangles of some chunks' solid surface, which a ray is tested against one by one.
class TriangleSoup {
public:
    struct Met {
        double distance = std::numeric_limits<double>::infinity();
        glm::dvec3 facet{0}, normal{0};
    };

    void add(const Surroundings& surroundings) {
        Triangles solid;
        Triangles liquid;
        unpack(mesh_smooth(surroundings, BlockTypes(smooth_materials())), solid, liquid);
        const ChunkKey key = surroundings.key;
        for (const std::uint32_t index : solid.indices) {
            const MeshVertex& vertex = solid.vertices[index];
            points_.push_back(glm::dvec3(key.box().min.vec()) +
                              glm::dvec3(vertex.position) * std::ldexp(1.0, key.level));
            normals_.emplace_back(vertex.normal);
        }
    }

    /// Moves them to where a model has them.
    void place(const PlacedVolume& placed) {
        for (glm::dvec3& point : points_) point = placed.axes * point + placed.origin;
        for (glm::dvec3& normal : normals_) normal = normal * glm::inverse(placed.axes);
        for (std::size_t i = 0; i < points_.size() && glm::determinant(placed.axes) < 0; i += 3) {
            std::swap(points_[i], points_[i + 1]);
            std::swap(normals_[i], normals_[i + 1]);
        }
    }

    [[nodiscard]] Met trace(const Ray& ray) const {
        Met met;
        const glm::dvec3 direction(ray.direction);
        for (std::size_t i = 0; i < points_.size(); i += 3) {
            const glm::dvec3 a = points_[i] - ray.origin;
            const glm::dvec3 b = points_[i + 1] - ray.origin;
            const glm::dvec3 c = points_[i + 2] - ray.origin;
            glm::dvec3 w = direction * glm::dmat3(glm::cross(b, c), glm::cross(c, a), glm::cross(a, b));
            w /= w.x + w.y + w.z;
            if (!(std::min({w.x, w.y, w.z}) >= 0)) continue;
            const double distance = glm::dot(w.x * a + w.y * b + w.z * c, direction);
            if (distance <= 0 || distance >= met.distance) continue;
            met = {distance, glm::normalize(glm::cross(b - a, c - a)),
                   w.x * normals_[i] + w.y * normals_[i + 1] + w.z * normals_[i + 2]};
        }
        return met;
    }

private:
    std::vector<glm::dvec3> points_, normals_;
};

TriangleSoup soup_of(const Volume& volume) {
    TriangleSoup soup;
    for (const ChunkPos position : volume.chunk_positions()) soup.add(Surroundings::of(volume, position));
    return soup;
}

/// A ray that starts inside the solid meets the back of a triangle first. It must stop at once, and then find
/// that triangle from within. A ray that grazes an edge may go either way, so a few may differ.
void expect_as_the_mesh(const Snapshot& snapshot, const TriangleSoup& soup, std::span<const Ray> rays,
                        double cell = 1) {
    std::vector<Hit> batch(rays.size());
    snapshot.trace(rays, batch);
    std::size_t differing = 0;
    std::size_t met = 0;
    for (std::size_t i = 0; i < rays.size(); ++i) {
        Ray ray = rays[i];
        const TriangleSoup::Met expected = soup.trace(ray);
        const double side = glm::dot(expected.facet, glm::dvec3(ray.direction)) > 0 ? -1 : 1;
        Hit hit = batch[i];
        if (side < 0 && hit.distance == 0) {
            ray.medium = hit.material;
            ray.model = hit.model;
            hit = snapshot.trace(ray);
        }
        if (!hit && std::isinf(expected.distance)) continue;
        ++met;
        const double height = std::abs((hit.distance - expected.distance) *
                                       glm::dot(expected.facet, glm::dvec3(ray.direction)));
        const bool blends = glm::dot(expected.normal, expected.facet) > 0.5;
        const bool same = height < 0.001 * cell && (hit.material == air) == (side < 0) &&
                          glm::distance(glm::dvec3(snapshot.normal(hit)), side * expected.facet) < 0.01 &&
                          (!blends || glm::distance(glm::dvec3(snapshot.shading_normal(ray, hit)),
                                                    side * glm::normalize(expected.normal)) < 0.04);
        differing += same ? 0 : 1;
    }
    EXPECT_GT(met, rays.size() / 5);
    EXPECT_LE(differing, rays.size() / 500);
}

std::vector<Ray> rays_within(const Box& box, int count, unsigned seed) {
    Random random(seed);
    std::vector<Ray> rays(count);
    for (Ray& ray : rays) ray = {random.point(box), random.direction()};
    return rays;
}

TEST(SmoothRays, MeetTheMeshOfRoundAndSharpShapes) {
    const field::Shape shape = field::union_of(
        {field::subtract(ball({1.3, -0.6, 0.2}, 9), ball({4, 3, 2}, 6)),
         field::box(9.7, 3.1, 6.4).rotate(20, 35, 10).translate(-8, 9, 3).as(stone),
         ball({9.2, 9.4, -7.7}, 0.9), field::box(24, 1, 24).translate(0, -12.5, 0).as(stone)});
    const Volume volume = smooth_volume(shape, Box::cube({-24, -24, -24}, 48));
    expect_as_the_mesh(smooth_snapshot(volume), soup_of(volume),
                       rays_within(Box::cube({-14, -14, -14}, 28), 2000, 1));
}

TEST(SmoothRays, MeetTheMeshOfAModelWhereverItIsPlaced) {
    // The shape of a solid material must give way to the surface.
    const field::Shape shape = field::subtract(ball({1.3, -0.6, 0.2}, 8, smooth_slab), ball({4, 3, 2}, 5));
    const Volume volume = smooth_volume(shape, Box::cube({-16, -16, -16}, 32));
    const VoxelPos middle{100000, -50, 30};
    for (const glm::dvec3 scale : {glm::dvec3(1), glm::dvec3(-0.8, 1.3, 1.1)}) {
        Models models;
        must(models.place(
            {.model = models.add(volume),
             .pose = {glm::dvec3(middle.vec()) + 0.3, rotation_from_degrees(20, 35, 70), scale}}));
        const Snapshot snapshot =
            must(smooth_snapshot({}).with_models(models)).with_shapes(smooth_materials());
        TriangleSoup soup = soup_of(volume);
        soup.place(snapshot.model(1));
        const std::vector<Ray> rays = rays_within(Box::cube(middle - glm::ivec3(9), 18), 1000, 8);
        expect_as_the_mesh(snapshot, soup, rays);
        std::vector<Hit> hits(rays.size());
        std::vector<std::uint8_t> blocked(rays.size());
        snapshot.trace(rays, hits);
        snapshot.occluded(rays, blocked);
        for (std::size_t i = 0; i < rays.size(); ++i) {
            ASSERT_EQ(snapshot.trace(rays[i]).distance, hits[i].distance) << i;
            ASSERT_EQ(blocked[i] != 0, static_cast<bool>(hits[i])) << i;
        }
    }
}

TEST(SmoothRays, MeetTheMeshOfAnyCellsAtAll) {
    for (const MaterialId solid : {stone, smooth_slab}) {
        Volume volume;
        const Box box = Box::cube({-5, -5, -5}, 10);
        for (const auto& [key, chunk] :
             make_chunks(keys_round_origin(0), box, random_cells(solid, {air, air, solid})))
            volume.set_chunk(key.position, chunk);
        expect_as_the_mesh(smooth_snapshot(volume), soup_of(volume), rays_within(box, 3000, 2));
    }
}

TEST(SmoothRays, MeetTheMeshOfVoxelsWithNoDistancesAtTheEdgeOfTheWorld) {
    Volume volume;
    const Box box = Box::cube({world_limit - 136, 0, -world_limit + 64}, 8);
    Random random(3);
    for (int i = 0; i < 300; ++i) volume.set(random.voxel(box), stone);
    const Snapshot snapshot = smooth_snapshot(volume);
    EXPECT_EQ(snapshot.bounds(), volume.bounds());
    expect_as_the_mesh(snapshot, soup_of(volume),
                       rays_within({box.min - glm::ivec3(1), box.max + glm::ivec3(1)}, 2000, 4));
}

TEST(SmoothRays, FindABallThroughEveryVertexAndEdge) {
    const glm::dvec3 center(0.5, 0, 0.5);
    const Snapshot snapshot =
        smooth_snapshot(smooth_volume(ball(center, 12), Box::cube({-20, -20, -20}, 40)));
    for_each_voxel({{-16, 0, -16}, {17, 1, 17}}, [&](VoxelPos p) {
        const Ray ray{center + glm::dvec3(p.x / 2.0, 5000, p.z / 2.0), {0, -1, 0}};
        const Hit hit = snapshot.trace(ray);
        const glm::dvec3 out = ray.at(hit.distance) - center;
        ASSERT_NEAR(glm::length(out), 12, 0.05) << p;
        ASSERT_LT(glm::distance(glm::dvec3(snapshot.shading_normal(ray, hit)), glm::normalize(out)), 0.03)
            << p;
        ASSERT_FALSE(snapshot.occluded({ray.origin, ray.direction, hit.distance - 0.01f})) << p;
    });
}

TEST(SmoothRays, CrossALevelLakeToItsBedWithNoAirBetween) {
    const field::Shape land =
        field::heightfield(0.21 * field::x() + 0.6 * field::sin(0.5 * field::z()) - 0.3);
    const Snapshot snapshot = smooth_snapshot(smooth_volume(
        field::union_of({field::plane(0).as(water), land.as(stone)}), {{-24, -12, -24}, {24, 12, 24}}));
    Random random(5);
    for (int i = 0; i < 4000; ++i) {
        Ray ray{{random.real(-16, 16), 8, random.real(-16, 16)}, glm::vec3(0, -4, 0) + random.direction()};
        Hit hit = snapshot.trace(ray);
        if (hit.material == water) {
            ASSERT_EQ(hit.face, Face::pos_y) << i;
            ASSERT_NEAR(ray.at(hit.distance).y, 0, 1e-5) << i;
            ray = {ray.at(hit.distance + 1e-4), ray.direction, ray.max_distance, water};
            hit = snapshot.trace(ray);
        } else {
            ASSERT_GT(ray.at(hit.distance).y, -1e-3) << i;
        }
        ASSERT_EQ(hit.material, stone) << i;
        const glm::dvec3 bed = ray.at(hit.distance);
        ASSERT_NEAR(bed.y, 0.21 * bed.x + 0.6 * std::sin(0.5 * bed.z) - 0.3, 0.05) << i;
    }
}

TEST(SmoothRays, MeetPlantsAndModelsAsBlocks) {
    Volume volume = smooth_volume(field::plane(0.3).as(stone), Box::cube({-8, -8, -8}, 16));
    volume.set({0, 0, 0}, smooth_reed);
    Volume slab;
    slab.set({3, 2, 0}, smooth_slab);
    Models models;
    must(models.place({.model = models.add(slab)}));
    const Snapshot snapshot =
        must(smooth_snapshot(volume).with_models(models)).with_shapes(smooth_materials());
    const Hit reed = snapshot.trace({{-3, 0.8, 0.25}, {1, 0, 0}});
    EXPECT_EQ(reed.material, smooth_reed);
    EXPECT_NEAR(reed.distance, 3.25, 1e-5);
    EXPECT_NEAR(snapshot.trace({{0.5, 3, 0.1}, {0, -1, 0}}).distance, 2.7, 0.02);
    EXPECT_NEAR(snapshot.trace({{3.01, 5, 0.01}, {0, -1, 0}}).distance, 2.5, 1e-5);
}

World smooth_world(const field::Shape& shape, JobSystem* jobs = nullptr) {
    Scene scene = scene_of(shape, true);
    scene.materials = smooth_materials();
    return must(World::create(scene, {.jobs = jobs}));
}

TEST(SmoothRays, AWorldAnswersWithBlocksUnlessItIsAsked) {
    World world = smooth_world(field::plane(0.3).as(stone));
    const LoaderId traced = must(world.add_loader({.view_distance = 30, .chunks_across = 2}));
    const LoaderId plain =
        must(world.add_loader({.view_distance = 30, .chunks_across = 2, .smooth_rays = false}));
    world.wait();
    const std::size_t before = world.stats().loaded_bytes;
    const Ray down{{1, 5, 1}, {0, -1, 0}};
    EXPECT_FALSE(must(world.snapshot(plain)).smoothed().is_smooth());
    EXPECT_EQ(world.stats().loaded_bytes, before);
    const Snapshot snapshot = must(world.snapshot(traced));
    EXPECT_GT(world.stats().loaded_bytes, before);
    EXPECT_EQ(snapshot.trace(down).distance, 5);
    EXPECT_NEAR(snapshot.smoothed().trace(down).distance, 4.7, 0.02);
    EXPECT_NEAR(
        must(snapshot.with_models({})).with_shapes(smooth_materials()).smoothed().trace(down).distance, 4.7,
        0.02);

    must(world.set_material(stone, {.name = "stone", .state = MatterState::liquid}));
    world.wait();
    EXPECT_EQ(must(world.snapshot(traced)).smoothed().trace(down).distance, 5);
}

TEST(SmoothRays, MeetTheMeshOfACoarseLevel) {
    World world = smooth_world(ball({190.7, 3.1, -1.9}, 30));
    const LoaderId id = must(world.add_loader({.view_distance = 400, .chunks_across = 2}));
    world.wait();
    Surroundings around;
    for_each_voxel(Box::cube({-1, -1, -1}, 2), [&](VoxelPos p) {
        const ChunkKey key{ChunkPos::from(p.vec()), 2};
        around.chunks.push_back({key, *world.chunk(key)});
    });
    TriangleSoup soup;
    for (const Surroundings::Entry& entry : around.chunks) soup.add({entry.key, around.chunks});
    expect_as_the_mesh(must(world.snapshot(id)).smoothed(), soup,
                       rays_within(Box::cube({155, -35, -35}, 70), 1500, 6), 4);
}

TEST(SmoothRays, NoneSlipsBetweenTwoLevels) {
    // The shell is a cell and a half thick on the coarsest of the three levels that it crosses.
    const glm::dvec3 center(95, 20, 40);
    World world = smooth_world(field::subtract(ball(center, 66), ball(center, 60)));
    const LoaderId id = must(world.add_loader({.view_distance = 120, .chunks_across = 2}));
    world.wait();
    const Snapshot snapshot = must(world.snapshot(id)).smoothed();
    const std::vector<Ray> rays = rays_within(Box::cube({65, -10, 10}, 60), 200'000, 7);
    std::vector<Hit> hits(rays.size());
    snapshot.trace(rays, hits);
    for (std::size_t i = 0; i < rays.size(); ++i)
        ASSERT_NEAR(glm::distance(rays[i].at(hits[i].distance), center), 60.5, 1.5) << i;
}

TEST(SmoothRays, LightCannotPassWhileAWorldWithNoWorkersLoads) {
    World world = smooth_world(field::subtract(ball({5, 5, 5}, 30), ball({5, 5, 5}, 27)));
    const LoaderId id = must(world.add_loader({.view_distance = 90, .chunks_across = 2}));
    const std::vector<Ray> rays = rays_within(Box::cube({}, 10), 100, 9);
    for (int updates = 0; world.stats().awaited > 0; ++updates) {
        ASSERT_LT(updates, 1000);
        world.update({.time = {}});
        const Snapshot for_light = must(world.snapshot(id)).smoothed().for_light();
        for (const Ray& ray : rays) ASSERT_TRUE(for_light.occluded(ray)) << updates;
    }
    const Snapshot loaded = must(world.snapshot(id)).smoothed();
    for (const Ray& ray : rays)
        ASSERT_NEAR(glm::distance(ray.at(loaded.trace(ray).distance), glm::dvec3(5)), 27, 0.05);
}

std::map<ChunkKey, std::uint64_t> smooth_fingerprints(World& world, LoaderId id) {
    const Snapshot snapshot = must(world.snapshot(id)).smoothed();
    std::map<ChunkKey, std::uint64_t> all;
    for (const ChunkTree& chunk : accel_of(snapshot).chunks) all[chunk.key] = chunk.fingerprint;
    return all;
}

TEST(SmoothRays, EditsAndMovesLeaveTheTreesThatAFreshStartHas) {
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(3);
    const field::Shape land =
        field::heightfield(3 * field::sin(0.1 * field::x()) + 0.05 * field::z()).as(stone);
    World world = smooth_world(field::union_of({field::plane(0).as(water), land}), jobs.get());
    Loader loader{.view_distance = 90, .chunks_across = 2, .smooth_rays = true};
    const LoaderId id = must(world.add_loader(loader));
    world.wait();

    const auto before = smooth_fingerprints(world, id);
    add(world, ball({30, 20, 30}, 3.3, clay));
    world.update();
    EXPECT_NEAR(must(world.snapshot(id)).smoothed().trace({{30, 40, 30}, {0, -1, 0}}).distance, 16.7, 0.1);
    int remade = 0;
    for (const auto& [key, fingerprint] : smooth_fingerprints(world, id))
        remade += key.level == 0 && fingerprint != before.at(key) ? 1 : 0;
    EXPECT_EQ(remade, 1);

    Random random(8);
    for (int step = 0; step < 12; ++step) {
        const MaterialId material = std::array{air, gold, water}[step % 3];
        add(world, ball(random.point({{-18, -4, -18}, {18, 4, 18}}), random.real(1, 5), material));
        if (step % 4 == 1) loader.position.x = 40 - loader.position.x;
        must(world.set_loader(id, loader));
        world.update();
        if (step % 2 == 0) continue;
        world.wait();
        const LoaderId fresh = must(world.add_loader(loader));
        world.wait();
        ASSERT_EQ(smooth_fingerprints(world, id), smooth_fingerprints(world, fresh)) << step;
        must(world.remove_loader(fresh));
    }
}

TEST(SmoothRays, LateTreesKeepToTheBudgetAndCanBeCancelled) {
    const Scene hills = scene_of(field::heightfield(9 * field::sin(0.2 * field::x())).as(stone), true);
    Loader loader{.view_distance = 256, .chunks_across = 8};
    World roomy = must(World::create(hills));
    const LoaderId id = must(roomy.add_loader(loader));
    roomy.wait();
    const std::size_t without = roomy.stats().loaded_bytes;

    World tight = must(World::create(hills, {.memory_bytes = without + without / 8}));
    const LoaderId tight_id = must(tight.add_loader(loader));
    tight.wait();
    ASSERT_FALSE(tight.stats().detail_reduced);
    EXPECT_TRUE(must(tight.snapshot(tight_id)).smoothed().trace({{200, 40, 200}, {0, -1, 0}}));
    EXPECT_TRUE(tight.stats().detail_reduced);
    EXPECT_LE(tight.stats().loaded_bytes, tight.stats().memory_budget);

    loader.smooth_rays = true;
    must(roomy.set_loader(id, loader));
    float told = 1;
    roomy.wait([&](float done) {
        told = done;
        return false;
    });
    EXPECT_LT(told, 1);
}

}  // namespace
}  // namespace karst::test
