#include "karst/save/check.h"
#include "save/sample_world.h"
#include "save/sqlite/database.h"
#include "support/scratch_folder.h"
#include "support/sweep.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

class Saves : public testing::Test {
protected:
    /// Ground, with a gold voxel in each of two chunks.
    void save_two_marks() {
        World world = World::create(scene_of(field::plane(0))).value();
        for (const int x : {5, 133}) add(world, block(Box::cube({x, 5, 5}, 1), gold));
        ASSERT_TRUE(ok(world.save_as(path)));
    }

    void run_sql(const std::string& sql) { save::Database(path, save::Database::Mode::plain, "").run(sql); }

    ScratchFolder folder;
    ScratchUserFolder user_folder;
    std::filesystem::path path = folder / "my w\xC3\xB6rld?.karst";
    std::string name = path.filename();
};

TEST_F(Saves, OpenWholeWithNothingBesideThem) {
    std::uint64_t hash = 0;
    {
        World world = make_sample_world();
        hash = hash_of_sample(world);
        ASSERT_TRUE(ok(world.save_as(path)));
        EXPECT_FALSE(world.unsaved());
    }
    EXPECT_EQ(folder.file_count(), 1);
    const ScratchFolder elsewhere;
    elsewhere.write("moved", folder.read(name));
    World world = World::open(elsewhere / "moved").value();
    EXPECT_FALSE(world.unsaved());
    EXPECT_EQ(hash_of_sample(world), hash);
    EXPECT_EQ(world.data_keys().value(), std::vector<std::string>{"player"});
}

TEST_F(Saves, UnsavedWorkIsRecoveredDiscardedOrSavedElsewhere) {
    save_two_marks();
    const std::string saved = folder.read(name);
    const auto leave_work = [&] {
        World world = World::open(path).value();
        add(world, block(Box::cube({5, 5, 5}, 1), clay));
        EXPECT_TRUE(world.models().place({.name = "flag"}));
    };
    const auto has_work = [&](const std::filesystem::path& file, const OpenOptions& options) {
        World world = World::open(file, options).value();
        EXPECT_EQ(world.models().instances().size(), read(world, {5, 5, 5}) == clay ? 1 : 0);
        return read(world, {5, 5, 5}) == clay;
    };
    leave_work();
    EXPECT_TRUE(World::open(path).value().unsaved());
    EXPECT_FALSE(has_work(path, {.read_only = true}));
    EXPECT_TRUE(has_work(path, {}));
    EXPECT_FALSE(has_work(path, {.discard_unsaved = true}));
    EXPECT_FALSE(has_work(path, {}));
    leave_work();
    World::open(path).value().discard_and_close();
    EXPECT_EQ(folder.file_count(), 1);
    leave_work();
    ASSERT_TRUE(ok(World::open(path).value().save_as(folder / "other")));
    EXPECT_TRUE(has_work(folder / "other", {.read_only = true}));
    EXPECT_FALSE(has_work(path, {}));
    EXPECT_EQ(folder.read(name), saved);

    // Work on a file that has since been swapped for another is not applied to it, and not deleted.
    leave_work();
    remove(path);
    save_two_marks();
    EXPECT_FALSE(has_work(path, {}));
    EXPECT_TRUE(exists(folder / (name + "-work.old")));
}

TEST_F(Saves, ADamagedJournalIsReportedAndSpoilsNothing) {
    save_two_marks();
    const auto leave_work = [&] {
        World world = World::open(path).value();
        for (const int x : {5, 133}) add(world, block(Box::cube({x, 5, 5}, 1), clay));
    };
    leave_work();
    save::Database(save::with_suffix(path, "-work"), save::Database::Mode::plain, "")
        .run("UPDATE records SET data = zeroblob(9) WHERE kind = 0 AND x = 2");
    {
        World world = World::open(path).value();
        EXPECT_NE(world.take_problems().at(0).message.find("the chunk at 128,0,0"), std::string::npos);
        EXPECT_EQ((std::array{read(world, {5, 5, 5}), read(world, {133, 5, 5})}), (std::array{clay, gold}));
        ASSERT_TRUE(ok(world.save()));
    }
    EXPECT_TRUE(check_save(path).value().damage.empty());
    folder.write(name + "-work", std::string(5000, 'x'));
    EXPECT_NE(World::open(path)->take_problems().at(0).message.find("-work.old"), std::string::npos);
}

