// Coarse levels, and their cache.
#include "minecraft/game_world.h"

namespace karst::test {
namespace {

namespace fs = std::filesystem;

class GameLevels : public GameWorld {
protected:
    static constexpr int top_level = 6;

    /// Reads the coarse columns over all four quarters of the world, and returns how many had to be made.
    std::size_t made_on_opening() {
        std::ignore = open();
        for (const int x : {-1, 0}) {
            for (const int z : {-1, 0}) must(world().reader().read({{x, 0, z}, top_level}));
        }
        return facts().coarse_made;
    }

    [[nodiscard]] std::uintmax_t cache_bytes() const {
        std::uintmax_t bytes = 0;
        for (const auto& [name, contents] : read_files(folder / "cache"))
            bytes += (contents.size() + 4095) / 4096 * 4096;
        return bytes;
    }

    /// A region has 16 columns of level 1, 4 of level 2, and then one of each.
    static constexpr std::size_t columns_over_region = 16 + 4 + (top_level - 2);
};

TEST_F(GameLevels, TheSurfaceKeepsItsLookWhateverItsHeight) {
    struct Ground {
        const char *top, *over, *from_afar;
    };
    const std::array<Ground, 5> grounds{{{"grass_block", "poppy", "grass_block"},
                                         {"sand", "torch", "sand"},
                                         {"dirt", "snow[layers=1]", "snow_block"},
                                         {"water", "air", "water"},
                                         {"kelp", "air", "water"}}};
    std::vector<GameChunk> chunks;
    for (int kind = 0; kind < std::ssize(grounds); ++kind) {
        for (int height = 16; height < 24; ++height) {
            GameChunk& chunk = chunks.emplace_back(slab(kind, height, "minecraft:stone", height));
            chunk.fill({0, height, 0}, {16, height + 1, 16}, grounds[kind].top);
            chunk.fill({0, height + 1, 0}, {16, height + 2, 16}, grounds[kind].over);
        }
    }
    write(chunks);
    for (const bool is_cached : {false, true}) {
        std::ignore = open();
        for (const GameChunk& chunk : chunks) {
            for (int level = 1; level <= 4; ++level) {
                VoxelPos p{16 * chunk.x, 32, 16 * chunk.z};
                while (p.y > 0 && cell_at(p, level) == "air") p.y -= 1 << level;
                EXPECT_EQ(cell_at(p, level), grounds[chunk.x].from_afar)
                    << "level " << level << ", height " << chunk.z;
                EXPECT_LT(std::abs(p.y + (1 << level) - (chunk.z + 1)), 1 << level);
                EXPECT_TRUE(cell_at(p, level) != "water" || p.y + (1 << level) <= chunk.z + 1);
            }
        }
        EXPECT_EQ(facts().coarse_made == 0, is_cached);
    }
}

TEST_F(GameLevels, OnlyWhatLiesOverAChangedRegionIsMadeAgain) {
    write({slab(0, 0, "minecraft:stone", 8), slab(-1, -1, "minecraft:stone", 8)});
    write_files(folder / "world", {{"level.dat", level_dat({})}});
    EXPECT_EQ(made_on_opening(), 2 * columns_over_region);
    EXPECT_EQ(made_on_opening(), 0);
    const fs::path region = folder / "world/region/r.0.0.mca";
    const fs::file_time_type before = last_write_time(region);
    write({slab(0, 0, "minecraft:dirt", 8)});
    last_write_time(region, before + std::chrono::seconds(1));
    EXPECT_EQ(made_on_opening(), columns_over_region);
    EXPECT_EQ(cell_at({0, 0, 0}, 3), "dirt");
    EXPECT_EQ(cell_at({-1, 0, -1}, 3), "stone");

    std::ignore = open("world/region");
    EXPECT_EQ(cell_at({0, 0, 0}, 3), "dirt");
    EXPECT_EQ(facts().coarse_made, 0);

    options.reading.blocks = folder / "blocks.txt";
    folder.write("blocks.txt", "dirt air\n");
    EXPECT_EQ(made_on_opening(), 2 * columns_over_region);
    EXPECT_EQ(cell_at({0, 0, 0}, 3), "air");
}

TEST_F(GameLevels, ADamagedCacheIsMadeAgainAndOneThatCannotBeWrittenIsAWarning) {
    write({slab(0, 0, "minecraft:stone", 8)});
    made_on_opening();
    FileMap files = read_files(folder / "cache");
    std::erase_if(files, [](const auto& file) { return file.second.empty(); });
    for (auto& [name, bytes] : files) bytes.back() ^= 1;
    write_files(folder / "cache", files);
    EXPECT_EQ(made_on_opening(), columns_over_region);
    EXPECT_EQ(cell_at({0, 0, 0}, 3), "stone");
    EXPECT_TRUE(world().take_problems().empty());

    folder.write("file", "");
    options.minecraft.cache_folder = folder / "file";
    EXPECT_EQ(made_on_opening(), columns_over_region);
    EXPECT_EQ(world().take_problems().size(), 1);
}

TEST_F(GameLevels, TheCacheKeepsToItsLimitAndKeepsTheCoarsest) {
    write({slab(0, 0), slab(-1, -1), slab(0, -1), slab(-1, 0)});
    options.minecraft.cache_bytes = 40 * std::uint64_t{4096};
    EXPECT_EQ(made_on_opening(), 4 * columns_over_region);
    EXPECT_LE(cache_bytes(), options.minecraft.cache_bytes);
    EXPECT_EQ(made_on_opening(), 0);
}

TEST_F(GameLevels, AnEditShowsFromAfarButReadsNoMoreThanTheViewNeeds) {
    write({slab(0, 0, "minecraft:stone", 8), slab(200, 0, "minecraft:dirt", 8)});
    write_files(
        folder / "world",
        {{"level.dat",
          level_dat({{"SpawnX", Nbt::int32(0)}, {"SpawnY", Nbt::int32(0)}, {"SpawnZ", Nbt::int32(0)}})}});
    Edit edit = open().edit();
    must(edit.set({1, 300, 1}, 1));
    must(world().commit(edit));
    must(world().save_as(folder / "edits.karst"));
    const LoaderId loader = must(open("edits.karst").add_loader({.view_distance = 300, .chunks_across = 4}));
    world().wait();
    EXPECT_EQ(cell_at({1, 300, 1}, 2), "stone");
    EXPECT_FALSE(world().scene().materials.find("dirt"));
    must(world().set_loader(loader, {.view_distance = 10000, .chunks_across = 4}));
    world().wait();
    EXPECT_EQ(cell_at({1, 300, 1}, 7), "stone");
}

TEST_F(GameLevels, WhatIsNearLoadsAndSavesBeforeAnyFarRegionIsRead) {
    write({slab(0, 0, "minecraft:stone", 8), slab(200, 0, "minecraft:dirt", 8)});
    write_files(
        folder / "world",
        {{"level.dat",
          level_dat({{"SpawnX", Nbt::int32(0)}, {"SpawnY", Nbt::int32(0)}, {"SpawnZ", Nbt::int32(0)}})}});
    const LoaderId loader = must(open().add_loader({.chunks_across = 4}));
    while (!world().ready(Box::cube({-128, -128, -128}, 256))) world().update({.time = {}});
    Edit edit = world().edit();
    must(edit.set({1, 7, 1}, air));
    must(world().commit(edit));
    must(world().save_as(folder / "edits.karst"));
    EXPECT_EQ(facts().coarse_made, 0);
    EXPECT_FALSE(world().scene().materials.find("dirt"));
    EXPECT_TRUE(must(world().snapshot(loader)).occluded({{8, 100, 8}, {0, -1, 0}}));

    world().wait();
    EXPECT_TRUE(world().scene().materials.find("dirt"));
    EXPECT_EQ(world().stats().awaited, 0);
    EXPECT_FALSE(world().unsaved());  // Materials that turn up are no work of the user's.
}

}  // namespace
}  // namespace karst::test
