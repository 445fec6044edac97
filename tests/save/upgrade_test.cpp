// New terrain under a saved world, and records of other versions.
#include "karst/world/upgrade.h"

#include "karst/save/check.h"
#include "save/record_table.h"
#include "support/scratch_folder.h"
#include "support/world_contents.h"

namespace karst::test {
namespace {

constexpr Box region{{-10, -12, -10}, {70, 14, 10}};

/// Its materials are in another order than `scene_of` gives.
Scene grassland(double height, bool smooth = false) {
    Scene scene;
    scene.smooth = smooth;
    const MaterialId grass = scene.materials.add({.name = "grass"}).value();
    EXPECT_TRUE(scene.materials.add({.name = "gold"}));
    scene.shape = field::plane(height).as(grass);
    return scene;
}

CustomGenerator plateau(int version, int height) {
    const auto source = [=](ChunkKey key) {
        return Chunk{Channel::from([&](LocalPos p) { return key.center_of(p).y < height ? stone : air; })};
    };
    return {"plateau", version, source, scene_of({}).materials};
}

class Upgrades : public testing::Test {
protected:
    /// Makes edits of every kind, and notes what each voxel that they leave edited holds.
    void edit_and_save(World world) {
        const auto set = [&](VoxelPos p, MaterialId id) {
            Edit edit = world.edit();
            ASSERT_TRUE(edit.set(p, id) && world.commit(edit));
            edited[p] = world.scene().materials[id].name;
        };
        set({1, 0, 1}, gold);
        set({65, -1, 1}, air);
        set({3, -2, 3}, air);
        set({3, -2, 3}, stone);  // It is as it was generated, and yet edited.
        set({5, 3, 5}, clay);
        ASSERT_TRUE(ok(world.save_as(path)));
        ASSERT_TRUE(world.undo().value() && world.save());
        edited.erase({5, 3, 5});
        // An undo leaves the edits before it.
        set({3, -2, 3}, clay);
        ASSERT_TRUE(world.undo().value() && world.save());
        edited[{3, -2, 3}] = "stone";
    }

    void expect_ground(World world, int height, const std::string& ground) {
        EXPECT_FALSE(world.unsaved());
        const Volume voxels = world.volume(region).value();
        const MaterialTable& materials = world.scene().materials;
        int wrong = 0;
        for_each_voxel(region, [&](VoxelPos p) {
            const std::string& generated = p.y < height ? ground : materials[air].name;
            wrong += materials[voxels.get(p)].name == (edited.contains(p) ? edited[p] : generated) ? 0 : 1;
        });
        EXPECT_EQ(wrong, 0);
    }

    [[nodiscard]] save::RecordTable table() const { return {path, save::Database::Mode::plain, ""}; }

