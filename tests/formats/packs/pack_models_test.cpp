// Block states, models and textures. The corners and pixels are worked out by hand from the rules on the
// Minecraft wiki's pages "Model" and "Blockstates definition".
#include <numbers>

#include "packed_blocks.h"

namespace karst::test {
namespace {

void expect_edges(const ShapeFace& face, glm::vec3 corner, glm::vec3 across, glm::vec3 up) {
    EXPECT_LT(glm::distance(face.corner, corner), 1e-4f);
    EXPECT_LT(glm::distance(face.across, across), 1e-4f);
    EXPECT_LT(glm::distance(face.up, up), 1e-4f);
}

void expect_uvs(const ShapeFace& face, glm::vec2 corner, glm::vec2 across, glm::vec2 up) {
    EXPECT_EQ(face.uv * 16.0f, corner);
    EXPECT_EQ(face.uv_across * 16.0f, across);
    EXPECT_EQ(face.uv_up * 16.0f, up);
}

ShapeFace only_face(const std::string& element, const std::string& use = "") {
    const Material material = PackedBlocks(PackBuilder::game().shape("stone", "grid", element, use))["stone"];
    EXPECT_EQ(material.faces.size(), 1);
    return material.faces.at(0);
}

std::string cross_elements(const std::string& more = "") {
    const std::string turn = R"("rotation":{"origin":[8,8,8],"axis":"y","angle":45,"rescale":true})";
    const std::string face = R"({"uv":[0,0,16,16],"texture":"#all")" + more + "}";
    return fmt::format(R"({{"from":[0.8,0,8],"to":[15.2,16,8],{0},"faces":{{"north":{1},"south":{1}}}}},)"
                       R"({{"from":[8,0,0.8],"to":[8,16,15.2],{0},"faces":{{"west":{1},"east":{1}}}}})",
                       turn, face);
}

std::string holed_png() {
    return drawn_png(16, 16, [](int, int y) { return y < 4 ? Texel(0) : red_texel; });
}

TEST(PackModels, ACubeHasItsTextureOnEachSideAndSharesIt) {
    PackedBlocks blocks(PackBuilder::game().cube("stone", "grid").cube("glowstone", "grid"));
    EXPECT_EQ(blocks["stone"].shape, BlockShape::cube);
    EXPECT_EQ(blocks["stone"].opacity, Opacity::opaque);
    EXPECT_EQ(blocks["stone"].color, glm::vec3(1));
    for (int face = 0; face < 6; ++face)
        EXPECT_EQ(blocks.texel("stone", static_cast<Face>(face), 3, 9), grid_texel(3, 9));
    EXPECT_EQ(blocks["glowstone"].emission, table_material("glowstone").emission);
    EXPECT_EQ(blocks.file.content.textures.size(), 1);
    EXPECT_EQ(blocks.warnings(), "");
}

TEST(PackModels, AnEmitterShowsItsTextureAsBrightlyAsItShines) {
    PackedBlocks blocks(
        PackBuilder::game().cube("stone", "grid").cube("glowstone", "grid").cube("brown_mushroom", "grid"));
    EXPECT_EQ(blocks["stone"].texture_glow, 0);
    EXPECT_GT(blocks["brown_mushroom"].texture_glow, 0);
    EXPECT_LT(blocks["brown_mushroom"].texture_glow, blocks["glowstone"].texture_glow / 5);
    EXPECT_EQ(table_material("glowstone").texture_glow, 0);
}

TEST(PackModels, AStateTurnsItsModelClockwise) {
    const std::string marked =
        R"({"parent":"block/cube_all","textures":{"all":"block/grid","a":"block/red","b":"block/blue"},
        "elements":[)" +
        box_element("0,0,0", "16,16,16") + R"(,{"from":[0,0,0],"to":[16,16,16],
        "faces":{"north":{"texture":"#a"},"up":{"texture":"#b"}}}]})";
    struct Case {
        std::string use;
        Face north, top;
    };
    for (const auto& [use, north, top] : {Case{R"(,"y":90)", Face::pos_x, Face::pos_y},
                                          {R"(,"y":-90)", Face::neg_x, Face::pos_y},
                                          {R"(,"x":90)", Face::neg_y, Face::neg_z},
                                          {R"(,"z":90)", Face::neg_z, Face::pos_x},
                                          {R"(,"x":90,"y":90)", Face::neg_y, Face::pos_x},
                                          {R"(,"y":90,"z":90)", Face::neg_y, Face::pos_x}}) {
        PackedBlocks blocks(PackBuilder::game().block("stone", marked, use));
        EXPECT_EQ(blocks.texel("stone", north), red_texel) << use;
        EXPECT_EQ(blocks.texel("stone", top), blue_texel) << use;
    }
}

