// Finding a world, its dimensions and its start.
#include "minecraft/game_world.h"

namespace karst::test {
namespace {

class GameLayout : public GameWorld {
protected:
    /// A world with one block in each folder, at the y of its place in the list.
    static FileMap world_with(const std::vector<std::string>& folders, const std::string& root = "") {
        FileMap files{{root + "level.dat", level_dat({{"LevelName", Nbt::text("Home")}})}};
        int y = 0;
        for (const std::string& place : folders)
            files.merge(region_files({{-1, 0, mc_1_18, {{{0, y++, 0}, "minecraft:stone"}}}}, root + place));
        return files;
    }

    /// That y.
    int found_in(const std::string& name, const std::string& dimension = "") {
        options.minecraft.dimension = dimension;
        const Blocks blocks = blocks_of(open(name));
        EXPECT_EQ(blocks.size(), 1);
        EXPECT_EQ(blocks.begin()->first[0], -16);
        EXPECT_EQ(world().scene().camera.value_or(Camera()).target.x, -15.5);
        return blocks.begin()->first[1];
    }

    Camera start_with(const Nbt::Members& data) {
        write_files(folder / "world", {{"level.dat", level_dat(data)}});
        return open().scene().camera.value_or(Camera());
    }
};

TEST_F(GameLayout, EveryDimensionIsFoundInTheOldLayoutAndInTodays) {
    write_files(folder / "old",
                world_with({"region/", "DIM-1/region/", "DIM1/region/", "dimensions/my/sky/high/region/",
                            "DIM7/region/", "poi/", "entities/"}));
    write_files(folder / "new",
                world_with({"dimensions/minecraft/overworld/region/",
                            "dimensions/minecraft/the_nether/region/", "dimensions/minecraft/the_end/region/",
                            "dimensions/my/sky/high/region/", "dimensions/minecraft/overworld/poi/"}));
    for (const char* const name : {"new", "old"}) {
        EXPECT_EQ(found_in(name), 0);
        EXPECT_EQ(found_in(name, "minecraft:the_nether"), 1);
        EXPECT_EQ(found_in(name, "end"), 2);
        EXPECT_EQ(found_in(name, "my:sky/high"), 3);
    }
    EXPECT_EQ(found_in("old", "7"), 4);
    EXPECT_EQ(facts().name, "Home");
    options.minecraft.dimension = "aether";
    EXPECT_TRUE(says(refusal_of("new"),
                     "no regions of the dimension 'aether', only of: overworld, nether, end, my:sky/high"));
}

TEST_F(GameLayout, AnyPartOfAWorldOrAZipOfItOpens) {
    FileMap files = world_with({"region/", "DIM-1/region/", "entities/"}, "saves/My World/");
    write_files(folder / "", files);
    files["__MACOSX/saves/My World/level.dat"] = "";
    write_zip(folder / "backup.bin", files);
    folder.write("renamed.mca", files.at("saves/My World/region/r.-1.0.mca"));
    for (const char* const name :
         {"saves", "saves/My World/", "saves/My World/level.dat", "saves/My World/region",
          "saves/My World/region/r.-1.0.mca", "backup.bin", "renamed.mca"})
        EXPECT_EQ(found_in(name), 0) << name;
    EXPECT_EQ(found_in("backup.bin", "nether"), 1);
    EXPECT_EQ(found_in("saves/My World/DIM-1"), 1);
    EXPECT_EQ(facts().dimension, "nether");
    EXPECT_TRUE(says(refusal_of("saves/My World/entities"), "holds no terrain"));
}

TEST_F(GameLayout, AServersThreeFoldersAreOneWorldButTwoWorldsAreNot) {
    write_files(folder / "server", world_with({"region/"}, "world/"));
    write_files(folder / "server", world_with({"poi/", "DIM-1/region/"}, "world_nether/"));
    EXPECT_EQ(found_in("server", "nether"), 1);
    EXPECT_EQ(found_in("server/world_nether"), 1);
    write_files(folder / "server", world_with({"region/"}, "creative/"));
    EXPECT_TRUE(says(refusal_of("server"), "several Minecraft worlds"));
}

TEST_F(GameLayout, WhatIsNoAnvilWorldIsNamed) {
    const FileMap bedrock{{"level.dat", std::string(12, 0)}, {"db/CURRENT", "MANIFEST"}};
    write_files(folder / "bedrock", bedrock);
    write_zip(folder / "b.mcworld", bedrock);
    EXPECT_TRUE(says(refusal_of("bedrock"), "Bedrock Edition"));
    EXPECT_TRUE(says(refusal_of("b.mcworld"), "Bedrock Edition"));
    write_files(folder / "beta", {{"level.dat", ""}, {"region/r.0.0.mcr", ""}});
    EXPECT_TRUE(says(refusal_of("beta"), "McRegion"));
    write_files(folder / "bare", {{"level.dat", ""}, {"region/r.0.0.mca", ""}});
    EXPECT_TRUE(says(refusal_of("bare"), "has no regions"));
    EXPECT_TRUE(says(refusal_of("r.0.0.mca"), "No such file"));
}

TEST_F(GameLayout, TheViewStartsAboveThePlayerOrElseTheSpawn) {
    write({slab(0, 0, "minecraft:stone", 40), slab(100, 100), slab(-100, 7, "minecraft:stone", 3)});
    const auto player = [](const std::string& dimension) {
        return Nbt::compound({{"Pos", nbt_doubles({5.5, 3, 9.5})}, {"Dimension", Nbt::text(dimension)}});
    };
    const auto looks_at = [](const Camera& camera, double x, double ground, double z) {
        return testing::AssertionResult(camera.target.x == x && camera.target.z == z &&
                                        camera.target.y > ground && camera.eye.y > camera.target.y)
               << camera.target.x << ' ' << camera.target.y << ' ' << camera.target.z;
    };
    Nbt::Members data{{"SpawnX", Nbt::int32(1601)},
                      {"SpawnY", Nbt::int32(64)},
                      {"SpawnZ", Nbt::int32(1602)},
                      {"Player", player("minecraft:overworld")}};
    EXPECT_TRUE(looks_at(start_with(data), 5.5, 40, 9.5));
    data.back().second = player("minecraft:the_nether");
    EXPECT_TRUE(looks_at(start_with(data), 1601.5, 1, 1602.5));

    data = {{"spawn", Nbt::compound({{"pos", nbt_ints({-1599, 64, 113})}})},
            {"singleplayer_uuid", nbt_ints({1, -1, 0x20003, 4})}};
    EXPECT_TRUE(looks_at(start_with(data), -1598.5, 3, 113.5));
    write_files(folder / "world", {{"players/data/00000001-ffff-ffff-0002-000300000004.dat",
                                    gzip(player("minecraft:overworld").file())}});
    EXPECT_TRUE(looks_at(start_with(data), 5.5, 40, 9.5));

    write_files(folder / "world", {{"level.dat", "\x1f\x8b cut"}});
    const std::vector<Error> problems = open().take_problems();
    ASSERT_EQ(problems.size(), 1);
    EXPECT_TRUE(says(problems[0].message, "level.dat cannot be read"));
}

TEST_F(GameLayout, UnderARoofOfBedrockTheViewStartsInACave) {
    GameChunk chunk = slab(0, 0, "minecraft:netherrack", 30);
    chunk.fill({0, 120, 0}, {16, 128, 16}, "minecraft:bedrock");
    write({chunk}, "DIM-1/region/");
    const glm::dvec3 eye = start_with({}).eye;
    EXPECT_TRUE((Box{{0, 31, 0}, {16, 119, 16}}.contains(VoxelPos::from(eye))));
}

}  // namespace
}  // namespace karst::test