TEST_F(Saves, AWorldWhoseFileWasDeletedIsSavedUnderItsNameAgain) {
    save_two_marks();
    World world = World::open(path).value();
    add(world, block(Box::cube({5, 5, 5}, 1), clay));
    ASSERT_TRUE(ok(world.flush()));
    remove(path);
    EXPECT_TRUE(fails_with(world.save(), "moved or deleted"));
    ASSERT_TRUE(ok(world.save_as(path)));
    World again = World::open(path, {.read_only = true}).value();
    EXPECT_EQ((std::array{read(again, {5, 5, 5}), read(again, {133, 5, 5})}), (std::array{clay, gold}));
}

TEST_F(Saves, ALostPageCostsOnlyTheRecordsOnIt) {
    constexpr int count = 12;
    constexpr std::size_t page = 4096;
    {
        World world = World::create(scene_of(field::plane(0))).value();
        Edit edit = world.edit();
        Random random(1);
        for (int i = 0; i < count; ++i) {
            std::string bytes(3000 + 500 * i, ' ');
            for (char& c : bytes) c = static_cast<char>(random.integer(0, 256));
            edit.set_data(std::to_string(i), bytes);
        }
        ASSERT_TRUE(world.commit(edit) && world.save_as(path));
    }
    const std::string sound = folder.read(name);
    for (std::size_t start = 0; start < sound.size(); start += page) {
        SCOPED_TRACE(start / page);
        folder.write(name, std::string(sound).replace(start, page, page, '\0'));
        ASSERT_TRUE(ok(repair_save(path)));
        EXPECT_GE(World::open(path, {.read_only = true}).value().data_keys().value().size(), count - 4);
    }
}

TEST_F(Saves, WithAnyBadByteInTheHeaderAreWholeOrRepaired) {
    save_two_marks();
    const std::string valid = folder.read(name);
    // The last byte of the format's number is left out, since another value there means a newer format.
    for (int at = 0; at < 120; at += at == 62 ? 2 : sweep_step) {
        for (const int flip : {0x03, 0xFF}) {
            SCOPED_TRACE(fmt::format("byte {} ^ {}", at, flip));
            std::string bytes = valid;
            bytes[at] = static_cast<char>(bytes[at] ^ flip);
            folder.write(name, bytes);
            if (const Result<World> world = World::open(path); !world) {
                EXPECT_TRUE(fails_with(world, "damaged") || world.error().code == ErrorCode::damaged);
            }
            ASSERT_TRUE(ok(repair_save(path)));
            remove(folder / (name + ".damaged"));
            World world = World::open(path).value();
            ASSERT_EQ((std::array{read(world, {5, 5, 5}), read(world, {133, 5, 5})}),
                      (std::array{gold, gold}));
            ASSERT_TRUE(ok(world.save()));
        }
    }
}

TEST_F(Saves, KeepTheWeatherAndRipples) {
    Scene scene;
    scene.lighting = {
        .sky = NightSky{2}, .fog = {1, 2, 3, 4, 0.5f}, .clouds = {0.5f, 70, 40, {1, 2}, {3, 4}}};
    const MaterialId id =
        must(scene.materials.add({.name = "odd", .ripples = 0.5f, .ripple_length = 3, .backlight = 0.25f}));
    ASSERT_TRUE(ok(World::create(scene)->save_as(path)));
    const World world = World::open(path).value();
    EXPECT_EQ(world.scene().lighting, scene.lighting);
    EXPECT_EQ(world.scene().materials[id], scene.materials[id]);
}