TEST(PackModels, TexturesTurnWithTheModelUnlessTheyAreLocked) {
    PackedBlocks blocks(PackBuilder::game()
                            .cube("stone", "grid", R"(,"y":90)")
                            .cube("dirt", "grid", R"(,"x":270,"y":90,"uvlock":true)")
                            .shape("sand", "grid", box_element("0,0,0", "16,16,16", R"(,"rotation":90)"))
                            .shape("clay", "grid", box_element("0,0,0", "16,16,16", R"(,"uv":[12,4,4,8])")));
    // The north-west corner of the top is now the north-east one.
    EXPECT_EQ(blocks.texel("stone", Face::pos_y, 15, 0), grid_texel(0, 0));
    EXPECT_EQ(blocks.texel("stone", Face::pos_y, 15, 15), grid_texel(15, 0));
    EXPECT_EQ(blocks.texel("stone", Face::pos_x, 2, 5), grid_texel(2, 5));
    for (int face = 0; face < 6; ++face)
        EXPECT_EQ(blocks.texel("dirt", static_cast<Face>(face), 2, 5), grid_texel(2, 5));
    EXPECT_EQ(blocks.texel("sand", Face::pos_z, 0, 0), grid_texel(0, 15));
    EXPECT_EQ(blocks.texel("sand", Face::pos_z, 15, 0), grid_texel(0, 0));
    EXPECT_EQ(blocks.texel("clay", Face::pos_z, 0, 0), grid_texel(11, 4));
    EXPECT_EQ(blocks.texel("clay", Face::pos_z, 7, 3), grid_texel(4, 7));
}

TEST(PackModels, ElementsTurnAboutTheirOrigin) {
    const std::string plane =
        R"({"from":[4,6,8],"to":[12,10,8],"faces":{"south":{"texture":"#all"}},"rotation":)";
    const float cosine = std::cos(std::numbers::pi_v<float> / 8);
    const float sine = std::sin(std::numbers::pi_v<float> / 8);
    const ShapeFace turned = only_face(plane + R"({"origin":[8,8,8],"axis":"y","angle":22.5}})");
    expect_edges(turned, {0.5f - cosine / 4, 0.375f, 0.5f + sine / 4}, {cosine / 2, 0, -sine / 2},
                 {0, 0.25f, 0});
    expect_uvs(turned, {4, 10}, {8, 0}, {0, -4});
    expect_edges(only_face(plane + R"({"origin":[4,0,8],"axis":"y","angle":22.5,"rescale":true}})"),
                 {0.25f, 0.375f, 0.5f}, {0.5f, 0, -sine / cosine / 2}, {0, 0.25f, 0});
    expect_edges(only_face(plane + R"({"origin":[8,8,8],"x":90,"y":90}})"), {0.375f, 0.5f, 0.75f},
                 {0, 0, -0.5f}, {0.25f, 0, 0});
}

