// Handles, errors, structs that grow, and threads.
#include <atomic>
#include <cmath>
#include <cstring>
#include <thread>

#include "c/fixture.h"
#include "karst/core/version.h"

namespace karst::test {
namespace {

/// Every call that takes a world, with all its other arguments valid.
std::vector<karst_result> call_all(karst_world world) {
    const karst_material material = named("new");
    karst_material got{};
    karst_texture texture{};
    karst_world_info info{};
    karst_loader loader{};
    karst_edit edit{};
    karst_feed feed{};
    const karst_problem* problems = nullptr;
    const void* bytes = nullptr;
    uint16_t id = 0;
    size_t count = 0;
    return {karst_material_add(world, &material, &id),
            karst_material_set(world, 1, &material),
            karst_material_get(world, 1, &got, sizeof got),
            karst_material_find(world, "stone", &id),
            karst_material_texture(world, 1, 0, &texture),
            karst_world_update(world, 0),
            karst_world_wait(world, nullptr),
            karst_world_get_info(world, &info, sizeof info),
            karst_world_take_problems(world, &problems, &count),
            karst_world_get(world, {}, &id),
            karst_world_read(world, {{0, 0, 0}, {1, 1, 1}}, &id, 1),
            karst_world_get_data(world, "key", &bytes, &count),
            karst_world_save(world, false),
            karst_world_save_as(world, "never.karst", false),
            karst_world_export(world, "never.vox", nullptr, false),
            karst_world_undo(world, 0, nullptr),
            karst_world_redo(world, 0, nullptr),
            karst_world_apply(world, "x", 1),
            karst_loader_create(world, nullptr, &loader),
            karst_edit_create(world, &edit),
            karst_feed_create(world, false, &feed),
            karst_world_destroy(world, false)};
}

/// The same for every other kind of handle, each made of this number.
std::vector<karst_result> call_all_parts(uint64_t id) {
    const karst_brush brush = defaults(karst_default_brush);
    const karst_ray ray{};
    const uint16_t voxel = 0;
    karst_hit hit{};
    karst_snapshot snapshot{};
    const karst_mesh* meshes = nullptr;
    const karst_change* changes = nullptr;
    size_t count = 0;
    return {karst_loader_move({id}, {}),
            karst_loader_take_meshes({id}, 0, &meshes, &count),
            karst_loader_raycast({id}, &ray, &hit),
            karst_loader_destroy({id}),
            karst_snapshot_create({id}, &snapshot),
            karst_snapshot_raycast({id}, &ray, &hit, 1),
            karst_snapshot_destroy({id}),
            karst_edit_brush({id}, &brush, nullptr, nullptr),
            karst_edit_set({id}, {}, 0),
            karst_edit_write({id}, {{0, 0, 0}, {1, 1, 1}}, &voxel, 1),
            karst_edit_set_data({id}, "key", "x", 1),
            karst_edit_commit({id}, 0, false),
            karst_edit_destroy({id}),
            karst_feed_read({id}, &changes, &count),
            karst_feed_destroy({id})};
}

void expect_all_refused(const std::vector<karst_result>& results) {
    EXPECT_EQ(results, std::vector<karst_result>(results.size(), KARST_BAD_HANDLE));
}

TEST_F(CApi, HasTheLibrarysVersion) {
    EXPECT_EQ(karst_version(), version());
}

TEST_F(CApi, RefusesNullStaleAndMadeUpHandles) {
    create();
    const karst_loader loader = load();
    karst_edit edit{};
    karst_feed feed{};
    karst_snapshot snapshot{};
    ASSERT_OK(karst_edit_create(world, &edit));
    ASSERT_OK(karst_feed_create(world, true, &feed));
    ASSERT_OK(karst_snapshot_create(loader, &snapshot));
    ASSERT_OK(karst_snapshot_destroy(snapshot));
    const karst_world old = world;
    ASSERT_OK(karst_world_destroy(world, false));

    // New objects do not bring the old handles back.
    create();
    ASSERT_NE(load().id, loader.id);
    for (const uint64_t id : {uint64_t{0}, old.id, loader.id, edit.id, feed.id, snapshot.id, UINT64_MAX}) {
        expect_all_refused(call_all({id}));
        expect_all_refused(call_all_parts(id));
    }
    EXPECT_FAILS(karst_loader_move({}, {}), KARST_BAD_HANDLE, "the loader handle is null");
    EXPECT_FAILS(karst_world_update(old, 0), KARST_BAD_HANDLE, "destroyed");
}

TEST_F(CApi, RefusesAHandleOfAnotherKind) {
    create();
    const karst_loader loader = load();
    expect_all_refused(call_all({loader.id}));
    expect_all_refused(call_all_parts(world.id));
    EXPECT_FAILS(karst_edit_destroy({loader.id}), KARST_BAD_HANDLE, "no edit");
    EXPECT_OK(karst_loader_destroy(loader));
    expect_all_refused(call_all_parts(loader.id));
}

TEST_F(CApi, NamesNullArgumentsAndClearsOutputs) {
    EXPECT_FAILS(karst_world_create(nullptr, nullptr), KARST_INVALID_ARGUMENT, "'world' is null");
    karst_world never{7};
    EXPECT_FAILS(karst_world_open(nullptr, nullptr, &never), KARST_INVALID_ARGUMENT, "'path' is null");
    EXPECT_EQ(never.id, 0);
    EXPECT_FAILS(karst_default_brush(nullptr, sizeof(karst_brush)), KARST_INVALID_ARGUMENT,
                 "'brush' is null");

    create();
    const karst_loader loader = load();
    karst_edit edit{};
    ASSERT_OK(karst_edit_create(world, &edit));
    karst_hit hit{};
    uint16_t id = 0;
    size_t count = 9;
    const karst_mesh* meshes = nullptr;
    const karst_material nameless = named(nullptr);
    const karst_box one{{0, 0, 0}, {1, 1, 1}};
    EXPECT_FAILS(karst_material_add(world, nullptr, &id), KARST_INVALID_ARGUMENT, "'material'");
    EXPECT_FAILS(karst_material_add(world, &nameless, &id), KARST_INVALID_ARGUMENT, "'name'");
    EXPECT_FAILS(karst_material_find(world, nullptr, &id), KARST_INVALID_ARGUMENT, "'name'");
    EXPECT_FAILS(karst_loader_raycast(loader, nullptr, &hit), KARST_INVALID_ARGUMENT, "'ray'");
    EXPECT_FAILS(karst_world_read(world, one, nullptr, 1), KARST_INVALID_ARGUMENT, "'ids'");
    EXPECT_FAILS(karst_edit_write(edit, one, nullptr, 1), KARST_INVALID_ARGUMENT, "'ids'");
    EXPECT_FAILS(karst_edit_brush(edit, nullptr, nullptr, nullptr), KARST_INVALID_ARGUMENT, "'brush'");
    EXPECT_FAILS(karst_edit_set_data(edit, nullptr, "x", 1), KARST_INVALID_ARGUMENT, "'key'");
    EXPECT_FAILS(karst_world_apply(world, nullptr, 1), KARST_INVALID_ARGUMENT, "'bytes'");
    EXPECT_FAILS(karst_loader_take_meshes(loader, 0, &meshes, &count), KARST_INVALID_ARGUMENT, "no mesher");
    EXPECT_EQ(count, 0);
}

TEST_F(CApi, RefusesValuesOutOfRange) {
    options.threads = -1;
    EXPECT_FAILS(karst_world_create(&options, &world), KARST_INVALID_ARGUMENT, "threads");
    options.threads = 1;
    options.voxel_size = NAN;
    EXPECT_FAILS(karst_world_create(&options, &world), KARST_INVALID_ARGUMENT, "voxel_size");
    options.voxel_size = 1;
    create();

    karst_loader loader{};
    karst_loader_options settings = defaults(karst_default_loader_options);
    settings.mesher = 4;
    EXPECT_FAILS(karst_loader_create(world, &settings, &loader), KARST_INVALID_ARGUMENT, "mesher");
    EXPECT_EQ(karst_loader_move(load(), {NAN, 0, 0}), KARST_INVALID_ARGUMENT);
    EXPECT_FAILS(karst_world_update(world, NAN), KARST_INVALID_ARGUMENT, "time");
    EXPECT_OK(karst_world_update(world, INFINITY));

    uint16_t id = 0;
    const int32_t end = 1 << 30;
    EXPECT_FAILS(karst_world_get(world, {INT32_MIN, 0, 0}, &id), KARST_INVALID_ARGUMENT, "outside");
    EXPECT_FAILS(karst_world_read(world, {{0, 0, 0}, {2, 1, 1}}, &id, 1), KARST_INVALID_ARGUMENT, "2 voxels");
    EXPECT_FAILS(karst_world_read(world, {{1, 1, 0}, {0, 0, 1}}, &id, 1), KARST_INVALID_ARGUMENT, "above");
    // Its number of voxels is 0 in 64 bits.
    EXPECT_EQ(karst_world_read(world, {{0, 0, 0}, {end, end, end}}, &id, 0), KARST_INVALID_ARGUMENT);
    const karst_box outside{{0, 0, 0}, {INT32_MAX, 1, 1}};
    EXPECT_FAILS(karst_world_wait(world, &outside), KARST_INVALID_ARGUMENT, "leaves the world");
}

TEST_F(CApi, CutsALongMessageBetweenCharacters) {
    create();
    for (std::string name : {"", "x"}) {
        for (int i = 0; i < 5000; ++i) name += "\xC3\xA9";
        uint16_t id = 0;
        EXPECT_EQ(karst_material_find(world, name.c_str(), &id), KARST_NOT_FOUND);
        EXPECT_TRUE(std::string(karst_last_error()).ends_with("\xC3\xA9"));
    }
}

TEST_F(CApi, TakesTheStructsOfAnOlderHeader) {
    create();
    karst_material tagged = named("tagged");
    tagged.tag = 77;
    uint16_t id = 0;
    ASSERT_OK(karst_material_add(world, &tagged, &id));

    // This header ended before `tag`, which Karst must then neither write nor read.
    karst_material old{};
    old.tag = 5;
    ASSERT_OK(karst_material_get(world, id, &old, offsetof(karst_material, tag)));
    EXPECT_EQ(old.size, offsetof(karst_material, tag));
    EXPECT_EQ(old.tag, 5);
    old.roughness = 0.25f;
    ASSERT_OK(karst_material_set(world, id, &old));
    ASSERT_OK(karst_material_get(world, id, &tagged, sizeof tagged));
    EXPECT_EQ(tagged.roughness, 0.25f);
    EXPECT_EQ(tagged.tag, 77);
}

TEST_F(CApi, TakesTheStructsOfANewerHeaderUnlessTheyUseWhatIsNew) {
    struct Newer {
        karst_material known;
        uint64_t added = 9;
    };
    std::array<Newer, 2> list{};
    for (Newer& each : list) ASSERT_OK(karst_default_material(&each.known, sizeof each));
    list[0].known.name = "first";
    list[1].known.name = "second";
    options.materials = &list[0].known;
    options.material_count = 2;
    create();
    uint16_t id = 0;
    EXPECT_OK(karst_material_find(world, "second", &id));
    EXPECT_EQ(id, 2);

    list[1].added = 1;
    EXPECT_FAILS(karst_material_set(world, 2, &list[1].known), KARST_UNSUPPORTED, "newer Karst");
    const karst_material unfilled{};
    EXPECT_FAILS(karst_material_add(world, &unfilled, &id), KARST_INVALID_ARGUMENT, "karst_default_");
}

TEST_F(CApi, TurnsAnExceptionOfTheHostsIntoACode) {
    create([](void*, const karst_chunk*) -> int32_t { throw std::logic_error("the host's own"); });
    uint16_t id = 0;
    EXPECT_FAILS(karst_world_get(world, {}, &id), KARST_INTERNAL, "the host's own");
    EXPECT_OK(karst_world_update(world, 0));
}

TEST_F(CApi, RefusesAGeneratorThatCallsItsWorld) {
    options.user = &world;
    create([](void* user, const karst_chunk* chunk) -> int32_t {
        chunk->ids[0] =
            karst_world_destroy(*static_cast<karst_world*>(user), true) == KARST_INVALID_ARGUMENT ? 2 : 1;
        return KARST_CHUNK_UNIFORM;
    });
    EXPECT_EQ(at({500, 0, 0}), 2);
    ASSERT_NE(load().id, 0);
    EXPECT_EQ(at({0, 0, 0}), 2);
}

TEST_F(CApi, KeepsAnErrorForEachThread) {
    EXPECT_EQ(karst_edit_destroy({}), KARST_BAD_HANDLE);
    std::thread([] {
        EXPECT_STREQ(karst_last_error(), "");
        EXPECT_FAILS(karst_feed_destroy({}), KARST_BAD_HANDLE, "feed");
    }).join();
    EXPECT_STREQ(karst_last_error(), "the edit handle is null");
}

TEST_F(CApi, ThreadsTakeTurnsUntilAnotherDestroysTheWorld) {
    create(flat_ground);
    std::atomic<int> commits = 0;
    std::atomic<int> ended = 0;
    const auto build = [&](uint32_t author) {
        karst_edit edit{};
        karst_result result = karst_edit_create(world, &edit);
        for (int32_t x = 0; result == KARST_OK; ++x, ++commits) {
            result = karst_edit_set(edit, {x % 256, static_cast<int32_t>(author), 0}, glass);
            if (result == KARST_OK) result = karst_edit_commit(edit, author, false);
            std::this_thread::yield();
        }
        ++ended;
        EXPECT_EQ(result, KARST_BAD_HANDLE);
    };
    const std::jthread first(build, 1);
    const std::jthread second(build, 2);
    while (commits < 100 && ended == 0) EXPECT_OK(karst_world_update(world, 0));
    EXPECT_GE(info().revision, 100);
    EXPECT_OK(karst_world_destroy(world, false));
}

}  // namespace
}  // namespace karst::test
