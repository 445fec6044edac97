// Changes as values, their feed, and the one history.
#include "support/world_contents.h"

namespace karst::test {
namespace {

constexpr AuthorId ann{1}, bob{2};
constexpr Box near = Box::cube({-64, -64, -64}, 128);

World flat_world(bool smooth = false) {
    return World::create(scene_of(field::plane(0).as(stone), smooth)).value();
}

void put(World& world, const Box& box, MaterialId id, const CommitOptions& options = {}) {
    Edit edit = world.edit();
    ASSERT_TRUE(ok(edit.add(block(box, id))));
    ASSERT_TRUE(ok(world.commit(edit, options)));
}

Volume cube_of(MaterialId id) {
    Volume volume;
    fill(volume, Box::cube({}, 2), id);
    return volume;
}

/// One commit that changes something of every kind.
void change_everything(World& world, const CommitOptions& options = {}) {
    Edit edit = world.edit();
    ASSERT_TRUE(edit.carve(ball({0, 0, 0}, 5)) && edit.add(ball({20, 3, 0}, 4, gold)));
    ASSERT_TRUE(edit.set_data_at({20, 3, 0}, "chest"));
    edit.set_data("score", "7");
    edit.set_material(clay, {.name = "red clay", .color = {1, 0, 0}});
    edit.set_texture("moss", std::make_shared<Image>(3, 1, glm::vec4(0.5f)));
    edit.set_lighting({.fog = {.distance = 500}});
    Models& models = edit.models();
    const InstanceId cart = models.place({.model = models.add(cube_of(gold)), .pose = {{1, 9, 1}}}).value();
    ASSERT_TRUE(models.place({.parent = cart, .name = "seat"}));
    edit.set_body(cart, Body{{.bounce = 0.5}, {{1, 2, 3}}});
    ASSERT_TRUE(ok(world.commit(edit, options)));
}

TEST(Changes, OneStepOfUndoCoversEveryKindOfThing) {
    for (const bool smooth : {false, true}) {
        World world = flat_world(smooth);
        const auto before = contents_of(world, near);
        change_everything(world);
        const auto after = contents_of(world, near);
        EXPECT_TRUE(after.contains("key score=7") && after.contains("fog 500 models 1") &&
                    world.bodies().size() == 1);
        ASSERT_TRUE(world.undo().value());
        EXPECT_EQ(contents_of(world, near), before);
        EXPECT_FALSE(world.undo().value());
        ASSERT_TRUE(world.redo().value());
        EXPECT_EQ(contents_of(world, near), after);
    }
}

TEST(Changes, ACommitThatFailsChangesNothing) {
    World world = flat_world();
    const ModelId model = world.models().add(cube_of(gold));
    Edit edit = world.edit();
    ASSERT_TRUE(edit.carve(ball({0, 0, 0}, 5)));
    edit.set_material(clay, {.name = "brick"});
    ASSERT_TRUE(edit.models().place({}) && edit.models().place({model}));
    ASSERT_TRUE(world.models().remove(model));
    const auto before = contents_of(world, near);
    ChangeCursor cursor = world.follow();
    EXPECT_EQ(world.commit(edit).error().code, ErrorCode::conflict);
    EXPECT_EQ(contents_of(world, near), before);
    EXPECT_TRUE(cursor.read().empty());
}

TEST(Changes, EachCursorSeesEveryCommitOnceAndMovesAsState) {
    World world = flat_world();
    ChangeCursor early = world.follow();
    ChangeCursor joined = world.follow({.joined = true});
    put(world, Box::cube({}, 2), gold, {.author = ann});
    ChangeCursor late = world.follow();
    const InstanceId id = world.models().place({}).value();
    ASSERT_EQ(world.revision(), 2);
    for (int x = 1; x <= 100; ++x) ASSERT_TRUE(world.models().move(id, {{x, 0, 0}}));
    EXPECT_EQ(world.revision(), 2);

    const auto changes = early.read();
    ASSERT_EQ(changes.size(), 3);
    EXPECT_TRUE(changes[0]->author == ann && changes[0]->undoable && changes[0]->revision == 1);
    EXPECT_EQ(changes[0]->boxes(), std::vector{Box::cube({}, 2)});
    EXPECT_EQ(changes[0]->tally().added, (std::map<MaterialId, std::int64_t>{{gold, 8}}));
    EXPECT_TRUE(!changes[1]->undoable && changes[1]->instances.contains(id));
    EXPECT_EQ(changes[2]->moved.at(id).pose.position.x, 100);
    EXPECT_TRUE(early.read().empty());
    EXPECT_EQ(late.read().size(), 2);
    const auto all = joined.read();
    ASSERT_EQ(all.size(), 1);
    EXPECT_TRUE(all[0]->voxels.size() == 1 && all[0]->instances.size() == 1 && all[0]->moved.size() == 1);
    world.discard_and_close();
    EXPECT_TRUE(early.read().empty());
}

TEST(Changes, AnAuthorsUndoLeavesWhatOthersDidSince) {
    World world = flat_world();
    put(world, {{0, 0, 0}, {4, 1, 1}}, clay, {.author = ann});
    put(world, {{2, 0, 0}, {6, 1, 1}}, gold, {.author = bob});
    put(world, {{8, 0, 0}, {9, 1, 1}}, water, {.undoable = false});
    const auto row = [&] {
        std::string ids;
        for (int x = 0; x < 9; ++x) ids += std::to_string(read(world, {x, 0, 0}));
        return ids;
    };
    EXPECT_EQ(row(), "224444003");
    EXPECT_FALSE(world.undo().value());
    ASSERT_TRUE(world.undo(ann).value());
    EXPECT_EQ(row(), "004444003");
    ASSERT_TRUE(world.redo(ann).value() && world.undo(bob).value());
    EXPECT_EQ(row(), "222200003");
}

TEST(Changes, NobodyLosesOrStrandsAnothersData) {
    const auto chest = [](World& world, std::optional<MaterialId> id, const char* data, AuthorId author) {
        Edit edit = world.edit();
        ASSERT_TRUE((!id || edit.set({}, *id)) && (data == nullptr || edit.set_data_at({}, data)));
        ASSERT_TRUE(world.commit(edit, {.author = author}));
    };
    for (const char* const at_first : {"empty", static_cast<const char*>(nullptr)}) {
        World world = flat_world();
        chest(world, gold, at_first, ann);
        chest(world, {}, "diamonds", bob);
        ASSERT_TRUE(world.undo(ann).value());
        EXPECT_EQ(read(world, {}), gold);
        EXPECT_EQ(world.data_in(near).value(), (VoxelData{{{}, "diamonds"}}));

        chest(world, {}, "", ann);
        chest(world, air, nullptr, bob);
        ASSERT_TRUE(world.undo(ann).value());
        EXPECT_TRUE(world.data_in(near).value().empty());
    }
    // One world digs a chest while another fills it.
    World digger = flat_world();
    World filler = flat_world();
    for (World* world : {&digger, &filler}) chest(*world, gold, nullptr, ann);
    chest(digger, air, nullptr, ann);
    chest(filler, {}, "diamonds", bob);
    ASSERT_TRUE(ok(digger.import_commit(filler.export_commit().value())));
    EXPECT_TRUE(digger.data_in(near).value().empty());
}

TEST(Changes, AFollowerHasTheSameStepsOfUndo) {
    World server = flat_world();
    World client = flat_world();
    ChangeCursor cursor = server.follow();
    for (int x = 0; x < 2; ++x) {
        put(client, Box::cube({x, 0, 0}, 1), gold, {.author = ann});
        ASSERT_TRUE(ok(server.import_commit(client.export_commit().value())));
        relay(cursor, client);
    }
    EXPECT_EQ(client.history(ann).size(), 2);
    ASSERT_TRUE(server.undo(ann).value());
    relay(cursor, client);
    EXPECT_EQ(client.history(ann).size(), 1);
    ASSERT_TRUE(client.undo(ann).value());
    EXPECT_EQ(read(client, {}), air);
}

TEST(Changes, UndoLeavesAnInstanceThatAnotherAuthorHasFilled) {
    World world = flat_world();
    Edit edit = world.edit();
    const InstanceId chest = edit.models().place({}).value();
    ASSERT_TRUE(world.commit(edit, {.author = ann}));
    ASSERT_TRUE(edit.models().set(chest, {.name = "Bob's"}) && world.commit(edit, {.author = bob}));
    ASSERT_TRUE(world.undo(ann).value());
    EXPECT_EQ(world.models().instances().at(chest).name, "Bob's");
}

TEST(Changes, StepsThatOneAuthorHasUndoneMakeWayForAnothers) {
    World world = World::create(scene_of({}), {.undo_bytes = 20'000}).value();
    for (int x = 0; x < 60; ++x) put(world, Box::cube({64 * x, 0, 0}, 1), gold, {.author = ann});
    std::size_t fitted = 0;
    while (world.undo(ann).value()) ++fitted;
    ASSERT_TRUE(fitted > 2 && fitted < 60);
    for (int x = 0; x < 60; ++x) put(world, Box::cube({64 * x, 64, 0}, 1), gold, {.author = bob});
    EXPECT_EQ(world.history(bob).size(), fitted);
}

TEST(Changes, IdsAreNeverGivenTwice) {
    World world = flat_world();
    Models copy = world.models();
    const InstanceId first = copy.place({.name = "first"}).value();
    Edit edit = world.edit();
    edit.models() = copy;
    ASSERT_TRUE(world.commit(edit));
    // A stranger claims the highest number that there is.
    Change greedy;
    greedy.instances[{0xFFFFFFFF}].after = Instance();
    greedy.legend.global_ids[0xFFFFFFFF] = {1, 1};
    ASSERT_TRUE(ok(world.apply(greedy)));
    EXPECT_EQ(world.models().place({}).value().number, first.number + 2);
    EXPECT_EQ(world.models().instances().size(), 3);
}

TEST(Changes, AnExportHasWhatWasPlacedSinceTheLastOne) {
    World world = flat_world();
    World other = flat_world();
    for (int x = 0; x < 3; ++x) {
        put(world, Box::cube({x, 0, 0}, 1), gold);
        ASSERT_TRUE(ok(other.import_commit(world.export_commit().value())));
        EXPECT_EQ(contents_of(other, near), contents_of(world, near));
        ASSERT_TRUE(world.models().place({world.models().add(cube_of(clay))}));
    }
}

TEST(Changes, CutToARegionLeaveOutAnInstanceWithItsChildren) {
    World world = flat_world();
    World other = flat_world();
    ChangeCursor cursor = world.follow();
    change_everything(world);
    ASSERT_TRUE(ok(other.apply(cursor.read().at(0)->within(Box::cube({15, 0, -5}, 10)))));
    EXPECT_EQ(read(other, {20, 3, 0}), gold);
    EXPECT_TRUE(other.models().instances().empty() && other.bodies().empty());
}

TEST(Changes, AnImportedCommitIsNotTheHostsToUndo) {
    World host = flat_world();
    World guest = flat_world();
    put(host, Box::cube({0, 0, 0}, 1), clay);
    put(guest, Box::cube({5, 0, 0}, 1), gold);
    ASSERT_TRUE(ok(host.import_commit(guest.export_commit().value())));
    ASSERT_TRUE(host.undo().value());
    EXPECT_EQ(read(host, {0, 0, 0}), air);
    EXPECT_EQ(read(host, {5, 0, 0}), gold);
    ASSERT_TRUE(host.undo(remote_author).value());
    EXPECT_EQ(read(host, {5, 0, 0}), air);
}

TEST(Changes, JoinedOrCutInTwoTheyDoTheSame) {
    Random random(3);
    World world = flat_world(true);
    ChangeCursor cursor = world.follow();
    for (int i = 0; i < 12; ++i)
        add(world, ball(random.point(Box::cube({-9, -4, -9}, 18)), 4,
                        static_cast<MaterialId>(random.integer(0, 5))));
    Change all;
    all.legend.smooth = true;
    for (const auto& change : cursor.read()) all.join(*change);

    World other = flat_world(true);
    const auto untouched = contents_of(other, near);
    const Box left{near.min, {3, 64, 64}};
    ASSERT_TRUE(ok(other.apply(all.within(left))));
    EXPECT_NE(contents_of(other, near), contents_of(world, near));
    EXPECT_EQ(contents_of(other, left), contents_of(world, left));
    ASSERT_TRUE(ok(other.apply(all.within({{3, -64, -64}, near.max}))));
    EXPECT_EQ(contents_of(other, near), contents_of(world, near));
    ASSERT_TRUE(ok(other.apply(Change::decode(all.encode().value()).value().inverse())));
    EXPECT_EQ(contents_of(other, near), untouched);
}

TEST(Changes, DataGoesWhereItsVoxelDoes) {
    World world = flat_world();
    Edit edit = world.edit();
    ASSERT_TRUE(edit.set({1, 0, 0}, gold) && edit.set_data_at({1, 0, 0}, "chest") && world.commit(edit));
    const Clip clip = edit.copy({{0, 0, 0}, {2, 1, 1}}).value();
    ASSERT_TRUE(edit.paste(clip, {10, 0, 0}, {.quarter_turns = 1}) && edit.paint(ball({0, 0, 0}, 3), clay));
    ASSERT_TRUE(world.commit(edit));
    const VoxelPos copy{10, 0, read(world, {10, 0, 0}) == gold ? 0 : 1};
    ASSERT_EQ(read(world, copy), gold);
    EXPECT_EQ(world.data_in(near).value(), (VoxelData{{{1, 0, 0}, "chest"}, {copy, "chest"}}));

    ChangeCursor cursor = world.follow();
    const VoxelData lost{{{1, 0, 0}, "chest"}};
    EXPECT_EQ(edit.carve(ball({0, 0, 0}, 3)).value().removed_data, lost);
    ASSERT_TRUE(world.commit(edit));
    EXPECT_EQ(cursor.read().at(0)->tally().removed_data, lost);
    EXPECT_EQ(world.data_in(near).value().size(), 1);
    ASSERT_TRUE(world.undo().value());
    EXPECT_EQ(world.data_in(near).value().size(), 2);
}

TEST(Changes, ATransientInstanceIsNeitherSentNorUndone) {
    World world = flat_world();
    World other = flat_world();
    ChangeCursor cursor = world.follow();
    Edit edit = world.edit();
    const InstanceId spark = edit.models().place({.transient = true}).value();
    EXPECT_FALSE(edit.models().place({.parent = spark}));
    ASSERT_TRUE(world.commit(edit) && world.models().move(spark, {{1, 1, 1}}));
    relay(cursor, other);
    EXPECT_TRUE(other.models().instances().empty());
    ASSERT_TRUE(world.undo());
    EXPECT_TRUE(world.models().instances().contains(spark));
}

TEST(Changes, HashesTellWhereTwoWorldsDiffer) {
    World world = flat_world();
    World other = World::create(scene_of(field::plane(-1).as(stone))).value();
    EXPECT_EQ(world.chunk_hash({0, 0, 0}).value(), other.chunk_hash({0, 0, 0}).value());
    EXPECT_NE(world.chunk_hash({0, -1, 0}).value(), other.chunk_hash({0, -1, 0}).value());
    // The same voxels, packed in another way.
    put(other, {{0, -1, 0}, {64, 0, 64}}, stone);
    EXPECT_EQ(world.chunk_hash({0, -1, 0}).value(), other.chunk_hash({0, -1, 0}).value());
    EXPECT_EQ(other.edited_chunks().value(), (std::vector<ChunkPos>{{0, -1, 0}}));
    std::set<std::uint64_t> hashes;
    for (int x = 0; x < 64; ++x) {
        put(world, Box::cube({x, x, 63 - x}, 1), gold);
        hashes.insert(world.chunk_hash({0, 0, 0}).value());
    }
    EXPECT_EQ(hashes.size(), 64);
}

TEST(Changes, AnEditsModelsStartAsTheWorldsWhateverCameBefore) {
    Random random(5);
    World world = flat_world();
    const auto disturb = [&](Models& models) {
        const auto& all = models.instances();
        const int what = all.size() < 4 ? 0 : random.integer(0, 4);
        const InstanceId id =
            what == 0 ? InstanceId()
                      : std::next(all.begin(), random.integer(0, static_cast<int>(all.size())))->first;
        ModelSet piece = ModelSet::of(cube_of(gold));
        piece.disposable = true;
        if (what == 0) must(models.place({must(models.add(piece))}));
        if (what == 1) must(models.move(id, {{random.integer(0, 99), 0, 0}}));
        if (what == 2) must(models.remove(id));
        if (what == 3)
            must(models.unpack(must(models.place({.model = must(models.add(piece)), .parent = id}))));
    };
    std::optional<Edit> held;
    for (int round = 0; round < 600; ++round) {
        for (int i = random.integer(0, 3); i > 0; --i) disturb(world.models());
        if (random.integer(0, 8) == 0) must(world.undo());
        Edit edit = world.edit();
        ASSERT_EQ(edit.models().instances(), world.models().instances()) << round;
        ASSERT_EQ(edit.models().models(), world.models().models()) << round;
        ASSERT_TRUE(edit.empty());
        disturb(edit.models());
        const int fate = random.integer(0, 10);
        if (fate < 5) must(world.commit(edit));
        if (fate == 8) held = std::move(edit);
        if (fate == 9) held.reset();
    }
}

TEST(Changes, CannotTakeAVolumeFromUnderAnInstance) {
    World world = flat_world();
    const ModelId model = must(world.models().add({{}, {cube_of(gold), cube_of(clay)}, {}}));
    ChangeCursor cursor = world.follow();
    must(world.models().replace(model, cube_of(stone)));
    Change change = cursor.read().at(0)->inverse();
    must(world.models().place({.model = model, .models = {{0, 1}}}));
    change.models.at(model).after = std::make_shared<ModelSet>(ModelSet::of(cube_of(gold)));
    EXPECT_TRUE(fails_with(world.apply(change), "takes volumes out"));
}

TEST(Changes, ACursorCanSkipTheMovesThatItsReaderMade) {
    World world = flat_world();
    const InstanceId mine = must(world.models().place({}));
    const InstanceId theirs = must(world.models().place({}));
    ChangeCursor cursor = world.follow();
    ChangeCursor other = world.follow();
    for (int x = 0; x < 10000; ++x) must(world.models().move(mine, {{x, 0, 0}}));
    cursor.skip_moves();
    must(world.models().move(theirs, {{0, 1, 0}}));
    const auto read = cursor.read();
    ASSERT_EQ(read.size(), 1);
    EXPECT_TRUE(read[0]->moved.size() == 1 && read[0]->moved.contains(theirs));
    EXPECT_EQ(other.read().at(0)->moved.at(mine).pose.position.x, 9999);
}

TEST(Changes, AnInstancesOwnTableFollowsTheIdsOfTheWorldThatItReaches) {
    World world = flat_world();
    Scene reversed;
    for (const char* const name : {"moss", "gold", "water", "clay", "stone"})
        must(reversed.materials.add({.name = name}));
    World other = must(World::create(reversed));
    ChangeCursor cursor = world.follow();
    const ModelId model = world.models().add(cube_of(gold));
    relay(cursor, other);
    const auto table = std::make_shared<MaterialTable>(world.scene().materials);
    must(table->replace(gold, {.name = "green gold"}));
    must(world.models().place({.model = model, .materials = table}));
    relay(cursor, other);
    const PlacedVolume placed = must(other.models().at_frame(0)).at(0);
    EXPECT_EQ((*placed.materials)[placed.volume->get({0, 0, 0})].name, "green gold");
}

TEST(VoxelEdits, DoToAVolumeWhatTheyDoToAWorld) {
    for (const bool smooth : {false, true}) {
        World world = World::create(scene_of(ball({0, 0, 0}, 20), smooth)).value();
        VoxelEdit loose(world.volume(near).value(), world.scene().materials, smooth);
        Edit edit = world.edit();
        for (VoxelEdit* each : {&loose, static_cast<VoxelEdit*>(&edit)}) {
            ASSERT_TRUE(each->carve(ball({20, 0, 0}, 8)) && each->raise(ball({0, 20, 0}, 9), 3));
            EXPECT_GT(each->paint(ball({0, 0, 20}, 6), gold).value().added[gold], 100);
        }
        ASSERT_TRUE(world.commit(edit));
        const Volume expected = world.volume(near).value();
        ASSERT_EQ(loose.volume().chunk_positions(), expected.chunk_positions());
        for (const ChunkPos p : expected.chunk_positions())
            EXPECT_EQ(hash_of(loose.volume().chunk(p)), hash_of(expected.chunk(p)));
    }
}

}  // namespace
}  // namespace karst::test
