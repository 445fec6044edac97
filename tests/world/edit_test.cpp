#include "karst/field/generator.h"
#include "support/chunk_hash.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

World ground(WorldOptions options = {}) {
    return World::create(scene_of(field::plane(0)), std::move(options)).value();
}

int height_at(Edit& edit, int x, int z) {
    int y = 60;
    while (edit.get({x, y - 1, z}).value() == air) --y;
    return y;
}

TEST(Edits, ADigShowsOnTheNextUpdateAheadOfStreaming) {
    World world = ground({.stages = {[](ChunkKey, const Chunk& chunk) { return hash_of(chunk); }}});
    const LoaderId loader = world.add_loader({.view_distance = 1000, .chunks_across = 8}).value();
    ASSERT_TRUE(world.wait({{-1, -1, -1}, {1, 0, 0}}));
    world.update({.chunks = 0});
    add(world, ball({}, 16, air));
    EXPECT_EQ(world.get({0, -9, 0}), air);
    const auto changes = world.update({.time = {}});
    EXPECT_GT(world.stats().awaited, 1000);
    EXPECT_EQ(std::ranges::count(changes, ChunkChange::Kind::replaced, &ChunkChange::kind), 2);
    for (const double side : {-0.5, 0.5})
        EXPECT_EQ(world.snapshot(loader).value().trace({{side, 0, side}, {0, -1, 0}}).distance, 16);
    const ChunkKey key{{0, -1, 0}};
    EXPECT_EQ(std::any_cast<std::uint64_t>(*world.result(key, first_host_stage)), hash_of(*world.chunk(key)));
}

