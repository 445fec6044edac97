// The blocks of each version and compression, their liquids and tints, and damage.
#include <fmt/core.h>

#include "karst/voxel/liquid.h"
#include "minecraft/game_world.h"

namespace karst::test {
namespace {

using GameChunks = GameWorld;

TEST_F(GameChunks, RandomBlocksComeBackInEveryVersionWidthOfIndexAndCompression) {
    Random random(1);
    Blocks wanted;
    std::vector<GameChunk> chunks;
    for (const int version : {mc_1_13, mc_1_15, mc_1_16, mc_1_18, mc_26}) {
        for (const int kinds : {1, 2, 15, 16, 40, 100, 300}) {
            const int count = static_cast<int>(chunks.size());
            GameChunk chunk{count % 7 - 3, count / 7 - 2, version};
            chunk.compression = 1 + count % 4 + (count % 3 == 0 ? 128 : 0);
            const int lowest = version >= mc_1_18 ? -64 : 48;
            for (int i = 0; i < 1500; ++i) {
                const Triple p{random.integer(0, 16), lowest + random.integer(0, 20), random.integer(0, 16)};
                chunk.blocks[p] = fmt::format("mod:block[kind={}]", i % kinds);
                wanted[{16 * chunk.x + p[0], p[1], 16 * chunk.z + p[2]}] = chunk.blocks[p];
            }
            chunks.push_back(chunk);
        }
    }
    write(chunks);
    EXPECT_TRUE(blocks_of(open()) == wanted);
    EXPECT_EQ(facts().regions, 4);
    EXPECT_EQ(facts().block_types, 1);
}

TEST_F(GameChunks, ASectionOfOneStateNeedsNoDataAndUnfinishedChunksAreLeftOut) {
    std::vector chunks{slab(0, 0, "minecraft:stone", 16), slab(1, 0), slab(2, 0), slab(3, 0)};
    chunks[1].status = "minecraft:carvers";
    chunks[2].status = "postprocessed";
    chunks[3].blocks[{0, 0, 0}] = "minecraft:cave_air";
    write(chunks);
    EXPECT_EQ(blocks_of(open()).size(), 4096 + 256 + 255);
    EXPECT_EQ(cell_at({16, 0, 0}), "air");
    EXPECT_TRUE(world().take_problems().empty());
}

TEST_F(GameChunks, NumericIdsGetTodaysStatesAndJoinAcrossColumns) {
    GameChunk west{3,
                   0,
                   mc_1_2,
                   {{{15, 5, 0}, "85:0"},
                    {{1, 5, 1}, "35:14"},
                    {{2, 5, 1}, "3000:0"},
                    {{5, 15, 5}, "175:4"},
                    {{5, 16, 5}, "175:8"},
                    {{9, 5, 9}, "26:0"}}};
    west.more = {{"TileEntities", Nbt::list({Nbt::compound({{"id", Nbt::text("minecraft:bed")},
                                                            {"color", Nbt::int32(11)},
                                                            {"x", Nbt::int32(57)},
                                                            {"y", Nbt::int32(5)},
                                                            {"z", Nbt::int32(9)}})})}};
    write({west, {4, 0, mc_1_12, {{{0, 5, 0}, "85:0"}, {{1, 9, 1}, "8:0"}, {{1, 9, 5}, "9:0"}}}});
    const Blocks blocks = blocks_of(open());
    EXPECT_EQ(blocks.at({49, 5, 1}), "red_wool");
    EXPECT_EQ(blocks.at({50, 5, 1}), "legacy:3000");
    EXPECT_EQ(blocks.at({53, 16, 5}), "rose_bush[half=upper]");
    EXPECT_TRUE(says(blocks.at({57, 5, 9}), "blue_bed"));
    EXPECT_TRUE(says(blocks.at({63, 5, 0}), "east=true,north=false,south=false,west=false"));
    EXPECT_TRUE(says(blocks.at({64, 5, 0}), "east=false,north=false,south=false,west=true"));
    EXPECT_EQ(blocks.at({65, 9, 1}), "water");
    EXPECT_EQ(facts().block_types, 7);  // Still and flowing water are two ids.
}

TEST_F(GameChunks, WaterHasItsLevelAndPlantsStandInIt) {
    write({{0,
            0,
            mc_1_18,
            {{{0, 0, 0}, "minecraft:water[level=0]"},
             {{2, 0, 0}, "minecraft:water[level=4]"},
             {{4, 0, 0}, "minecraft:kelp[age=3]"},
             {{6, 0, 0}, "minecraft:oak_slab[type=bottom,waterlogged=true]"},
             {{8, 0, 0}, "minecraft:oak_slab[type=bottom,waterlogged=false]"},
             {{10, 0, 0}, "minecraft:lava[level=2]"},
             {{12, 63, 0}, "minecraft:water[level=4]"},
             {{12, 64, 0}, "minecraft:water[level=0]"}}}});
    const Chunk chunk = must(open().volume(Box::world())).chunk({});
    const MaterialTable& materials = world().scene().materials;
    const auto liquid_at = [&](int x) {
        const Liquid liquid = liquid_in(chunk, {x, 0, 0}, materials);
        return fmt::format("{} {}", materials[liquid.material].name, liquid.amount * 8 / Liquid::full);
    };
    EXPECT_EQ(liquid_at(0), "water 8");
    EXPECT_EQ(liquid_at(2), "water 4");
    EXPECT_EQ(liquid_at(4), "water 8");
    EXPECT_EQ(cell_at({4, 0, 0}), "kelp[age=3]");
    EXPECT_EQ(liquid_at(6), "water 8");
    EXPECT_EQ(liquid_at(8), "air 0");
    EXPECT_EQ(liquid_at(10), "lava 6");
    EXPECT_NE(chunk.fill.get({12, 63, 0}), chunk.fill.get({2, 0, 0}));  // Under more water it is drawn full.
}

TEST_F(GameChunks, BiomesTintGrassLeavesAndWaterAndMixOnlyNearTheirBorder) {
    GameChunk chunk = slab(0, 0, "minecraft:grass_block");
    chunk.fill({0, 1, 0}, {16, 2, 16}, "minecraft:water");
    chunk.fill({0, 2, 0}, {16, 3, 16}, "minecraft:oak_leaves");
    chunk.fill({0, 3, 0}, {16, 4, 16}, "minecraft:stone");
    chunk.biome = [](Triple p) { return p[0] < 8 ? "minecraft:plains" : "minecraft:swamp"; };
    std::vector chunks{chunk};
    for (const int version : {mc_1_12, mc_1_13, mc_1_16})
        chunks.push_back({8 * static_cast<int>(chunks.size()),
                          0,
                          version,
                          {{{8, 1, 8}, version == mc_1_12 ? "9:0" : "minecraft:water"}},
                          {},
                          6});
    write(chunks);
    const Blocks blocks = blocks_of(open());
    const std::string swamp_water = "water[tint=617b64]";
    int swampy_at_border = 0;
    for (const auto& [p, name] : blocks) {
        const bool is_tinted = name.find("tint=") != std::string::npos;
        if (p[1] == 3 || p[0] < 6) {
            EXPECT_FALSE(is_tinted) << name;
        } else if (p[0] >= 10) {
            EXPECT_TRUE(p[1] == 1 ? name == swamp_water : is_tinted) << name;
        } else {
            swampy_at_border += p[1] == 0 && p[0] < 8 && is_tinted ? 1 : 0;
        }
    }
    EXPECT_GT(swampy_at_border, 2);
    EXPECT_LT(swampy_at_border, 20);
    EXPECT_EQ(blocks.size(), 4 * 256 + 3);
    for (std::size_t id = 1; id < world().scene().materials.size(); ++id) {
        for (const std::string& picture : world().scene().materials[static_cast<MaterialId>(id)].textures)
            EXPECT_TRUE(picture.empty() || world().scene().textures.contains(picture)) << picture;
    }
}

TEST_F(GameChunks, ADataPacksHigherWorldIsWhole) {
    write({{0, 0, mc_1_18, {{{1, -1000, 1}, "minecraft:stone"}, {{1, 2000, 1}, "minecraft:dirt"}}}});
    EXPECT_EQ(blocks_of(open()), (Blocks{{{1, -1000, 1}, "stone"}, {{1, 2000, 1}, "dirt"}}));
}

TEST_F(GameChunks, DamagedChunksAreHolesAndOneWarningWithThePlaceOfTheFirst) {
    std::string region = region_files({slab(0, 0), slab(20, 0)}, "").at("r.0.0.mca");
    const std::string nbt = slab(0, 0).nbt();
    const std::string packed = packed_chunk(nbt, 2);
    std::string bad_lz4 = packed_chunk(nbt, 4);
    bad_lz4[17] ^= 1;
    std::string bad_index = nbt;
    bad_index[bad_index.find("data") + 100] = 9;
    add_to_region(region, 2, 1, 2, packed.substr(0, packed.size() / 2));
    add_to_region(region, 3, 1, 3, nbt.substr(0, nbt.size() / 2));
    add_to_region(region, 4, 1, 4, bad_lz4);
    add_to_region(region, 5, 1, 9, packed);
    add_to_region(region, 6, 1, 130, "");
    add_to_region(region, 7, 1, 3, bad_index);
    add_to_region(region, 8, 1, 2, packed_chunk(std::string(33 << 20, 0), 2));
    add_to_region(region, 9, 1, 3, nbt);
    region.resize(region.size() - 4000);
    write_files(folder / "world", {{"region/r.0.0.mca", region}, {"region/r.1.0.mca", ""}});
    EXPECT_EQ(blocks_of(open()).size(), 2 * 256);
    EXPECT_EQ(cell_at({0, 0, 0}, 1), "stone");
    const std::vector<Error> problems = world().take_problems();
    ASSERT_EQ(problems.size(), 1);
    EXPECT_TRUE(says(problems[0].message, "8 chunks cannot be read"));
    EXPECT_TRUE(
        says(problems[0].message, "chunk 2,1, at x = 32, z = 16, in region/r.0.0.mca: its zlib data"));
    EXPECT_TRUE(world().take_problems().empty());
}

TEST_F(GameChunks, AChunkThatTheGameMovesAfterTheOpeningIsFound) {
    write({slab(0, 0), slab(40, 0)});
    write_files(
        folder / "world",
        {{"level.dat",
          level_dat({{"SpawnX", Nbt::int32(0)}, {"SpawnY", Nbt::int32(0)}, {"SpawnZ", Nbt::int32(0)}})}});
    std::ignore = open();
    write({slab(50, 9), slab(40, 0, "minecraft:dirt")});
    EXPECT_EQ(cell_at({640, 0, 0}), "dirt");
    EXPECT_TRUE(world().take_problems().empty());
}

}  // namespace
}  // namespace karst::test
