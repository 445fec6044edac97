#include "karst/script/scene_script.h"

#include "karst/field/generator.h"
#include "karst/formats/image_file.h"
#include "support/chunk_hash.h"
#include "support/helpers.h"
#include "support/scratch_folder.h"
#include "support/vox_builder.h"

namespace karst::test {
namespace {

using namespace field;

std::uint64_t hash_at(const Shape& shape, ChunkKey key = {}) {
    return hash_of(Generator::create(shape, {}).value()(key));
}

TEST(Script, DescribesAirAndWater) {
    const Scene scene = must(run_scene(R"(
        material{ name = "pond", opacity = "translucent", ripples = 0.5, ripple_length = 3 }
        material{ name = "leaf", backlight = 0.25 }
        return scene{ shape = box(1, 1, 1), sky = { night = true, strength = 2 }, fog = { distance = 9, blueness = 1 },
                      clouds = { cover = 0.5, height = 70, size = 40, offset = {1, 0, 2}, wind = {3, 0, 4} } })",
                                       "air"));
    EXPECT_EQ(scene.lighting, (Lighting{.sun = {.irradiance = {0.07f, 0.11f, 0.2f}},
                                        .sky = NightSky{2},
                                        .fog = {.distance = 9, .blueness = 1},
                                        .clouds = {0.5f, 70, 40, {1, 2}, {3, 4}}}));
    const auto material = [&](const char* name) {
        return scene.materials[scene.materials.find(name).value_or(air)];
    };
    EXPECT_TRUE(material("pond").ripples == 0.5f && material("pond").ripple_length == 3);
    EXPECT_EQ(material("leaf").backlight, 0.25f);
    EXPECT_TRUE(fails_with(run_scene("material{ ripple_length = 0 }", "air"), "ripple_length is 0"));
}

TEST(Script, NamesAndDrawsTextures) {
    const ScratchFolder folder;
    ASSERT_TRUE(write_image(folder / "moss.png", Image(3, 2, {0, 1, 0, 1})));
    folder.write("a.lua", R"(
        local ramp = texture{ name = "ramp", size = 4, pixel = function(u, v) return {u / 4, v / 4, 0} end }
        material{ name = "log", texture = { top = "moss.png", side = ramp }, texture_span = 2, foliage = { flowers = 0.5 } }
        return scene{ shape = box(1, 1, 1), fog = { distance = 9, height = -3, falloff = 4 } })");
    const Scene scene = read_scene(folder / "a.lua").value();
    const Material& log = scene.materials[2];
    EXPECT_EQ(log.textures, (std::array<std::string, 6>{"ramp", "ramp", "", "moss.png", "ramp", "ramp"}));
    EXPECT_EQ(log.color, glm::vec3(1));
    EXPECT_EQ(log.foliage.flowers, 0.5);
    EXPECT_EQ(scene.textures.at("ramp")->at(1, 2), glm::vec4(0.25, 0.5, 0, 1));
    EXPECT_EQ(scene.textures.at("moss.png")->width(), 3);
    EXPECT_EQ(scene.lighting.fog.height, -3);
    for (const auto& [text, words] : {std::pair("material{ texture = 'none.png' }", "none.png"),
                                      {"material{ texture = '../moss.png' }", "folder"},
                                      {"material{ variation = 2 }", "variation is 2"},
                                      {"texture{ name = 'a' }", "needs a name and a function"},
                                      {"texture{ name = 'a', size = 0 }", "from 1 to 512"},
                                      {"texture{ name = 'a', pixel = function() end }", "the result of"}}) {
        folder.write("a.lua", text);
        EXPECT_TRUE(fails_with(read_scene(folder / "a.lua"), words));
    }
}

TEST(Script, ShapesBlockTypes) {
    const Scene scene = run_scene(R"(
        local lace = texture{ name = "lace", size = 2, pixel = function(u, v) return u == 0 and 1 end }
        material{ name = "leaves", texture = lace, opacity = "cut_out" }
        material{ name = "stair", shape = "stair", turn = 90, upside_down = true, texture = { front = lace } }
        material{ name = "mat", boxes = { {0, 0, 0.25, 0.5, 0.125, 1} }, turn = -90 }
        material{ name = "fern", shape = "cross", opacity = "cut_out", hides_own_faces = true }
        return scene{ shape = box(1, 1, 1) })",
                                  "a")
                            .value();
    EXPECT_EQ(scene.textures.at("lace")->at(0, 1), glm::vec4(1));
    EXPECT_EQ(scene.textures.at("lace")->at(1, 1), glm::vec4(0));
    EXPECT_FALSE(scene.materials[2].hides_own_faces);
    const Material& stair = scene.materials[3];
    EXPECT_EQ(stair.textures, (std::array<std::string, 6>{"", "lace", "", "", "", ""}));
    EXPECT_EQ(stair.boxes.at(0).min, glm::vec3(0, 0.5, 0));
    EXPECT_EQ(stair.boxes.at(1).max, glm::vec3(0.5, 0.5, 1));
    EXPECT_EQ(scene.materials[4].boxes.at(0).max, glm::vec3(0.75, 0.125, 0.5));
    EXPECT_EQ(scene.materials[5].shape, BlockShape::cross);
    EXPECT_TRUE(scene.materials[5].hides_own_faces);
    for (const auto& [text, words] : {std::pair("material{ shape = 'ball' }", "'stair'"),
                                      {"material{ shape = 'slab', turn = 45 }", "multiple of 90"},
                                      {"material{ shape = 'slab', boxes = {} }", "left out"},
                                      {"material{ boxes = {} }", "no boxes"},
                                      {"material{ boxes = { {0, 0, 0, 1, 1} } }", "six numbers"},
                                      {"material{ boxes = { {0, 0, 0, 1, 2, 1} } }", "corner is 2"}}) {
        EXPECT_TRUE(fails_with(run_scene(text, "a"), words));
    }
}

