// Joints under destruction, in undo, in saves and in other worlds.
#include "karst/save/check.h"
#include "physics/stage.h"
#include "support/scratch_folder.h"
#include "support/world_contents.h"

namespace karst::test {
namespace {

constexpr Box yard = Box::cube({-32, -32, -32}, 64);

/// A post with an arm, from whose end a lamp hangs. A second world follows through bytes.
class Gallows : public testing::Test {
protected:
    static Scene scene() {
        return scene_of(field::union_of({field::plane(0).as(stone), block(boxed({0, 0, 0}, {1, 10, 1}), clay),
                                         block(boxed({0, 10, 0}, {6, 1, 1}), clay)}));
    }

    Gallows() {
        // The two worlds' numbers differ.
        for (int i = 0; i < 3; ++i) must(other.models().place({.transient = true}));
        lamp = stage.drop(filled({1, 1, 1}, gold), {5, 7, 0});
        cord = must(stage.physics.add_joint(JointKind::ball, {.body = lamp, .anchor = {5.5, 10, 0.5}}));
    }

    Damage dig(VoxelPos p, AuthorId author = {}) {
        return must(
            stage.physics.carve(Solid::box(0.9, 0.9, 0.9), {glm::dvec3(p.vec()) + 0.5}, {.author = author}));
    }
    [[nodiscard]] const Joint& stored(JointId id) const { return stage.world.joints().at(id); }

    void expect_same_elsewhere() {
        relay(cursor, other);
        EXPECT_EQ(contents_of(other, yard), contents_of(stage.world, yard));
        const ScratchFolder folder;
        ASSERT_TRUE(ok(stage.world.save_copy(folder / "w.karst")));
        EXPECT_TRUE(must(check_save(folder / "w.karst")).damage.empty());
        World opened = must(World::open(folder / "w.karst"));
        EXPECT_EQ(opened.joints(), stage.world.joints());
        EXPECT_EQ(contents_of(opened, yard), contents_of(stage.world, yard));
    }