TEST_F(Saves, WorkAtTheEndOfAVeryLongPath) {
    std::filesystem::path deep = folder / "";
    while (deep.string().size() < 1000) deep /= std::string(200, 'd');
    create_directories(deep);
    path = deep / "w.karst";
    save_two_marks();
    {
        World world = World::open(path).value();
        add(world, block(Box::cube({5, 5, 5}, 1), clay));
    }
    World world = World::open(path).value();
    EXPECT_EQ(read(world, {5, 5, 5}), clay);
    EXPECT_TRUE(ok(world.save()));
}

TEST_F(Saves, ACopyHasTheUnsavedWorkAndTheWorldKeepsItsFile) {
    save_two_marks();
    const std::string saved = folder.read(name);
    {
        World world = World::open(path, {}, {.edit_bytes = 0}).value();
        add(world, block(Box::cube({5, 5, 5}, 1), clay));
        ASSERT_TRUE(ok(world.save_copy(folder / "copy")));
        EXPECT_TRUE(fails_with(world.save_copy(path, {.replace = true}), "already open for writing"));
        EXPECT_TRUE(world.unsaved());
        EXPECT_EQ(world.path(), path);
    }
    EXPECT_EQ(folder.read(name), saved);
    for (const auto& file : {path, folder / "copy"}) {
        World world = World::open(file).value();
        EXPECT_EQ((std::array{read(world, {5, 5, 5}), read(world, {133, 5, 5})}), (std::array{clay, gold}));
    }
}

TEST_F(Saves, UnsavedWorkIsNotDiscardedByAnOpenThatFails) {
    save_two_marks();
    {
        World world = World::open(path).value();
        add(world, block(Box::cube({5, 5, 5}, 1), clay));
    }
    const std::string valid = folder.read(name);
    run_sql("UPDATE records SET data = zeroblob(9) WHERE kind = 33; DELETE FROM spares WHERE kind = 33");
    EXPECT_FALSE(World::open(path, {.discard_unsaved = true}));
    folder.write(name, valid);
    World world = World::open(path).value();
    EXPECT_EQ(read(world, {5, 5, 5}), clay);
}

TEST_F(Saves, RefuseNewerAndForeignFilesUntouched) {
    const auto expect_refusal = [&](const char* words) {
        const std::string before = folder.read(name);
        EXPECT_TRUE(fails_with(World::open(path), words));
        EXPECT_TRUE(fails_with(repair_save(path), words));
        EXPECT_EQ(folder.read(name), before);
        EXPECT_EQ(folder.file_count(), 1);
        remove(path);
    };
    save_two_marks();
    run_sql("PRAGMA user_version = 3");
    expect_refusal("a newer Karst");
    run_sql("PRAGMA journal_mode = WAL; CREATE TABLE records(a)");
    expect_refusal("not a Karst world");
    folder.write(name, "");
    expect_refusal("not a Karst world");
    EXPECT_TRUE(fails_with(World::open(path), "cannot read"));
    EXPECT_EQ(folder.file_count(), 0);
}

