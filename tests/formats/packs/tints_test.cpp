// The colours of biomes. The expected ones are from the game's biome definitions and the Minecraft wiki.
#include "formats/minecraft/blocks/biomes.h"
#include "karst/formats/schematic_file.h"
#include "packed_blocks.h"

namespace karst::test {
namespace {

using minecraft::BlockState;
using minecraft::TintKind;

TEST(BiomeTints, OldNumbersHaveNames) {
    const std::map<int, std::string_view> names{{-1, "plains"},
                                                {0, "ocean"},
                                                {6, "swamp"},
                                                {29, "dark_forest"},
                                                {50, "deep_frozen_ocean"},
                                                {51, "plains"},
                                                {127, "the_void"},
                                                {134, "swamp_hills"},
                                                {158, "snowy_taiga_mountains"},
                                                {169, "bamboo_jungle_hills"},
                                                {175, "lush_caves"},
                                                {999, "plains"}};
    for (const auto& [id, name] : names) EXPECT_EQ(minecraft::legacy_biome_name(id), name);
}

TEST(BiomeTints, WithoutAColormapTheColoursAreNearTheGames) {
    const std::map<std::string, glm::vec3> grass{
        {"plains", {0x91, 0xbd, 0x59}},           {"desert", {0xbf, 0xb7, 0x55}},
        {"jungle", {0x59, 0xc9, 0x3c}},           {"taiga", {0x86, 0xb7, 0x83}},
        {"snowy_tundra", {0x80, 0xb4, 0x97}},     {"forest", {0x79, 0xc0, 0x5a}},
        {"dark_forest", {0x50, 0x7a, 0x32}},      {"swamp_hills", {0x6a, 0x70, 0x39}},
        {"windswept_forest", {0x8a, 0xb6, 0x89}}, {"wooded_badlands", {0x90, 0x81, 0x4d}}};
    for (const auto& [biome, expected] : grass) {
        const Srgb8 color = minecraft::biome_color(biome, TintKind::grass);
        EXPECT_LT(glm::distance(glm::vec3(color.r, color.g, color.b), expected), 10) << biome;
    }
}

TEST(BiomeTints, AStateHasATintOnlyWhereItDiffersFromPlains) {
    PackedBlocks blocks;
    EXPECT_EQ(blocks.tinted("water", "desert"), "water");
    EXPECT_EQ(blocks.tinted("water[level=2]", "swamp"), "water[level=2,tint=617b64]");
    EXPECT_EQ(blocks.tinted("water[tint=617b64]", "river"), "water");
    EXPECT_EQ(blocks.tinted("water", "deep_lukewarm_ocean"), "water[tint=45adf2]");
    EXPECT_EQ(blocks.tinted("vine", "mod:misty_swamp"), "vine[tint=6a7039]");
    EXPECT_EQ(blocks.tinted("fern", "mod:nowhere"), "fern");
    EXPECT_EQ(blocks.tinted("fern", "desert"), blocks.tinted("fern", "savanna"));
    for (const char* const name :
         {"stone", "birch_leaves", "cherry_leaves", "grass_block[snowy=true]", "mod:pot[tint=red]"}) {
        EXPECT_FALSE(blocks.palette.takes_tint(BlockState::parse(name))) << name;
        EXPECT_EQ(blocks.tinted(name, "swamp"), name);
    }
}

TEST(BiomeTints, TheGrassOfAGrassBlockChangesAndItsSoilDoesNot) {
    PackedBlocks blocks;
    const auto seen = [&](const std::string& state, int row) {
        const Material material = blocks[state];
        return glm::vec3(blocks.picture(material.textures[0]).at(5, row)) * material.color;
    };
    const std::string dry = blocks.tinted("grass_block", "desert");
    EXPECT_GT(seen(dry, 0).r, 1.5f * seen("grass_block", 0).r);
    EXPECT_LT(glm::distance(seen(dry, 15), seen("grass_block", 15)), 1e-4f);
    EXPECT_EQ(blocks[dry].name, dry);
    EXPECT_EQ(blocks["oak_leaves[tint=6a7039]"].textures, blocks["oak_leaves"].textures);
    EXPECT_GT(blocks["water[tint=617b64]"].color.g, blocks["water[tint=617b64]"].color.b);
    EXPECT_EQ(blocks.warnings(), "");
}

PackBuilder tinted_pack() {
    PackBuilder pack = PackBuilder::game().texture("grey", plain_png({102, 102, 102, 255}));
    pack.texture("fringe",
                 drawn_png(16, 16, [](int, int y) { return Texel(255, 255, 255, y < 4 ? 255 : 0); }));
    pack.file("assets/minecraft/textures/colormap/grass.png",
              drawn_png(256, 256, [](int x, int y) { return Texel(x, y, 10, 255); }));
    pack.file("assets/minecraft/textures/colormap/foliage.png",
              drawn_png(256, 256, [](int x, int y) { return Texel(x, y, 20, 255); }));
    for (const char* const name : {"oak_leaves", "birch_leaves", "spruce_leaves", "cherry_leaves", "lily_pad",
                                   "redstone_wire", "melon_stem"})
        pack.shape(name, "grey", box_element("0,0,0", "16,16,16", R"(,"tintindex":0)"));
    return pack.cube("vine", "red")
        .block("grass_block", R"({"textures":{"all":"block/red","top":"block/grey","over":"block/fringe"},
        "elements":[)" + box_element("0,0,0", "16,16,16") +
                                  R"(,{"from":[0,0,0],"to":[16,16,16],
        "faces":{"up":{"texture":"#top","tintindex":0},"north":{"texture":"#over","tintindex":0}}}]})");
}