TEST(Script, BuildsBlockByBlock) {
    const auto scene = run_scene(R"(
        local m = material{}
        return scene{ shape = blocks{ {"default", 5, 2, 3, 0, 0, 0}, {m, 9, 1, 1}, {"air", 0, 0, 2, 5, 2, 3} } })",
                                 "a");
    EXPECT_EQ(
        hash_at(scene.value().shape),
        hash_at(union_of({box(6, 3, 2).translate(3, 1.5, 1), box(1, 1, 1).translate(9.5, 1.5, 1.5).as(2)})));
    for (const auto& [text, words] :
         {std::pair("blocks{ {'default', 1, 2} }", "{material, x, y, z}"),
          {"blocks{ {'default', 1, 2, 300} }", "from -256 to 256"},
          {"blocks{ {'default', -256, -256, -256, 256, 256, 256} }", "too many"}}) {
        EXPECT_TRUE(fails_with(run_scene(text, "a"), words));
    }
}

TEST(Script, BuildsWhatCppBuilds) {
    const Field waves =
        noise3({.size = 20, .octaves = 2, .gain = 0.4, .lacunarity = 3, .ridged = true, .seed = 4});
    const std::vector<std::pair<const char*, Shape>> cases{
        {"union(sphere(30), {box(9, 70, 20):as(m)}):rotate(5, 10, 15)",
         union_of({sphere(30), box(9, 70, 20).as(2)}).rotate(5, 10, 15)},
        {"subtract(cylinder(40, 50), capsule(9, 40), torus(30, 5)):shell(3)",
         subtract(subtract(cylinder(40, 50), capsule(9, 40)), torus(30, 5)).shell(3)},
        {"smooth_union(cone(20, 50), plane(3), 9):scale(2):displace(w * 4)",
         smooth_union(cone(20, 50), plane(3), 9).scale(2).displace(waves * 4)},
        {"sphere(4):translate(-9, 5, 0):mirror('x'):tile(40, 0, 11):warp(0, w, 1)",
         sphere(4).translate(-9, 5, 0).mirror(true, false, false).tile(40, 0, 11).warp(0, waves, 1)},
        {"heightfield(max(x^2 / 50, 3, z % 7)):paint(m, {depth = 2, steeper_than = 30})",
         heightfield(max(max(x() * x() / 50, 3), z() - floor(z() / 7) * 7))
             .paint(2, {.depth = 2, .steeper_than = 30})},
        {"scatter(box(2, 9, 4), {ground = plane(9), spacing = 11, chance = w, max_scale = 2})",
         scatter(box(2, 9, 4), {.ground = plane(9), .spacing = 11, .chance = waves, .max_scale = 2})},
    };
    for (const auto& [text, shape] : cases) {
        const auto scene = run_scene(
            std::string(
                "local m = material{} local w = noise3{size = 20, octaves = 2, gain = 0.4, lacunarity = 3, "
                "ridged = true, seed = 4} return scene{shape = ") +
                text + "}",
            "test");
        ASSERT_TRUE(scene) << scene.error().message;
        EXPECT_EQ(hash_at(scene->shape), hash_at(shape)) << text;
        EXPECT_NE(hash_at(shape), hash_at({})) << text;
    }
}