TEST(PackModels, FacesCarryTheirOwnPartOfTheTexture) {
    const std::string lid = R"({"from":[2,0,4],"to":[6,3,12],"faces":{"up":{"texture":"all")";
    const ShapeFace plain = only_face(lid + "}}}");
    expect_edges(plain, {0.125f, 0.1875f, 0.75f}, {0.25f, 0, 0}, {0, 0, -0.5f});
    expect_uvs(plain, {2, 12}, {4, 0}, {0, -8});
    expect_uvs(only_face(lid + R"(,"uv":[1,2,5,9],"rotation":90}}})"), {5, 9}, {0, -7}, {-4, 0});
    const ShapeFace locked = only_face(lid + "}}}", R"(,"y":90,"uvlock":true)");
    expect_edges(locked, {0.25f, 0.1875f, 0.125f}, {0, 0, 0.25f}, {0.5f, 0, 0});
    expect_uvs(locked, {4, 2}, {0, 4}, {8, 0});
    // An element that is inside out is seen from within.
    const ShapeFace inner =
        only_face(R"({"from":[15,1,1],"to":[1,15,15],"faces":{"north":{"texture":"#all"}}})");
    EXPECT_GT(glm::cross(inner.across, inner.up).z, 0);
}

TEST(PackModels, BoxesAreUsedOnlyWhereTheyShowTheModelExactly) {
    const std::string slab = box_element("0,0,0", "16,8,16");
    const std::string step =
        R"({"from":[8,8,0],"to":[16,16,16],"faces":{"up":{"texture":"#all"},"north":{"texture":"#all"},
        "south":{"texture":"#all"},"east":{"texture":"#all"})";
    PackedBlocks blocks(PackBuilder::game()
                            .shape("oak_stairs", "grid",
                                   slab + ',' + step + R"(,"west":{"texture":"#all"}}})",
                                   R"(,"y":90,"uvlock":true)")
                            .shape("birch_stairs", "grid",
                                   slab + ',' + step + R"(,"west":{"texture":"#all","rotation":180}}})")
                            .shape("stone_stairs", "grid", slab + ',' + step + "}}"));
    const Material exact = blocks["oak_stairs"];
    EXPECT_EQ(exact.boxes, (std::vector<ShapeBox>{{{0, 0, 0}, {1, 0.5f, 1}}, {{0, 0.5f, 0.5f}, {1, 1, 1}}}));
    EXPECT_TRUE(exact.faces.empty());
    EXPECT_EQ(blocks["birch_stairs"].faces.size(), 11);
    EXPECT_EQ(blocks["stone_stairs"].faces.size(), 10);
    EXPECT_EQ(blocks["stone_stairs"].boxes, table_material("stone_stairs").boxes);
    EXPECT_EQ(blocks.texel("stone_stairs", Face::neg_x, 1, 2), grid_texel(1, 2));
    EXPECT_EQ(blocks.file.content.textures.size(), 1);
}

TEST(PackModels, SixPlanesAroundTheVoxelAreACube) {
    const std::string plane = R"({"from":[0,0,0],"to":[16,16,0],"faces":{"north":{"texture":"#all"}}})";
    std::string parts;
    for (const char* const turn : {R"("y":0)", R"("y":90)", R"("y":180)", R"("y":270)", R"("x":90)"})
        parts += fmt::format(R"({{"apply":{{"model":"block/a",{}}}}},)", turn);
    parts += R"({"when":{"up":"true"},"apply":{"model":"block/a","x":270}})";
    PackedBlocks blocks(PackBuilder::game()
                            .shape("a", "red", plane)
                            .states("mushroom_stem", R"({"multipart":[)" + parts + "]}"));
    EXPECT_EQ(blocks["mushroom_stem"].shape, BlockShape::cube);
    EXPECT_EQ(blocks["mushroom_stem[up=false]"].faces.size(), 5);
}

TEST(PackModels, APlainCrossIsACrossUnlessItCollides) {
    PackBuilder pack = PackBuilder::game().texture("holed", holed_png());
    pack.shape("poppy", "holed", cross_elements()).shape("amethyst_cluster", "holed", cross_elements());
    pack.shape("allium", "holed", cross_elements(), R"(,"x":180)");
    PackedBlocks blocks(pack);
    EXPECT_EQ(blocks["poppy"].shape, BlockShape::cross);
    EXPECT_EQ(blocks["poppy"].opacity, Opacity::cut_out);
    EXPECT_EQ(blocks.texel("poppy", Face::pos_z, 0, 3).a, 0);
    EXPECT_EQ(blocks["amethyst_cluster"].faces.size(), 4);
    const Material hanging = blocks["allium"];
    EXPECT_EQ(hanging.faces.size(), 4);
    EXPECT_EQ(hanging.state, MatterState::passable);
    for (const auto& [low, high] : hanging.boxes) EXPECT_LT((high.x - low.x) * (high.z - low.z), 0.02f);
}

TEST(PackModels, AlphaDecidesTheOpacity) {
    PackBuilder pack =
        PackBuilder::game().texture("holed", holed_png()).texture("misty", plain_png({100, 150, 200, 102}));
    pack.cube("glass", "holed")
        .cube("oak_leaves", "holed")
        .cube("ice", "red")
        .cube("stone", "misty")
        .cube("blue_stained_glass", "misty");
    PackedBlocks blocks(
        pack.shape("oak_slab", "holed", box_element("0,0,0", "16,8,16", R"(,"uv":[0,4,16,16])")));
    EXPECT_EQ(blocks["glass"].opacity, Opacity::cut_out);
    EXPECT_TRUE(blocks["glass"].hides_own_faces);
    EXPECT_FALSE(blocks["oak_leaves"].hides_own_faces);
    EXPECT_EQ(blocks["ice"].opacity, Opacity::opaque);
    EXPECT_EQ(blocks["stone"].opacity, Opacity::translucent);
    EXPECT_NEAR(blocks["stone"].transmission, 0.6f, 1e-3f);
    EXPECT_EQ(hex_of(blocks["blue_stained_glass"]), "6496c8");
    EXPECT_EQ(blocks["blue_stained_glass"].ior, 1.5f);
    // No face shows the holes, and coarse levels do not either.
    EXPECT_EQ(blocks["oak_slab"].opacity, Opacity::opaque);
    EXPECT_EQ(blocks.texel("oak_slab"), red_texel);
}

TEST(PackModels, TheClearPixelsOfGlassDoNotBecomeBlack) {
    const std::string glass =
        drawn_png(16, 16, [](int, int y) { return y < 4 ? Texel(0) : Texel(9, 9, 200, 99); });
    PackedBlocks blocks(PackBuilder::game().texture("glass", glass).cube("ice", "glass"));
    EXPECT_EQ(blocks["ice"].opacity, Opacity::translucent);
    EXPECT_EQ(blocks.texel("ice", Face::pos_y, 0, 3).a, 0);
    EXPECT_EQ(blocks.texel("ice", Face::pos_y, 0, 4), Texel(255));
}

TEST(PackModels, AnAnimationShowsItsFirstFrameAndALargeTextureShrinks) {
    const std::string strip = drawn_png(4, 12, [](int, int y) { return grid_texel(0, y); });
    PackBuilder pack = PackBuilder::game();
    for (const char* const name : {"stone", "dirt", "sand"}) pack.cube(name, name).texture(name, strip);
    pack.file("assets/minecraft/textures/block/stone.png.mcmeta", R"({"animation":{}})");
    pack.file("assets/minecraft/textures/block/dirt.png.mcmeta",
              R"({"animation":{"height":2,"frames":[{"index":3},0]}})");
    pack.file("assets/minecraft/textures/block/sand.png.mcmeta", R"({"animation":{}})");
    pack.cube("clay", "wide").texture("wide", drawn_png(1024, 2, [](int x, int) {
                                          return x % 2 == 0 ? red_texel : blue_texel;
                                      }));
    PackedBlocks blocks({pack, PackBuilder().texture("sand", strip)});
    EXPECT_EQ(blocks.picture(blocks["stone"].textures[0]).height(), 4);
    EXPECT_EQ(blocks.texel("dirt", Face::pos_y, 0, 1), grid_texel(0, 7));
    EXPECT_EQ(blocks.picture(blocks["sand"].textures[0]).height(), 12);
    EXPECT_EQ(blocks.picture(blocks["clay"].textures[0]).width(), 512);
    EXPECT_EQ(blocks.texel("clay"), Texel(100, 0, 100, 255));
}

TEST(PackModels, VariablesAreLookedUpFromTheChildOn) {
    PackBuilder pack = PackBuilder::game();
    pack.model("middle", R"({"parent":"block/cube_all","textures":{"all":"#side","side":"block/red"}})");
    pack.block(
        "stone",
        R"({"parent":"block/middle","textures":{"side":{"sprite":"block/blue","force_translucent":true}}})");
    PackedBlocks blocks(pack.block("dirt", R"({"parent":"block/middle"})"));
    EXPECT_EQ(blocks.texel("stone"), blue_texel);
    EXPECT_EQ(blocks.texel("dirt"), red_texel);
}

TEST(PackStates, AVariantIsChosenByItsPropertiesAndWeight) {
    PackedBlocks blocks(
        PackBuilder::game().cube("a", "red").cube("b", "blue").states("mod:lamp", R"({"variants":{
        "lit=true,size=1":{"model":"block/a"}, "lit=true,size=2":{"model":"block/b"},
        "lit=false":[{"model":"block/a","weight":2},{"model":"block/b","weight":3},{"model":"block/a"}]}})"));
    EXPECT_EQ(blocks.texel("mod:lamp[lit=true,size=1,waterlogged=true]"), red_texel);
    EXPECT_EQ(blocks.texel("mod:lamp[lit=true,size=2]"), blue_texel);
    EXPECT_EQ(blocks.texel("mod:lamp"), blue_texel);
    EXPECT_EQ(blocks.warnings(), "");
    EXPECT_EQ(blocks.texel("mod:lamp[lit=true,size=3]"), table_texel);
    EXPECT_TRUE(says(blocks.warnings(), "no variant fits 'mod:lamp[lit=true,size=3]'"));
}

TEST(PackStates, PartsAreAddedWhereTheirConditionsHold) {
    PackBuilder pack = PackBuilder::game();
    for (int i = 0; i < 5; ++i)
        pack.shape(fmt::format("p{}", i), "grid",
                   box_element(fmt::format("{},0,0", 2 * i), fmt::format("{},1,1", 2 * i + 1)));
    PackedBlocks blocks(pack.states("mod:pipe", R"({"multipart":[{"apply":{"model":"block/p0"}},
        {"when":{"a":"x|y","b":true},"apply":{"model":"block/p1"}},
        {"when":{"OR":[{"a":"z"},{"n":2}]},"apply":[{"model":"block/p2"}]},
        {"when":{"AND":[{"b":"true"},{"OR":[{"a":"y"},{"a":"z"}]}]},"apply":{"model":"block/p3"}},
        {"when":{"a":"!x|z"},"apply":{"model":"block/p4"}}]})"));
    const auto parts = [&](const std::string& properties) {
        std::string numbers;
        for (const ShapeBox& box : blocks["mod:pipe" + properties].boxes)
            numbers += std::to_string(std::lround(box.min.x * 8));
        return numbers;
    };
    EXPECT_EQ(parts("[a=x,b=false,n=1]"), "0");
    EXPECT_EQ(parts("[a=x,b=true,n=2]"), "012");
    EXPECT_EQ(parts("[a=y,b=true,n=1]"), "0134");
    EXPECT_EQ(parts("[a=z]"), "02");
}

