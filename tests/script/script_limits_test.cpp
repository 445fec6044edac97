#include <thread>

#include "karst/formats/image_file.h"
#include "karst/script/edit_script.h"
#include "support/file_builders.h"
#include "support/scratch_folder.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

using namespace std::chrono_literals;

TEST(ScriptWork, APauseDoesNotCount) {
    const ScriptOptions options{.time_limit = 20ms,
                                .print = [](std::string_view) { std::this_thread::sleep_for(60ms); }};
    EXPECT_TRUE(ok(run_scene("print() for i = 1, 1000 do end return scene{}", "s", options)));
}

TEST(ScriptWork, EndsALoopAtTheSameStepOnEveryRun) {
    const auto steps_until_stopped = [](std::chrono::milliseconds limit) {
        int steps = 0;
        const auto stopped =
            run_scene(R"(
            local map = {}
            for i = 1, math.huge do
                map["key" .. i], map["key" .. i - 20] = { ("x"):rep(i % 90), sphere(1) }, nil
                for _ in pairs(map) do end
                print(i)
            end)",
                      "s", {.time_limit = limit, .print = [&](std::string_view) { ++steps; }});
        EXPECT_TRUE(fails_with(stopped, "is this loop endless?"));
        return steps;
    };
    const int steps = steps_until_stopped(20ms);
    for (int run = 0; run < 5; ++run) EXPECT_EQ(steps_until_stopped(20ms), steps);
    EXPECT_NEAR(steps_until_stopped(40ms), 2 * steps, 20);
}

TEST(ScriptWork, CountsWhatOneCallDoes) {
    const std::string start = "local s, t = ('1'):rep(1000):rep(1000), { ('a'):rep(1e5):byte(1, -1) } ";
    const auto repeated = [&](const std::string& call) {
        return run_scene(start + "for i = 1, 300 do local _ = " + call + " end return scene{}", "s",
                         {.time_limit = 20ms});
    };
    EXPECT_TRUE(ok(repeated("s:byte(i) + #s:sub(i, i + 9) + t[i]")));
    for (const char* const call : {"s .. i", "s:upper()", "tonumber(s)", "('x'):rep(1e6)", "s:byte(1, 1e5)",
                                   "table.unpack(t)", "table.concat(t)", "table.insert(t, 1, 0)",
                                   "table.remove(t, 1)", "next(t)", "table.sort{ s, s, s, s }",
                                   "material{ name = i .. '/' .. s }", "model(sphere(60):displace(noise3{}))",
                                   "blocks{ {'default', 0, 0, 0, 60, 60, 60} }", "tree{ height = 20 }"}) {
        EXPECT_TRUE(fails_with(repeated(call), "is this loop endless?")) << call;
    }
}

TEST(ScriptWork, CountsTheMakingOfShortStrings) {
    const auto loop = [](const std::string& step) {
        return run_scene("for i = 1, 3e5 do local _ = " + step + " end return scene{}", "s",
                         {.time_limit = 20ms});
    };
    EXPECT_TRUE(ok(loop("i + 1")));
    EXPECT_TRUE(fails_with(loop("i .. ','"), "is this loop endless?"));
}

TEST(ScriptWork, StopsWhatLuaCannotCount) {
    EXPECT_TRUE(fails_with(
        run_scene("local s = ('a'):rep(1000):rep(2e4) while s <= s do end", "s", {.time_limit = 20ms}),
        "very slow steps"));
}

TEST(ScriptWork, EndsALoopOfEditsOrOfFiles) {
    const ScratchFolder folder;
    World world = must(World::create(scene_of({})));
    folder.write("a.png", png(1, 1, 8, {9}));
    for (const auto& [call, most] :
         {std::pair("world:carve(brush)", 1000), {"stamp('a.png', { height = i })", 200}}) {
        folder.write("e.lua", "local brush = box(100, 1, 100) for i = 1, " + std::to_string(most) + " do " +
                                  call + " end");
        EXPECT_TRUE(fails_with(run_edit_script(world, folder / "e.lua", {.time_limit = 1ms}),
                               "is this loop endless?"))
            << call;
    }
}

class ScriptMemory : public testing::Test {
protected:
    /// Makes something 200 times, and keeps them all or only the last.
    Result<> make(const std::string& what, bool keep) {
        folder.write("e.lua", "local t = {} for i = 1, 200 do t[" + std::string(keep ? "i" : "1") +
                                  "] = " + what + " end");
        World world = must(World::create(scene_of(field::implicit(field::noise3({.size = 4})))));
        return run_edit_script(world, folder / "e.lua", options);
    }

    ScratchFolder folder;
    ScriptOptions options{.asset_memory_limit = 1 << 20};
};

TEST_F(ScriptMemory, CountsWhatTheScriptKeepsAndNotItsGarbage) {
    for (const char* const what :
         {"model(intersect(box(20, 20, 20), sphere(11)))", "blocks{ {'gold', -1, -1, -1, 1, 1, 1} }",
          "world:copy(0, 0, 0, 32, 32, 32)", "tree{ height = 10 }"}) {
        EXPECT_TRUE(fails_with(make(what, true), "need more than 1 MiB")) << what;
        EXPECT_TRUE(ok(make(what, false))) << what;
    }
}

TEST_F(ScriptMemory, CountsShapesAcrossCallsOfTheWorld) {
    const std::string shapes =
        "{ world:get(0, 0, 0), sphere(1):tile(9, 9, 9):tile(99, 99, 99):tile(999, 0, 0) }";
    EXPECT_TRUE(fails_with(make(shapes, true), "need more than 1 MiB"));
    EXPECT_TRUE(ok(make(shapes, false)));
}

TEST_F(ScriptMemory, CountsEditsUntilTheyAreCommitted) {
    const std::string data = "{ world:set_data('key' .. i, ('x'):rep(1000):rep(100))";
    EXPECT_TRUE(fails_with(make(data + "}", false), "call world:commit() more often"));
    EXPECT_TRUE(ok(make(data + ", world:commit() }", false)));
}

TEST_F(ScriptMemory, RefusesTexturesAndFilesBeyondTheLimit) {
    must(write_image(folder / "a.png", Image(256, 256, glm::vec4(1))));
    Random random(1);
    std::vector<int> heights(std::size_t{128} * 128);
    for (int& height : heights) height = random.integer(0, 256);
    folder.write("rough.png", png(128, 128, 8, heights));
    folder.write("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n");
    const auto scene = [&](const std::string& text) {
        folder.write("s.lua", text + " return scene{}");
        return read_scene(folder / "s.lua", options);
    };
    EXPECT_TRUE(
        ok(scene("for i = 1, 3 do material{ texture = ('./'):rep(i) .. 'a.png' } end stamp('m.obj', { "
                 "resolution = 32 })")));
    for (const char* const text :
         {"for i = 1, 5 do material{ texture = ('./'):rep(i) .. 'a.png' } end",
          "texture{ name = 'a', size = 300, pixel = function() return 1 end }", "tree{ height = 60 }",
          "stamp('m.obj', { resolution = 4096 })", "stamp('rough.png', { height = 60000 })",
          "for i = 1, 200 do stamp('m.obj', { resolution = 200, height = i }) end"}) {
        EXPECT_TRUE(fails_with(scene(text), "need more than 1 MiB")) << text;
    }
}

}  // namespace
}  // namespace karst::test
