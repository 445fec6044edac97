// What scripts take from files: colours, textures and saved worlds.
#include "karst/field/generator.h"
#include "karst/formats/image_file.h"
#include "karst/script/edit_script.h"
#include "support/file_builders.h"
#include "support/scratch_folder.h"
#include "support/vox_builder.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

constexpr glm::vec3 red(1, 0, 0), blue(0, 0, 1);

/// One voxel, of palette colour 1.
std::string dot_of(glm::vec3 color) {
    std::string palette(1024, '\xFF');
    for (int i = 0; i < 3; ++i) palette[i] = color[i] > 0 ? '\xFF' : '\0';
    return VoxBuilder().model({1, 1, 1}, {{0, 0, 0, 1}}).chunk("RGBA", palette).bytes();
}

std::shared_ptr<const Image> plain_picture(glm::vec3 color) {
    return std::make_shared<Image>(2, 2, glm::vec4(color, 1));
}

/// A cube of 2 around the origin, of a white material whose texture "wall.png" has this colour.
Scene walled(glm::vec3 color) {
    Scene scene;
    Material wall{.name = "wall", .color = glm::vec3(1)};
    wall.textures.fill("wall.png");
    scene.shape = field::box(2, 2, 2).as(must(scene.materials.add(wall)));
    scene.textures["wall.png"] = plain_picture(color);
    return scene;
}

/// The colour that a material shows on top.
glm::vec3 shown(const Material& material, const Scene& scene, const Textures* own = nullptr) {
    const Textures& textures = own != nullptr ? *own : scene.textures;
    const auto found = textures.find(material.textures[3]);
    return material.color * (found != textures.end() ? glm::vec3(found->second->at(0, 0)) : glm::vec3(1));
}

glm::vec3 shown_at(World& world, VoxelPos p) {
    return shown(world.scene().materials[read(world, p)], world.scene());
}

class ScriptFiles : public testing::Test {
protected:
    Result<> edit(World& world, const std::string& text) {
        folder.write("e.lua", text);
        printed.clear();
        return run_edit_script(world, folder / "e.lua", options);
    }

    Result<Scene> scene(const std::string& text) {
        folder.write("s.lua", text);
        printed.clear();
        return read_scene(folder / "s.lua", options);
    }

    void save(const std::string& name, Scene made) {
        must(must(World::create(std::move(made))).save_as(folder / name));
    }

    testing::AssertionResult warned(const std::string& words) {
        return testing::AssertionResult(printed.find(words) != std::string::npos) << printed;
    }

    ScratchFolder folder;
    std::string printed;
    ScriptOptions options{.print = [this](std::string_view line) { printed.append(line).append("\n"); }};
};

TEST_F(ScriptFiles, AChangedFileBringsItsNewColoursAndTheSameFileNone) {
    World world = must(World::create(scene_of({})));
    const auto stamp = [&](glm::vec3 color, int x) {
        folder.write("model.vox", dot_of(color));
        must(edit(world, "world:add(stamp('model.vox'):translate(" + std::to_string(x) + ", 0, 1))"));
    };
    stamp(red, 0);
    stamp(blue, 1);
    EXPECT_EQ(shown_at(world, {0, 0, 0}), red);
    EXPECT_EQ(shown_at(world, {1, 0, 0}), blue);
    const std::size_t materials = world.scene().materials.size();
    stamp(blue, 2);
    stamp(red, 3);
    EXPECT_EQ(world.scene().materials.size(), materials);
    EXPECT_EQ(shown_at(world, {2, 0, 0}), blue);
    EXPECT_EQ(shown_at(world, {3, 0, 0}), red);
}

