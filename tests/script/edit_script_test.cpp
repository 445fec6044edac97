#include "karst/script/edit_script.h"

#include "support/scratch_folder.h"
#include "support/vox_builder.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

class EditScript : public testing::Test {
protected:
    Result<> run(const std::string& text) {
        folder.write("e.lua", text);
        return run_edit_script(world, folder / "e.lua");
    }

    ScratchFolder folder;
    World world = World::create(scene_of(field::plane(0))).value();
};

TEST_F(EditScript, HasEveryBrush) {
    ASSERT_TRUE(ok(run(R"(
        local gold, clay = material{ name = "gold", color = "#000000" }, material{ name = "clay" }
        local brick = material{ name = "brick" }
        assert(world:add(box(2, 2, 4):as(brick)).added.brick == 16)
        assert(world:carve(box(2, 2, 2), { only = brick }).removed.brick == 8)
        assert(world:paint(box(2, 2, 4), gold).added.gold == 8)
        assert(world:replace(box(9, 9, 9), gold, clay).added.clay == 8)
        assert(world:flood(0, -1, 0, gold, { within = {-9, -9, -9, 9, 0, 9} }).added.gold == 4)
        assert(world:paste(world:copy(-1, 0, -2, 1, 1, 2), 50, 9, 0, { turn = 90, mirror = "x" }).added.clay == 4)
        assert(world:get(53, 9, 1) == clay and world:get(51, 9, 0) == air)
        local spot = sphere(12):translate(-99, 0, 0)
        world:raise(spot, 3) assert(tostring(world:get(-99, 2, 0)) == "stone")
        world:lower(spot, 1) assert(world:get(-99, 2, 0) == air)
        world:flatten(spot, -2) assert(world:get(-99, -2, 0) == air)
        world:set(200, 0, 0, brick) assert(world:smooth(spot:translate(299, 0, 0)).removed.brick == 1)
        world:set_data("key", "a\0b") world:set_data(1, 2, 3, "chest") world:commit()
        assert(world:get_data("key") == "a\0b" and world:get_data(1, 2, 3) == "chest" and not world:get_data("none"))
        world:set(0, 9, 0, brick)
        assert(world:undo() and world:get(0, 9, 0) == air and world:redo() and not world:redo())
    )")));
    EXPECT_EQ(world.scene().materials[gold].color, Material().color);
    EXPECT_EQ(world.scene().materials[read(world, {0, 9, 0})].name, "brick");
}

TEST_F(EditScript, WithAServerItWaitsForThatAndSimulatesNothing) {
    double waited = 0;
    bool refuses = false;
    const ScriptServer server{
        .confirm =
            [&] { return refuses ? Result<>(tl::unexpected(Error{"no", ErrorCode::denied})) : Result<>(); },
        .wait =
            [&](double seconds) {
                if (waited == 0)
                    add(world, block({{5, 0, 0}, {6, 1, 1}}, must(world.add_material({.name = "moss"}))));
                waited += seconds;
                refuses = waited > 100;
                return Result<>();
            }};
    folder.write("e.lua", R"(
        world:set(0, 9, 0, "water")
        assert(not world:simulate(0.25) and world:simulate(30) and world:liquid(0, 9, 0) == 1)
        world:set(6, 0, 0, material{ name = "fern" })
        world:set(7, 0, 0, "moss")
        assert(tostring(world:get(6, 0, 0)) == "fern" and world:get(5, 0, 0) == world:get(7, 0, 0))
        world:simulate(100))");
    const Result<> done = run_edit_script(world, folder / "e.lua", {}, server);
    ASSERT_TRUE(fails_with(done, "e.lua:7: no"));
    EXPECT_EQ(done.error().code, ErrorCode::denied);
    EXPECT_NEAR(waited, 130, 0.5);
    EXPECT_EQ(world.scene().materials[read(world, {7, 0, 0})].name, "moss");
}

TEST_F(EditScript, AnErrorDropsOnlyWhatWasNotCommitted) {
    EXPECT_TRUE(fails_with(run(R"(world:carve(box(2, 2, 2)) world:commit()
                                  world:carve(box(9, 9, 9)) world:place_model{ model = model(sphere(2)) }
                                  world:add(plane(9)))"),
                           "e.lua:3: the brush's shape has no end"));
    EXPECT_EQ(read(world, {0, -1, 0}), air);
    EXPECT_EQ(read(world, {0, -3, 0}), stone);
    EXPECT_TRUE(world.models().instances().empty());
    EXPECT_TRUE(fails_with(run("world.carve(sphere(1))"), "with a colon"));
    EXPECT_TRUE(fails_with(run("world:carve(sphere(1), { strenght = 1 })"), "did you mean 'strength'"));
    EXPECT_TRUE(fails_with(run("return scene{}"), "an edit script returns nothing"));
}

TEST_F(EditScript, TakesMaterialsByNameAndMovesModels) {
    ASSERT_TRUE(ok(run(R"(
        assert(world:paint(box(2, 2, 2), "gold").added.gold == 4)
        assert(not next(world:carve(box(2, 2, 2), { only = {} }).removed))
        local pebble = model(sphere(2))
        local kept = world:place_model{ model = pebble, name = "kept", scale = 2 }
        world:remove_model(world:place_model{ model = pebble })
        world:move_model(kept, { position = {1, 2, 3}, rotation = {10, 120, 30} })
        local all = world:placed_models()
        assert(#all == 1 and all[1].id == kept and all[1].name == "kept" and all[1].position[3] == 3)
        assert(all[1].scale[2] == 2 and math.abs(all[1].rotation[1] - 10) + math.abs(all[1].rotation[3] - 30) < 1e-9)
        local worth = { [material{ name = "gold" }] = 9 }
        assert(worth[world:get(0, -1, 0)] == 9)
    )")));
    EXPECT_EQ(world.models().instances().begin()->second.pose.scale.x, 2);
    EXPECT_TRUE(fails_with(run("world:set(0, 0, 0, 'glod')"), "did you mean 'gold'"));
    EXPECT_TRUE(fails_with(run("world:move_model(99, {})"), "no instance number 99"));
}

TEST_F(EditScript, ScenesPlaceModels) {
    folder.write("a.vox", VoxBuilder().model({2, 2, 2}, {{0, 0, 0, 7}}).bytes());
    folder.write("s.lua", R"(
        local gold = material{ name = "gold", color = {1, 0.5, 0} }
        local child = { model = model("a.vox"), position = {1, 0, 0}, materials = { {"palette-7", gold} } }
        return scene{ models = { { position = {0, 5, 0}, rotation = {0, 90, 0}, scale = 3, children = {child, child} },
                                 { model = model(box(2, 2, 2):as(gold)) } } })");
    const Scene scene = read_scene(folder / "s.lua").value();
    EXPECT_EQ(scene.models.models().size(), 2);
    const std::vector<PlacedVolume> placed = scene.models.at_frame(0).value();
    ASSERT_EQ(placed.size(), 3);
    EXPECT_NEAR(placed[0].axes[0].z, -3, 1e-9);
    EXPECT_EQ((*placed[0].materials)[7].color, glm::vec3(1, 0.5, 0));
    EXPECT_EQ(placed[2].volume->get({}), scene.materials.find("gold"));
    EXPECT_TRUE(
        fails_with(run_scene("local a = {} a.children = {a} return scene{ models = {a} }", "s"), "nested"));
    EXPECT_TRUE(fails_with(run_scene("return scene{ models = { scale = 2 } }", "s"), "must be a list"));
    EXPECT_TRUE(
        fails_with(run_scene("return scene{ models = { { scale = 0 } } }", "s"), "s:1: a scale is 0"));
}

}  // namespace
}  // namespace karst::test
