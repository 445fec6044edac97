#include <glm/gtc/quaternion.hpp>

#include "physics/stage.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

const Box site = Box::cube({-32, -16, -32}, 64);

/// Of the site's terrain and of all instances, by material.
std::map<MaterialId, std::int64_t> census(World& world) {
    std::map<MaterialId, std::int64_t> counts;
    const auto count = [&](VoxelPos /*p*/, MaterialId id) { ++counts[id]; };
    world.volume(site).value().for_each_solid(count);
    const std::vector<PlacedVolume> placed = world.models().at_frame(0).value();
    for (const PlacedVolume& each : placed) each.volume->for_each_solid(count);
    return counts;
}

Scene tree(bool smooth = false) {
    return scene_of(field::union_of({field::plane(0).as(stone), ball({1, 16, 1}, 5, gold),
                                     block(boxed({0, 0, 0}, {2, 14, 2}), clay)}),
                    smooth);
}

TEST(Destruction, ConservesTheVoxelsThatItDoesNotCarve) {
    for (const bool smooth : {false, true}) {
        Random random(4);
        std::vector<field::Shape> parts{field::plane(0).as(stone)};
        for (int i = 0; i < 14; ++i) {
            const VoxelPos foot = random.voxel({{-12, 0, -12}, {12, 1, 12}});
            parts.push_back(block(boxed(foot, {2, 12, 2}), clay));
            parts.push_back(block(boxed(foot + glm::ivec3(-3, random.integer(6, 12), 0), {8, 2, 2}), gold));
        }
        Stage stage(scene_of(field::union_of(parts), smooth));
        std::map<MaterialId, std::int64_t> expected = census(stage.world);
        std::size_t pieces = 0;
        for (int i = 0; i < 25; ++i) {
            const Damage damage =
                stage.physics.explode({random.point({{-12, 0, -12}, {12, 6, 12}}), random.real(2, 5), 3})
                    .value();
            for (const auto& [id, count] : damage.carved) expected[id] -= count;
            pieces += damage.pieces.size();
            ASSERT_EQ(census(stage.world), expected) << i;
            stage.run(0.2);
        }
        EXPECT_GT(pieces, 3u);
        EXPECT_EQ(stage.world.models().models().size(), stage.physics.bodies().size());
    }
}

TEST(Destruction, WhatIsCutLooseFalls) {
    for (const bool smooth : {false, true}) {
        Stage stage(tree(smooth));
        const Damage damage = stage.physics.carve(Solid::box(6, 2, 6), {{1, 3, 1}}).value();
        EXPECT_EQ(damage.carved, (std::map<MaterialId, std::int64_t>{{clay, 8}}));
        ASSERT_EQ(damage.pieces.size(), 1u);
        EXPECT_EQ(stage.world.get({1, 16, 1}), air);
        EXPECT_EQ(stage.world.get({1, 1, 1}), clay);
        ASSERT_TRUE(stage.physics.set_motion(damage.pieces[0], {.spin = {0, 0, 0.3}}));
        stage.run(15);
        EXPECT_NEAR(stage.center(damage.pieces[0]).y, 5, 0.7);
        ASSERT_TRUE(stage.world.undo().value());
        EXPECT_EQ(stage.world.get({1, 16, 1}), gold);
        EXPECT_EQ(stage.world.get({1, 3, 1}), clay);
    }
}

TEST(Destruction, APieceThatIsTooLargeStays) {
    for (const PhysicsOptions& options :
         {PhysicsOptions{.largest_piece = 12}, PhysicsOptions{.most_piece_voxels = 300}}) {
        Stage stage(tree(), glm::dvec3(0), options);
        EXPECT_TRUE(stage.physics.carve(Solid::box(6, 2, 6), {{1, 3, 1}}).value().pieces.empty());
        EXPECT_EQ(stage.world.get({1, 16, 1}), gold);
    }
}

TEST(Destruction, TheHostsOwnEditsLoosenToo) {
    Stage stage(tree());
    stage.set(boxed({0, 3, 0}, {1, 1, 2}), air);
    EXPECT_TRUE(stage.physics.loosen(boxed({0, 3, 0}, {1, 1, 2})).value().pieces.empty());
    stage.set(boxed({1, 3, 0}, {1, 1, 2}), air);
    EXPECT_EQ(stage.physics.loosen(boxed({1, 3, 0}, {1, 1, 2})).value().pieces.size(), 1u);
    EXPECT_EQ(stage.world.stats().undo_steps, 2u);
}

TEST(Destruction, ABodyCutInTwoBecomesTwoAndIsSavedSo) {
    Stage stage(scene_of({}), glm::dvec3(0), {.gravity = glm::dvec3(0)});
    const InstanceId bar = stage.drop(filled({12, 2, 2}), {0, 0, 0}, {}, {{1, 0, 0}, {0, 0, 1}});
    const Damage damage = stage.physics.carve(Solid::box(2, 9, 9), {{4, 1, 1}}).value();
    ASSERT_EQ(damage.pieces.size(), 1u);
    EXPECT_DOUBLE_EQ(stage.state(bar).mass, 7 * 4000);
    EXPECT_DOUBLE_EQ(stage.state(damage.pieces[0]).mass, 3 * 4000);
    EXPECT_LT(glm::distance(stage.state(damage.pieces[0]).motion.velocity, {1, 1.5 - 6, 0}), 1e-9);

    const ScratchFolder folder;
    ASSERT_TRUE(stage.world.save_as(folder / "a.karst"));
    const Stage opened(World::open(folder / "a.karst", {.read_only = true}).value());
    EXPECT_EQ(opened.physics.bodies(), stage.physics.bodies());
    EXPECT_EQ(opened.center(damage.pieces[0]), stage.center(damage.pieces[0]));
}

