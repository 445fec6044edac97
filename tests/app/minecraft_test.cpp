// The commands, on a Minecraft world.
#include <nlohmann/json.hpp>

#include "app/program.h"
#include "support/anvil_builder.h"

namespace karst::test {
namespace {

class MinecraftCommands : public ProgramTest {
protected:
    MinecraftCommands() {
        environment = fmt::format("XDG_CACHE_HOME='{}'", (config / "cache").string());
        GameChunk chunk;
        chunk.fill({0, 60, 0}, {16, 64, 16}, "minecraft:grass_block");
        FileMap files = region_files({chunk});
        add_to_region(files.begin()->second, 1, 0, 2, "damaged");
        add_to_region(files.begin()->second, 30, 30, 2, "damaged");
        files.merge(region_files({{0, 0, mc_1_18, {{{1, 2, 3}, "minecraft:netherrack"}}}}, "DIM-1/region/"));
        files["level.dat"] =
            level_dat({{"SpawnX", Nbt::int32(8)}, {"SpawnY", Nbt::int32(64)}, {"SpawnZ", Nbt::int32(8)}});
        write_files(folder / "v1.2", files);
        folder.write("dig.lua", "world:carve(box(2, 2, 2):translate(8, 63, 8))");
    }

    nlohmann::json info(const std::string& arguments) {
        EXPECT_EQ(run("info --json " + arguments), 0) << folder.read("err");
        return nlohmann::json::parse(folder.read("out"));
    }
};

TEST_F(MinecraftCommands, NoneChangesTheWorldOrWritesInItsFolder) {
    const FileMap before = read_files(folder / "v1.2");
    EXPECT_EQ(info("v1.2")["voxels"], 1024);
    EXPECT_EQ(info("v1.2 --dimension nether")["min"], nlohmann::json({1, 2, 3}));
    EXPECT_EQ(run("render v1.2/ -o pictures/ --size 16x9 --samples 1 --device cpu --view-distance 600"), 0)
        << folder.read("err");
    EXPECT_TRUE(exists(folder / "pictures/v1.2.png"));
    EXPECT_TRUE(said("2 chunks cannot be read"));
    EXPECT_EQ(run("convert v1.2/level.dat whole.karst"), 0);
    EXPECT_EQ(run("edit v1.2 dig.lua -o edits.karst"), 0) << folder.read("err");
    EXPECT_EQ(run("edit edits.karst dig.lua"), 0) << folder.read("err");
    EXPECT_EQ(info("edits.karst")["voxels"], 1024 - 8);
    EXPECT_EQ(info("whole.karst")["voxels"], 1024);
    for (const char* const command :
         {"render v1.2 -o v1.2/icon.png", "render v1.2/level.dat -o v1.2/new/",
          "convert v1.2/region/r.0.0.mca v1.2/a.vox", "convert edits.karst v1.2/region/a.karst --force",
          "render edits.karst -o v1.2/new/", "edit v1.2 dig.lua -o v1.2/a.karst"}) {
        EXPECT_EQ(run(command), 1) << command;
        EXPECT_TRUE(said("nothing is written in the folder")) << command;
    }
    EXPECT_EQ(run("edit v1.2 dig.lua"), 2);
    EXPECT_TRUE(said("-o FILE.karst"));
    EXPECT_TRUE(read_files(folder / "v1.2") == before);
}

TEST_F(MinecraftCommands, AScriptNamesAnyBlockAndOneThatFailsLeavesNoFile) {
    folder.write("typo.lua", "world:set(0, 70, 0, 'gold_blok')");
    EXPECT_EQ(run("edit v1.2 typo.lua -o edits.karst"), 1);
    folder.write("build.lua", R"(
        local own = material { name = "my paint", color = "#ff0000" }
        world:set(0, 70, 0, "gold_block")
        world:set(1, 70, 0, own)
        world:set(2, 70, 0, material { name = "glass", color = "#ff0000" }))");
    EXPECT_EQ(run("edit v1.2 build.lua -o edits.karst"), 0) << folder.read("err");
    const nlohmann::json materials = info("edits.karst --materials --region 0,70,0,3,71,1")["materials"];
    ASSERT_EQ(materials.size(), 3);
    EXPECT_EQ(materials[0]["kind"], "glass");
    EXPECT_EQ(materials[1]["name"], "gold_block");
    EXPECT_EQ(materials[2]["color"], "#ff0000");
}

TEST_F(MinecraftCommands, ABareNameMeansAllStatesAlsoInAWorldThatStandsAlone) {
    GameChunk logs{60, 0};
    logs.fill({0, 0, 0}, {2, 1, 1}, "minecraft:birch_log[axis=x]");
    logs.fill({2, 0, 0}, {5, 1, 1}, "minecraft:birch_log[axis=y]");
    logs.blocks[{5, 0, 0}] = "minecraft:stone";
    write_files(folder / "v1.2", region_files({logs}));
    folder.write("gild.lua", R"(
        print(world:replace(box(40, 9, 9):translate(960, 0, 0), "birch_log", "minecraft:gold_block").added.gold_block)
        world:set(0, 70, 0, "oak_stairs[half=top,facing=east]")
        print(tostring(world:get(0, 70, 0))))");
    EXPECT_EQ(run("convert v1.2 whole.karst"), 0);
    for (const char* const command : {"edit v1.2 gild.lua -o edits.karst", "edit whole.karst gild.lua"}) {
        EXPECT_EQ(run(command), 0) << folder.read("err");
        EXPECT_EQ(folder.read("out"), "5\noak_stairs[facing=east,half=top]\n");
    }
    folder.write("blocks.txt", "gold_block|stone #102030");
    for (const std::string save : {"edits.karst", "whole.karst"}) {
        const nlohmann::json materials =
            info(save + " --materials --blocks blocks.txt --region 960,0,0,970,1,1")["materials"];
        ASSERT_EQ(materials.size(), 2);
        for (const nlohmann::json& material : materials) EXPECT_EQ(material["color"], "#102030");
    }
}

TEST_F(MinecraftCommands, WaterDoesNotRunOffTheEdgeOfWhatTheGameHasGenerated) {
    GameChunk sea{40, 0};
    sea.fill({0, 0, 0}, {16, 2, 16}, "minecraft:sand");
    sea.fill({0, 2, 0}, {16, 4, 16}, "minecraft:water");
    write_files(folder / "v1.2", region_files({sea}));
    folder.write("hole.lua", "world:set(640, 1, 0, 'air') world:simulate(10) print(world:liquid(640, 1, 0))");
    EXPECT_EQ(run("edit v1.2 hole.lua -o edits.karst"), 0) << folder.read("err");
    EXPECT_EQ(std::stod(folder.read("out")), 1);
    const nlohmann::json found = info("edits.karst --region 600,-900,-50,700,50,50");
    EXPECT_EQ(found["size"], nlohmann::json({16, 4, 16}));
}

TEST_F(MinecraftCommands, RealWorldsGiveTheirAnswers) {
    const std::filesystem::path shared = std::filesystem::path(KARST_CORPUS).parent_path();
    if (!exists(shared / "worlds")) GTEST_SKIP() << "there is no " << shared / "worlds";
    EXPECT_EQ(
        shell(fmt::format("python3 '{}/tools/check_corpus.py' '{}' worlds", shared.string(), KARST_PROGRAM)),
        0)
        << folder.read("out");
}

}  // namespace
}  // namespace karst::test
