// A collapse together with undo, saves and a second world.
#include "collapse/quarry.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

const Box stalk_cut = boxed({0, 0, 0}, {2, 22, 2});

/// A dumbbell on a stalk. When it drops, its bar is crushed on a post.
Scene dumbbell() {
    return on_ground({block(boxed({0, 0, 0}, {2, 40, 2})), block(boxed({-9, 40, 0}, {20, 2, 2}), clay),
                      block(boxed({-17, 37, -3}, {8, 8, 8}), gold),
                      block(boxed({11, 37, -3}, {8, 8, 8}), gold)});
}

Scene post() {
    return on_ground({block(boxed({0, 0, 0}, {2, 60, 2}), clay)});
}

TEST(CollapseHistory, OneUndoTakesBackAFallWithAllThatCameOfIt) {
    Quarry quarry(dumbbell(), {.strength = false, .most_debris = 0});
    const std::vector<std::uint64_t> hashes = quarry.hashes();
    const Counts before = quarry.census(yard);
    quarry.dig(boxed({0, 0, 0}, {2, 39, 2}));
    quarry.play(12);
    EXPECT_GT(quarry.count_of(CollapseEvent::Kind::crushed), 0);
    EXPECT_GT(quarry.count_of(CollapseEvent::Kind::settled), 0);
    EXPECT_EQ(quarry.census(yard), before);
    EXPECT_EQ(quarry.world.stats().undo_steps, 1u);
    const std::vector<std::uint64_t> fallen = quarry.hashes();

    ASSERT_TRUE(quarry.world.undo().value());
    quarry.play(1);
    EXPECT_EQ(quarry.hashes(), hashes);
    EXPECT_TRUE(quarry.world.models().instances().empty());
    ASSERT_TRUE(quarry.world.redo().value());
    quarry.play(1);
    EXPECT_EQ(quarry.hashes(), fallen);
}

TEST(CollapseHistory, APieceThatBreaksAndSettlesAfterLaterStepsIsNotDoubled) {
    Quarry quarry(dumbbell(), {.strength = false, .most_debris = 0});
    const std::vector<std::uint64_t> hashes = quarry.hashes();
    quarry.dig(stalk_cut);
    quarry.play(0.5);
    quarry.dig(ball({40, 0, 40}, 2));
    quarry.dig(ball({50, 0, 40}, 2), {.author = {7}});
    quarry.play(20);
    EXPECT_GT(quarry.count_of(CollapseEvent::Kind::settled), 0);
    ASSERT_TRUE(quarry.world.undo({7}).value());
    ASSERT_TRUE(quarry.world.undo().value());
    EXPECT_EQ(quarry.physics.bodies().size(), 1u);
    ASSERT_TRUE(quarry.world.undo().value());
    quarry.finish();
    EXPECT_EQ(quarry.hashes(), hashes);
    EXPECT_TRUE(quarry.world.models().instances().empty());
    EXPECT_EQ(quarry.world.stats().undo_steps, 0u);
}

TEST(CollapseHistory, UndoingAllOfARandomDemolitionRestoresTheWorld) {
    std::int64_t settled = 0;
    for (int seed = 0; seed < 5; ++seed) {
        Random random(seed);
        std::vector<field::Shape> shapes;
        for (int i = 0; i < 6; ++i) {
            const VoxelPos foot = random.voxel({{-14, 0, -14}, {14, 1, 14}});
            shapes.push_back(block(boxed(foot, {3, 30, 3}), clay));
            shapes.push_back(
                block(boxed(foot + glm::ivec3(-10, random.integer(15, 28), 0), {23, 2, 3}), gold));
        }
        Quarry quarry(on_ground(shapes, seed == 3), {.most_debris = 2});
        const std::vector<std::uint64_t> hashes = quarry.hashes();
        const Box everywhere = Box::cube({-128, -128, -128}, 256);
        const Counts before = quarry.census(everywhere);
        for (int i = 0; i < 10; ++i) {
            quarry.dig(block(boxed(random.voxel({{-20, 0, -20}, {0, 26, 0}}), {20, 6, 20})));
            quarry.play(1.5);
            quarry.finish();
        }
        EXPECT_EQ(quarry.census(everywhere), before) << seed;
        settled += quarry.count_of(CollapseEvent::Kind::settled);
        for (int i = 0; i < 10; ++i) ASSERT_TRUE(quarry.world.undo().value());
        quarry.finish();
        EXPECT_EQ(quarry.hashes(), hashes) << seed;
        EXPECT_TRUE(quarry.world.models().instances().empty()) << seed;
    }
    EXPECT_GT(settled, 0);
}

TEST(CollapseHistory, UndoingASettlementLeavesRedoAlone) {
    Quarry quarry(post(), {.most_debris = 0});
    quarry.dig(boxed({0, 57, 0}, {2, 1, 2}));
    quarry.play(1);
    quarry.dig(ball({40, 0, 40}, 2));
    quarry.play(3);
    ASSERT_TRUE(quarry.physics.bodies().empty());
    ASSERT_TRUE(quarry.world.undo().value());
    quarry.play(4);
    EXPECT_EQ(quarry.physics.bodies().size(), 1u);
    EXPECT_EQ(quarry.world.stats().redo_steps, 1u);
}

