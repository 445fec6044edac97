// An asset that is placed as a model keeps its textures and its palette.
#include <set>

#include "karst/io/export.h"
#include "karst/io/restyle.h"
#include "karst/render/passes.h"
#include "karst/render/path_tracer.h"
#include "karst/script/edit_script.h"
#include "karst/sprite/framing.h"
#include "support/file_builders.h"
#include "support/mesh_reader.h"
#include "support/scratch_folder.h"
#include "support/textured_models.h"
#include "support/vox_builder.h"
#include "support/voxel_files.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

constexpr glm::vec3 pure_red{1, 0, 0};
constexpr glm::vec3 pure_blue{0, 0, 1};

Image albedo_of(const Volume& terrain, const Scene& scene, const Camera& camera, ImageSize size) {
    const Snapshot voxels = must(must(Snapshot::build(terrain)).with_models(scene.models))
                                .with_shapes(scene.materials, scene.textures);
    const TraceRays trace = [&](std::span<const Ray> rays, std::span<Hit> hits) {
        voxels.trace(rays, hits);
        return Result<>();
    };
    return must(
        render_pass(SurfacePass::albedo, voxels, trace, scene.materials, camera, size, scene.textures));
}

/// The parameter is whether the two instances share one table. The world has a green "wall" too.
class ClashingTextures : public testing::TestWithParam<bool> {
protected:
    ClashingTextures() {
        scene.models = red_and_blue_cubes(GetParam());
        scene.textures["wall"] = one_pixel({0, 1, 0, 1});
    }

    Scene scene;
    const Camera camera{{0, 2, 20}, {0, 2, 4}, 5};
};
INSTANTIATE_TEST_SUITE_P(Tables, ClashingTextures, testing::Bool());

TEST_P(ClashingTextures, RaysSeeEachModelsOwn) {
    const Image albedo = albedo_of({}, scene, camera, {2, 1});
    EXPECT_EQ(glm::vec3(albedo.at(0, 0)), pure_red);
    EXPECT_EQ(glm::vec3(albedo.at(1, 0)), pure_blue);

    const Image lit = must(path_trace(must(Snapshot().with_models(scene.models)), scene.materials,
                                      {{.irradiance = glm::vec3(0)}, UniformSky{glm::vec3(1)}}, camera,
                                      {.size = {8, 4}, .samples = 64, .textures = scene.textures}));
    EXPECT_LT(glm::distance(glm::vec3(lit.at(0, 2)), pure_red), 0.2);
    EXPECT_LT(glm::distance(glm::vec3(lit.at(7, 2)), pure_blue), 0.2);
}

TEST_P(ClashingTextures, SpritesShowEachModelsOwn) {
    SpriteSequence sequence(scene.models, {}, {});
    sequence.set_looks(scene.materials, scene.textures,
                       [](const MaterialTable& materials, const Textures& textures, bool) {
                           return LookTable(materials, LookKind::cube, textures);
                       });
    const SpriteFraming framing = must(frame_sprites(sequence, {SpriteView::orthographic({0, 0, -1})}, 2));
    ASSERT_EQ(framing.size, glm::ivec2(16, 8));
    EXPECT_EQ(framing.pivot, glm::ivec2(8, 8));
    const Image sprite =
        must(draw_sprites(must(sequence.at(0)), framing.views[0], framing.size, {.shading = false}));
    EXPECT_EQ(sprite.at(3, 4), glm::vec4(pure_red, 1));
    EXPECT_EQ(sprite.at(12, 4), glm::vec4(pure_blue, 1));
}

TEST_P(ClashingTextures, ExportsHoldEachModelsOwn) {
    const ScratchFolder folder;
    World world = must(World::create(scene));
    for (const char* const name : {"a.glb", "a.obj", "a.ply"}) {
        must(io::write(folder / name, world));
        const ReadMesh mesh = read_mesh(folder / name);
        ASSERT_EQ(mesh.triangles.size(), 24) << name;
        for (const ReadTriangle& triangle : mesh.triangles) {
            const bool left = (triangle.probe() - 0.1 * glm::normalize(triangle.area())).x < 0;
            EXPECT_EQ(glm::vec3(triangle.color), 255.0f * (left ? pure_red : pure_blue)) << name;
        }
    }
    must(io::write(folder / "a.vox", world));
    const Cells colors = colors_of(must(read_voxel_file(folder / "a.vox")).content);
    EXPECT_EQ(colors.at({-1, 0, 0}), "ff0000");
    EXPECT_EQ(colors.at({0, 0, 0}), "0000ff");
}