TEST(PackTints, AClimateIsLookedUpInTheColormap) {
    PackedBlocks blocks(tinted_pack());
    // Plains is at (50, 173), jungle at (12, 36), and a dark forest at (76, 112).
    EXPECT_EQ(hex_of(blocks["oak_leaves"]), "32ad14");
    EXPECT_EQ(blocks.tinted("oak_leaves", "beach"), "oak_leaves");
    EXPECT_EQ(blocks.tinted("oak_leaves", "jungle"), "oak_leaves[tint=0c2414]");
    EXPECT_EQ(blocks.tinted("grass_block", "dark_forest"), "grass_block[tint=3a520a]");
    EXPECT_EQ(hex_of(blocks["oak_leaves[tint=0c2414]"]), "0c2414");
    EXPECT_EQ(blocks.file.content.textures.size(), 1);
    EXPECT_FALSE(blocks.palette.takes_tint({"vine"}));
}

TEST(PackTints, OnlyTintedFacesAndOverlaysTakeTheColour) {
    PackedBlocks blocks(tinted_pack());
    const std::string state = "grass_block[tint=64c832]";
    EXPECT_EQ(blocks[state].shape, BlockShape::cube);
    EXPECT_EQ(blocks[state].opacity, Opacity::opaque);
    EXPECT_EQ(hex_of(blocks[state]), "ffffff");
    EXPECT_EQ(blocks.texel(state, Face::pos_y), Texel(40, 80, 20, 255));
    EXPECT_EQ(blocks.texel(state, Face::neg_z, 0, 3), Texel(100, 200, 50, 255));
    EXPECT_EQ(blocks.texel(state, Face::neg_z, 0, 4), red_texel);
}

TEST(PackTints, SomeBlocksHaveColoursOfTheirOwn) {
    PackedBlocks blocks(tinted_pack());
    const std::map<std::string, std::string> colors{
        {"birch_leaves", "80a755"},      {"spruce_leaves", "619961"},
        {"cherry_leaves", "ffffff"},     {"lily_pad", "208030"},
        {"redstone_wire", "4c0000"},     {"redstone_wire[power=14]", "f41b00"},
        {"melon_stem[age=0]", "00ff00"}, {"melon_stem[age=7]", "e0c71c"}};
    for (const auto& [state, color] : colors) EXPECT_EQ(hex_of(blocks[state]), color) << state;
}

TEST(BiomeTints, ASchematicHasTheBlocksWithoutTheirTints) {
    for (const std::vector<PackBuilder>& packs : {std::vector<PackBuilder>(), {tinted_pack()}}) {
        PackedBlocks blocks(packs);
        Volume voxels;
        int x = 0;
        for (const char* const state :
             {"oak_leaves[distance=1,tint=0c2414]", "water[tint=617b64]", "birch_leaves"})
            voxels.set({x++, 0, 0}, blocks.palette.id_of(BlockState::parse(state)));
        const ModelSet& set = blocks.file.content;
        ASSERT_TRUE(write_schematic(blocks.folder / "a.schem", voxels, set.materials, set.textures));
        EXPECT_EQ(
            names_of(good(read_voxel_file(blocks.folder / "a.schem")).content),
            (Cells{
                {{0, 0, 0}, "oak_leaves[distance=1]"}, {{1, 0, 0}, "water"}, {{2, 0, 0}, "birch_leaves"}}));
    }
}

}  // namespace
}  // namespace karst::test