TEST(CollapseHistory, AFallThatComesAfterTheNextStepIsNotUndoneWithThat) {
    Quarry quarry(post());
    quarry.dig(stalk_cut);
    quarry.dig(ball({40, 0, 40}, 2));
    quarry.finish();
    ASSERT_TRUE(quarry.world.undo().value());
    quarry.finish();
    EXPECT_EQ(quarry.physics.bodies().size(), 1u);
    EXPECT_EQ(quarry.world.get({0, 40, 0}), air);
}

TEST(CollapseHistory, AnUndoAtAnyMomentOfTheSearchRestoresTheWorld) {
    const Scene scene =
        on_ground({block(boxed({-20, 0, -8}, {20, 30, 16})), block(boxed({0, 20, -1}, {20, 3, 2}), clay)});
    Quarry quarry(scene, {.work = 60});
    const std::vector<std::uint64_t> hashes = quarry.hashes();
    for (int updates = 0; quarry.pieces.empty(); ++updates) {
        ASSERT_LT(updates, 200);
        quarry.dig(boxed({1, 21, -1}, {1, 2, 2}));
        for (int i = 0; i < updates; ++i) quarry.update();
        ASSERT_TRUE(quarry.world.undo().value());
        quarry.finish();
        ASSERT_EQ(quarry.world.chunk_hash({0, 0, 0}).value(), hashes[7]) << updates;
        ASSERT_TRUE(quarry.physics.bodies().empty()) << updates;
    }
    EXPECT_EQ(quarry.hashes(), hashes);
}

TEST(CollapseHistory, AnUndoDropsWhatSomeoneElseBuiltOnIt) {
    Quarry quarry(flat());
    quarry.set(boxed({0, 0, 0}, {2, 10, 2}), clay);
    Edit edit = quarry.world.edit();
    ASSERT_TRUE(edit.add(block(boxed({0, 10, 0}, {2, 2, 2}), gold)));
    ASSERT_TRUE(quarry.world.commit(edit, {.author = {7}}));
    quarry.finish();
    ASSERT_TRUE(quarry.world.undo().value());
    quarry.finish();
    EXPECT_EQ(quarry.pieces.size(), 1u);
    EXPECT_EQ(quarry.world.stats().redo_steps, 1u);
}

TEST(CollapseHistory, ASaveInTheMiddleOfASearchFallsWhenItIsOpened) {
    const ScratchFolder folder;
    CollapseOptions options = only_falling;
    options.work = 150;
    Quarry quarry(post(), options);
    quarry.dig(field::union_of({block(boxed({0, 5, 0}, {2, 1, 2})), block(boxed({0, 35, 0}, {2, 1, 2}))}));
    const Counts before = quarry.census(yard);
    int saves = 0;
    for (; quarry.collapse.busy(); ++saves) {
        quarry.update();
        ASSERT_TRUE(ok(quarry.world.save_copy(folder / "a.karst", {.replace = true})));
        Quarry opened(World::open(folder / "a.karst", {.read_only = true}, {.trees = false}).value());
        opened.gone = quarry.gone;
        opened.finish();
        EXPECT_EQ(opened.physics.bodies().size(), 2u) << saves;
        EXPECT_EQ(opened.census(yard), before) << saves;
        EXPECT_TRUE(opened.world.data_keys().value().empty());
    }
    EXPECT_GT(saves, 2);
}

TEST(CollapseHistory, ADamagedBacklogIsPassedOver) {
    Quarry quarry(post(), {.work = 1});
    quarry.dig(stalk_cut);
    quarry.update();
    const std::string key = quarry.world.data_keys().value().at(0);
    const std::string bytes = quarry.world.data(key).value();
    Random random(8);
    Stage stage(flat());
    for (std::size_t length = 1; length < bytes.size(); length += 5) {
        std::string damaged = length % 2 == 0 ? bytes : bytes.substr(0, length);
        damaged[length - 1] = static_cast<char>(random.integer(0, 256));
        Edit edit = stage.world.edit();
        edit.set_data(key, damaged);
        ASSERT_TRUE(stage.world.commit(edit));
        EXPECT_TRUE(Collapse::create(stage.physics).value().update().value().pieces.empty());
    }
}

