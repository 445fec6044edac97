// Shapes against their definitions, written out plainly.
#include <cmath>
#include <glm/glm.hpp>

#include "karst/field/generator.h"
#include "support/helpers.h"

namespace karst::test {
namespace {

using namespace field;
using glm::dvec3;

constexpr Box area = Box::cube({-20, -20, -20}, 40);

Volume voxels_of(const Shape& shape, const Box& region = area) {
    return Generator::create(shape, {}).value().volume(region).value();
}

/// `expected` gives the material, or true for material 1, at a voxel's centre.
template <class Expected>
void expect_voxels(const Shape& shape, Expected expected) {
    const Volume volume = voxels_of(shape);
    int wrong = 0;
    for_each_voxel(area, [&](VoxelPos p) {
        wrong += volume.get(p) != static_cast<int>(expected(dvec3(p.vec()) + 0.5)) ? 1 : 0;
    });
    EXPECT_EQ(wrong, 0);
    EXPECT_FALSE(volume.bounds().empty());
    EXPECT_EQ(intersection(shape.bounds().value_or(area), volume.bounds()), volume.bounds());
}

bool in_box(dvec3 p, dvec3 size) {
    return glm::all(glm::lessThan(glm::abs(p), size / 2.0));
}

TEST(Shape, Primitives) {
    const auto radial = [](dvec3 p) { return std::hypot(p.x, p.z); };
    expect_voxels(sphere(9), [](dvec3 p) { return glm::length(p) < 9; });
    expect_voxels(box(4, 10, 22), [](dvec3 p) { return in_box(p, {4, 10, 22}); });
    expect_voxels(cylinder(7, 12), [&](dvec3 p) { return radial(p) < 7 && std::abs(p.y) < 6; });
    expect_voxels(capsule(5, 30),
                  [](dvec3 p) { return glm::distance(p, {0, std::clamp(p.y, -10.0, 10.0), 0}) < 5; });
    expect_voxels(cone(9, 20), [&](dvec3 p) { return p.y > -10 && radial(p) < 9 * (10 - p.y) / 20; });
    expect_voxels(torus(11, 4), [&](dvec3 p) { return std::hypot(radial(p) - 11, p.y) < 4; });
    expect_voxels(plane(4), [](dvec3 p) { return p.y < 4; });
    expect_voxels(heightfield(9 * sin(x() / 3) + cos(z()) + y()),
                  [](dvec3 p) { return p.y < 9 * std::sin(p.x / 3) + std::cos(p.z); });
    expect_voxels(implicit(floor(x()) * y() - sqrt(z())),
                  [](dvec3 p) { return std::floor(p.x) * p.y < std::sqrt(std::max(p.z, 0.0)); });
}

TEST(Shape, Combinations) {
    const Shape ball = sphere(10).as(2);
    const Shape slab = box(30, 6, 30).as(3);
    const auto in_ball = [](dvec3 p) { return glm::length(p) < 10; };
    const auto in_slab = [](dvec3 p) { return in_box(p, {30, 6, 30}); };
    expect_voxels(union_of({ball, slab}),
                  [&](dvec3 p) { return in_slab(p) ? 3 : 2 * static_cast<int>(in_ball(p)); });
    expect_voxels(intersect(ball, slab), [&](dvec3 p) { return in_ball(p) && in_slab(p) ? 2 : 0; });
    expect_voxels(subtract(slab, ball), [&](dvec3 p) { return !in_ball(p) && in_slab(p) ? 3 : 0; });
    // A floor and a wall, whose distances are y and x.
    const auto blend = [](double a, double b) {
        return std::min(a, b) - std::pow(std::max(13 - std::abs(a - b), 0.0), 2) / 52;
    };
    const Shape wall = implicit(x() + 0.25).as(2);
    expect_voxels(smooth_union(plane(0), wall, 13), [&](dvec3 p) {
        const int nearer = p.x + 0.25 < std::max(p.y, 0.0) ? 2 : 1;
        return blend(p.y, p.x + 0.25) < 0 ? nearer : 0;
    });
    expect_voxels(smooth_intersect(plane(0), wall, 13),
                  [&](dvec3 p) { return blend(-p.y, -p.x - 0.25) > 0; });
    expect_voxels(smooth_subtract(plane(0), wall, 13), [&](dvec3 p) { return blend(-p.y, p.x + 0.25) > 0; });
}

TEST(Shape, Transforms) {
    const Shape brick = box(2, 4, 6).translate(9, 0, 0);
    expect_voxels(brick.rotate(0, 90, 0), [](dvec3 p) { return in_box(p - dvec3(0, 0, -9), {6, 4, 2}); });
    expect_voxels(brick.rotate(90, 0, 90), [](dvec3 p) { return in_box(p - dvec3(0, 9, 0), {6, 2, 4}); });
    expect_voxels(brick.rotate(0, 0, 30), [](dvec3 p) {
        return in_box({p.x * std::sqrt(0.75) + p.y / 2 - 9, p.y * std::sqrt(0.75) - p.x / 2, p.z}, {2, 4, 6});
    });
    expect_voxels(brick.scale(-1, 3, 2), [](dvec3 p) { return in_box(p + dvec3(9, 0, 0), {2, 12, 12}); });
    expect_voxels(brick.mirror(true, false, false),
                  [](dvec3 p) { return in_box({std::abs(p.x) - 9, p.y, p.z}, {2, 4, 6}); });
    expect_voxels(sphere(9).shell(2), [](dvec3 p) { return std::abs(glm::length(p) - 8) < 1; });
    expect_voxels(sphere(5).displace(4), [](dvec3 p) { return glm::length(p) < 9; });
    expect_voxels(sphere(7).warp(4 * sin(y()), 0, 3),
                  [](dvec3 p) { return glm::distance(p, {4 * std::sin(p.y), 0, 3}) < 7; });
}

TEST(Shape, BoundsFollowBendsAndGrowth) {
    const Shape leaning = box(4, 20, 4).warp(y() * 0.5, 0, 0);
    expect_voxels(leaning, [](dvec3 p) { return in_box({p.x - p.y / 2, p.y, p.z}, {4, 20, 4}); });
    EXPECT_LT(leaning.bounds().value_or(Box::world()).size().x, 20);
    const Shape gap = intersect(box(4, 4, 4).translate(-3, 0, 0), box(4, 4, 4).translate(3, 0, 0));
    const Shape grown = union_of({gap, sphere(1).translate(0, 12, 0)}).displace(3);
    EXPECT_EQ(voxels_of(grown, grown.bounds().value_or(Box())).bounds(), voxels_of(grown).bounds());
}

TEST(Shape, TilesAreWholeWhenOffCentreOrOverlapping) {
    for (const double radius : {3.0, 6.2}) {
        expect_voxels(sphere(radius).translate(5, 2, 104).tile(10, 0, 8), [&](dvec3 p) {
            return glm::length(dvec3(std::remainder(p.x - 5, 10), p.y - 2, std::remainder(p.z - 104, 8))) <
                   radius;
        });
    }
}

TEST(Shape, Paints) {
    expect_voxels(plane(5).paint(2, {.depth = 3}).paint(3, {.inside = sphere(8), .above = -4, .below = 1}),
                  [](dvec3 p) {
                      if (glm::length(p) < 8 && p.y > -4 && p.y < 1) return 3;
                      return static_cast<int>(p.y < 5) + static_cast<int>(p.y < 5 && p.y > 2);
                  });
    // A slope of 26.6 degrees on one side, and of 63.4 on the other.
    const Shape roof = heightfield(min(0.5 * (x() - 0.5), -2 * (x() - 0.5)) + 0.1);
    const auto solid = [](dvec3 p) { return p.y < std::min(0.5 * (p.x - 0.5), -2 * (p.x - 0.5)) + 0.1; };
    expect_voxels(roof.paint(2, {.steeper_than = 60}).paint(3, {.where = z(), .flatter_than = 30}),
                  [&](dvec3 p) {
                      const int gentle = p.z > 0 ? 3 : 1;
                      return static_cast<int>(solid(p)) * (p.x > 0 ? 2 : gentle);
                  });
}

TEST(Shape, Stamps) {
    Volume model;
    fill(model, {{0, 0, 0}, {3, 2, 1}}, 7);
    model.set({2, 1, 0}, 9);
    expect_voxels(stamp(model).rotate(0, 90, 0).translate(-1, 0, 0),
                  [&](dvec3 p) { return model.get(VoxelPos::from(glm::floor(dvec3(-p.z, p.y, p.x + 1)))); });
}

TEST(Shape, StampsReachEachOfTheirBoundsFromAnyPlaceInABrick) {
    Random random(3);
    Volume model;
    for_each_voxel({{-3, -2, -5}, {6, 5, 1}},
                   [&](VoxelPos p) { model.set(p, static_cast<MaterialId>(random.integer(1, 5))); });
    // With a half, the centres of voxels lie exactly on the stamp's faces.
    for (const double shift : {0.0, 0.5, 1.0, 1.5, 2.5, 3.5}) {
        expect_voxels(stamp(model).translate(shift, shift, shift),
                      [&](dvec3 p) { return model.get(VoxelPos::from(glm::floor(p - shift))); });
    }
}

TEST(Shape, ScatteredItemsAreWholeAndOnTheGround) {
    const auto height = [](double px, double pz) { return std::floor(px / 4 + pz / 8 + 0.5); };
    const Shape slope = heightfield(x() / 4 + z() / 8);
    const Shape flag =
        union_of({box(1, 6, 1).translate(0.5, 3, 0.5), box(11, 1, 11).translate(0.5, 6.5, 0.5).as(2)});
    for (const Shape& ground : {slope, heightfield((x() / 4 + z() / 8 + 0.01) / 8).scale(1, 8, 1)}) {
        const Volume volume = voxels_of(
            scatter(
                flag,
                {.ground = ground, .spacing = 10, .chance = if_negative(x(), 1, 0), .random_turn = false}),
            Box::cube({-128, -128, -128}, 256));
        int posts = 0;
        for_each_voxel({{-100, 0, -100}, {100, 1, 100}}, [&](VoxelPos column) {
            const VoxelPos foot{column.x, static_cast<int>(height(column.x, column.z)), column.z};
            if (volume.get(foot) != 1) return;
            ++posts;
            EXPECT_LT(foot.x, 0);
            for_each_voxel({foot + glm::ivec3(-5, 6, -5), foot + glm::ivec3(6, 7, 6)},
                           [&](VoxelPos p) { ASSERT_NE(volume.get(p), air) << p; });
        });
        EXPECT_EQ(posts, 10 * 20);
    }
}

TEST(Shape, SmoothWorldsKeepTrueDistancesToSolids) {
    MaterialTable materials;
    const MaterialId rock = materials.add({.name = "rock"}).value();
    const MaterialId water = materials.add({.name = "water", .state = MatterState::liquid}).value();
    const std::vector<std::pair<Shape, double (*)(dvec3)>> cases{
        {sphere(12), [](dvec3 p) { return glm::length(p) - 12; }},
        {heightfield(2 * x() + 0.3), [](dvec3 p) { return (p.y - 2 * p.x - 0.3) / std::sqrt(5.0); }}};
    for (const auto& [shape, distance] : cases) {
        const Shape flooded = union_of({plane(3).as(water), shape.as(rock)});
        const Volume volume =
            Generator::create(flooded, materials, {.smooth = true}).value().volume(area).value();
        double worst = 0;
        for_each_voxel(area, [&](VoxelPos p) {
            const double expected = std::clamp<double>(distance(dvec3(p.vec()) + 0.5), -max_surface_distance,
                                                       max_surface_distance);
            worst = std::max(worst, std::abs(volume.distance(p, materials) - expected));
        });
        EXPECT_LT(worst, 0.03);
    }
}

TEST(Shape, BadArgumentsAreNamed) {
    const auto create = [](const Shape& shape) { return Generator::create(shape, {}); };
    EXPECT_TRUE(fails_with(create(union_of({box(1, 1, 1), sphere(-2).translate(1, 2, 3)})),
                           "sphere: the radius is -2"));
    EXPECT_TRUE(fails_with(create(heightfield(x() * std::nan(""))), "NaN"));
    EXPECT_TRUE(fails_with(create(scatter(plane(0), {})), "no end"));
    EXPECT_TRUE(fails_with(create(scatter(sphere(50), {})), "spacing must be at least"));
    Volume dot;
    dot.set({}, 1);
    EXPECT_TRUE(fails_with(create(union_of({plane(0), stamp(dot)}).displace(1)), "a stamp has no distance"));
    Field huge = x();
    for (int i = 0; i < 8; ++i) huge = huge * huge;
    EXPECT_TRUE(fails_with(create(implicit(huge)), "overflow"));
    Field doubled = sin(x());
    for (int i = 0; i < 30; ++i) doubled = doubled.at(sin(x()), 0, 0) + doubled.at(cos(x()), 0, 0);
    EXPECT_TRUE(fails_with(create(implicit(doubled)), "operations"));
    Field deep = x();
    for (int i = 0; i < 100'000; ++i) deep = deep + 1;
    EXPECT_TRUE(fails_with(create(implicit(deep)), "nested"));
    EXPECT_TRUE(fails_with(create(plane(0)).value().volume(Box::world()), "too large"));
}

}  // namespace
}  // namespace karst::test