TEST_F(ScriptFiles, ABuildDoesNotTakeATextureThatOnlyHasItsName) {
    folder.write("b.schem", sponge_schematic(2, {1, 1, 1}, {"oak_planks"}));
    const Scene alone = must(scene("return scene{ shape = stamp('b.schem') }"));
    const Material& planks = alone.materials[2];
    ASSERT_FALSE(planks.textures[3].empty());
    const Scene both =
        must(scene("texture{ name = '" + planks.textures[3] + R"(', pixel = function() return {0, 0, 1} end }
        return scene{ shape = stamp('b.schem'), models = { { model = model('b.schem') } } })"));
    EXPECT_EQ(shown(both.materials[2], both), shown(planks, alone));
    const PlacedVolume placed = must(both.models.at_frame(0))[0];
    EXPECT_EQ(shown((*placed.materials)[1], both, placed.textures.get()), shown(planks, alone));
}

TEST_F(ScriptFiles, ABuildTakesItsLooksFromThePacksThatAreNamed) {
    folder.write("b.schem", sponge_schematic(2, {1, 1, 1}, {"stone"}));
    for (const auto& [pack, color] : {std::pair<std::string, glm::vec3>{"a", red}, {"b", blue}}) {
        create_directories(folder / (pack + "/assets/minecraft/textures/block"));
        must(write_image(folder / (pack + "/assets/minecraft/textures/block/stone.png"),
                         *plain_picture(color)));
    }
    World world = must(World::create(scene_of({})));
    must(edit(world, R"(world:add(stamp("b.schem", { resource_packs = { "a", "b" } }))
                        world:add(stamp("b.schem", { resource_packs = { "b", "a" } }):translate(1, 0, 0)))"));
    EXPECT_EQ(shown_at(world, {0, 0, 0}), blue);
    EXPECT_EQ(shown_at(world, {1, 0, 0}), red);
    EXPECT_TRUE(fails_with(scene(R"(stamp("b.schem", { resource_packs = { ".." } }))"),
                           "not in the script's folder"));
}

TEST_F(ScriptFiles, AnEditScriptIsToldWhatTheWorldKeeps) {
    World world = must(World::create(walled(red)));
    must(write_image(folder / "wall.png", *plain_picture(red)));
    must(edit(world, "material{ name = 'wall' } material{ name = 'wall', texture = 'wall.png', color = 1 }"));
    EXPECT_EQ(printed, "");
    must(
        edit(world,
             "for i = 1, 2 do material{ name = 'wall', color = '#0000ff', metallic = 0, friction = 2 } end"));
    EXPECT_TRUE(warned("material 'wall' already, which keeps its own color, friction;"));
    EXPECT_EQ(std::ranges::count(printed, '\n'), 1);
    must(write_image(folder / "wall.png", *plain_picture(blue)));
    must(edit(world, "material{ texture = 'wall.png' }"));
    EXPECT_TRUE(warned("keeps its texture 'wall.png'"));
    must(edit(world, "texture{ name = 'wall.png', pixel = function() return 0 end }"));
    EXPECT_TRUE(warned("keeps its texture 'wall.png'"));
    EXPECT_EQ(shown_at(world, {0, 0, 0}), red);
}

TEST_F(ScriptFiles, SavedWorldsKeepTheirOwnMaterialsAndTextures) {
    save("a.karst", walled(red));
    save("b.karst", walled(blue));
    const std::string before = folder.read("a.karst");
    must(write_image(folder / "wall.png", *plain_picture({0, 1, 0})));
    World world = must(World::create(must(scene(R"(
        return scene{ shape = union(stamp("a.karst"), stamp("b.karst"):translate(4, 0, 0),
                                    box(2, 2, 2):translate(8, 0, 0):as(material{ texture = "wall.png" })) })"))));
    EXPECT_EQ(shown_at(world, {-1, -1, -1}), red);
    EXPECT_EQ(shown_at(world, {4, 0, 0}), blue);
    EXPECT_EQ(shown_at(world, {8, 0, 0}), glm::vec3(0, 1, 0));
    EXPECT_EQ(read(world, {1, 0, 0}), air);
    EXPECT_EQ(folder.read("a.karst"), before);

    World other = must(World::create(walled(red)));
    must(edit(
        other,
        "world:add(stamp('a.karst'):translate(4, 0, 0)) world:add(stamp('b.karst'):translate(8, 0, 0))"));
    EXPECT_EQ(read(other, {4, 0, 0}), read(other, {0, 0, 0}));
    EXPECT_EQ(shown_at(other, {8, 0, 0}), blue);
    EXPECT_TRUE(warned("b.karst: it has plain colours"));
}

TEST_F(ScriptFiles, ASavedWorldIsReadWithItsEditsOrWithinARegion) {
    for (const auto& [name, shape] :
         {std::pair("ends.karst", field::sphere(40)), {"endless.karst", field::plane(0)}}) {
        World world = must(World::create(scene_of(shape)));
        add(world, block(Box::cube({1, 1, 1}, 1), gold));
        add(world, block(Box::cube({90'000, 70, -90'000}, 1), clay));
        must(world.save_as(folder / name));
    }
    World ends = must(World::create(must(scene("return scene{ shape = stamp('ends.karst') }"))));
    EXPECT_EQ(ends.scene().materials[read(ends, {-30, 0, 0})].name, "ends.karst/stone");
    EXPECT_EQ(ends.scene().materials[read(ends, {1, 1, 1})].name, "ends.karst/gold");
    EXPECT_EQ(ends.scene().materials[read(ends, {90'000, 70, -90'000})].name, "ends.karst/clay");

    EXPECT_TRUE(fails_with(scene("stamp('endless.karst')"), "no end, so it needs the option region"));
    EXPECT_TRUE(
        fails_with(scene("model('endless.karst', { region = {0, 0, 0, 1e6, 1e6, 1e6} })"), "smaller region"));
    const Scene part =
        must(scene("return scene{ shape = stamp('endless.karst', { region = {-70, -3, 0, 300, 9, 5} }) }"));
    const Volume voxels = must(must(World::create(part)).volume(Box::world()));
    EXPECT_EQ(voxels.bounds(), (Box{{-70, -3, 0}, {300, 2, 5}}));
    int count = 0;
    voxels.for_each_solid([&](VoxelPos, MaterialId) { ++count; });
    EXPECT_EQ(count, 370 * 3 * 5 + 1);
}

TEST_F(ScriptFiles, AWorldAsAModelBringsItsPlacedModels) {
    Scene saved = walled(red);
    Volume dot;
    dot.set({}, 1);
    const ModelId model = saved.models.add(dot);
    const InstanceId group = must(saved.models.place({.pose = {.position = {0, 10, 0}}}));
    must(saved.models.place({.model = model, .pose = {.position = {0.5, 0, 0}}, .parent = group}));
    must(saved.models.place({.model = model, .pose = {.position = {500, 0, 0}}}));
    save("w.karst", saved);

    const Scene made = must(scene(R"(return scene{ models = {
        { model = model("w.karst", { region = {-50, -50, -50, 50, 50, 50} }), position = {100, 0, 0}, scale = 2 } } })"));
    const std::vector<PlacedVolume> placed = must(made.models.at_frame(0));
    ASSERT_EQ(placed.size(), 2);
    EXPECT_EQ(placed[1].origin, glm::dvec3(101, 20, 0));
    for (const PlacedVolume& each : placed)
        EXPECT_EQ(shown((*each.materials)[each.volume->get({})], made, each.textures.get()), red);
    must(scene("return scene{ shape = stamp('w.karst') }"));
    EXPECT_TRUE(warned("w.karst: a stamp leaves out its placed models (3)"));
}

TEST_F(ScriptFiles, AnEditScriptStampsTheWorldThatItEdits) {
    save("w.karst", walled(red));
    World world = must(World::open(folder / "w.karst"));
    must(edit(world, R"(
        world:add(stamp("w.karst"):translate(4, 0, 0))
        world:commit()
        world:add(stamp("w.karst"):translate(0, 4, 0)))"));
    World reopened = must(World::open(folder / "w.karst", {.read_only = true}));
    EXPECT_EQ(read(reopened, {4, 4, 0}), 1);
    EXPECT_EQ(reopened.scene().materials.size(), 2);
    EXPECT_EQ(printed, "");
}

TEST_F(ScriptFiles, TheHostHearsOfEachFileBeforeItIsRead) {
    folder.write("m.obj", "mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder.write("bad.obj", "mtllib other.mtl\nv 0 0 0\n");
    folder.write("other.mtl", "newmtl a\n");
    folder.write("m.mtl", "newmtl a\nKd 1 0 0\n");
    std::vector<std::string> heard;
    options.on_read = [&](const std::filesystem::path& file) {
        heard.push_back(file.filename().string());
        if (file.filename() == "m.mtl") folder.write("m.mtl", "newmtl a\nKd 0 0 1\n");
    };
    EXPECT_EQ(must(scene("stamp('m.obj') return scene{ models = { { model = model('m.obj') } } }"))
                  .materials[2]
                  .color,
              blue);
    EXPECT_TRUE(fails_with(scene("stamp('bad.obj')"), "no triangles"));
    EXPECT_EQ(heard, (std::vector<std::string>{"m.obj", "m.mtl", "bad.obj", "other.mtl"}));
}

}  // namespace
}  // namespace karst::test