TEST(CollapseHistory, ASecondWorldFollowsAndASecondRunRepeats) {
    std::vector<std::vector<std::uint64_t>> results;
    Scene scene = dumbbell();
    scene.smooth = true;
    for (int run = 0; run < 2; ++run) {
        Quarry quarry(scene, {.most_debris = 0});
        ChangeCursor cursor = quarry.world.follow();
        quarry.dig(boxed({0, 0, 0}, {2, 39, 2}));
        quarry.play(10);
        EXPECT_GT(quarry.count_of(CollapseEvent::Kind::settled), 0);
        results.push_back(quarry.hashes());
        if (run > 0) continue;
        Quarry client(scene);
        for (const auto& change : cursor.read())
            ASSERT_TRUE(ok(client.world.import_commit(change->encode().value())));
        results.push_back(client.hashes());
        EXPECT_EQ(client.world.bodies().size(), quarry.world.bodies().size());
    }
    EXPECT_EQ(results[0], results[1]);
    EXPECT_EQ(results[0], results[2]);
}

TEST(CollapseHistory, AnImpactAfterAnUndoLeavesRedoAlone) {
    Quarry quarry(dumbbell(), {.strength = false});
    quarry.dig(boxed({0, 0, 0}, {2, 39, 2}));
    quarry.finish();
    quarry.dig(ball({40, 0, 40}, 2));
    ASSERT_TRUE(quarry.world.undo().value());
    quarry.play(4);
    EXPECT_EQ(quarry.physics.bodies().size(), 1u);
    EXPECT_EQ(quarry.world.stats().redo_steps, 1u);
}

TEST(CollapseHistory, WhatIsBuiltWhereRubbleLayFallsInItsOwnAuthorsStep) {
    const Box stump = boxed({0, 0, 0}, {2, 3, 2});
    const Box foot = boxed({0, 0, 0}, {2, 1, 2});
    Quarry quarry(on_ground({block(stump, clay)}), {.most_debris = 0});
    quarry.dig(foot);
    quarry.play(5);
    ASSERT_EQ(quarry.count_of(CollapseEvent::Kind::settled), 1);
    quarry.dig(stump, {.author = {7}});
    Edit edit = quarry.world.edit();
    ASSERT_TRUE(edit.add(block(stump, gold)));
    ASSERT_TRUE(quarry.world.commit(edit, {.author = {7}}));
    quarry.finish();
    const std::vector<std::uint64_t> hashes = quarry.hashes();
    quarry.dig(foot, {.author = {7}});
    quarry.finish();
    ASSERT_EQ(quarry.physics.bodies().size(), 1u);
    ASSERT_TRUE(quarry.world.undo({7}).value());
    EXPECT_EQ(quarry.hashes(), hashes);
    EXPECT_TRUE(quarry.world.models().instances().empty());
}

/// Ann digs the foot of a stump away, and its top settles where the foot was.
class FallenStump : public testing::Test {
protected:
    static constexpr AuthorId ann{1}, bob{2}, cat{3};
    const Box foot = boxed({0, 0, 0}, {2, 2, 2});

    FallenStump() {
        quarry.dig(ball({40, 0, 40}, 2), {.author = ann});
        quarry.dig(foot, {.author = ann});
        quarry.play(5);
        EXPECT_EQ(quarry.count_of(CollapseEvent::Kind::settled), 1);
    }

    void build(MaterialId id, AuthorId author) {
        Edit edit = quarry.world.edit();
        must(edit.add(block(foot, id)));
        must(quarry.world.commit(edit, {.author = author}));
        quarry.finish();
    }

    void undo(AuthorId author) {
        EXPECT_TRUE(must(quarry.world.undo(author)));
        quarry.finish();
    }

    /// Cat cuts loose what stands there. Returns the author whose step the fall joins.
    AuthorId author_of_next_fall() {
        ChangeCursor cursor = quarry.world.follow();
        quarry.dig(boxed({-2, -1, -2}, {6, 2, 6}), {.author = cat});
        quarry.finish();
        for (const auto& change : cursor.read()) {
            if (!change->bodies.empty()) return change->author;
        }
        return {};
    }

    Quarry quarry{on_ground({block(boxed({0, 0, 0}, {2, 4, 2}), clay), block(foot, gold)}),
                  {.most_debris = 0}};
};

TEST_F(FallenStump, GroundThatAnUndoPutsBackIsNoRubble) {
    undo(ann);
    EXPECT_EQ(author_of_next_fall(), cat);
}

TEST_F(FallenStump, RubbleThatARedoPutsBackIsStillItsAuthors) {
    undo(ann);
    ASSERT_TRUE(must(quarry.world.redo(ann)));
    EXPECT_EQ(author_of_next_fall(), ann);
}

TEST_F(FallenStump, WhatItsAuthorBuildsThereAfterAnUndoIsNoRubble) {
    undo(ann);
    quarry.dig(boxed({0, 0, 0}, {2, 4, 2}), {.author = bob});
    build(stone, ann);
    EXPECT_EQ(author_of_next_fall(), cat);
}

TEST_F(FallenStump, RubbleThatWasBuiltOverIsItsAuthorsAgainOnceThatIsUndone) {
    quarry.dig(foot, {.author = bob});
    build(stone, bob);
    undo(bob);
    undo(bob);
    EXPECT_EQ(author_of_next_fall(), ann);
}

}  // namespace
}  // namespace karst::test
