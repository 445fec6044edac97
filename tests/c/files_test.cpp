// Saves, scenes and other files.
#include <algorithm>
#include <cstdlib>

#include "c/fixture.h"
#include "karst/io/document.h"
#include "karst/io/input.h"
#include "support/anvil_builder.h"

namespace karst::test {
namespace {

std::string utf8_of(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

TEST_F(CApi, TheLibraryReadsASaveFromAFolderOfAnyName) {
    const std::filesystem::path path = folder / "" / u8"H\u00f6hle \u6d1e.karst";
    options.voxel_size = 0.25;
    create();
    fill({{1, 2, 3}, {2, 3, 4}}, glass);
    karst_edit edit{};
    ASSERT_OK(karst_edit_create(world, &edit));
    ASSERT_OK(karst_edit_set_data(edit, "score", "a\0b", 3));
    ASSERT_OK(karst_edit_commit(edit, 0, false));
    const void* bytes = nullptr;
    size_t count = 0;
    ASSERT_OK(karst_world_get_data(world, "score", &bytes, &count));
    EXPECT_EQ(std::string(static_cast<const char*>(bytes), count), std::string("a\0b", 3));

    EXPECT_FAILS(karst_world_save(world, false), KARST_INVALID_ARGUMENT, "no file yet");
    ASSERT_OK(karst_world_save_as(world, utf8_of(path).c_str(), false));
    EXPECT_FALSE(info().unsaved);
    karst_world second{};
    EXPECT_EQ(karst_world_open(utf8_of(path).c_str(), nullptr, &second), KARST_BUSY);
    ASSERT_OK(karst_world_destroy(world, false));

    World saved = must(World::open(path));
    EXPECT_EQ(saved.scene().materials[must(saved.edit().get({1, 2, 3}))].name, "glass");
    EXPECT_EQ(saved.scene().voxel_size, 0.25);
    EXPECT_EQ(must(saved.data("score")), std::string("a\0b", 3));
}

TEST_F(CApi, UnsavedWorkIsRecoveredUnlessItIsDiscarded) {
    const std::string path = utf8_of(folder / "work.karst");
    const karst_box voxel{{0, 0, 0}, {1, 1, 1}};
    const auto reopen = [&](bool discard) {
        EXPECT_OK(karst_world_destroy(world, discard));
        EXPECT_OK(karst_world_open(path.c_str(), &options, &world));
        return at({0, 0, 0});
    };
    create(flat_ground);
    ASSERT_OK(karst_world_save_as(world, path.c_str(), false));
    fill(voxel, glass);
    EXPECT_EQ(reopen(false), glass);
    EXPECT_TRUE(info().unsaved);
    EXPECT_EQ(reopen(true), 0);

    fill(voxel, leaves);
    ASSERT_OK(karst_world_save(world, true));
    EXPECT_EQ(reopen(true), leaves);
    fill(voxel, glass);
    options.read_only = true;
    EXPECT_EQ(reopen(false), leaves);
    fill(voxel, stone);
    EXPECT_NE(karst_world_save(world, false), KARST_OK);
    options.read_only = false;
    EXPECT_EQ(reopen(false), glass);
    options.discard_unsaved = true;
    EXPECT_EQ(reopen(false), leaves);
}

TEST_F(CApi, ASaveNeedsItsGeneratorButNotTheOrderOfItsMaterials) {
    const std::string path = utf8_of(folder / "own.karst");
    create(flat_ground);
    fill({{0, 0, 0}, {1, 1, 1}}, glass);
    ASSERT_OK(karst_world_save_as(world, path.c_str(), false));
    ASSERT_OK(karst_world_destroy(world, false));
    EXPECT_FAILS(karst_world_open(path.c_str(), nullptr, &world), KARST_CONFLICT, "'test'");
    options.generator_version = 2;
    EXPECT_FAILS(karst_world_open(path.c_str(), &options, &world), KARST_CONFLICT, "version 2");
    options.generator_version = 0;
    std::swap(materials[1], materials[2]);
    ASSERT_OK(karst_world_open(path.c_str(), &options, &world));
    EXPECT_EQ(at({0, 0, 0}), 3);
    EXPECT_EQ(at({900, -1, 0}), stone);
}

TEST_F(CApi, ExportsARegionAndOpensItAsTerrain) {
    const std::string path = utf8_of(folder / "part.vox");
    const karst_box region{{0, -2, 0}, {3, 4, 5}};
    create(flat_ground);
    EXPECT_NE(karst_world_export(world, path.c_str(), nullptr, false), KARST_OK);
    ASSERT_OK(karst_world_export(world, path.c_str(), &region, false));
    EXPECT_FAILS(karst_world_export(world, path.c_str(), &region, false), KARST_ALREADY_EXISTS, "part.vox");
    EXPECT_OK(karst_world_export(world, path.c_str(), &region, true));
    EXPECT_EQ(karst_world_export(world, utf8_of(folder / "a.txt").c_str(), &region, false),
              KARST_WRONG_FORMAT);
    ASSERT_OK(karst_world_destroy(world, false));

    ASSERT_OK(karst_world_open(path.c_str(), nullptr, &world));
    const std::vector<uint16_t> ids = read({{-8, -8, -8}, {8, 8, 8}});
    EXPECT_EQ(std::ranges::count_if(ids, [](uint16_t id) { return id != 0; }), 3 * 2 * 5);
    EXPECT_EQ(karst_world_save(world, false), KARST_INVALID_ARGUMENT);
}

TEST_F(CApi, AMinecraftWorldsBlocksHaveMaterialsAsSoonAsTheyAreRead) {
    setenv("XDG_CACHE_HOME", utf8_of(folder / "cache").c_str(), 1);
    GameChunk home;
    home.fill({0, 0, 0}, {16, 2, 16}, "minecraft:bricks");
    GameChunk remote{.x = 70};
    remote.fill({0, 0, 0}, {1, 1, 1}, "minecraft:gold_block");
    write_files(folder / "world", region_files({home, remote}));
    ASSERT_OK(karst_world_open(utf8_of(folder / "world").c_str(), &options, &world));
    karst_material material{};
    ASSERT_OK(karst_material_get(world, at({70 * 16, 0, 0}), &material, sizeof material));
    EXPECT_TRUE(std::string(material.name).ends_with("gold_block")) << material.name;

    const karst_ray ray{{3, 9, 3}, {0, -1, 0}, 50};
    karst_hit hit{};
    ASSERT_OK(karst_loader_raycast(load(), &ray, &hit));
    EXPECT_EQ(hit.distance, 7);
    ASSERT_OK(karst_material_get(world, hit.material, &material, sizeof material));
    EXPECT_TRUE(std::string(material.name).ends_with("bricks")) << material.name;
}

TEST_F(CApi, SaysWhyAFileDoesNotOpen) {
    folder.write("notes.karst", "no world");
    EXPECT_FAILS(karst_world_open(utf8_of(folder / "gone.karst").c_str(), nullptr, &world), KARST_NOT_FOUND,
                 "gone");
    EXPECT_FAILS(karst_world_open(utf8_of(folder / "notes.karst").c_str(), nullptr, &world),
                 KARST_WRONG_FORMAT, "notes");
    EXPECT_FAILS(karst_world_open("", nullptr, &world), KARST_INVALID_ARGUMENT, "empty");
    EXPECT_EQ(folder.read("notes.karst"), "no world");
}

TEST_F(CApi, RaysMeetAnEditorsDocumentAsAModelOrAsTerrain) {
    Volume voxels;
    voxels.set({0, 0, 0}, 1);
    MaterialTable table;
    must(table.add({.name = "clay"}));
    must(must(World::create(must(io::scene_of_asset(ModelSet::of(voxels, table)))))
             .save_as(folder / "a.karst"));
    for (const bool read_only : {false, true}) {
        options.read_only = read_only;
        ASSERT_OK(karst_world_open(utf8_of(folder / "a.karst").c_str(), &options, &world));
        const karst_ray ray{{0.5, 9, 0.5}, {0, -1, 0}, 50};
        karst_hit hit{};
        ASSERT_OK(karst_loader_raycast(load(), &ray, &hit));
        EXPECT_NEAR(hit.distance, 8, 1e-4);
        EXPECT_EQ(hit.instance == 0, read_only);
        ASSERT_OK(karst_world_destroy(world, false));
    }
}

TEST_F(CApi, GivesTexturesAsBytesAndKeepsThemWhenAMaterialChanges) {
    Scene scene;
    scene.textures["bytes"] =
        std::make_shared<Image>(Image::from_srgb8(2, 1, {{1, 2, 3, 255}, {200, 100, 50, 255}}));
    scene.textures["floats"] = std::make_shared<Image>(1, 1, glm::vec4(0.2f, 0, 0.1f, 0.2f));
    must(scene.materials.add({.name = "brick", .textures = {"", "floats", "", "bytes"}}));
    must(must(World::create(scene)).save_as(folder / "a.karst"));
    ASSERT_OK(karst_world_open(utf8_of(folder / "a.karst").c_str(), nullptr, &world));
    const karst_material renamed = named("wall");
    ASSERT_OK(karst_material_set(world, 1, &renamed));

    karst_texture texture{};
    const auto bytes_of = [&](int32_t face) {
        EXPECT_OK(karst_material_texture(world, 1, face, &texture));
        return std::vector<int>(texture.pixels,
                                texture.pixels + std::ptrdiff_t{4} * texture.width * texture.height);
    };
    EXPECT_EQ(bytes_of(3), (std::vector{1, 2, 3, 255, 200, 100, 50, 255}));
    EXPECT_EQ(texture.width, 2);
    EXPECT_EQ(bytes_of(1), (std::vector{255, 0, 188, 51}));
    EXPECT_TRUE(bytes_of(0).empty());
    EXPECT_FAILS(karst_material_texture(world, 1, 6, &texture), KARST_INVALID_ARGUMENT, "face");
}

#if KARST_HAS_SCRIPT

TEST_F(CApi, ABuiltInSceneHasTheLibrarysVoxels) {
    options.seed = 5;
    ASSERT_OK(karst_world_open("demo", &options, &world));
    io::Input input = must(io::open("demo", {.seed = 5}));
    std::vector<uint16_t> ids(size_t{16} * 256 * 16);
    const Box box{{0, -128, 0}, {16, 128, 16}};
    must(must(input.volume(box)).read(box, ids));
    EXPECT_NE(ids.front(), ids.back());
    EXPECT_EQ(read({{0, -128, 0}, {16, 128, 16}}), ids);
}

TEST_F(CApi, RunsASceneFromText) {
    EXPECT_FAILS(karst_world_from_script("\nerror('oops')", nullptr, &world), KARST_SCRIPT, ":2: oops");
    ASSERT_OK(karst_world_from_script("print('hello') return scene{ shape = sphere(5) }", nullptr, &world));
    EXPECT_NE(at({0, 4, 0}), 0);
    EXPECT_EQ(at({0, 5, 0}), 0);
    const std::vector<karst_problem> lines = problems();
    ASSERT_EQ(lines.size(), 1);
    EXPECT_EQ(lines[0].code, KARST_OK);
    EXPECT_STREQ(lines[0].message, "hello");
}

#else

TEST_F(CApi, ScenesAreUnsupportedWithoutLua) {
    EXPECT_FAILS(karst_world_from_script("return scene{}", nullptr, &world), KARST_UNSUPPORTED, "Lua");
    EXPECT_FAILS(karst_world_open("a.lua", nullptr, &world), KARST_UNSUPPORTED, "Lua");
}

#endif

}  // namespace
}  // namespace karst::test