    ScratchFolder folder;
    ScratchUserFolder user_folder;
    std::filesystem::path path = folder / "w.karst";
    std::map<VoxelPos, std::string> edited;
};

TEST_F(Upgrades, KeepExactlyTheEditedVoxelsAgainAndAgain) {
    for (const bool smooth : {false, true}) {
        remove(path);
        edit_and_save(World::create(scene_of(field::plane(0).as(stone), smooth)).value());
        for (const int height : {6, -9, 0}) {
            EXPECT_EQ(upgrade_world(path, grassland(height, smooth)).value().edited_voxels, 3);
            expect_ground(World::open(path).value(), height, "grass");
        }
        EXPECT_TRUE(check_save(path).value().damage.empty());
    }
}

TEST_F(Upgrades, OfSmoothGroundKeepAPitAndLeaveNoDentAboveIt) {
    const Box around = Box::cube({-16, -16, -16}, 32);
    World world = World::create(scene_of(field::plane(0).as(stone), true)).value();
    add(world, ball({0, 0, 0}, 8, air));
    const auto dug = contents_of(world, around);
    ASSERT_TRUE(ok(world.save_copy(path)));
    ASSERT_TRUE(ok(upgrade_world(path, world.scene())));
    world = World::open(path, {.read_only = true}).value();
    EXPECT_EQ(contents_of(world, around), dug);

    ASSERT_TRUE(ok(upgrade_world(path, scene_of(field::plane(3).as(stone), true))));
    world = World::open(path).value();
    ASSERT_TRUE(world.add_loader({.view_distance = 32, .chunks_across = 2}));
    world.wait();
    for (int x = -12; x <= 12; ++x) {
        const auto hit = world.trace_surface({{x, 10, 0}, {0, -1, 0}});
        EXPECT_NEAR(hit ? hit->position.y : 0, 3, 0.05) << x;
    }
}

TEST_F(Upgrades, LeaveNoTraceOfTheOldGroundAtCoarseLevels) {
    edit_and_save(World::create(scene_of(field::plane(0).as(stone))).value());
    ASSERT_TRUE(ok(upgrade_world(path, grassland(16))));
    World world = World::open(path).value();
    ASSERT_TRUE(world.add_loader({.view_distance = 100, .chunks_across = 2}));
    world.wait();
    EXPECT_EQ(world.chunk({{0, 0, 0}, 1})->ids.get({9, 7, 9}), world.scene().materials.find("grass"));
}

TEST_F(Upgrades, OfAHostsGeneratorNeedTheOldOneOnlyForChunksWithNoMask) {
    edit_and_save(World::create(plateau(1, 0), {}).value());
    EXPECT_EQ(World::open(path, {.generator = plateau(2, 6)}).error().code, ErrorCode::conflict);
    ASSERT_TRUE(ok(upgrade_world(path, plateau(2, 6))));
    expect_ground(World::open(path, {.generator = plateau(2, 6)}).value(), 6, "stone");

    table().run(fmt::format("DELETE FROM records WHERE kind = {}", save::Key::edit_mask));
    const std::string before = folder.read("w.karst");
    EXPECT_TRUE(fails_with(upgrade_world(path, plateau(3, -5)), "'plateau', version 2"));
    EXPECT_TRUE(folder.read("w.karst") == before);
    ASSERT_TRUE(ok(upgrade_world(path, plateau(3, -5), {.previous = plateau(2, 6)})));
    edited.erase({3, -2, 3});  // Only a mask tells it from the ground.
    expect_ground(World::open(path, {.generator = plateau(3, -5)}).value(), -5, "stone");
}

TEST_F(Upgrades, KeepModelsDataAndEditedLooks) {
    {
        World world = World::create(scene_of(field::plane(0).as(stone))).value();
        Edit edit = world.edit();
        Volume statue;
        statue.set({}, clay);
        edit.set_body(edit.models().place({edit.models().add(statue)}).value(), Body());
        edit.set_material(gold, {.name = "gold", .metallic = 1});
        edit.set_data("karst.bitmaps", "4 \"gold.png\"\n");
        edit.set_lighting({.fog = {.distance = 77}});
        ASSERT_TRUE(edit.set_data_at({0, -1, 0}, "chest") && world.commit(edit) && world.save_as(path));
    }
    Scene next = grassland(6);
    next.exposure = 2;
    EXPECT_EQ(upgrade_world(path, next).value().warnings.size(), 1);
    World world = World::open(path).value();
    const Scene& scene = world.scene();
    EXPECT_EQ(scene.materials[scene.models.models().begin()->second->models[0].get({})].name, "clay");
    EXPECT_EQ(scene.materials[scene.materials.find("gold").value_or(air)].metallic, 1);
    EXPECT_TRUE(scene.exposure == 2 && scene.lighting.fog.distance == 77 && world.bodies().size() == 1);
    EXPECT_EQ(world.data("karst.bitmaps").value(), "2 \"gold.png\"\n");
    EXPECT_EQ(world.data_in(region).value().size(), 1);
}

TEST_F(Upgrades, DoNotKeepWhatARepairHasPutBack) {
    edit_and_save(World::create(scene_of(field::plane(0).as(stone))).value());
    table().run("UPDATE records SET data = zeroblob(9) WHERE kind = 0 AND x = 1");
    ASSERT_TRUE(ok(repair_save(path)));
    edited.erase({65, -1, 1});
    {
        World world = World::open(path).value();
        add(world, block(Box::cube({66, -1, 1}, 1), gold));
        edited[{66, -1, 1}] = "gold";
        ASSERT_TRUE(ok(world.save()));
    }
    ASSERT_TRUE(ok(upgrade_world(path, grassland(-9))));
    expect_ground(World::open(path).value(), -9, "grass");
}

TEST_F(Upgrades, RefuseAWorldWithUnsavedWork) {
    edit_and_save(World::create(scene_of(field::plane(0).as(stone))).value());
    {
        World world = World::open(path).value();
        add(world, ball({0, 9, 0}, 2));
    }
    EXPECT_EQ(upgrade_world(path, grassland(6)).error().code, ErrorCode::conflict);
    EXPECT_TRUE(has_unsaved_work(path).value());
}

TEST_F(Upgrades, ARecordOfAnotherVersionOrKindIsRefusedAndNeverDiscarded) {
    for (const save::Key& key : {save::Key::of({{0, 0, 0}}), save::Key{99}}) {
        remove(path);
        edit_and_save(World::create(scene_of(field::plane(0).as(stone))).value());
        save::Record record = save::seal(key, save::Bytes{1, 2, 3});
        record.version = 2;
        // The checksum is the CRC-32 of the key, the version and the data.
        save::Bytes summed = save::encode(key.kind, key.position, key.name, record.version);
        summed.insert(summed.end(), record.data.begin(), record.data.end());
        std::uint32_t crc = ~0U;
        for (const std::uint8_t byte : summed) {
            crc ^= byte;
            for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (0xEDB88320 & -(crc & 1));
        }
        record.checksum = ~crc;
        table().put(record);

        const std::string before = folder.read("w.karst");
        EXPECT_EQ(check_save(path).error().code, ErrorCode::unsupported);
        EXPECT_EQ(repair_save(path).error().code, ErrorCode::unsupported);
        EXPECT_TRUE(folder.read("w.karst") == before);
        World world = World::open(path).value();
        const Result<MaterialId> found = world.edit().get({});
        EXPECT_TRUE(key.kind == 99 ? found.has_value() : found.error().code == ErrorCode::unsupported);
        ASSERT_TRUE(ok(world.save()));
        world.discard_and_close();
        EXPECT_EQ(table().find(key).record.value_or(save::Record()).data, record.data);
    }
}

}  // namespace
}  // namespace karst::test
