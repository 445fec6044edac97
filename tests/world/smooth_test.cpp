#include "support/worlds.h"

namespace karst::test {
namespace {

World loaded(const field::Shape& shape) {
    World world = World::create(scene_of(shape, true), {.undo_bytes = 0}).value();
    EXPECT_TRUE(world.add_loader({.view_distance = 30, .chunks_across = 2}));
    world.wait();
    return world;
}

TEST(SmoothWorld, AnswersAsTheClosedFormsOfABallDo) {
    World world = loaded({});
    const glm::dvec3 center(0.3, -1.2, 2.6);
    add(world, ball(center, 12, clay));
    Random random(1);
    for (int i = 0; i < 300; ++i) {
        const glm::vec3 out = random.direction();
        const double height = random.real(-2, 2);
        const SurfaceSample sample =
            world.sample_surface(center + glm::dvec3(out) * (12 + height)).value_or(SurfaceSample());
        ASSERT_NEAR(sample.distance, height, 0.1);
        ASSERT_LT(glm::distance(sample.gradient, out), 0.2);
        const SurfaceHit hit =
            world.trace_surface({center + glm::dvec3(out) * 40.0, -3.0f * out}).value_or(SurfaceHit());
        ASSERT_NEAR(hit.distance, 28, 0.04);
        ASSERT_GT(glm::dot(hit.normal, out), 0.995);
        ASSERT_EQ(hit.material, clay);
    }
    EXPECT_FALSE(world.trace_surface({{0, 40, 0}, {0, -1, 0}, 20}));
    EXPECT_FALSE(world.trace_surface({{0, 40, 0}, {0, 1, 0}}));
    EXPECT_FALSE(world.sample_surface({900, 0, 0}));
}

TEST(SmoothWorld, AFilledHoleLeavesNoGhostAndWaterHasNoSurface) {
    World world = loaded(field::plane(0));
    add(world, ball({0, -20, 0}, 8, air));
    add(world, ball({0, -20, 0}, 8));
    add(world, ball({0, 20, 0}, 8, water));
    for (int y = -35; y < 35; ++y) {
        EXPECT_NEAR(world.sample_surface({0.5, y + 0.5, 0.5}).value_or(SurfaceSample()).distance,
                    std::clamp(static_cast<float>(y) + 0.5f, -max_surface_distance, max_surface_distance),
                    0.02)
            << y;
    }
}

/// The distance from a voxel's centre to the nearest point where the surface crosses an edge of the grid.
double distance_to_crossings(const Volume& volume, const MaterialTable& materials, VoxelPos p) {
    double nearest = max_surface_distance;
    for_each_voxel(Box::cube(p - glm::ivec3(5), 10), [&](VoxelPos q) {
        const double here = volume.distance(q, materials);
        for (const Face face : {Face::pos_x, Face::pos_y, Face::pos_z}) {
            const double there = volume.distance(q + normal_of(face), materials);
            if (here * there < 0)
                nearest = std::min(nearest, glm::length(glm::dvec3(q - p) +
                                                        glm::dvec3(normal_of(face)) * here / (here - there)));
        }
    });
    return nearest;
}

Result<Tally> any_brush(Edit& edit, Random& random) {
    const field::Shape shape = ball(random.point(Box::cube({29, 29, 29}, 6)), random.real(2, 5));
    const Brush brush{.strength = static_cast<float>(std::min(random.real(0.1, 1.4), 1.0))};
    switch (random.integer(0, 6)) {
        case 0: return edit.add(shape, brush);
        case 1: return edit.carve(shape, brush);
        case 2: return edit.smooth(shape, brush);
        case 3: return edit.raise(shape, 2, brush);
        case 4: return edit.lower(shape, 2, brush);
        default: return edit.flatten(shape, {32, 32, 32}, random.direction(), brush);
    }
}

TEST(SmoothWorld, StaysADistanceWhenOneSpotIsSculptedAThousandTimes) {
    World world = loaded(field::plane(32.3));
    const MaterialTable& materials = world.scene().materials;
    Random random(1);
    for (int stroke = 1; stroke <= 1000; ++stroke) {
        Edit edit = world.edit();
        ASSERT_TRUE(any_brush(edit, random) && world.commit(edit));
        if (stroke % 250 != 0) continue;
        const Volume volume = world.volume(Box::cube({}, 64)).value();
        const Box around = Box::cube({18, 18, 18}, 28);
        float steepest = 0;
        for_each_voxel(around, [&](VoxelPos p) {
            for (const Face face : {Face::pos_x, Face::pos_y, Face::pos_z})
                steepest = std::max(steepest, std::abs(volume.distance(p, materials) -
                                                       volume.distance(p + normal_of(face), materials)));
        });
        EXPECT_LE(steepest, 1.25) << stroke;
        double sum = 0;
        for (int i = 0; i < 400; ++i) {
            const VoxelPos p = random.voxel(Box::cube({24, 24, 24}, 16));
            const double error =
                std::abs(volume.distance(p, materials)) - distance_to_crossings(volume, materials, p);
            // The surface lies between the crossings too, and they miss what is thinner than a voxel.
            ASSERT_GT(error, -1) << stroke;
            ASSERT_LT(error, 0.7) << stroke;
            sum += std::abs(error);
        }
        EXPECT_LT(sum / 400, 0.15) << stroke;
    }
}

TEST(SmoothWorld, StrokesDoNotWearAwayWhatIsBesideThem) {
    World world = loaded(field::union_of({field::plane(0), ball({8, 0, 0}, 6)}));
    const Ray down{{5.3, 20, 0.2}, {0, -1, 0}};
    const float before = world.trace_surface(down).value_or(SurfaceHit()).distance;
    for (int stroke = 0; stroke < 60; ++stroke)
        add(world, ball({-2, 2, 0}, 3, stroke % 2 == 0 ? stone : air));
    EXPECT_NEAR(world.trace_surface(down).value_or(SurfaceHit()).distance, before, 0.05);
    EXPECT_NEAR(before, 20 - std::sqrt(36 - 2.7 * 2.7 - 0.04), 0.1);
}

}  // namespace
}  // namespace karst::test