TEST_F(Saves, ADamagedChunkIsReportedAndLeftAloneUntilItIsRepaired) {
    save_two_marks();
    run_sql("UPDATE records SET data = zeroblob(9) WHERE (kind = 0 AND x = 2) OR (kind = 32 AND x = 0)");
    const char* const words = "the chunk at 128,0,0 is damaged";
    {
        World world = World::open(path).value();
        EXPECT_EQ(world.take_problems().size(), 1);
        ASSERT_TRUE(world.add_loader({{128, 0, 0}, 100, 4}));
        world.wait();
        EXPECT_TRUE(fails_with(Result<>(tl::unexpected(world.take_problems().at(0))), words));
        EXPECT_EQ(world.get({133, 5, 5}), std::nullopt);
        EXPECT_EQ(world.get({5, 5, 5}), gold);
        Edit edit = world.edit();
        EXPECT_TRUE(fails_with(edit.add(ball({128, 9, 9}, 5)), words));
        EXPECT_EQ(edit.get({127, 9, 9}).value(), air);
        add(world, ball({64, 9, 9}, 5));
        ASSERT_TRUE(ok(world.save()));
    }
    const std::string damaged = folder.read(name);
    EXPECT_EQ(check_save(path).value().damage.size(), 2);
    EXPECT_EQ(folder.read(repair_save(path).value().original.filename()), damaged);
    EXPECT_TRUE(check_save(path).value().damage.empty());
    World world = World::open(path).value();
    ASSERT_TRUE(world.add_loader({{128, 0, 0}, 300, 4}));
    world.wait();
    EXPECT_EQ(world.get({133, 5, 5}), air);
    EXPECT_EQ(world.chunk({{1, 0, 0}, 1})->ids.get({2, 2, 2}), air);
    EXPECT_EQ(world.chunk({{0, 0, 0}, 1})->ids.get({2, 2, 2}), gold);
}

TEST_F(Saves, NoFlippedByteOrCutPassesForAWorldWithoutItsEdits) {
    save_two_marks();
    const std::string sound = folder.read(name);
    Random random(1);
    int repaired = 0;
    for (int round = 0; round < 400 / sweep_step; ++round) {
        std::string bytes = sound;
        int at = 0;
        while (bytes[at = random.integer(0, static_cast<int>(bytes.size()))] == 0) {
        }
        bytes[at] = static_cast<char>(bytes[at] ^ 1 << round % 8);
        if (round % 20 == 0) bytes.resize(at);
        SCOPED_TRACE(at);
        folder.write(name, bytes);
        bool whole = false;
        if (Result<World> world = World::open(path, {.read_only = true})) {
            const std::array found{world->edit().get({5, 5, 5}), world->edit().get({133, 5, 5})};
            for (const auto& voxel : found) ASSERT_EQ(voxel.value_or(gold), gold);
            whole = found[0] && found[1];
        }
        const Result<SaveReport> report = check_save(path);
        ASSERT_TRUE(whole || !report || !report->damage.empty());
        if (whole || !repair_save(path)) continue;
        ++repaired;
        ASSERT_TRUE(check_save(path).value().damage.empty());
        ASSERT_TRUE(ok(World::open(path, {.read_only = true})));
    }
    EXPECT_GT(repaired, 10 / sweep_step);
}

CustomGenerator layers(const std::vector<std::string>& names, int* made) {
    CustomGenerator generator{"layers", 3, {}};
    for (const std::string& name : names) EXPECT_TRUE(generator.materials.add({.name = name}));
    generator.source = [made, id = generator.materials.find("rock").value_or(air)](ChunkKey key) {
        ++*made;
        Channel::Sections sections;
        sections.fill(Section(key.position.y < 0 ? id : air));
        return Chunk{Channel(sections)};
    };
    return generator;
}

TEST_F(Saves, OfAHostsGeneratorKnowItAndMatchMaterialsByName) {
    int made = 0;
    {
        World world = World::create(layers({"rock", "moss", "old"}, &made), {}).value();
        add(world, block({{0, -1, 0}, {1, 0, 1}}, 2));
        add(world, block({{1, -1, 0}, {2, 0, 1}}, 3));
        ASSERT_TRUE(ok(world.save_as(path)));
    }
    EXPECT_TRUE(fails_with(World::open(path), "needs the generator 'layers', version 3"));
    CustomGenerator newer = layers({"rock"}, &made);
    newer.version = 4;
    EXPECT_TRUE(fails_with(World::open(path, {.generator = newer}), "not by 'layers', version 4"));
    for (const std::vector<std::string>& names :
         {std::vector<std::string>{"new", "moss", "rock"}, {"moss", "rock"}}) {
        World world = World::open(path, {.generator = layers(names, &made)}).value();
        const MaterialTable& materials = world.scene().materials;
        if (names.size() == 3) add(world, block({{2, -1, 0}, {3, 0, 1}}, 1));
        std::string found;
        for (int x = 0; x < 4; ++x) found += materials[read(world, {x, -1, 0})].name + " ";
        EXPECT_EQ(found, "moss old new rock ");
        ASSERT_TRUE(ok(world.save()));
    }
    EXPECT_TRUE(fails_with(World(newer.source).save_as(folder / "unnamed"), "CustomGenerator"));
}

