// Worlds that hold an editor's asset and its picture setup, and the palette files that it saves.
#include "karst/io/document.h"

#include "karst/formats/image_file.h"
#include "karst/formats/palette_file.h"
#include "karst/io/export.h"
#include "support/scratch_folder.h"
#include "support/walker_asset.h"

namespace karst::test {
namespace {

World world_of_walker() {
    return must(World::create(must(io::scene_of_asset(walker_asset()))));
}

io::PictureSetup unusual_setup() {
    return {.exposure = -1.5f,
            .finish = {0.1f, 0.2f, 1.5f, ToneCurve::aces},
            .floor = glm::vec3(0.1f, 0.2f, 0.3f),
            .cameras = {{.eye = {1, 2, 3}}, {.fov_deg = 50, .projection = Projection::orthographic}},
            .camera = Camera{.aperture = 2, .focus_distance = 7},
            .size = {320, 200},
            .samples = 9};
}

void store_setup_bytes(World& world, const std::string& bytes) {
    Edit edit = world.edit();
    edit.set_data(io::picture_setup_key, bytes);
    must(world.commit(edit));
}

TEST(Documents, AWorldIsAnAssetOnlyWhileItHoldsNothingElse) {
    World world = world_of_walker();
    const auto is_asset = [&] { return must(io::asset_of(world)) != nullptr; };
    ASSERT_TRUE(is_asset());
    EXPECT_TRUE(*must(io::asset_of(world)) == walker_asset());

    const MaterialId clay = must(world.add_material({.name = "clay"}));
    const InstanceId id = world.scene().models.instances().begin()->first;
    const std::vector<std::function<void(Edit&)>> changes{
        [&](Edit& edit) { must(edit.set({900, 0, 0}, clay)); },
        [&](Edit& edit) { must(edit.models().move(id, {.position = {1, 0, 0}})); },
        [&](Edit& edit) { must(edit.models().place(edit.models().instances().at(id))); },
        [&](Edit& edit) { must(edit.models().remove(id)); }};
    for (const auto& change : changes) {
        Edit edit = world.edit();
        change(edit);
        must(world.commit(edit));
        EXPECT_FALSE(is_asset());
        must(world.undo());
        EXPECT_TRUE(is_asset());
    }
    must(world.models().place({.transient = true}));
    EXPECT_TRUE(is_asset());

    Scene scene = must(io::scene_of_asset(walker_asset()));
    scene.shape = field::box_of(Box::cube({}, 4)).as(must(scene.materials.add({.name = "clay"})));
    world = must(World::create(scene));
    EXPECT_FALSE(is_asset());
    scene = {};
    must(scene.models.place({.model = scene.models.add(Volume())}));
    world = must(World::create(scene));
    EXPECT_FALSE(is_asset());
    world = must(World::create(must(io::scene_of_asset({}))));
    EXPECT_TRUE(is_asset());
}

TEST(Documents, OnlyItsInstancesNameMakesAWorldAnAsset) {
    World world = world_of_walker();
    must(world.add_material({.name = "a guest's"}));
    EXPECT_NE(must(io::asset_of(world)), nullptr);

    Scene scene;
    must(scene.models.place({.model = must(scene.models.add(walker_asset()))}));
    world = must(World::create(scene));
    EXPECT_EQ(must(io::asset_of(world)), nullptr);
}

TEST(Documents, ThatNameIsNotExported) {
    const ScratchFolder folder;
    World world = world_of_walker();
    must(world.models().move(world.models().instances().begin()->first, {.position = {1, 0, 0}}));
    for (const char* name : {"a.vox", "a.glb", "a.obj"}) {
        must(io::write(folder / name, world));
        EXPECT_EQ(folder.read(name).find("karst.asset"), std::string::npos) << name;
    }
}

TEST(Documents, AnAssetTakesOnlyTheWorldsTexturesThatItNames) {
    ModelSet asset = walker_asset();
    must(asset.materials.add({.name = "mossy", .textures = {"moss"}}));
    Scene scene = must(io::scene_of_asset(asset));
    scene.textures["sprite"] = std::make_shared<Image>(1, 1);
    asset.textures["moss"] = scene.textures["moss"] = std::make_shared<Image>(2, 2);
    io::Input input{.path = {}, .world = must(World::create(scene))};
    ASSERT_TRUE(must(io::unwrap_asset(input)));
    EXPECT_TRUE(input.file.value_or(VoxelFile()).content == asset);
}

TEST(Documents, DataByKeyIsKeptOrWarnedOf) {
    const ScratchFolder folder;
    World world = world_of_walker();
    Edit edit = world.edit();
    edit.set_data("score", "7");
    must(world.commit(edit));
    const io::ExportOptions options{.region = Box::cube({}, 4), .frame = 0};
    must(io::write(folder / "part.karst", world, options));
    EXPECT_EQ(must(must(World::open(folder / "part.karst")).data("score")), "7");
    for (const char* name : {"a.vox", "a.schem"}) {
        const auto is_of_data = [](const std::string& line) { return line.ends_with("script has stored"); };
        EXPECT_EQ(std::ranges::count_if(must(io::write(folder / name, world, options)).warnings, is_of_data),
                  1)
            << name;
    }
}

TEST(Documents, ThePictureSetupIsSavedAndChecked) {
    const ScratchFolder folder;
    World world = world_of_walker();
    EXPECT_EQ(must(io::picture_setup_of(world)), std::nullopt);
    Edit edit = world.edit();
    for (const io::PictureSetup& bad : std::vector<io::PictureSetup>{{.exposure = NAN},
                                                                     {.finish = {.bloom = 2}},
                                                                     {.floor = glm::vec3(NAN)},
                                                                     {.cameras = std::vector<Camera>(1001)},
                                                                     {.cameras = {{.eye = {0, 0, 0}}}},
                                                                     {.camera = Camera{.fov_deg = 0}},
                                                                     {.size = {0, 4}},
                                                                     {.samples = 0}})
        EXPECT_FALSE(io::set_picture_setup(edit, bad));
    EXPECT_TRUE(edit.empty());
    must(io::set_picture_setup(edit, unusual_setup()));
    must(world.commit(edit));
    must(world.save_copy(folder / "a.karst"));
    World copy = must(World::open(folder / "a.karst"));
    EXPECT_EQ(must(io::picture_setup_of(copy)), unusual_setup());
}

TEST(Documents, APictureSetupMayLackFieldsAndBadBytesAreRefused) {
    World world = world_of_walker();
    // Version 1, field 8 with the value 5, and the end.
    store_setup_bytes(world, std::string("\1\10\12\0", 4));
    EXPECT_EQ(must(io::picture_setup_of(world)), io::PictureSetup{.samples = 5});
    for (const std::string& newer : {std::string("\2\0", 2), std::string("\1\11\0\0", 4)}) {
        store_setup_bytes(world, newer);
        EXPECT_EQ(io::picture_setup_of(world).error().code, ErrorCode::unsupported);
    }

    Edit edit = world.edit();
    must(io::set_picture_setup(edit, unusual_setup()));
    must(world.commit(edit));
    const std::string whole = must(world.data(io::picture_setup_key));
    for (std::size_t i = 1; i < whole.size(); ++i) {
        store_setup_bytes(world, whole.substr(0, i));
        EXPECT_EQ(io::picture_setup_of(world).error().code, ErrorCode::damaged) << i;
        store_setup_bytes(world, std::string(whole).replace(i, 1, "\xFF"));
        if (const auto setup = io::picture_setup_of(world).value_or(std::nullopt)) {
            EXPECT_TRUE(io::set_picture_setup(edit, *setup)) << i;
        }
    }
}

TEST(Documents, AnAssetsWorldIsWrittenAsItsFileIs) {
    const ScratchFolder folder;
    must(write_vox(folder / "walker.vox", walker_asset()));
    io::Input file = must(io::open(folder / "walker.vox"));
    World world = must(World::create(must(io::scene_of_asset(must(read_voxel_file(file.path)).content))));
    const Box part{{-9, -9, -9}, {1, 9, 9}};
    for (const io::ExportOptions& options : std::vector<io::ExportOptions>{
             {.replace = true}, {.replace = true, .region = part}, {.replace = true, .frame = 1}}) {
        for (const char* extension : {".vox", ".glb", ".schem", ".obj", ".ply", ".stl"}) {
            const std::string name = std::string("walker") + extension;
            const ScratchFolder other;
            const io::ExportReport expected = must(io::write(other / name, file, options));
            const std::string bytes = other.read(name);
            EXPECT_EQ(must(io::write(other / name, world, options)).warnings, expected.warnings) << name;
            EXPECT_TRUE(other.read(name) == bytes) << name;
        }
    }

    Edit edit = world.edit();
    edit.set_lighting({.fog = {.distance = 77}});
    must(io::set_picture_setup(edit, {}));
    must(world.commit(edit));
    const std::string prefix = (folder / "b.glb").string() + ": ";
    EXPECT_EQ(must(io::write(folder / "b.glb", world)).warnings,
              (std::vector{prefix + "the world's light is left out",
                           prefix + "the picture setup, with its cameras, is left out"}));
    EXPECT_TRUE(must(io::write(folder / "b.karst", world)).warnings.empty());
}

TEST(Documents, PalettesComeBackInOrderWithTheirRepeats) {
    const ScratchFolder folder;
    const OutputRule anything(OutputRule::Replace::anything);
    for (const std::size_t count : {1, 2, 256, 4096, 4097, 8190, 65535, 255}) {
        std::vector<Srgb8> colors(count);
        for (std::size_t i = 0; i < count; ++i)
            colors[i] = {static_cast<std::uint8_t>(i / 4), static_cast<std::uint8_t>(i / 1024), 7};
        for (const char* name : {"a.png", "a.GPL", "a.hex"}) {
            must(write_palette(folder / name, colors, anything));
            EXPECT_TRUE(must(read_palette(folder / name)) == colors) << count << name;
        }
    }
    const Image strip = must(read_png(folder / "a.png"));
    EXPECT_EQ(std::pair(strip.width(), strip.height()), std::pair(256, 1));
    EXPECT_TRUE(folder.read("a.hex").starts_with("000007\n000007\n"));

    const std::vector<Srgb8> one(1);
    EXPECT_TRUE(fails_with(write_palette(folder / "a.png", one, OutputRule(OutputRule::Replace::renders)),
                           "already exists"));
    EXPECT_TRUE(fails_with(write_palette(folder / "a.pal", one, anything), ".png, .gpl or .hex"));
    EXPECT_TRUE(fails_with(write_palette(folder / "b.hex", {}, anything), "from 1 to 65535"));
}

}  // namespace
}  // namespace karst::test