TEST(PackStates, AnOlderJarServesTodaysNames) {
    PackBuilder pack = PackBuilder::game()
                           .cube("grass", "red")
                           .cube("grass_path", "red")
                           .cube("chain", "red")
                           .cube("a", "blue");
    pack.states("cauldron",
                R"({"variants":{"level=0":{"model":"block/grass"},"level=2":{"model":"block/a"}}})");
    PackedBlocks blocks(
        pack.states("brick_wall", R"({"multipart":[{"when":{"east":"true"},"apply":{"model":"block/a"}}]})"));
    for (const char* const name : {"short_grass", "dirt_path", "iron_chain", "cauldron"})
        EXPECT_EQ(blocks.texel(name), red_texel) << name;
    EXPECT_EQ(blocks.texel("water_cauldron[level=2]"), blue_texel);
    EXPECT_EQ(blocks.texel("brick_wall[east=tall]"), blue_texel);
}

TEST(PackStates, WhatTheGameDrawsInCodeKeepsTheTablesLook) {
    PackBuilder pack = PackBuilder::game().cube("water", "red").cube("bell", "red");
    pack.block("chest", R"({"textures":{"particle":"block/red"}})")
        .block("red_bed", R"({"parent":"builtin/entity"})");
    PackedBlocks blocks(pack);
    for (const char* const name : {"water", "bell", "chest", "red_bed"})
        EXPECT_EQ(blocks[name], table_material(name)) << name;
    EXPECT_EQ(blocks.warnings(), "");
}

