// What the commands do with a world's unsaved work, and with its other users.
#include <nlohmann/json.hpp>

#include "app/program.h"
#include "save/sqlite/database.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

class SavedWorlds : public ProgramTest {
protected:
    SavedWorlds() {
        EXPECT_TRUE(World::create(scene_of(field::box(8, 8, 8).as(stone), true))->save_as(path));
        folder.write("note.lua", "print(world:get_data('note'))");
        folder.write("mark.lua", "world:set_data('note', 'marked')");
    }

    void leave_unsaved(const std::string& note) {
        World world = World::open(path).value();
        Edit edit = world.edit();
        edit.set_data("note", note);
        ASSERT_TRUE(world.commit(edit));
    }

    std::string note_after(const std::string& option) {
        EXPECT_EQ(run("edit w.karst note.lua " + option), 0) << folder.read("err");
        return folder.read("out");
    }

    std::filesystem::path path = folder / "w.karst";
};

TEST_F(SavedWorlds, AnUpgradeRaisesTheGroundAroundAnEditAndARegionKeepsItsBodies) {
    for (const int height : {0, 6})
        folder.write(
            fmt::format("{}.lua", height),
            fmt::format("return scene{{ shape = plane({}):as(material{{ name = 'soil' }}) }}", height));
    folder.write("dig.lua",
                 "world:set_data(0, -1, 0, 'coin')\n"
                 "print(table.unpack(world:carve(box(1, 1, 1):translate(0.5, -0.5, 0.5)).removed_data[1]))");
    folder.write("look.lua",
                 "print(world:get(0, -1, 0), world:get(0, 0, 0), world:get(9, 5, 9), world:get(9, 6, 9))");
    ASSERT_EQ(run("convert 0.lua g.karst --seed 7"), 0);
    ASSERT_EQ(run("edit g.karst dig.lua"), 0) << folder.read("err");
    EXPECT_EQ(folder.read("out"), "0\t-1\t0\tcoin\n");
    {
        World world = World::open(folder / "g.karst").value();
        Edit edit = world.edit();
        Volume crate;
        crate.set({}, 1);
        edit.set_body(edit.models().place({edit.models().add(crate)}).value(), Body());
        ASSERT_TRUE(world.commit(edit) && world.save());
    }
    EXPECT_EQ(run("upgrade g.karst dig.lua"), 1);
    ASSERT_EQ(run("upgrade g.karst 6.lua"), 0);
    EXPECT_TRUE(said("kept 1 edited voxels"));
    EXPECT_EQ(World::open(folder / "g.karst")->scene().seed, 7);
    ASSERT_EQ(run("edit g.karst look.lua"), 0);
    EXPECT_EQ(folder.read("out"), "air\tsoil\tsoil\tair\n");
    ASSERT_EQ(run("convert g.karst part.karst --region -4,-4,-4,4,4,4"), 0);
    EXPECT_EQ(World::open(folder / "part.karst")->bodies().size(), 1);
}

TEST_F(SavedWorlds, EditAsksWhatToDoWithUnsavedWork) {
    leave_unsaved("kept");
    EXPECT_EQ(run("edit w.karst note.lua"), 1);
    EXPECT_TRUE(said("it has unsaved work"));
    EXPECT_EQ(run("edit w.karst note.lua --recover --discard"), 2);
    EXPECT_EQ(run("edit w.karst"), 2);
    EXPECT_EQ(note_after("--recover"), "kept\n");
    leave_unsaved("dropped");
    EXPECT_EQ(note_after("--discard"), "kept\n");
    EXPECT_EQ(note_after(""), "kept\n");
    leave_unsaved("kept too");
    EXPECT_EQ(run("edit w.karst --recover"), 0);
    EXPECT_EQ(note_after(""), "kept too\n");
}

TEST_F(SavedWorlds, NothingIsDiscardedUntilTheScriptHasRun) {
    leave_unsaved("precious");
    folder.write("broken.lua", "world:add(sphere(3):as(material{ name = 'new' })) error('oops')");
    folder.write("late.lua", "world:set(0, 9, 0, 'stone') world:commit() error('oops')");
    const std::string saved = folder.read("w.karst");
    for (const std::string script : {"missing.lua", "broken.lua", "late.lua"}) {
        EXPECT_EQ(run("edit w.karst --discard " + script), 1);
        EXPECT_TRUE(said("as they were"));
        EXPECT_TRUE(folder.read("w.karst") == saved) << script;
    }
    EXPECT_EQ(note_after("--recover"), "precious\n");

    leave_unsaved("dropped");
    EXPECT_EQ(run("edit w.karst mark.lua --discard"), 0);
    EXPECT_EQ(note_after(""), "marked\n");
    EXPECT_EQ(folder.read("err"), "");
}