    Stage stage{scene()};
    World other = must(World::create(scene()));
    ChangeCursor cursor = stage.world.follow();
    InstanceId lamp;
    JointId cord;
};

TEST_F(Gallows, AJointBreaksWithTheDigThatTakesItsAnchorAndOneUndoBringsBothBack) {
    dig({3, 12, 0});
    stage.set(boxed({5, 11, 0}, {1, 1, 1}), stone);
    stage.run(1);
    ASSERT_NEAR(stage.center(lamp).y, 7.5, 1e-3);
    // Physics hears of neither step until both are made.
    stage.set(boxed({5, 10, 0}, {1, 1, 1}), air);
    EXPECT_TRUE(stage.world.joints().empty());
    stage.set(boxed({20, 0, 0}, {1, 1, 1}), stone);
    stage.run(2);
    EXPECT_NEAR(stage.center(lamp).y, 0.5, 0.05);
    ASSERT_EQ(stage.breaks.size(), 1U);
    EXPECT_EQ(stage.breaks[0].cause, JointBreak::Cause::dug_away);
    EXPECT_LT(glm::distance(stage.breaks[0].point, {5.5, 10, 0.5}), 1e-3);
    expect_same_elsewhere();

    ASSERT_TRUE(must(stage.world.undo()));
    EXPECT_TRUE(stage.world.joints().empty());
    ASSERT_TRUE(must(stage.world.undo()));
    EXPECT_NEAR(stage.center(lamp).y, 7.5, 1e-3);
    stage.run(1);
    EXPECT_NEAR(stage.joint(cord).force, 1000 * gravity, 1);
    expect_same_elsewhere();
    ASSERT_TRUE(must(stage.world.redo()));
    EXPECT_TRUE(stage.world.joints().empty());
    expect_same_elsewhere();
}

TEST_F(Gallows, AJointFollowsItsAnchorFromTheTerrainToAPieceAndOnToItsFragment) {
    const Joint at_first = stored(cord);
    const InstanceId arm = dig({0, 8, 0}, {7}).pieces.at(0);
    EXPECT_EQ(stored(cord).ends[1].body, arm);
    stage.run(0.3);
    expect_same_elsewhere();

    // The shorter part has the anchor, and gets a new id.
    const Pose pose = stage.state(arm).pose;
    const InstanceId tip =
        must(stage.physics.carve(Solid::box(0.9, 0.9, 0.9), {pose.position + glm::dvec3(3.5, 1.5, 0.5)},
                                 {.author = {7}}))
            .pieces.at(0);
    EXPECT_EQ(stored(cord).ends[1].body, tip);
    must(stage.physics.push(tip, {0, 0, 3000}));
    stage.run(0.4);
    EXPECT_GT(stage.center(tip).z, 0.8);
    EXPECT_NEAR(glm::distance(stage.center(lamp), stage.joint(cord).anchor), 2.5, 1e-6);
    EXPECT_NEAR(glm::distance(stage.center(tip), stage.joint(cord).anchor), std::sqrt(0.5), 0.01);
    expect_same_elsewhere();

    for (int i = 0; i < 2; ++i) ASSERT_TRUE(must(stage.world.undo({7})));
    EXPECT_EQ(stored(cord), at_first);
    stage.run(1);
    EXPECT_LT(glm::distance(stage.center(lamp), {5.5, 7.5, 0.5}), 1e-3);
    EXPECT_TRUE(stage.breaks.empty());
    expect_same_elsewhere();
}

TEST_F(Gallows, AJointBreaksWhenTheVoxelOfItsBodyIsCarved) {
    const InstanceId bar = stage.drop(filled({8, 1, 1}), {1, 4, 0});
    const JointId weld =
        must(stage.physics.add_joint(JointKind::fixed, {.body = bar, .anchor = {1, 4.5, 0.5}}));
    dig({8, 4, 0});
    stage.run(0.5);
    EXPECT_NEAR(stage.joint(weld).torque / (7000 * gravity * 3.5), 1, 1e-3);
    dig({1, 4, 0});
    stage.run(tick);
    ASSERT_EQ(stage.breaks.size(), 1U);
    EXPECT_EQ(std::tie(stage.breaks[0].joint, stage.breaks[0].cause),
              std::tuple(weld, JointBreak::Cause::dug_away));
}

TEST_F(Gallows, AJointGoesWithItsBodyAndUndoBringsItBack) {
    const auto before = contents_of(stage.world, yard);
    for (const bool whole : {true, false}) {
        Edit edit = stage.world.edit();
        if (whole) must(edit.models().remove(lamp));
        if (!whole) edit.set_body(lamp, std::nullopt);
        must(stage.world.commit(edit));
        EXPECT_TRUE(stage.world.joints().empty());
        expect_same_elsewhere();
        ASSERT_TRUE(must(stage.world.undo()));
        EXPECT_EQ(contents_of(stage.world, yard), before);
        expect_same_elsewhere();
    }
    must(stage.world.models().remove(lamp));
    stage.run(tick);
    EXPECT_EQ(stage.breaks.at(0).cause, JointBreak::Cause::removed);
    expect_same_elsewhere();
}

TEST_F(Gallows, AnUndoDoesNotBringAJointBackToAnAnchorThatAnotherHasDugSince) {
    Edit edit = stage.world.edit();
    edit.set_joint(cord, std::nullopt);
    must(stage.world.commit(edit, {.author = {1}}));
    dig({5, 10, 0}, {2});
    ASSERT_TRUE(must(stage.world.undo({1})));
    EXPECT_TRUE(stage.world.joints().empty());
}

TEST_F(Gallows, AMachineIsOneStepAndItsMotorsAreOneCommitAFrame) {
    Edit edit = stage.world.edit();
    std::vector<JointId> hinges;
    for (int i = 0; i < 3; ++i) {
        const glm::dvec3 hub(10, 5, 4 * i);
        const InstanceId wheel = must(edit.models().place({.pose = {hub}}));
        edit.set_body(wheel, Body{{.shape = Solid::sphere(1), .layers = 4, .mask = 6}});
        hinges.push_back(must(edit.add_joint(JointKind::hinge, {.body = wheel, .anchor = hub})));
    }
    must(stage.world.commit(edit));
    const std::uint64_t revision = stage.world.revision();
    for (int frame = 0; frame < 10; ++frame) {
        for (const JointId id : hinges)
            must(stage.physics.set_motor(id, Motor{std::min(frame + 1, 5) * 10.0}));
        stage.run(tick);
    }
    EXPECT_EQ(stage.world.revision(), revision + 5);
    expect_same_elsewhere();
    EXPECT_EQ(other.bodies().rbegin()->second.options.mask, 6U);
    const JointId theirs = other.find_joint(stage.world.joint_global_id(hinges[0]));
    EXPECT_NE(theirs, hinges[0]);
    EXPECT_EQ(other.joints().at(theirs).options.motor, Motor{50});

    // An undo leaves the motor, which was no part of its step.
    Joint limited = stored(hinges[0]);
    limited.options.limits = {{-90, 90}};
    edit.set_joint(hinges[0], limited);
    must(stage.world.commit(edit));
    must(stage.world.set_motor(hinges[0], Motor{-5}));
    ASSERT_TRUE(must(stage.world.undo()));
    EXPECT_EQ(stored(hinges[0]).options, JointOptions{.motor = Motor{-5}});
    ASSERT_TRUE(must(stage.world.undo()));
    EXPECT_EQ(stage.world.joints().size(), 1U);
    ASSERT_TRUE(must(stage.world.redo()));
    stage.run(0.5);
    EXPECT_NEAR(stage.joint(hinges[1]).speed, 50, 1e-3);
    expect_same_elsewhere();
}

TEST_F(Gallows, JointsThatTwoWorldsMakeAtOnceAreBothKept) {
    relay(cursor, other);
    Edit edit = other.edit();
    must(edit.add_joint(JointKind::spring, {.body = other.find(stage.world.global_id(lamp))}));
    must(other.commit(edit));
    must(stage.physics.add_joint(JointKind::slider, {.body = lamp}));
    must(stage.world.import_commit(must(other.export_commit())));
    EXPECT_EQ(stage.world.joints().size(), 3U);
    relay(cursor, other);
    EXPECT_EQ(contents_of(other, yard), contents_of(stage.world, yard));
}

TEST_F(Gallows, AJointToATransientBodyWorksButIsNeitherSavedNorSent) {
    const InstanceId spark =
        stage.body_of({.pose = {{5.5, 5, 0.5}}, .transient = true}, {.shape = Solid::sphere(0.2)});
    const JointId tie = must(stage.physics.add_joint(JointKind::fixed, {spark, lamp, {5.5, 6, 0.5}}));
    stage.run(0.5);
    EXPECT_NEAR(stage.center(spark).y, 5, 1e-3);
    EXPECT_EQ(stage.world.joint_global_id(tie), GlobalId());
    relay(cursor, other);
    EXPECT_EQ(other.joints().size(), 1U);
    const ScratchFolder folder;
    must(stage.world.save_copy(folder / "w.karst"));
    EXPECT_EQ(must(World::open(folder / "w.karst")).joints().size(), 1U);
    must(stage.world.models().remove(spark));
    expect_same_elsewhere();
}

TEST_F(Gallows, ASwingGoesOnAfterASave) {
    must(stage.physics.push(lamp, {0, 0, 2000}));
    stage.run(0.5);
    must(stage.physics.store());
    const ScratchFolder folder;
    must(stage.world.save_copy(folder / "w.karst"));
    Stage opened(must(World::open(folder / "w.karst", {}, {.trees = false})));
    for (Stage* const each : {&stage, &opened}) each->run(2);
    EXPECT_GT(std::abs(stage.center(lamp).z - 0.5), 0.5);
    EXPECT_LT(glm::distance(opened.center(lamp), stage.center(lamp)), 0.01);
}

TEST_F(Gallows, AChangeThatIsCutToARegionLeavesOutTheJointsOfBodiesOutsideIt) {
    Change all;
    for (const auto& change : cursor.read()) all.join(*change);
    EXPECT_EQ(all.within(yard).joints.size(), 1U);
    EXPECT_TRUE(all.within(Box::cube({100, 0, 0}, 8)).joints.empty());
}

/// A door in mid-air, whose hinge bears its weight but not a blast.
class WeakDoor : public testing::Test {
protected:
    WeakDoor()
        : door(stage.drop(filled({4, 6, 1}), {0, 10, 0})),
          hinge(must(stage.physics.add_joint(JointKind::hinge, {.body = door, .anchor = {0, 13, 0.5}},
                                             {.breaking_force = 1e6}))) {
        stage.run(0.2);
    }