TEST(Script, ReadsASceneHoweverItWasSaved) {
    for (const auto& [start, end] : {std::pair("", "\n"), std::pair("\xEF\xBB\xBF", "\r\n")}) {
        std::string text = start;
        for (const char* line :
             {"-- A comment", "material{name = 'lamp', color = '#ff0000', emission = {8, 6, 3}}",
              "return scene{sun = false, sky = {color = {1, 2, 3}}, smooth = true, voxel_size = 0.25,",
              "  camera = {eye = {1, 2, 3}, target = {0, 8, 0}, fov = 50}}"}) {
            text.append(line).append(end);
        }
        const Scene scene = run_scene(text, "test").value();
        EXPECT_EQ(scene.materials[scene.materials.find("lamp").value_or(air)].emission, glm::vec3(8, 6, 3));
        EXPECT_EQ(scene.lighting.sun.irradiance, glm::vec3(0));
        EXPECT_EQ(std::get<UniformSky>(scene.lighting.sky).radiance, glm::vec3(1, 2, 3));
        EXPECT_EQ(scene.camera.value_or(Camera()).fov_deg, 50);
        EXPECT_TRUE(scene.smooth);
        EXPECT_TRUE(fails_with(run_scene(text + ")", "test"), "test:5:"));
    }
}

TEST(Script, AMistakeGivesFileLineAndCause) {
    const std::vector<std::pair<const char*, const char*>> cases{
        {"sphere(-1)", "sphere: the radius is -1"},
        {"sphere(0/0)", "argument 1 of sphere must be a finite number, but is NaN"},
        {"sphere(1, 2)", "argument 2 of sphere must be left out"},
        {"sphre(1)", "unknown name 'sphre'; did you mean 'sphere'?"},
        {"sphere(1):tranlsate(1, 2, 3)", "unknown method of a shape 'tranlsate'; did you mean 'translate'?"},
        {"sphere(1):as('red')", "unknown material 'red'"},
        {"material{colour = '#ffffff'}", "unknown key 'colour' in material; did you mean 'color'?"},
        {"material{color = 'red'}", "material.color must be a colour"},
        {"scene{fog = {density = 3}}", "unknown key 'density' in scene.fog; expected one of: distance,"},
        {"scene{camera = {fvo = 3}}", "unknown key 'fvo' in scene.camera; did you mean 'fov'?"},
        {"scene{sun = {direction = {0, 0, 0}}}", "the sun has no direction"},
        {"if x < 3 then end", "a field has a different value"},
        {"io.open('a')", "'io' is not available"},
        {"os.exit()", "'os' is not available"},
        {"debug.sethook()", "'debug' is not available"},
        {"stamp('a.vox')", "a scene that is not a file"},
        {"local t = {} for i = 1, 1e9 do t[1] = sphere(1):tile(4, 0, 0) end", "the script makes too many"},
    };
    for (const auto& [text, words] : cases) {
        EXPECT_TRUE(fails_with(
            run_scene(std::string("\n") + text, "a b.lua", {.time_limit = std::chrono::minutes(1)}),
            std::string("a b.lua:2: ") + words));
    }
    EXPECT_TRUE(fails_with(run_scene("", "test"), "must end with"));
    EXPECT_TRUE(fails_with(run_scene("\x1bLuaT", "test"), "binary chunk"));
}

