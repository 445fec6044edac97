// The materials of OBJ files, as the programs that write them mean them.
#include "formats/export_fixture.h"
#include "support/file_builders.h"
#include "support/voxel_files.h"

namespace karst::test {
namespace {

/// A wall of two voxels side by side, with a texel for each.
class ObjWall : public testing::Test {
protected:
    ObjWall() {
        folder.write("white.png", png(1, 1, 8, {255, 255, 255}));
        folder.write("leaf.png", png(2, 1, 8, {0, 0, 0, 0, 0, 40, 0, 255}));
        folder.write("ramp.png", png(2, 1, 8, {255, 0, 0, 0, 255, 0}));
    }

    VoxelFile read(const std::string& library, const std::string& start = "mtllib a.mtl\nusemtl m\n",
                   const std::string& face = "f 1/1 2/2 3/3 4/4") {
        folder.write("a.mtl", library);
        folder.write("a.obj",
                     start + "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n" + face);
        return good(read_voxel_file(folder / "a.obj", {.resolution = 2}));
    }

    /// Both colours, with "-" for a hole.
    static std::string colors(const VoxelFile& file) {
        Cells cells = colors_of(file.content);
        for (const int x : {0, 1}) cells.try_emplace({x, 0, 0}, "-");
        return cells.at({0, 0, 0}) + " " + cells.at({1, 0, 0});
    }

    std::string colors_with(const std::string& statements, const std::string& title = "") {
        const VoxelFile file = read(title + "\nnewmtl m\n" + statements);
        EXPECT_EQ(file.warnings, std::vector<std::string>()) << statements;
        return colors(file);
    }

    Material material_with(const std::string& statements, const std::string& title = "", int x = 0) {
        const ModelSet set = read(title + "\nnewmtl m\n" + statements).content;
        return set.materials[set.models[0].get({x, 0, 0})];
    }