    void blast_from(glm::dvec3 center, AuthorId author = {}) {
        must(stage.physics.explode({center, 2, 40, {.author = author}}));
        stage.run(2);
        ASSERT_EQ(stage.breaks.back().cause, JointBreak::Cause::overloaded);
        ASSERT_TRUE(stage.world.joints().empty());
    }

    void expect_hung() {
        stage.run(0.5);
        EXPECT_TRUE(stage.world.joints().contains(hinge));
        EXPECT_LT(glm::distance(stage.center(door), {2, 13, 0.5}), 0.01);
        relay(cursor, other);
        EXPECT_EQ(contents_of(other, yard), contents_of(stage.world, yard));
    }

    Stage stage{flat()};
    World other = must(World::create(flat()));
    ChangeCursor cursor = stage.world.follow();
    InstanceId door;
    JointId hinge;
};

TEST_F(WeakDoor, UndoingABlastThatChippedItRestoresTheHingeThatThenBroke) {
    ASSERT_NO_FATAL_FAILURE(blast_from({5, 13, 0.5}, {1}));
    // Neither its author's later steps nor another's have a part in it.
    for (const std::uint32_t author : {1, 2})
        must(stage.physics.carve(Solid::sphere(1), {{-20, 0, 5 * author}}, {.author = {author}}));
    for (const std::uint32_t author : {1, 2}) ASSERT_TRUE(must(stage.world.undo({author})));
    EXPECT_TRUE(stage.world.joints().empty());
    ASSERT_TRUE(must(stage.world.undo({1})));
    expect_hung();
    ASSERT_TRUE(must(stage.world.redo({1})));
    EXPECT_TRUE(stage.world.joints().empty());
    ASSERT_TRUE(must(stage.world.undo({1})));
    expect_hung();
}

TEST_F(WeakDoor, UndoingABlastThatOnlyPushedItRestoresTheHingeToo) {
    ASSERT_NO_FATAL_FAILURE(blast_from({7, 13, 0.5}));
    ASSERT_TRUE(must(stage.world.undo()));
    expect_hung();
}

TEST_F(WeakDoor, AHingeThatWasRemovedOnPurposeStaysAway) {
    must(stage.physics.carve(Solid::sphere(1), {{4, 16, 0.5}}));
    must(stage.physics.remove_joint(hinge));
    ASSERT_TRUE(must(stage.world.undo()));
    EXPECT_TRUE(stage.world.joints().empty());
}

}  // namespace
}  // namespace karst::test