TEST(Destruction, CarvingKeepsABodysOtherFrames) {
    // A bar that grows a tip at frame 1, and a second node with the same volume, which rises then.
    ModelSet set;
    set.models = {filled({8, 1, 1}), filled({9, 1, 1}, gold)};
    set.nodes = {{.models = {{0, 0}, {1, 1}}},
                 {.poses = {{0, {{0, 1, 0}}}, {1, {{0, 5, 0}}}}, .models = {{0, 0}}}};
    Stage stage(scene_of({}), glm::dvec3(0), {.gravity = glm::dvec3(0)});
    const InstanceId id = stage.body_of({.model = stage.world.models().add(set).value()});
    const auto frame = [&](int number) {
        const Models& models = stage.world.models();
        return models.models().at(models.instances().at(id).model)->flatten(number).value();
    };

    ASSERT_TRUE(stage.physics.carve(Solid::box(1, 1, 1), {{5.5, 0.5, 0.5}}));
    EXPECT_EQ(frame(0).get({5, 0, 0}), air);
    EXPECT_EQ(frame(0).get({5, 1, 0}), stone);
    EXPECT_EQ(frame(1).get({5, 0, 0}), air);
    EXPECT_EQ(frame(1).get({8, 0, 0}), gold);
    EXPECT_EQ(frame(1).get({5, 5, 0}), stone);

    const Damage damage = stage.physics.carve(Solid::box(1, 4, 1), {{2.5, 0.5, 0.5}}).value();
    ASSERT_EQ(damage.pieces.size(), 1u);
    EXPECT_DOUBLE_EQ(stage.state(id).mass, 9000);
    EXPECT_DOUBLE_EQ(stage.state(damage.pieces[0]).mass, 4000);
    EXPECT_EQ(frame(1).bounds(), (Box{{3, 0, 0}, {9, 6, 1}}));
}

TEST(Destruction, ACarveThatFailsLeavesAllAsItWas) {
    // A stub, and a beam that leads into a chunk which cannot be read. The stub is lifted out before that
    // shows.
    Volume beams;
    fill(beams, boxed({50, 5, 0}, {1, 1, 5}), stone);
    fill(beams, boxed({50, 5, 5}, {14, 1, 1}), stone);
    Stage stage(World([&](ChunkKey key) {
        if (key.position.x > 0) throw Exception(ErrorCode::io, "it cannot be read");
        return key.level == 0 ? beams.chunk(key.position) : Chunk();
    }));
    const std::uint64_t before = stage.world.chunk_hash({}).value();

    EXPECT_EQ(stage.physics.carve(Solid::box(1, 1, 1), {{50.5, 5.5, 2.5}}).error().code, ErrorCode::io);
    EXPECT_EQ(stage.world.chunk_hash({}).value(), before);
    EXPECT_TRUE(stage.world.models().models().empty());
    EXPECT_TRUE(stage.physics.bodies().empty());
    EXPECT_EQ(stage.world.revision(), 0);
}

TEST(Destruction, CarvesATurnedShapeWhereItStands) {
    const glm::dvec3 half(1.6, 7.1, 3.6);
    const glm::dvec3 center(0.13, -20.21, 0.17);
    for (const glm::dvec3 degrees : {glm::dvec3(0, 90, 90), {30, -90, 10}, {45, 90, 0}, {20, 30, 40}}) {
        Stage stage(flat());
        const glm::dvec4 q = rotation_from_degrees(degrees.x, degrees.y, degrees.z);
        ASSERT_TRUE(stage.physics.carve(Solid::box(2 * half.x, 2 * half.y, 2 * half.z), {center, q}));
        int wrong = 0;
        for_each_voxel(Box::cube({-10, -30, -10}, 20), [&](VoxelPos p) {
            const glm::dvec3 local = glm::dquat(q.w, -q.x, -q.y, -q.z) * (glm::dvec3(p.vec()) + 0.5 - center);
            wrong += glm::all(glm::lessThan(glm::abs(local), half)) != (stage.world.get(p) == air) ? 1 : 0;
        });
        EXPECT_EQ(wrong, 0) << degrees.x;
    }
}

TEST(Destruction, SplitsASparseBodyOfTheLargestSize) {
    Stage stage(scene_of({}));
    Volume arms;
    for (const glm::ivec3 size : {glm::ivec3(1000, 1, 1), {1, 1000, 1}, {1, 1, 1000}})
        fill(arms, boxed({}, size), stone);
    stage.drop(arms, glm::dvec3(0));
    EXPECT_EQ(stage.physics.carve(Solid::sphere(3), {}).value().pieces.size(), 2u);
}

TEST(Destruction, AnExplosionPushesOutwardsAndSparesWhatItIsTold) {
    Stage stage(flat());
    stage.set(boxed({0, -1, 0}, {1, 1, 1}), water);
    stage.set(boxed({1, -9, 0}, {1, 9, 1}), gold);
    std::vector<InstanceId> crates;
    for (const double x : {-5.0, 9.0, 20.0}) crates.push_back(stage.drop(Solid::box(1, 1, 1), {x, 0.5, 0}));
    stage.run(4);
    const Damage damage = stage.physics.explode({.radius = 4, .carve = {.except = {gold}}}).value();
    EXPECT_EQ(damage.carved.size(), 1u);
    EXPECT_EQ(stage.world.get({0, -1, 0}), water);
    EXPECT_EQ(stage.world.get({-1, -2, 0}), air);
    const auto speed = [&](int i) { return stage.state(crates[i]).motion.velocity.x; };
    EXPECT_GT(-speed(0), speed(1));
    EXPECT_GT(speed(1), 1);
    EXPECT_TRUE(stage.state(crates[2]).asleep);
}

}  // namespace
}  // namespace karst::test