    ScratchFolder folder;
    const std::string blender = "# Blender 4.2.0 MTL File: 'None'",
                      old_blender = "# Blender MTL File: 'a.blend'";
};

TEST_F(ObjWall, BlendersColoursAreLinear) {
    EXPECT_EQ(colors_with("Kd 0.214041"), "373737 373737");
    EXPECT_EQ(colors_with("Kd 0.214041 0 1", blender), "8000ff 8000ff");
    EXPECT_EQ(colors_with("Kd 0.216", old_blender), "808080 808080");
    EXPECT_EQ(colors_with("Kd 0.216", "# Not from Blender"), "373737 373737");
    EXPECT_EQ(colors(read("newmtl m\nKd 0.216", "# Blender v2.79\nmtllib a.mtl\nusemtl m\n")),
              "808080 808080");
}

TEST_F(ObjWall, AColourMultipliesItsMapInEitherOrder) {
    EXPECT_EQ(colors_with("Kd 0.2 0.6 0.2\nmap_Kd white.png"), "339933 339933");
    EXPECT_EQ(colors_with("map_Kd ramp.png\nKd 0.2 0.6 0.2"), "330000 009900");
    EXPECT_EQ(colors_with("map_Kd ramp.png"), "ff0000 00ff00");
    EXPECT_TRUE(near(material_with("Kd 0 0 0\nmap_Ke white.png\nKe 0 0.5 0").emission, {0, 0.5, 0}, 0.02));
    EXPECT_TRUE(near(material_with("Kd 1 0 0\nmap_Ke ramp.png").emission, {1, 0, 0}));
    EXPECT_EQ(material_with("Ke 0 0 0\nmap_Ke white.png").emission, glm::vec3(0));
}

TEST_F(ObjWall, SomeProgramsMapsReplaceTheirColours) {
    EXPECT_EQ(colors_with("Kd 0.8 0.8 0.8\nmap_Kd ramp.png", old_blender), "ff0000 00ff00");
    EXPECT_EQ(colors_with("Kd 0.588\nmap_Kd ramp.png", "# 3ds Max Wavefront OBJ Exporter"), "ff0000 00ff00");
    EXPECT_EQ(colors_with("Kd 0.00 0.00 0.00\nmap_Kd ramp.png"), "ff0000 00ff00");
    EXPECT_TRUE(near(material_with("Kd 1 0 0\nKe 0 0 0\nmap_Ke ramp.png", old_blender).emission, {1, 0, 0}));
    EXPECT_EQ(colors(read(blender + "\nnewmtl m\nKd 1 0 0\nmap_Kd missing.png")), "ff0000 ff0000");
}

TEST_F(ObjWall, BlendersMetalAndGlassAreRead) {
    const std::string gold = "Ns 640\nKa 1 1 1\nKd 1 0.8 0.3\nillum 3";
    EXPECT_EQ(material_with(gold, blender).metallic, 1);
    EXPECT_NEAR(material_with(gold, blender).roughness, 0.2, 1e-6);
    EXPECT_EQ(material_with(gold).metallic, 0);
    EXPECT_EQ(material_with("Ka 1 1 1\nillum 2", blender).metallic, 0);
    EXPECT_NEAR(material_with("d 1\nPr 0\nTf 0.8 0.8 0.8", blender).transmission, 0.8, 1e-6);
    EXPECT_EQ(material_with("d 1\nPr 0\nTf 1 1 1").opacity, Opacity::opaque);
    EXPECT_EQ(material_with("map_Pm -imfchan g ramp.png", "", 0).metallic, 0);
    EXPECT_EQ(material_with("map_Pm -imfchan g ramp.png", "", 1).metallic, 1);
}

TEST_F(ObjWall, ClearTexelsAreHoles) {
    EXPECT_EQ(colors_with("map_Kd leaf.png"), "- 002800");
    EXPECT_EQ(colors_with("map_Kd leaf.png\nmap_d leaf.png"), "- 002800");
    EXPECT_EQ(colors_with("map_Kd ramp.png\nmap_d ramp.png"), "ff0000 00ff00");
    EXPECT_EQ(colors(read("newmtl m\nmap_Kd leaf.png", "mtllib a.mtl\nusemtl m\n", "f 1 2 3 4")),
              "000000 000000");
    folder.write("unused.png", png(1, 1, 8, {9, 9, 9, 0}));
    EXPECT_EQ(colors_with("map_Kd unused.png"), "090909 090909");
    folder.write("pane.png", png(1, 1, 8, {255, 0, 0, 102}));
    EXPECT_NEAR(material_with("map_Kd pane.png\nmap_d pane.png").transmission, 0.6, 0.01);
    EXPECT_EQ(material_with("map_Kd pane.png").opacity, Opacity::translucent);
}

TEST_F(ObjWall, AMaskIsItsAlphaItsBrightnessOrANamedChannel) {
    EXPECT_EQ(colors_with("Kd 1\nmap_d leaf.png"), "- ffffff");
    EXPECT_EQ(colors_with("map_Kd white.png\nmap_d -imfchan m leaf.png"), "- ffffff");
    EXPECT_EQ(colors_with("Kd 1\nmap_d ramp.png"), "- ffffff");
    EXPECT_EQ(colors_with("Kd 1\nmap_d -imfchan r ramp.png"), "ffffff -");
    EXPECT_EQ(colors_with("Kd 1\nmap_d -mm 1 -1 leaf.png"), "ffffff -");
    EXPECT_EQ(material_with("d 0\nmap_d leaf.png", "", 1).opacity, Opacity::opaque);
}

TEST_F(ObjWall, MapOptionsComeBeforeOrAfterAName) {
    folder.write("2 ramp #1.png", folder.read("ramp.png"));
    folder.write("-ramp.png", folder.read("ramp.png"));
    for (const char* const rest :
         {"-blendu on -clamp off -bm 1 -texres 64 -t 0 0 0 2 ramp #1.png", "-ramp.png",
          "-cc on 2 ramp #1.png # A comment", "\"2 ramp #1.png\"", "ramp.png#x"})
        EXPECT_EQ(colors_with(std::string("map_Kd ") + rest), "ff0000 00ff00");
    EXPECT_EQ(colors_with("map_Kd -o 0.5 ramp.png"), "00ff00 ff0000");
    EXPECT_EQ(colors_with("map_Kd ramp.png -o 0.5 0"), "00ff00 ff0000");
    EXPECT_EQ(colors_with("map_Kd -clamp on -o 0.5 \\\nramp.png"), "00ff00 00ff00");
    EXPECT_EQ(colors_with("map_Kd -mm 0.2 0.4 ramp.png"), "993333 339933");
}

TEST_F(ObjWall, CommentsEndAnyLineButNumberedNamesStay) {
    const std::string library =
        "newmtl m # Red\nKd 1 0 0#red\nd 1 # Solid\nnewmtl Material #2\nKd 0 1 0\nnewmtl Material #3\nKd 0 0 "
        "1";
    EXPECT_EQ(colors(read(library, "mtllib a.mtl # Paints\nusemtl m\n")), "ff0000 ff0000");
    EXPECT_EQ(colors(read(library, "mtllib a.mtl\nusemtl Material #2 # Green\n")), "00ff00 00ff00");
}

TEST_F(ObjWall, ABadLineCostsOnlyItself) {
    const VoxelFile file = read("newmtl n\nNi nan\nnewmtl m\nKd 1 0 0\nbump ramp.png");
    EXPECT_EQ(colors(file), "ff0000 ff0000");
    EXPECT_EQ(file.warnings, std::vector<std::string>{"left out line 2 of 'a.mtl': 'nan' is not a number"});
    EXPECT_EQ(file.left_out, std::vector<std::string>{"bump, normal and displacement maps"});
}

TEST_F(ObjWall, TexturesAreFoundBesideTheirLibrary) {
    std::filesystem::create_directory(folder / "paints");
    folder.write("paints/b.mtl", "newmtl m\nmap_Kd white.png");
    folder.write("paints/white.png", folder.read("ramp.png"));
    EXPECT_EQ(colors(read("", "mtllib paints\\b.mtl\nusemtl m\n")), "ff0000 00ff00");
}

TEST_F(ObjWall, OnlyAVertexThatIsUsedMustBeFinite) {
    const std::string odd = "v nan -inf 0\nv 1.#QNAN0 -1.#IND00 -nan(ind)\nvt NaN nan # Unused\nv 1 2 3#x\n";
    const std::string start = "mtllib a.mtl\nusemtl m\n";
    EXPECT_EQ(colors(read("newmtl m\nKd 1 0 0", start, odd + "f 1/1 2/2 3/3 4/4")), "ff0000 ff0000");
    EXPECT_TRUE(fails_with(decode("v 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3"),
                           "line 4: a vertex has the coordinate nan"));
}

using ObjRoundTrip = Export;

TEST_F(ObjRoundTrip, KeepsEveryKindOfMaterial) {
    const glm::vec3 amber = to_linear({255, 160, 20});
    add({.name = "gold", .color = amber, .metallic = 0.75f, .roughness = 0.3f});
    add({.name = "lamp", .color = amber, .emission = {0.5f, 3, 7}});
    for (const auto& [transmission, ior] : {std::pair{0.3f, 1.33f}, {0.8f, 1.5f}, {1.0f, 2.42f}})
        add({.name = std::to_string(ior),
             .color = amber,
             .roughness = 0.1f,
             .opacity = Opacity::translucent,
             .transmission = transmission,
             .ior = ior});
    for (MaterialId id = 1; id <= 7; ++id) voxels.set({2 * id - 2, 0, 0}, id);
    must(write("a.obj"));
    const ModelSet back = good(read_voxel_file(folder / "a.obj", {.resolution = 13})).content;
    voxels.for_each_solid([&](VoxelPos p, MaterialId id) {
        const Material& before = content.materials[id];
        const Material& after = back.materials[back.models[0].get(p)];
        SCOPED_TRACE(before.name);
        EXPECT_EQ(hex_of(after), hex_of(before));
        EXPECT_EQ(after.opacity, before.opacity);
        EXPECT_TRUE(near(after.emission, before.emission, 1e-3));
        EXPECT_TRUE(near({after.metallic, after.roughness, 0}, {before.metallic, before.roughness, 0}));
        EXPECT_TRUE(near({after.transmission, after.ior, 0}, {before.transmission, before.ior, 0}));
    });
}

}  // namespace
}  // namespace karst::test