TEST_F(SavedWorlds, EachCommandThatPassesOverUnsavedWorkSaysSo) {
    leave_unsaved("precious");
    const std::string journal = folder.read("w.karst-work");
    folder.write("stamp.lua", "return scene{ shape = stamp('w.karst') }");
    for (const char* const command : {"check w.karst", "check w.karst --repair", "info w.karst",
                                      "info stamp.lua", "convert w.karst a.karst", "convert w.karst a.glb",
                                      "render w.karst -o a.png --size 2x2 --device cpu"}) {
        EXPECT_EQ(run(command), 0) << command;
        EXPECT_TRUE(said("w.karst: it has unsaved work")) << command;
        // A script's warning is the library's own, which names no option.
        EXPECT_TRUE(said("--recover") || std::string_view(command).ends_with(".lua")) << command;
        EXPECT_EQ(std::ranges::count(folder.read("err"), '\n'), 1) << command;
        EXPECT_TRUE(folder.read("w.karst-work") == journal) << command;
    }
    EXPECT_EQ(run("convert a.karst w.karst --force --region 0,0,0,2,2,2"), 0);
    EXPECT_TRUE(said("it is kept as"));
    EXPECT_EQ(run("info w.karst"), 0);
    EXPECT_EQ(folder.read("err"), "");
}

TEST_F(SavedWorlds, ConvertGetsUnsavedWorkOutOfAWorldThatCannotBeSaved) {
    permissions(path, std::filesystem::perms::owner_read);
    EXPECT_EQ(run("edit w.karst mark.lua"), 1);
    EXPECT_TRUE(said("read-only") && said("karst convert"));
    ASSERT_EQ(run("convert w.karst mine.karst --recover"), 0) << folder.read("err");
    EXPECT_EQ(World::open(folder / "mine.karst")->data("note").value(), "marked");
}

TEST_F(SavedWorlds, AnEditSucceedsBesideAReaderAndIsRefusedBesideAWriter) {
    {
        save::Database reader(path, save::Database::Mode::plain, "");
        reader.run("BEGIN; SELECT count(*) FROM records");
        EXPECT_EQ(run("edit w.karst mark.lua"), 0) << folder.read("err");
    }
    EXPECT_EQ(note_after(""), "marked\n");
    create_hard_link(path, folder / "link.karst");
    const World writer = World::open(path).value();
    EXPECT_EQ(run("edit link.karst mark.lua"), 1);
    EXPECT_TRUE(said("already open for writing"));
}

TEST_F(SavedWorlds, ASaveThatFailsNamesTheCauseAndKeepsItsWork) {
    {
        World world = World::open(path).value();
        Edit edit = world.edit();
        std::string ballast;
        for (Random random(1); ballast.size() < 300'000;)
            ballast += static_cast<char>(random.integer(0, 256));
        edit.set_data("ballast", ballast);
        ASSERT_TRUE(world.commit(edit) && world.save());
    }
    const std::string before = folder.read("w.karst");
    environment = "ulimit -f 400;";  // In blocks of 512 bytes.
    EXPECT_EQ(run("edit w.karst mark.lua"), 1);
    EXPECT_TRUE(said("w.karst: cannot write: File too large") && said("--recover"));
    EXPECT_EQ(run("convert w.karst copy.karst"), 1);
    EXPECT_TRUE(said("copy.karst: cannot write: File too large"));
    environment = "";
    EXPECT_TRUE(folder.read("w.karst") == before);
    EXPECT_EQ(note_after("--recover"), "marked\n");
}

TEST_F(SavedWorlds, ARegionKeepsItsSmoothnessItsDataAndItsModels) {
    folder.write("fill.lua", R"(
        world:set_data('note', 'kept') world:set_data(1, 1, 1, 'inside') world:set_data(-1, 1, 1, 'outside')
        local ball = model(sphere(3))
        world:place_model{ model = ball, position = {-1, 0, 0} } world:place_model{ model = ball, position = {-30, 0, 0} })");
    ASSERT_EQ(run("edit w.karst fill.lua"), 0) << folder.read("err");
    ASSERT_EQ(run("convert w.karst part.karst --region 0,-9,-9,9,9,9"), 0);
    EXPECT_TRUE(said("outside the region are left out: 1"));
    World part = World::open(folder / "part.karst").value();
    EXPECT_EQ(part.data("note").value(), "kept");
    EXPECT_EQ(part.data_in(Box::world()).value(), (std::map<VoxelPos, std::string>{{{1, 1, 1}, "inside"}}));
    EXPECT_EQ(part.models().instances().size(), 1);
    ASSERT_TRUE(part.add_loader({.view_distance = 60, .chunks_across = 2}));
    part.wait();
    EXPECT_NEAR(part.sample_surface({2, 4.25, 0}).value_or(SurfaceSample()).distance, 0.25, 0.05);
}

}  // namespace
}  // namespace karst::test
