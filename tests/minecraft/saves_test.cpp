// Saves that hold edits of a Minecraft world, and exports of one.
#include "karst/io/export.h"
#include "minecraft/game_world.h"

namespace karst::test {
namespace {

namespace fs = std::filesystem;

class GameSaves : public GameWorld {
protected:
    GameSaves() {
        GameChunk far = slab(70, -3, "minecraft:oak_planks");
        far.blocks[{1, 1, 1}] = "minecraft:water[level=3]";
        write({slab(0, 0, "minecraft:dirt", 2), slab(0, 9)}, "DIM1/region/");
        write({far, slab(-1, 40, "minecraft:bricks")}, "DIM1/region/");
        write({slab(5, 5)});
        write_files(folder / "world", {{"level.dat", level_dat({})}});
        options.minecraft.dimension = "end";
    }

    Blocks dig() {
        Blocks wanted = blocks_of(open());
        wanted.erase({1, 1, 1});
        Edit edit = open("world/level.dat").edit();
        must(edit.set({1, 1, 1}, air));
        must(world().commit(edit));
        return wanted;
    }
};

TEST_F(GameSaves, ASaveHoldsTheEditsAndFollowsTheWorldElsewhere) {
    const FileMap before = read_files(folder / "world");
    const Blocks wanted = dig();
    must(world().save_as(folder / "edits.karst"));
    EXPECT_TRUE(read_files(folder / "world") == before);
    options.minecraft.dimension.clear();
    EXPECT_TRUE(blocks_of(open("edits.karst")) == wanted);
    EXPECT_EQ(must(world().edited_chunks()).size(), 1);

    write({slab(-1, 40, "minecraft:gold_block")}, "DIM1/region/");
    std::ignore = open("edits.karst");
    EXPECT_EQ(cell_at({-1, 0, 640}), "gold_block");
    EXPECT_EQ(cell_at({1, 1, 1}), "air");
    EXPECT_TRUE(says(World::open(folder / "edits.karst", {.read_only = true}).error().message,
                     "edits of a Minecraft world"));
}

TEST_F(GameSaves, WhatTheGameBuildsBesideAnEditShowsAndTheEditsStay) {
    dig();
    must(world().save_as(folder / "edits.karst"));
    options.save = {};
    for (const std::string block : {"bricks", "stone"}) {
        write({slab(0, 0, block, 3)}, "DIM1/region/");
        Edit edit = open("edits.karst").edit();
        EXPECT_EQ(cell_at({2, 2, 2}), block);
        EXPECT_EQ(cell_at({1, 1, 1}), "air");
        EXPECT_EQ(cell_at({5, 0, 5}), block == "bricks" ? block : "air");
        must(edit.set({5, 0, 5}, air));
        must(world().commit(edit));
        EXPECT_EQ(cell_at({5, 0, 5}), "air");
        EXPECT_EQ(cell_at({2, 2, 2}), block);
        must(world().save());
    }
}

TEST_F(GameSaves, UnsavedWorkIsRecoveredWithTheMaterialsThatTurnedUp) {
    must(open().save_as(folder / "edits.karst"));
    Edit edit = world().edit();
    must(edit.set({1120, 5, -48}, air));
    must(edit.set({1120, 0, -48}, air));
    must(world().commit(edit));
    input.reset();
    options.save = {};
    EXPECT_TRUE(open("edits.karst").unsaved());
    EXPECT_EQ(cell_at({1120, 0, -48}), "air");
    EXPECT_EQ(cell_at({1121, 0, -48}), "oak_planks");
    const Scene& scene = world().scene();
    EXPECT_TRUE(scene.textures.contains(
        scene.materials[scene.materials.find("oak_planks").value_or(air)].textures[0]));
}

TEST_F(GameSaves, TheWorldIsFoundBesideTheSaveAndWithoutItTheEditsCanStillBeRead) {
    const Blocks wanted = dig();
    must(world().save_copy(folder / "edits.karst"));
    fs::create_directory(folder / "moved");
    fs::rename(folder / "edits.karst", folder / "moved/edits.karst");
    fs::rename(folder / "world", folder / "moved/world");
    EXPECT_TRUE(blocks_of(open("moved/edits.karst")) == wanted);
    EXPECT_EQ(world().take_problems().size(), 1);

    fs::remove_all(folder / "moved/world");
    EXPECT_EQ(blocks_of(open("moved/edits.karst")).size(), 2 * 256 - 1);
    EXPECT_EQ(world().take_problems().size(), 1);
    options.save = {};
    EXPECT_TRUE(says(refusal_of("moved/edits.karst"), "which is not there"));
}

TEST_F(GameSaves, AnExportStandsAloneAndARegionCutsAPart) {
    const Blocks wanted = dig();
    must(io::write(folder / "whole.karst", world()));
    const Box part{{1120, 0, -48}, {1123, 2, -46}};
    for (const char* const name : {"part.karst", "part.schem", "part.vox", "part.glb"})
        must(io::write(folder / name, open(), {.region = part}));
    const Textures textures = world().scene().textures;
    fs::remove_all(folder / "world");

    World whole = must(World::open(folder / "whole.karst"));
    EXPECT_TRUE(blocks_of(whole) == wanted);
    EXPECT_NE(must(whole.volume(part)).chunk(chunk_of(part.min)).fill.get(local_of({1121, 1, -47})), 0);
    for (const auto& [name, picture] : textures) EXPECT_TRUE(whole.scene().textures.contains(name)) << name;
    for (const char* const name : {"part.karst", "part.schem", "part.vox"})
        EXPECT_EQ(must(must(io::open(folder / name)).summary()).voxels, 3 * 2 + 1) << name;
}

TEST_F(GameSaves, SummariesAndMeshesDoNotDependOnTheThreads) {
    const VolumeSummary wanted = summarize(must(open().volume(Box::world())), {});
    must(io::write(folder / "one.obj", open()));
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(4);
    options.world.jobs = jobs.get();
    const VolumeSummary found = must(must(io::open(folder / "world", options)).summary());
    EXPECT_EQ(found.voxels, 5 * 256 + 1);
    EXPECT_EQ(found.bounds, wanted.bounds);
    EXPECT_NEAR(glm::distance(found.centroid, wanted.centroid), 0, 1e-9);
    fs::create_directory(folder / "four");
    must(io::write(folder / "four/one.obj", open(), {.mesh = {.jobs = jobs.get()}}));
    EXPECT_TRUE(folder.read("one.obj") == folder.read("four/one.obj"));
    input.reset();
}

}  // namespace
}  // namespace karst::test