TEST(PackStates, AModHasItsOwnFolder) {
    PackBuilder mod;
    mod.states("mod:ore", R"({"variants":{"":{"model":"mod:block/ore"}}})")
        .texture("mod:red", plain_png({1, 2, 3, 255}));
    mod.model("mod:ore", R"({"parent":"block/cube_all","textures":{"all":"mod:block/red"}})");
    PackedBlocks blocks({PackBuilder::game(), mod});
    EXPECT_EQ(blocks.texel("mod:ore"), Texel(1, 2, 3, 255));
    EXPECT_EQ(blocks.texel("other:thing"), table_texel);
    EXPECT_EQ(blocks.warnings(), "unknown blocks got a colour from their name: other:thing\n");
    EXPECT_EQ(blocks.warnings(), "");
    EXPECT_EQ(blocks.palette.block_types(), 2);
}

TEST(PackStates, TexturesAloneServeCubesAndCrossesWithAWarning) {
    PackBuilder pack;
    pack.texture("oak_log", plain_png(red_texel))
        .texture("oak_log_top", plain_png(blue_texel))
        .texture("poppy", holed_png());
    PackedBlocks blocks(pack.texture("torch", holed_png()));
    EXPECT_EQ(blocks.texel("oak_log[axis=x]", Face::pos_x), blue_texel);
    EXPECT_EQ(blocks.texel("oak_log[axis=x]", Face::pos_y), red_texel);
    EXPECT_EQ(blocks["poppy"].shape, BlockShape::cross);
    EXPECT_EQ(blocks.texel("poppy", Face::pos_z, 0, 9), red_texel);
    EXPECT_EQ(blocks["torch"], table_material("torch"));
    const std::vector<std::string> warnings = blocks.palette.take_warnings();
    ASSERT_EQ(warnings.size(), 1);
    EXPECT_TRUE(says(warnings[0], "name the game's jar as the first pack"));
}

}  // namespace
}  // namespace karst::test