TEST(Edits, ATowerBuiltFarFromAnyLoaderIsSeenFromAfar) {
    World world = ground();
    const LoaderId loader = world.add_loader({{1e9, 9, 0}, 65536, 4}).value();
    world.wait();
    const Ray ray{{1e9, 100, 0.5}, {1, 0, 0}};
    add(world, block({{1'000'050'000, 0, 0}, {1'000'050'001, 200, 1}}, gold));
    // Level 9 is the finest there, and so the one that rays see.
    while (!world.ready(Box::cube({1'000'050'000, 0, 0}, 1), 9)) world.update();
    const Hit hit = world.snapshot(loader).value().trace(ray);
    EXPECT_EQ(hit.material, gold);
    EXPECT_NEAR(hit.distance, 50'000, 1024);
    ASSERT_TRUE(world.undo().value());
    world.wait();
    EXPECT_FALSE(world.snapshot(loader).value().occluded(ray));
}

TEST(Edits, OverlappingOnesMergeOnlyWhatTheyChanged) {
    World world = ground();
    Edit first = world.edit();
    Edit second = world.edit();
    EditView view = first.view(Box::cube({}, 8)).value();
    view.fill({{0, 0, 0}, {2, 1, 1}}, clay);
    EXPECT_EQ(first.apply(view).value().added, (std::map<MaterialId, std::int64_t>{{clay, 2}}));
    ASSERT_TRUE(second.add(block({{1, 0, 0}, {3, 1, 1}}, gold)));
    EXPECT_EQ(read(world, {0, 0, 0}), air);
    ASSERT_TRUE(world.commit(first) && world.commit(second));
    EXPECT_EQ((std::array{read(world, {0, 0, 0}), read(world, {1, 0, 0})}), (std::array{clay, gold}));
    EXPECT_TRUE(fails_with(ground().commit(first), "not of this world"));
}

TEST(Edits, AnOpenEditSeesLaterCommits) {
    World world = ground();
    Edit edit = world.edit();
    ASSERT_TRUE(edit.set({1, 0, 0}, gold));
    add(world, block(Box::cube({}, 1), clay));
    EXPECT_EQ(edit.carve(block(Box::cube({}, 1))).value().removed.at(clay), 1);
    ASSERT_TRUE(world.commit(edit));
    EXPECT_EQ((std::array{read(world, {0, 0, 0}), read(world, {1, 0, 0})}), (std::array{air, gold}));
    EXPECT_TRUE(fails_with(edit.add(ball({2e9, 0, 0}, 5)), "outside the world"));
}

TEST(Edits, ANewDistanceDoesNotTakeBackAnothersPaint) {
    World world = World::create(scene_of(field::plane(0), true)).value();
    Edit painting = world.edit();
    Edit digging = world.edit();
    ASSERT_TRUE(painting.paint(block(Box::cube({3, -3, 0}, 1)), gold) && digging.carve(ball({0, -2, 0}, 3)));
    ASSERT_TRUE(world.commit(painting) && world.commit(digging));
    EXPECT_EQ(read(world, {3, -3, 0}), gold);
    EXPECT_TRUE(fails_with(ground().import_commit(world.export_commit().value()), "smooth"));
}

TEST(Edits, ABallIsExactlyItsShape) {
    Random random(1);
    for (int round = 0; round < 40; ++round) {
        // Whole numbers and halves put many voxels' centres right on the surface.
        const glm::dvec3 center = glm::floor(random.point(Box::cube({-70, -70, -70}, 140)) * 2.0) / 2.0 +
                                  (round % 3 == 0 ? 1e9 + 0.1 : 0);
        const field::Shape shape =
            ball(center, round % 2 == 0 ? random.integer(0, 30) : std::sqrt(random.integer(1, 900)));
        World world = World::create({}).value();
        add(world, shape);
        const Volume expected =
            Generator::create(shape, {}).value().volume(shape.bounds().value_or(Box())).value();
        const Volume found = world.volume(Box::world()).value();
        ASSERT_EQ(found.chunk_positions(), expected.chunk_positions());
        for (const ChunkPos p : found.chunk_positions())
            ASSERT_EQ(hash_of(found.chunk(p)), hash_of(expected.chunk(p))) << round;
    }
}

TEST(Edits, ManyMaterialsShareASection) {
    EXPECT_TRUE(fails_with(ground().edit().add(ball({}, 2, 99)), "no material with id 99"));
    World world = World::create(Scene()).value();
    Edit edit = world.edit();
    Random random(1);
    Volume expected;
    const Box section = Box::cube({}, 16);
    for (MaterialId id = 1; id < 300; ++id) {
        const Box box = intersection(Box::cube(random.voxel(section), id < 20 ? 6 : 2), section);
        fill(expected, box, id);
        ASSERT_EQ(edit.add(block(box, id)).value().added.at(id), box.size().x * box.size().y * box.size().z);
        for_each_voxel(section, [&](VoxelPos p) { ASSERT_EQ(edit.get(p).value(), expected.get(p)) << id; });
    }
}

TEST(Edits, PaintReplaceAndStrength) {
    World world =
        World::create(scene_of(field::union_of({field::plane(2).as(water), field::plane(0)}))).value();
    Edit edit = world.edit();
    const field::Shape slab = block({{0, -4, 0}, {50, 4, 50}});
    const Tally sprayed = edit.paint(slab, clay, {.strength = 0.3f}).value();
    EXPECT_NEAR(static_cast<double>(sprayed.added.at(clay)), 3000, 150);
    EXPECT_EQ(sprayed.removed, (std::map<MaterialId, std::int64_t>{{stone, sprayed.added.at(clay)}}));
    EXPECT_EQ(edit.replace(slab, clay, gold).value().added.at(gold), sprayed.added.at(clay));
    EXPECT_EQ(edit.carve(slab, {.except = {stone, gold}}).value().removed,
              (std::map<MaterialId, std::int64_t>{{water, 5000}}));
    EXPECT_TRUE(fails_with(edit.add(slab, {.strength = std::nanf("")}), "strength"));
    EXPECT_TRUE(fails_with(edit.add(field::plane(9)), "no end"));
    EXPECT_TRUE(fails_with(edit.add(field::sphere(1e6)), "too large"));
    EXPECT_TRUE(fails_with(edit.add(field::sphere(-1)), "radius"));
    EXPECT_TRUE(fails_with(edit.set({world_limit, 0, 0}, clay), "outside the world"));
}

TEST(Edits, SculptingBrushesMoveTheSurfaceOfBothKindsOfWorld) {
    for (const bool smooth : {false, true}) {
        SCOPED_TRACE(smooth);
        World world = World::create(scene_of(field::plane(0).paint(clay, {.depth = 1}), smooth)).value();
        Edit edit = world.edit();
        ASSERT_TRUE(edit.raise(ball({}, 20), 5));
        EXPECT_EQ(height_at(edit, 0, 0), 5);
        EXPECT_EQ((std::array{edit.get({0, 4, 0}).value(), edit.get({0, 3, 0}).value()}),
                  (std::array{clay, stone}));
        EXPECT_EQ(height_at(edit, 19, 0), 0);
        ASSERT_TRUE(edit.lower(ball({}, 30), 8));
        EXPECT_EQ(height_at(edit, 0, 0), -3);
        ASSERT_TRUE(edit.flatten(ball({}, 24), {0, 7, 0}));
        EXPECT_EQ(height_at(edit, 3, -4), 7);
        EXPECT_EQ(edit.get({0, 6, 0}).value(), clay);
        ASSERT_TRUE(edit.set({100, 0, 0}, gold) && edit.set({104, -1, 0}, air));
        const Tally tally = edit.smooth(ball({102, 0, 0}, 12)).value();
        EXPECT_EQ(tally.removed, (std::map<MaterialId, std::int64_t>{{gold, 1}}));
        EXPECT_EQ(height_at(edit, 104, 0), 0);
    }
}

TEST(Edits, AFloodFillsWhatIsJoinedAndRefusesTheOpen) {
    World world = ground();
    Edit edit = world.edit();
    ASSERT_TRUE(edit.carve(block({{-70, -9, -2}, {70, -5, 2}})) &&
                edit.carve(block({{70, -5, -2}, {72, -3, 2}})));
    EXPECT_EQ(edit.flood({0, -7, 0}, water).value().added.at(water), 140 * 4 * 4);
    EXPECT_TRUE(fails_with(edit.flood({0, 5, 0}, water, {.max_voxels = 9000}), "is the space closed"));
    EXPECT_EQ(edit.flood({0, 5, 0}, water, {{{-3, -2, -3}, {3, 6, 3}}}).value().added.at(water), 216);
}

TEST(Edits, PasteTurnsAndMirrorsAsShapesDo) {
    Random random(1);
    const Box box{{-2, -1, -3}, {2, 1, 3}};
    Volume dust;
    for_each_voxel(box, [&](VoxelPos p) { dust.set(p, static_cast<MaterialId>(random.integer(0, 3))); });
    World world = World::create(scene_of(field::stamp(dust))).value();
    const Clip clip = world.edit().copy(box).value();
    for (int way = 0; way < 32; ++way) {
        const PasteOptions options{way / 8 - 1, {(way & 1) != 0, (way & 2) != 0, (way & 4) != 0}, true};
        const auto flip = [&](int a) { return options.mirror[a] ? -1.0 : 1.0; };
        const field::Shape turned =
            field::stamp(dust).scale(flip(0), flip(1), flip(2)).rotate(0, 90 * options.quarter_turns, 0);
        const Box filled = turned.bounds().value_or(Box());
        const Volume expected = Generator::create(turned, {}).value().volume(filled).value();
        Edit edit = world.edit();
        ASSERT_TRUE(edit.paste(clip, filled.min, options));
        for_each_voxel(filled, [&](VoxelPos p) { ASSERT_EQ(edit.get(p).value(), expected.get(p)) << way; });
    }
    EXPECT_TRUE(ground().edit().paste(clip, {0, -9, 0}).value().removed.at(stone) < 30);
}

TEST(Edits, UndoKeepsToItsBudgetOrIsOff) {
    for (const std::size_t budget : {0, 30'000}) {
        World world = ground({.undo_bytes = budget});
        for (int i = 0; i < 30; ++i) add(world, ball({40 * i, 0, 0}, 9, gold));
        const std::size_t steps = world.stats().undo_steps;
        EXPECT_LE(world.stats().undo_bytes, budget);
        EXPECT_TRUE(budget == 0 ? steps == 0 : steps > 2 && steps < 30);
        while (world.undo().value()) {
        }
        for (int i = 0; i < 30; ++i)
            EXPECT_EQ(read(world, {40 * i, 0, 0}), i < 30 - static_cast<int>(steps) ? gold : air);
    }
}

TEST(Edits, DataByKeyAloneIsNoStepOfUndo) {
    World world = ground();
    Edit edit = world.edit();
    ASSERT_TRUE(edit.set_data_at({-1, 0, 0}, "chest"));
    ASSERT_TRUE(world.commit(edit));
    edit.set_data("player", "here");
    ASSERT_TRUE(world.commit(edit));
    EXPECT_EQ(world.data_in(Box::cube({-1, 0, 0}, 1)).value().at({-1, 0, 0}), "chest");
    ASSERT_TRUE(world.undo().value());
    EXPECT_TRUE(world.data_in(Box::cube({-1, 0, 0}, 1)).value().empty());
    EXPECT_EQ(world.data("player").value(), "here");
    edit.set_data("player", "");
    ASSERT_TRUE(world.commit(edit));
    EXPECT_TRUE(world.data_keys().value().empty());
    EXPECT_EQ(world.stats().redo_steps, 1);
}

TEST(Edits, AnotherWorldAppliesAnExportedCommit) {
    World sender = World::create(scene_of(field::plane(0), true)).value();
    World receiver = World::create(sender.scene()).value();
    ASSERT_TRUE(receiver.add_material({.name = "takes the id"}));
    add(receiver, block(Box::cube({15, 15, 15}, 1), gold));
    Edit edit = sender.edit();
    ASSERT_TRUE(edit.add(ball({}, 5, sender.add_material({.name = "brick"}).value())));
    ASSERT_TRUE(edit.set_data_at({1, 2, 3}, "sign"));
    ASSERT_TRUE(sender.commit(edit));
    std::vector<std::uint8_t> bytes = sender.export_commit().value();
    ASSERT_TRUE(ok(receiver.import_commit(bytes)));
    EXPECT_EQ(receiver.scene().materials[read(receiver, {})].name, "brick");
    EXPECT_EQ(read(receiver, {15, 15, 15}), gold);
    EXPECT_EQ(receiver.data_in(Box::cube({}, 9)).value().size(), 1);
    const auto distance_in = [](World& world) {
        return world.volume(Box::cube({}, 9)).value().distance({3, 4, 3}, world.scene().materials);
    };
    EXPECT_EQ(distance_in(receiver), distance_in(sender));
    ASSERT_TRUE(sender.undo() && receiver.import_commit(sender.export_commit().value()));
    EXPECT_EQ(read(receiver, {}), air);
    bytes[bytes.size() / 2] ^= 1;
    EXPECT_TRUE(fails_with(receiver.import_commit(bytes), "checksum"));
    EXPECT_TRUE(fails_with(receiver.import_commit({}), "not a valid commit"));
}

TEST(Undo, TakesOneStrokeEvenIfThatMetNothing) {
    World world = ground();
    const auto set = [&](int x, bool joins) {
        Edit edit = world.edit();
        ASSERT_TRUE(edit.set({x, 50, 0}, gold) && world.commit(edit, {.join_last = joins}));
    };
    const auto undo_leaves = [&] {
        EXPECT_TRUE(world.undo().value());
        std::string left;
        for (int x = 0; x < 3; ++x) left += read(world, {x, 50, 0}) == gold ? '#' : '.';
        return left;
    };
    Edit edit = world.edit();
    set(0, false);
    ASSERT_TRUE(edit.carve(ball({0, 900, 0}, 3)) && world.commit(edit));
    EXPECT_EQ(undo_leaves(), "#..");

    // Each stroke begins with a commit that changes nothing: one with a brush, and one without.
    for (const bool brushed : {true, false}) {
        ASSERT_TRUE((!brushed || edit.carve(ball({0, 900, 0}, 3))) && world.commit(edit));
        set(1, true);
        edit.set_data("score", "1");
        ASSERT_TRUE(world.commit(edit));
        set(2, true);
        EXPECT_EQ(undo_leaves(), "#..");
    }
    EXPECT_EQ(undo_leaves(), "...");

    ASSERT_TRUE(edit.carve(ball({0, 900, 0}, 3)));
    EXPECT_TRUE(edit.empty());
    ASSERT_TRUE(world.commit(edit) && world.redo().value());
    EXPECT_EQ(read(world, {0, 50, 0}), gold);
}

TEST(Undo, NeverTakesHalfOfAStrokeThatOutgrewItsBudget) {
    World world = ground({.undo_bytes = 4000});
    add(world, ball({0, 90, 0}, 30));
    ASSERT_EQ(world.stats().undo_steps, 0);
    Edit edit = world.edit();
    ASSERT_TRUE(edit.set({0, 200, 0}, gold) && world.commit(edit, {.join_last = true}));
    EXPECT_FALSE(world.undo().value());
}

}  // namespace
}  // namespace karst::test
