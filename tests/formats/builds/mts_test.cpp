// Schematics of Luanti.
#include "block_names.h"
#include "samples.h"

namespace karst::test {
namespace {

Material node_material(const std::string& name, int param2 = 0) {
    return good(decode(mts(4, {1, 1, 1}, {{name, param2}}))).content.materials[1];
}

/// The eighths that a shape fills: x fastest, then z, then y, in Karst's frame.
std::string eighths(const Material& material) {
    std::string found;
    for (int i = 0; i < 8; ++i) {
        const glm::vec3 p = glm::vec3(i & 1, i >> 2, i >> 1 & 1) / 2.0f + 0.25f;
        const auto holds = [&](const ShapeBox& box) {
            return box.min.x < p.x && box.min.y < p.y && box.min.z < p.z && p.x < box.max.x &&
                   p.y < box.max.y && p.z < box.max.z;
        };
        found += std::ranges::any_of(material.boxes, holds) ? '#' : '.';
    }
    return found;
}

TEST(Mts, EveryVersionIsReadWithZReversed) {
    for (int version = 1; version <= 4; ++version) {
        const VoxelFile file = good(decode(mts(version, {2, 2, 2},
                                               {{"air"},
                                                {"default:stone"},
                                                {"default:sand"},
                                                {"ignore"},
                                                {"default:clay"},
                                                {"air"},
                                                {"air"},
                                                {"air"}})));
        EXPECT_EQ(
            names_of(file.content),
            (Cells{{{1, 0, 1}, "default:stone"}, {{0, 1, 1}, "default:sand"}, {{0, 0, 0}, "default:clay"}}));
        EXPECT_EQ(file.warnings, BlockNames());
        EXPECT_EQ(file.block_types, 3);
    }
}

TEST(Mts, OnlyNodesWithNoChanceAreLeftOut) {
    const auto count = [](int version, int param1) {
        return block_names(mts(version, {1, 1, 1}, {{"default:stone", 0, param1}})).size();
    };
    EXPECT_EQ(count(1, 0), 1);
    EXPECT_EQ(count(2, 0), 0);
    EXPECT_EQ(count(3, 128), 1);
    EXPECT_EQ(count(4, 128), 0);
    EXPECT_EQ(count(4, 1), 1);
    const VoxelFile file = good(
        decode(mts(4, {1, 3, 1}, {{"default:stone"}, {"default:sand"}, {"default:clay"}}, {127, 0, 60})));
    EXPECT_EQ(names_of(file.content), (Cells{{{0, 0, 0}, "default:stone"}, {{0, 1, 0}, "default:clay"}}));
    EXPECT_EQ(file.left_out, BlockNames{"the chances of nodes that the game places only at times (1)"});
}

TEST(Mts, Param2TurnsNodes) {
    // Unturned stairs rise towards Luanti's +Z, which is Karst's -Z.
    EXPECT_EQ(eighths(node_material("stairs:stair_wood", 0)), "######..");
    EXPECT_EQ(eighths(node_material("stairs:stair_wood", 1)), "####.#.#");
    EXPECT_EQ(eighths(node_material("mcl_stairs:stair_cobble", 21)), "#.#.####");
    EXPECT_EQ(eighths(node_material("stairs:stair_outer_wood", 0)), "#####...");
    EXPECT_EQ(eighths(node_material("stairs:stair_outer_wood", 20)), ".#..####");
    EXPECT_EQ(eighths(node_material("stairs:slab_stone", 22)), "....####");
    // With its top towards +X, a slab lies against -X. With 5, stairs have their top to +Z and their back to
    // +X.
    EXPECT_EQ(eighths(node_material("stairs:slab_stone", 12)), "#.#.#.#.");
    EXPECT_EQ(eighths(node_material("stairs:stair_wood", 5)), ".###.###");
    EXPECT_EQ(node_material("default:tree", 12).name, "default:tree[axis=x]");
    EXPECT_EQ(node_material("default:torch_wall", 4).name, "default:torch_wall[facing=south]");
    EXPECT_EQ(block_names(mts(4, {1, 2, 1}, {{"doors:door_steel_a", 1}, {"doors:hidden", 0}}))[1],
              "doors:door_steel_a[facing=east,half=upper,hinge=left,open=false]");
}

TEST(Mts, NodesLookLikeWhatTheyAre) {
    EXPECT_EQ(node_material("default:water_source").state, MatterState::liquid);
    EXPECT_EQ(node_material("mcl_core:glass_red").opacity, Opacity::translucent);
    EXPECT_GT(node_material("default:meselamp").emission.r, 1);
    const Material wool = node_material("wool:blue");
    EXPECT_GT(wool.color.b, 2 * wool.color.r);
    const VoxelFile file = good(decode(mts(4, {3, 1, 1}, {{"mod:a", 0}, {"mod:a", 1}, {"mod:b"}})));
    EXPECT_EQ(file.warnings, BlockNames{"unknown blocks got a colour from their name: mod:a, mod:b"});
    EXPECT_EQ(file.block_types, 2);
}

TEST(Mts, RefusesWhatIsBrokenOrTooLarge) {
    EXPECT_TRUE(fails_with(decode(mts(5, {1, 1, 1}, {{"air"}})), "version 5"));
    EXPECT_TRUE(fails_with(decode(mts(2, {60000, 60000, 60000}, {{"air"}})), "fewer nodes than its size"));
    EXPECT_TRUE(fails_with(decode(mts(2, {2, 1, 1}, {{"air"}})), "holds 4 bytes, and should hold 8"));
    EXPECT_TRUE(fails_with(decode(mts(2, {600, 600, 600}, {{"air"}}) + std::string(1 << 20, '\0')),
                           "more than 512 MiB"));
    std::string nameless = mts(2, {1, 1, 1}, {{"air"}});
    nameless.replace(12, 7, big_endian(0, 2));
    EXPECT_TRUE(fails_with(decode(nameless), "no such entry"));
    expect_every_cut_refused(mts_samples());
}

}  // namespace
}  // namespace karst::test