TEST(Script, GoesThroughTablesInOneOrder) {
    must(run_scene(R"(
        local map = { b = 1, a = 1, [true] = 1, [10] = 1, [9] = 1, [air] = 1, gone = 1 }
        local by_pairs, by_next = "", ""
        for key in pairs(map) do by_pairs, map.gone = by_pairs .. tostring(key) .. " ", nil end
        for key in next, map do by_next = by_next .. tostring(key) .. " " end
        assert(by_pairs == "9 10 a b true air " and by_next == by_pairs and next({}) == nil)

        local large, sum = {}, 0
        for i = 1, 20000 do large["key" .. i] = i end
        for key, i in next, large do sum, large[key] = sum + i, nil end
        assert(sum == 20000 * 20001 // 2)
        for _ in pairs(_G) do end

        local grown = { a = 1, c = 3 }
        for _ in next, grown do end
        grown.b = 2
        assert(next(grown, "a") == "b")
        assert(cos(0) == 1 and floor(10 * cos(math.pi)) == -10 and sin(math.pi / 2) == 1)

        local list = {}
        for i = 1, 777 do list[i] = { rank = math.random(9), place = i } end
        table.sort(list, function(a, b) return a.rank < b.rank end)
        for i = 2, 777 do assert(list[i - 1].rank * 1000 + list[i - 1].place < list[i].rank * 1000 + list[i].place) end
        return scene{})",
                   "s"));
    EXPECT_TRUE(fails_with(run_scene("\npairs{ [{}] = 1 }", "s"), "s:2: only numbers"));
    EXPECT_TRUE(fails_with(run_scene("\ntable.sort{ 3, 'a' }", "s"), "s:2: attempt to compare"));
    EXPECT_TRUE(fails_with(run_scene("math.randomseed()", "s"), "s:1: math.randomseed needs a number"));
}

TEST(Script, FunctionsOfNumbersGiveNumbers) {
    must(run_scene(R"(
        assert(max(1, 7, 3) == 7 and clamp(9, 0, 2) == 2 and mix(2, 4, 0.25) == 2.5 and floor(-0.5) .. "" == "-1")
        assert(smoothstep(0, 2, 1) == 0.5 and sqrt(9) == 3 and math.abs(sin(1) - math.sin(1)) < 1e-6)
        return scene{ shape = sphere(min(3, 4)):displace(max(x, 0)) })",
                   "s"));
}

TEST(Script, IsLimitedInTimeAndMemory) {
    EXPECT_TRUE(
        fails_with(run_scene("while true do end", "test", {.time_limit = std::chrono::milliseconds(50)}),
                   "test:1: the script ran for more"));
    EXPECT_TRUE(
        fails_with(run_scene("local s = 'a' while true do s = s .. s end", "test", {.memory_limit = 4 << 20}),
                   "more than 4 MiB"));
    EXPECT_TRUE(
        fails_with(run_scene("local s, t = ('a'):rep(1e6), {} for i = 1, 1e5 do t[i] = s end table.sort(t)",
                             "test", {.time_limit = std::chrono::milliseconds(200)}),
                   "ran for more"));
    EXPECT_TRUE(run_scene("string.rep('', 1 << 62) return scene{}", "test"));
    EXPECT_TRUE(fails_with(run_scene("local function f() return 1 + f() end f()", "test"), "test"));
}

TEST(Script, StampsFilesFromItsOwnFolderOnly) {
    const ScratchFolder folder;
    std::filesystem::create_directories(folder / "scene/parts");
    const std::string dot = VoxBuilder().model({1, 1, 1}, {{0, 0, 0, 36}}).bytes();
    folder.write("outside.vox", dot);
    folder.write("scene/parts/dot.vox", dot);
    std::filesystem::create_symlink(folder / "outside.vox", folder / "scene/link.vox");
    const auto stamping = [&](const std::string& name) {
        folder.write("scene/a.lua", "return scene{shape = stamp('" + name + "'):translate(5, 0, 1)}");
        return read_scene(folder / "scene/a.lua");
    };
    const Scene scene = stamping("parts/dot.vox").value();
    const MaterialId id = Generator::create(scene.shape, scene.materials).value()({}).ids.get({5, 0, 0});
    EXPECT_EQ(scene.materials[id].color, glm::vec3(1, 0, 0));
    for (const std::string& name :
         {std::string("../outside.vox"), std::string("link.vox"), (folder / "outside.vox").string()}) {
        EXPECT_TRUE(fails_with(stamping(name), "not in the script's folder"));
    }
}

TEST(Script, EveryBuiltInSceneStartsInOpenAir) {
    for (const BuiltInScene& built_in : built_in_scenes()) {
        const Scene scene = run_scene(built_in.text, built_in.name).value();
        const VoxelPos eye = VoxelPos::from(scene.camera.value_or(Camera()).eye);
        EXPECT_EQ(
            Generator::create(scene.shape, scene.materials).value()({chunk_of(eye)}).ids.get(local_of(eye)),
            air)
            << built_in.name;
    }
}

}  // namespace
}  // namespace karst::test