TEST_P(ClashingTextures, APaletteMatchesEachModelsOwn) {
    const ScratchFolder folder;
    folder.write("p.hex", "00ff00\n0000ff\nff0000\nffffff\n");
    must(io::restyle(scene, {}, {.palette = folder / "p.hex", .by_index = false}));
    const std::vector<PlacedVolume> placed = must(scene.models.at_frame(0));
    EXPECT_EQ(hex_of((*placed[0].materials)[1]), "ff0000");
    EXPECT_EQ(hex_of((*placed[1].materials)[1]), "0000ff");
}

TEST(PlacedTextures, CutOutsFollowEachModelsOwn) {
    Models models;
    const auto table = std::make_shared<MaterialTable>(textured_cube({}, Opacity::cut_out).materials);
    must(models.place(
        {.model = must(models.add(textured_cube(glm::vec4(0)))), .pose = {{0, 0, 10}}, .materials = table}));
    must(models.place({.model = must(models.add(textured_cube(glm::vec4(1)))), .materials = table}));
    const Snapshot voxels =
        must(Snapshot().with_models(models)).with_shapes({}, {{"wall", one_pixel(glm::vec4(1))}});
    // The nearer cube is all hole.
    EXPECT_NEAR(voxels.trace({{1.5, 1.5, 20}, {0, 0, -1}}).distance, 16, 1e-4);
}

TEST(PlacedTextures, AModelThatLacksOneHasTheWorlds) {
    ModelSet cube = textured_cube({});
    cube.textures = {{"other", one_pixel({1, 0, 0, 1})}};
    Scene scene;
    must(scene.models.place({must(scene.models.add(cube))}));
    scene.textures["wall"] = one_pixel({0, 0, 1, 1});
    EXPECT_EQ(glm::vec3(albedo_of({}, scene, {{2, 2, 20}, {2, 2, 4}, 5}, {1, 1}).at(0, 0)), pure_blue);
}

class PlacedFiles : public testing::Test {
protected:
    Scene scene_from(const std::string& text) {
        folder.write("s.lua", text);
        return must(io::load_scene(folder / "s.lua"));
    }

    /// Each voxel's palette index, by its x.
    std::map<int, int> exported_indices(const std::string& text) {
        World world = must(World::create(scene_from(text)));
        must(io::write(folder / "out.vox", world, {.replace = true}));
        exported = must(read_voxel_file(folder / "out.vox")).content;
        std::map<int, int> indices;
        must(exported.flatten()).for_each_solid([&](VoxelPos p, MaterialId id) { indices[p.x] = id; });
        return indices;
    }

    ScratchFolder folder;
    ModelSet exported;
};

TEST_F(PlacedFiles, ABuildLooksAsItDoesByItself) {
    folder.write("b.schem", sponge_schematic(2, {2, 1, 1}, {"oak_planks", "oak_leaves"}));
    const auto picture = [](const Volume& terrain, const Scene& scene) {
        const Image image = albedo_of(terrain, scene, {{1.003, 0.502, 9}, {1.003, 0.502, 1}, 7}, {32, 16});
        return std::vector(image.pixels().begin(), image.pixels().end());
    };
    io::Input alone = must(io::open(folder / "b.schem"));
    const std::vector<glm::vec4> expected = picture(must(alone.volume()), alone.scene());
    std::set<float> shades;
    for (const glm::vec4& pixel : expected) shades.insert(pixel.g);
    ASSERT_GT(shades.size(), 5);

    Scene hosts;
    must(hosts.models.place({must(hosts.models.add(must(read_voxel_file(folder / "b.schem")).content))}));
    EXPECT_TRUE(picture({}, hosts) == expected);
    EXPECT_TRUE(picture({}, scene_from("return scene{ models = { { model = model('b.schem') } } }")) ==
                expected);
    EXPECT_TRUE(picture({}, scene_from("return scene{ models = { { model = model('b.schem', "
                                       "{ region = {0, 0, 0, 9, 9, 9} }) } } }")) == expected);

    World world = must(World::create(Scene()));
    folder.write("e.lua", "world:place_model{ model = model('b.schem') }");
    must(run_edit_script(world, folder / "e.lua",
                         {.print = [](std::string_view line) { ADD_FAILURE() << line; }}));
    EXPECT_TRUE(picture({}, world.scene()) == expected);
}

