#include "karst/script/edit_script.h"

#include "support/scratch_folder.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

/// A pond of 10x6x10 voxels, and a dry pit as large beside it, in ground whose top is at y = 0.
class SimulationScript : public testing::Test {
protected:
    Result<> run(const std::string& text) {
        folder.write("e.lua", R"(
            local function fill(x0, y0, z0, x1, y1, z1)
                return box(x1 - x0, y1 - y0, z1 - z0):translate((x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2)
            end
            local function depth(x, z)
                local sum = 0
                for y = -6, 0 do sum = sum + world:liquid(x, y, z) end
                return sum
            end
            local stone = material{ name = "stone" } )" +
                                  text);
        return run_edit_script(world, folder / "e.lua");
    }

    static constexpr Box pond{{0, -6, 0}, {10, 0, 10}}, pit{{20, -6, 0}, {30, 0, 10}};
    ScratchFolder folder;
    World world = must(World::create(
        scene_of(field::union_of({block(pond, water), block({{-50, 0, 0}, {-49, 40, 1}}, gold),
                                  subtract(subtract(field::plane(0).as(stone), block(pond)), block(pit))})),
        {.trees = false}));
};

TEST_F(SimulationScript, FloodsAndUndoesTheFloodWithItsBreach) {
    EXPECT_TRUE(ok(run(R"(
        assert(world:liquid(5, -1, 5) == 1 and tostring(world:liquid_material(5, -1, 5)) == "water")
        world:carve(fill(10, -6, 4, 20, -5, 6))
        assert(not world:simulate(0.5) and depth(0, 0) > 4)
        for i = 1, 300 do world:simulate(0) end
        assert(depth(29, 9) > 1 and world:simulate(60))
        assert(math.abs(depth(0, 0) - 2.9) < 0.01 and math.abs(depth(29, 9) - 2.9) < 0.01)
        assert(world:undo() and depth(0, 0) == 6 and depth(29, 9) == 0 and world:get(15, -6, 4) == stone)
        world:set_liquid(0, 5, 0, "water", 0.25)
        assert(world:liquid(0, 5, 0) == 0.25))")));
    EXPECT_TRUE(fails_with(run("world:simulate(-1)"), "seconds"));
    EXPECT_TRUE(fails_with(run("world:set_liquid(0, 5, 0, 'water', 2)"), "from 0 to 1"));
    EXPECT_TRUE(fails_with(run("world:set_liquid(0, 5, 0, stone)"), "not a liquid"));
}

TEST_F(SimulationScript, FindsWaysThroughItsOwnEdits) {
    EXPECT_TRUE(ok(run(R"(
        world:add(fill(100, 0, 100, 121, 9, 111):as(stone))
        world:carve(fill(101, 0, 101, 110, 3, 110))
        local outside, inside = {130, 1, 105}, {102, 0, 105}
        assert(world:path(outside, inside) == nil)
        assert(world:path(outside, {120, 0, 105}) == nil)
        world:carve(fill(110, 0, 105, 121, 2, 106))
        local way = world:path(outside, inside, { width = 1, height = 2, step = 1 })
        assert(#way == 29)
        for i, p in ipairs(way) do assert(p[1] == 131 - i and p[2] == 0 and p[3] == 105) end
        assert(world:path(outside, inside, { height = 3 }) == nil and world:path(outside, inside, { width = 2 }) == nil)
        world:set(115, -1, 105, "gold")
        assert(world:path(outside, inside, { avoid = "gold" }) == nil)
        assert(world:path(outside, inside, { costs = { { material = "gold", cost = 9 } } })))")));
    EXPECT_TRUE(fails_with(run("world:path({0, 0, 0}, {9, 0, 0}, { width = -1 })"), "width"));
}

#if KARST_HAS_PHYSICS
TEST_F(SimulationScript, FellsATallMast) {
    EXPECT_TRUE(ok(run(R"(
        world:add(fill(200, 0, 0, 203, 300, 3):as(stone))
        assert(world:simulate(5) and world:get(201, 299, 1) == stone)
        world:carve(fill(199, 1, -1, 204, 3, 4))
        world:simulate(0.3)
        assert(world:get(201, 299, 1) == air and #world:placed_models() == 1)
        local height = world:placed_models()[1].position[2]
        world:simulate(0.3)
        assert(world:placed_models()[1].position[2] < height - 1))")));
}

TEST_F(SimulationScript, ActsOnTheEditsOfAnEarlierRun) {
    ASSERT_TRUE(
        ok(run("world:carve(fill(10, -6, 4, 20, -5, 6)) world:set(-50, 1, 0, air) world:set(-90, 9, 0, stone)"
               " world:set_body(world:place_model{ model = model(box(2, 2, 2):as(stone)), position = {900, "
               "4, 0} })")));
    EXPECT_TRUE(ok(run(R"(
        world:simulate(20)
        assert(math.abs(world:placed_models()[1].position[2] - 1) < 0.1)
        assert(math.abs(depth(29, 9) - 2.9) < 0.01)
        assert(world:get(-50, 39, 0) == air and world:get(-90, 9, 0) == stone))")));
}

TEST_F(SimulationScript, SwingsADoorOnAHingeThatBreaksWhenItsPostIsDug) {
    EXPECT_TRUE(ok(run(R"(
        world:add(fill(299, 0, 0, 300, 4, 1):as(stone))
        local door = world:place_model{ model = model(fill(0, 0, 0, 4, 2, 1):as(stone)), position = {301, 1, 0} }
        world:set_body(door)
        local hinge = world:add_joint{ kind = "hinge", body = door, anchor = {299.9, 2.5, 0.5}, limits = {0, 60} }
        world:set_motor(hinge, { speed = 45 })
        world:simulate(3)
        assert(math.abs(world:placed_models()[1].rotation[2] - 60) < 1 and #world:joints() == 1)
        world:carve(fill(299, 0, 0, 300, 4, 1))
        world:simulate(3)
        assert(#world:joints() == 0 and world:placed_models()[1].position[2] < 0.1))")));
    EXPECT_TRUE(fails_with(run("world:add_joint{ kind = 'hinge' }"), "needs a body"));
    EXPECT_TRUE(
        fails_with(run("world:set_body(world:place_model{ model = model(box(4, 8, 1)) })"), "no voxels"));
    EXPECT_TRUE(fails_with(run("world:add_joint{ motor = { target = 5 } }"), "a speed"));
    EXPECT_TRUE(fails_with(run("world:remove_joint(999)"), "no joint"));
}
#endif

}  // namespace
}  // namespace karst::test
