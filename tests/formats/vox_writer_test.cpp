#include <numeric>

#include "support/scratch_folder.h"
#include "support/vox_builder.h"
#include "support/voxel_files.h"
#include "voxel/graph/grid_transform.h"

namespace karst::test {
namespace {

class VoxWriter : public testing::Test {
protected:
    ModelSet copy_of(const ModelSet& set) {
        warnings = write_vox(folder / "a.vox", set, {.replace = true}).value();
        const VoxelFile file = good(read_voxel_file(folder / "a.vox"));
        EXPECT_TRUE(file.warnings.empty());
        return file.content;
    }

    ScratchFolder folder;
    std::vector<std::string> warnings;
};

ModelSet one_model() {
    return {.materials = {}, .models = {Volume()}, .nodes = {{.models = {{0, 0}}}}};
}

TEST_F(VoxWriter, KeepsAScenesModelsNamesAndFrames) {
    const VoxelFile file =
        good(decode(VoxBuilder()
                        .model({3, 4, 256}, {{0, 0, 0, 1}, {2, 3, 255, 200}})
                        .model({5, 1, 1}, {{1, 0, 0, 7}})
                        .model({1, 1, 1}, {})
                        .transform(0, 1)
                        .group(1, {2, 4, 6})
                        .transform(2, 3, {{{"_t", "7 -8 9"}, {"_r", "105"}}, {{"_f", "3"}, {"_t", "1 1 1"}}},
                                   {{"_name", "t\xC3\xBCr \"1\""}})
                        .shape(3, {{0, 0}, {2, 1}})
                        .transform(4, 5, {{{"_t", "0 50 0"}}}, {{"_name", "ghost"}, {"_hidden", "1"}})
                        .shape(5, {{0, 1}})
                        .transform(6, 5, {{{"_r", "17"}}})
                        .bytes(200)));
    const ModelSet& original = file.content;
    const ModelSet copy = copy_of(original);
    EXPECT_EQ(copy.canvases, original.canvases);
    EXPECT_EQ(copy.canvases.at(1).size().x, 5);
    EXPECT_EQ(copy.frame_count(), 4);
    for (int frame = 0; frame < 4; ++frame) EXPECT_EQ(colors_of(copy, frame), colors_of(original, frame));
    EXPECT_EQ(names_of(copy), names_of(original));
    ASSERT_EQ(copy.nodes.size(), 3);
    for (std::size_t i = 0; i < 3; ++i) {
        Instance node = copy.nodes[i];
        node.layer = original.nodes[i].layer;  // A file with no layers gets one.
        EXPECT_EQ(node, original.nodes[i]);
    }
    EXPECT_TRUE(warnings.empty());
    const std::string first = folder.read("a.vox");
    copy_of(copy);
    EXPECT_EQ(folder.read("a.vox"), first);
}

TEST_F(VoxWriter, KeepsLayersLoopsTheRangeAndChunksThatItDoesNotKnow) {
    const ModelSet original =
        good(decode(VoxBuilder()
                        .chunk("META",
                               VoxBuilder::words({1, 11}) + "_anim_range" + VoxBuilder::words({3}) + "2 9")
                        .model({1, 1, 1}, {{0, 0, 0, 1}})
                        .transform(0, 1)
                        .group(1, {2, 4})
                        .transform(2, 3, {{{"_t", "1 0 0"}}, {{"_f", "4"}, {"_t", "9 0 0"}}},
                                   {{"_loop", "1"}}, 7)
                        .shape(3, {{0, 0}})
                        .transform(4, 3, {{}}, {}, 2)
                        .settings("LAYR", 2, {{"_name", "roof"}, {"_hidden", "1"}})
                        .settings("LAYR", 7, {{"_color", "1 2 3"}})
                        .settings("rCAM", 0, {{"_fov", "30"}})
                        .chunk("WHAT", "ever")
                        .bytes(200)))
            .content;
    const ModelSet copy = copy_of(original);
    EXPECT_EQ(copy.nodes, original.nodes);
    EXPECT_TRUE(copy.nodes.at(1).playback.loops_poses);
    EXPECT_EQ(copy.layers, (std::map<int, Layer>{{2, {"roof", true}}, {7, {.color = Srgb8{1, 2, 3}}}}));
    EXPECT_EQ(copy.frames(), (FrameRange{2, 9}));
    const std::string written = folder.read("a.vox");
    EXPECT_TRUE(written.starts_with("VOX " + VoxBuilder::words({200})));
    EXPECT_NE(written.find("WHAT" + VoxBuilder::words({4, 0}) + "ever"), std::string::npos);
    EXPECT_NE(written.find("_fov"), std::string::npos);
}

TEST_F(VoxWriter, KeepsThePalettesOrderAndTheSettingsOfMaterialsThatHaveNotChanged) {
    std::string order(256, 0);
    std::iota(order.begin(), order.end(), char{1});
    std::swap(order[0], order[8]);
    const VoxBuilder::Dictionary gold{{"_type", "_metal"}, {"_metal", "1"}, {"_sp", "0.7"}};
    const VoxBuilder::Dictionary wax{{"_type", "_glass"}, {"_trans", "0.5"}, {"_g", "0.25"}};
    ModelSet set = good(decode(VoxBuilder()
                                   .model({2, 1, 1}, {{0, 0, 0, 1}, {1, 0, 0, 2}})
                                   .chunk("IMAP", order)
                                   .settings("MATL", 1, gold)
                                   .settings("MATL", 2, wax)
                                   .bytes()))
                       .content;
    ASSERT_TRUE(set.materials.replace(2, {.name = "palette-2", .color = {1, 0, 0}}));
    const ModelSet copy = copy_of(set);
    EXPECT_EQ(names_of(copy), names_of(set));
    EXPECT_EQ(colors_of(copy), colors_of(set));
    EXPECT_EQ(copy.materials[9], set.materials[9]);
    EXPECT_EQ(copy.materials[2].opacity, Opacity::opaque);
    const std::string written = folder.read("a.vox");
    EXPECT_NE(written.find(order), std::string::npos);
    EXPECT_NE(written.find("_sp"), std::string::npos);
    EXPECT_EQ(written.find("_g"), std::string::npos);
}

TEST_F(VoxWriter, KeepsEveryFrameOfNodesThatJumpOrSlide) {
    for (const bool slides : {false, true}) {
        ModelSet set = one_model();
        ASSERT_TRUE(set.materials.add({.name = "a"}));
        fill(set.models[0], {{3, 4, 5}, {6, 6, 6}}, 1);
        set.nodes[0].pose.position = {-7, 1, 2};
        set.nodes[0].poses = {{1, {{-9, 0, 0}}}, {8, {{4, -5, 6}, rotation_from_degrees(0, 90, 0)}}};
        set.nodes[0].playback.slides = slides;
        const ModelSet copy = copy_of(set);
        for (int frame = 0; frame < 10; ++frame)
            EXPECT_EQ(colors_of(copy, frame), colors_of(set, frame)) << frame;
        set.nodes[0].pose.position.x = 0.5;
        EXPECT_TRUE(fails_with(write_vox(folder / "b.vox", set), "off the grid"));
    }
}

TEST_F(VoxWriter, SplitsWhatIsLargeUnderAnyTransform) {
    Random random(4);
    for (const int reach : {1, 128, 129, 700, 100000}) {
        ModelSet set = one_model();
        ASSERT_TRUE(set.materials.add({.name = "a"}) && set.materials.add({.name = "b", .color = {1, 0, 0}}));
        set.models.emplace_back();
        for (int i = 0; i < 60; ++i)
            set.models[i % 2].set(random.voxel(Box::cube({-reach, -reach, -reach}, 2 * reach)),
                                  static_cast<MaterialId>(random.integer(1, 3)));
        set.nodes[0].models.push_back({1, 1});
        set.nodes[0].pose = GridTransform{{1, 2, 0}, {true, false, false}, {5, -3, 1000}}.pose();
        const ModelSet copy = copy_of(set);
        for (const int frame : {0, 1}) EXPECT_EQ(colors_of(copy, frame), colors_of(set, frame)) << reach;
    }
    EXPECT_TRUE(colors_of(copy_of({})).empty());
}

TEST_F(VoxWriter, KeepsMaterialsAndSaysWhatItLoses) {
    ModelSet set = one_model();
    const glm::vec3 color = to_linear({200, 100, 50});
    for (const Material& material :
         std::vector<Material>{{.name = "lamp", .color = color, .emission = color * 25.0f},
                               {.name = "gold", .color = color, .metallic = 0.75f, .roughness = 0.25f},
                               {.name = "glass",
                                .color = color,
                                .roughness = 0.5f,
                                .opacity = Opacity::translucent,
                                .transmission = 0.5f,
                                .ior = 1.75f},
                               {.name = "fog",
                                .color = color,
                                .opacity = Opacity::translucent,
                                .ior = 1,
                                .cloudiness = 0.5f,
                                .shape = BlockShape::cross}})
        set.models[0].set({static_cast<int>(set.materials.size()), 0, 0},
                          set.materials.add(material).value());
    const auto settings = [](const Material& m) {
        const bool clear = m.opacity == Opacity::translucent;
        return fmt::format("{} {:.4} {} {} {} {} {}", hex_of(m), m.emission.g, m.metallic,
                           m.metallic > 0 || clear ? m.roughness : 0, clear ? m.transmission : 0,
                           clear ? m.ior : 0, m.cloudiness);
    };
    EXPECT_EQ(cells_of(copy_of(set), 0, settings), cells_of(set, 0, settings));
    EXPECT_EQ(warnings.at(0), "a .vox does not keep the materials' names, shapes other than cubes");
    EXPECT_TRUE(fails_with(write_vox(folder / "a.vox", set), "already exists"));
}

TEST_F(VoxWriter, ReducesColoursOnlyWhenItMustAndKeepsALamp) {
    for (const int side : {6, 16}) {
        // A cube of colours, each of them twice.
        ModelSet set = one_model();
        for_each_voxel({{}, {2 * side, side, side}}, [&](VoxelPos p) {
            const glm::vec<3, std::uint8_t> c(glm::ivec3(p.x / 2, p.y, p.z) * 8);
            set.models[0].set(p, set.materials
                                     .add({.name = fmt::format("color-{}", set.materials.size()),
                                           .color = to_linear({c.r, c.g, c.b})})
                                     .value());
        });
        set.models[0].set(
            {-1, 0, 0},
            set.materials.add({.name = "color-lamp", .color = glm::vec3(0.1f), .emission = glm::vec3(1)})
                .value());
        const ModelSet copy = copy_of(set);
        const Volume voxels = copy.flatten().value();
        double squares = 0;
        set.models[0].for_each_solid([&](VoxelPos p, MaterialId id) {
            const Material& found = copy.materials[voxels.get(p)];
            EXPECT_EQ(found.emission.r > 0, p.x == -1);
            squares += std::pow(to_srgb8(found.color).g - to_srgb8(set.materials[id].color).g, 2);
        });
        // An even grid of 6^3 colours over this range would be off by 128 / 6 / sqrt(12) = 6.2.
        EXPECT_LE(std::sqrt(squares / (2 * side * side * side)), side == 6 ? 0 : 6.2);
        EXPECT_EQ(warnings.size(), side == 6 ? 0 : 1);
    }
    EXPECT_EQ(warnings.at(0), "a .vox holds 255 colours, so 4097 were reduced to 255");
}

TEST_F(VoxWriter, RefusesMoreThanTheFormatHoldsAndLeavesNoFile) {
    ModelSet set = one_model();
    fill(set.models[0], Box::cube({}, 832), 1);
    EXPECT_TRUE(fails_with(write_vox(folder / "a.vox", set), "holds 2 GiB"));
    EXPECT_EQ(folder.file_count(), 0);
}

}  // namespace
}  // namespace karst::test