TEST_F(PlacedFiles, AMaterialThatIsSwappedInKeepsTheScenesTexture) {
    const ModelSet cube = textured_cube({1, 0, 0, 1});
    Scene saved;
    saved.materials = cube.materials;
    saved.textures = cube.textures;
    must(must(World::create(cube.models[0], saved)).save_as(folder / "w.karst"));
    const Scene scene = scene_from(R"(
        texture{ name = "wall", pixel = function() return {0, 0, 1} end }
        local own, cube = material{ color = 1, texture = "wall" }, model("w.karst")
        return scene{ models = { { model = cube, position = {-4, 0, 0} },
                                 { model = cube, materials = { {"wall", own} } } } })");
    const Image albedo = albedo_of({}, scene, {{0, 2, 20}, {0, 2, 4}, 5}, {2, 1});
    EXPECT_EQ(glm::vec3(albedo.at(0, 0)), pure_red);
    EXPECT_EQ(glm::vec3(albedo.at(1, 0)), pure_blue);
}

TEST_F(PlacedFiles, TheFacesOfASavedWorldKeepTheirTextures) {
    Scene saved;
    saved.textures["wall"] = one_pixel({1, 0, 0, 1});
    const Material sign{.name = "sign",
                        .color = glm::vec3(1),
                        .shape = BlockShape::boxes,
                        .boxes = {{}},
                        .faces = {{.texture = "wall"}}};
    Volume volume;
    fill(volume, Box::cube({}, 4), must(saved.materials.add(sign)));
    must(must(World::create(volume, saved)).save_as(folder / "w.karst"));
    const std::string clash = "texture{ name = 'wall', pixel = function() return {0, 0, 1} end } ";
    const Camera camera{{2.4, 2.4, 20}, {2.4, 2.4, 4}, 1};

    World stamped = must(World::create(scene_from(clash + "return scene{ shape = stamp('w.karst') }")));
    const Volume terrain = must(stamped.volume(Box::cube({-8, -8, -8}, 16)));
    const Camera near_origin{{0.4, 0.4, 20}, {0.4, 0.4, 4}, 1};
    EXPECT_EQ(glm::vec3(albedo_of(terrain, stamped.scene(), near_origin, {1, 1}).at(0, 0)), pure_red);

    Scene placed = scene_from(clash + "return scene{ models = { { model = model('w.karst') } } }");
    EXPECT_EQ(glm::vec3(albedo_of({}, placed, camera, {1, 1}).at(0, 0)), pure_red);
    folder.write("p.hex", "00ff00\nff00ff\n");
    must(io::restyle(placed, {}, {.palette = folder / "p.hex", .by_index = false}));
    EXPECT_EQ(glm::vec3(albedo_of({}, placed, camera, {1, 1}).at(0, 0)), glm::vec3(1, 0, 1));
}

TEST_F(PlacedFiles, AVoxKeepsItsPaletteIndices) {
    // Index i has red i in one file, and blue i in the other.
    const auto palette = [](int shift) {
        std::vector<int> words;
        for (int index = 1; index <= 256; ++index) words.push_back(index % 256 << shift);
        return VoxBuilder::words(words);
    };
    folder.write(
        "a.vox",
        VoxBuilder().model({2, 1, 1}, {{0, 0, 0, 129}, {1, 0, 0, 1}}).chunk("RGBA", palette(0)).bytes());
    folder.write(
        "b.vox",
        VoxBuilder().model({2, 1, 1}, {{0, 0, 0, 129}, {1, 0, 0, 200}}).chunk("RGBA", palette(16)).bytes());

    using Indices = std::map<int, int>;
    EXPECT_EQ(exported_indices("return scene{ models = { { model = model('a.vox') } } }"),
              (Indices{{0, 129}, {1, 1}}));
    EXPECT_EQ(hex_of(exported.materials[129]), "810000");
    EXPECT_EQ(hex_of(exported.materials[77]), "4d0000");
    EXPECT_EQ(exported_indices("return scene{ models = { { model = model('a.vox'), scale = 2 } } }"),
              (Indices{{0, 129}, {1, 129}, {2, 1}, {3, 1}}));

    // Of two files that need one index the second gives way, and so does the terrain.
    const Indices mixed = exported_indices(R"(return scene{
        shape = box(1, 1, 1):translate(-4.5, 0.5, 0.5):as(material{ color = "#00ff00" }),
        models = { { model = model('a.vox') }, { model = model('b.vox'), position = {10, 0, 0} } } })");
    EXPECT_EQ(mixed, (Indices{{-5, 2}, {0, 129}, {1, 1}, {10, 3}, {11, 200}}));
    EXPECT_EQ(hex_of(exported.materials[2]), "00ff00");
    EXPECT_EQ(hex_of(exported.materials[3]), "000081");
    EXPECT_EQ(hex_of(exported.materials[200]), "0000c8");
    EXPECT_EQ(exported_indices("return scene{ shape = box(1, 1, 1):translate(-4.5, 0.5, 0.5), "
                               "models = { { model = model('a.vox') } } }"),
              (Indices{{-5, 2}, {0, 129}, {1, 1}}));
}

}  // namespace
}  // namespace karst::test
