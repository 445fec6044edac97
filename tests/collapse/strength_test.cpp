#include <glm/trigonometric.hpp>

#include "collapse/quarry.h"
#include "karst/field/tree.h"
#include "support/sweep.h"

namespace karst::test {
namespace {

struct Beam {
    int thickness, width;
    double turn, rise;  ///< Degrees about Y, and above the level.
    float strength, density;
    double voxel_size;

    /// In voxels: the root of a uniform cantilever has the stress 3 * density * g * L^2 * cos(rise) /
    /// thickness.
    [[nodiscard]] double breaking_length() const {
        return std::sqrt(strength * static_cast<double>(thickness) /
                         (3 * density * gravity * voxel_size * std::cos(glm::radians(rise))));
    }
};

/// Lengthens the beam from a round pillar a voxel at a time, and returns the length at which it breaks.
int length_at_break(const Beam& beam) {
    constexpr double pillar = 12;
    Scene scene = on_ground({field::cylinder(pillar, 80).as(stone)});
    scene.voxel_size = beam.voxel_size;
    EXPECT_TRUE(scene.materials.replace(stone, {.name = "stone", .strength = 1e12f}));
    EXPECT_TRUE(
        scene.materials.replace(clay, {.name = "clay", .density = beam.density, .strength = beam.strength}));
    Quarry quarry(scene);
    const glm::dvec3 start(0, 20 + beam.thickness % 2 * 0.5, beam.width % 2 * 0.5);
    for (int length = static_cast<int>(0.6 * beam.breaking_length()); length < 100; ++length) {
        Edit edit = quarry.world.edit();
        const field::Shape shape = field::box(length + 6, beam.thickness, beam.width)
                                       .translate(length / 2.0 - 3, 0, 0)
                                       .rotate(0, 0, beam.rise)
                                       .translate(start + glm::dvec3(pillar, 0, 0))
                                       .rotate(0, beam.turn, 0);
        EXPECT_TRUE(edit.add(shape.as(clay), {.only = {air}}));
        EXPECT_TRUE(quarry.world.commit(edit));
        quarry.finish();
        if (quarry.happened.empty()) continue;
        EXPECT_EQ(quarry.happened[0].kind, CollapseEvent::Kind::snapped);
        EXPECT_GT(quarry.count_of(CollapseEvent::Kind::fell), 0);
        // It breaks at the root.
        EXPECT_LT(std::hypot(quarry.happened[0].region.min.x, quarry.happened[0].region.min.z),
                  pillar + 6 + beam.width);
        return length;
    }
    return 0;
}

TEST(Strength, ACantileverBreaksAtTheLengthThatBeamTheoryGives) {
    const std::vector<Beam> beams{
        {1, 1, 0, 0, 5e6f, 1000, 1},     {2, 5, 90, 0, 5e6f, 1000, 1},  {4, 1, 180, 0, 5e6f, 2600, 0.25},
        {8, 3, 270, 0, 2e6f, 2600, 0.5}, {1, 6, 90, 0, 4e7f, 600, 0.5}, {3, 3, 0, 0, 1e5f, 1500, 0.05},
        {3, 4, 45, 0, 1e7f, 1000, 1},    {2, 6, 205, 0, 2e7f, 1000, 1}, {6, 4, 120, 0, 1e7f, 1000, 1},
        {6, 3, 0, 30, 1e7f, 1000, 1},    {6, 3, 90, 45, 1e7f, 1000, 1}};
    for (std::size_t i = 0; i < beams.size(); i += sweep_step) {
        const double ratio = length_at_break(beams[i]) / beams[i].breaking_length();
        EXPECT_NEAR(ratio, 1, 0.2) << i;
    }
}

Scene bridge() {
    return on_ground({block(boxed({-46, 0, -4}, {16, 22, 8})), block(boxed({30, 0, -4}, {16, 22, 8})),
                      block(boxed({-30, 20, -2}, {60, 2, 4}), clay)});
}

TEST(Strength, WhatIsHeldAtBothEndsIsNoCantilever) {
    const field::Shape arch = field::torus(40, 1.5).rotate(90, 0, 0).as(clay);
    const Scene cave =
        scene_of(field::subtract(field::plane(0).as(stone), block(boxed({-45, -20, -45}, {90, 18, 90}))));
    for (const Scene& scene : {bridge(), on_ground({arch}), cave}) {
        Quarry quarry(scene);
        for (const int y : {-1, 21, 40}) quarry.dig(boxed({0, y, 0}, {1, 1, 1}));
        ASSERT_TRUE(quarry.collapse.examine(yard));
        quarry.finish();
        EXPECT_TRUE(quarry.happened.empty());
    }
}

TEST(Strength, ABridgeThatIsCutBreaksAtItsOtherEnd) {
    Quarry quarry(bridge());
    const Counts before = quarry.census(yard);
    quarry.dig(boxed({20, 20, -2}, {1, 2, 4}));
    quarry.finish();
    ASSERT_EQ(quarry.happened.size(), 2u);
    EXPECT_EQ(quarry.happened[0].region, boxed({-30, 20, -2}, {1, 2, 4}));
    EXPECT_EQ(quarry.happened[1].region, boxed({-29, 20, -2}, {49, 2, 4}));
    EXPECT_EQ(quarry.census(yard), before);
}

TEST(Strength, ATowerThatIsUnderminedBreaksAndTopples) {
    constexpr int side = 12;
    constexpr int height = 50;
    // What is left of its foot is `left` wide, and carries the weight off its centre by half of the rest.
    const auto stress = [&](int left) {
        return 1000 * gravity * height * side / left * (1 + 3.0 * (side - left) / left);
    };
    Quarry quarry(on_ground({block(boxed({0, 0, 0}, {side, height, side}), clay)}), {.impacts = false});
    int left = side;
    while (quarry.happened.empty() && left > 1) {
        quarry.dig(boxed({--left, 0, 0}, {1, 3, side}));
        quarry.finish();
    }
    EXPECT_GT(stress(left), Material().strength);
    EXPECT_LT(stress(left + 1), Material().strength);
    ASSERT_EQ(quarry.pieces.size(), 1u);
    quarry.play(9);
    EXPECT_LT(quarry.center(quarry.pieces[0]).y, 15);
}

TEST(Strength, AWideTowerOnOneStumpBreaks) {
    Quarry quarry(on_ground({block(boxed({-40, 0, -40}, {80, 30, 80}), clay)}));
    quarry.dig(
        field::subtract(block(boxed({-40, 0, -40}, {80, 2, 80})), block(boxed({-2, -1, -2}, {4, 9, 4}))));
    quarry.finish();
    EXPECT_EQ(quarry.count_of(CollapseEvent::Kind::snapped), 1);
    EXPECT_EQ(quarry.pieces.size(), 1u);
}

TEST(Strength, GeneratedGroundStandsUntilItIsDisturbed) {
    const Scene scene =
        on_ground({block(boxed({-20, 0, -8}, {20, 30, 16})), block(boxed({0, 20, -3}, {50, 3, 6}), clay)});
    Quarry quarry(scene);
    quarry.dig(ball({-10, 30, 0}, 3));
    quarry.dig(ball({20, 0, 0}, 3));
    quarry.dig(boxed({45, 22, 0}, {1, 1, 1}));
    quarry.finish();
    quarry.set(boxed({40, 23, 0}, {1, 1, 1}), gold);
    quarry.finish();
    EXPECT_TRUE(quarry.happened.empty());
    quarry.dig(boxed({3, 22, -3}, {1, 1, 6}));
    quarry.finish();
    ASSERT_EQ(quarry.happened.size(), 2u);
    EXPECT_EQ(quarry.happened[0].region, boxed({3, 20, -3}, {1, 2, 6}));

    Quarry examined(scene);
    ASSERT_TRUE(examined.collapse.examine(boxed({49, 20, 0}, {1, 1, 1})));
    examined.finish();
    ASSERT_EQ(examined.happened.size(), 2u);
    EXPECT_EQ(examined.happened[0].region, boxed({0, 20, -3}, {1, 3, 6}));
}

TEST(Strength, ADigBesideAnOverloadedTreeDoesNotFellIt) {
    const Scene scene = on_ground({field::tree({.height = 44, .bark = clay, .leaves = {gold}, .seed = 2})});
    Quarry quarry(scene);
    // A ring of ground, right up to the bark.
    Edit edit = quarry.world.edit();
    ASSERT_TRUE(edit.carve(block(boxed({-6, -1, -6}, {12, 1, 12})), {.only = {stone}}));
    ASSERT_TRUE(quarry.world.commit(edit));
    quarry.finish();
    EXPECT_TRUE(quarry.happened.empty());
    ASSERT_TRUE(quarry.collapse.examine(boxed({-4, 0, -4}, {8, 4, 8})));
    quarry.finish();
    EXPECT_GT(quarry.count_of(CollapseEvent::Kind::snapped), 0);
}

TEST(Strength, SmallDigsInCavesBringLittleDown) {
    const field::Shape rock = field::implicit(8 * field::noise3({.size = 22, .seed = 4}));
    Quarry quarry(scene_of(
        field::union_of({field::plane(-40), field::intersect(rock, block(Box::cube({-60, -50, -60}, 120)))})
            .as(stone)));
    Random random(5);
    for (int i = 0; i < 40; i += sweep_step) {
        quarry.dig(ball(random.point(Box::cube({-40, -40, -40}, 80)), 2));
        quarry.finish();
    }
    std::int64_t fallen = 0;
    for (const CollapseEvent& event : quarry.happened) fallen += event.voxels;
    EXPECT_LT(fallen, 500);
}

}  // namespace
}  // namespace karst::test