TEST_F(Saves, KeepAnInstancesOwnTableWhenTheHostReordersItsMaterials) {
    int made = 0;
    ASSERT_TRUE(ok(must(World::create(layers({"rock", "moss"}, &made), {})).save_as(path)));
    std::string expected;
    for (const std::vector<std::string>& names :
         {std::vector<std::string>{"new", "moss", "rock"}, {"moss", "rock"}, {"rock", "moss"}}) {
        World world = must(World::open(path, {.generator = layers(names, &made)}));
        const auto table = std::make_shared<MaterialTable>(world.scene().materials);
        const MaterialId rock = table->find("rock").value_or(air);
        must(table->replace(rock, {.name = "painted"}));
        Volume dot;
        dot.set({0, 0, 0}, rock);
        must(world.models().place({.model = world.models().add(dot), .materials = table}));
        std::string found;
        for (const PlacedVolume& placed : must(world.models().at_frame(0)))
            found += (*placed.materials)[placed.volume->get({0, 0, 0})].name;
        EXPECT_EQ(found, expected += "painted");
        ASSERT_TRUE(ok(world.save()));
    }
}

TEST_F(Saves, KeepAllOfAnAssetAndOfItsUnpackedNodes) {
    ModelSet asset{.materials = {},
                   .models = {Volume(), Volume()},
                   .nodes = {{.name = "door",
                              .poses = {{0, {}}, {4, {{8, 0, 0}}}},
                              .playback = {true, true},
                              .layer = 3},
                             {.parent = {1}, .models = {{0, 1}, {2, 0}}, .playback = {.loops_models = true}}},
                   .layers = {{3, {"doors", true, Srgb8{1, 2, 3}}}},
                   .range = FrameRange{1, 3},
                   .foreign = {{"vox/rCAM", std::string("a\0b", 3)}}};
    Models before;
    {
        World world = must(World::create(Scene()));
        must(world.models().unpack(must(world.models().place({must(world.models().add(asset))}))));
        before = world.models();
        ASSERT_TRUE(ok(world.save_as(path)));
    }
    World world = must(World::open(path));
    EXPECT_EQ(world.models().instances(), before.instances());
    const ModelSet& read = *world.models().models().begin()->second;
    EXPECT_EQ(std::tie(read.nodes, read.layers, read.range, read.foreign),
              std::tie(asset.nodes, asset.layers, asset.range, asset.foreign));
}

TEST_F(Saves, CanStoreEveryChunk) {
    int made = 0;
    CustomGenerator generator = layers({"rock"}, &made);
    generator.store_every_chunk = true;
    const auto visit = [](World& world) {
        ASSERT_TRUE(world.add_loader({.view_distance = 100, .chunks_across = 2}));
        world.wait();
        EXPECT_EQ(world.get({0, -1, 0}), 1);
    };
    {
        World world = World::create(generator, {}).value();
        ASSERT_TRUE(ok(world.save_as(path)));
        visit(world);
        EXPECT_TRUE(world.unsaved());
        ASSERT_TRUE(ok(world.save()));
    }
    made = 0;
    for (const OpenOptions& options : {OpenOptions{.generator = generator}, OpenOptions{.read_only = true}}) {
        World world = World::open(path, options).value();
        visit(world);
    }
    EXPECT_EQ(made, 0);
}

}  // namespace
}  // namespace karst::test
