#include <glm/vector_relational.hpp>
#include <numeric>

#include "support/file_builders.h"
#include "support/scratch_folder.h"
#include "support/voxel_files.h"

namespace karst::test {
namespace {

using Names = std::vector<std::string>;

Material material_of(const std::string& state, const ReadOptions& options = {}) {
    return good(decode(sponge_schematic(2, {1, 1, 1}, {state}), options)).content.materials[1];
}

bool fills(const Material& material, glm::vec3 point) {
    return material.shape == BlockShape::cube ||
           std::ranges::any_of(material.boxes, [&](const ShapeBox& box) {
               return glm::all(glm::lessThan(box.min, point)) && glm::all(glm::lessThan(point, box.max));
           });
}

/// North-west, north-east, south-west and south-east, at a height.
std::string quarters(const Material& material, float y) {
    std::string found;
    for (const float z : {0.1f, 0.9f}) {
        for (const float x : {0.1f, 0.9f}) found += fills(material, {x, y, z}) ? '#' : '.';
    }
    return found;
}

TEST(Minecraft, EveryFormatGivesTheSameBlocks) {
    // Over 128 states need two bytes in a Sponge file, and 9 bits straddle Litematica's words.
    Random random(1);
    const Triple size{19, 5, 11};
    const Names empty{"minecraft:air", "cave_air", "minecraft:void_air", "minecraft:structure_void"};
    Names blocks;
    std::vector<std::pair<Triple, std::string>> listed;
    Cells expected;
    for (int i = 0; i < 19 * 5 * 11; ++i) {
        const VoxelPos p{i % 19, i / (19 * 11), i / 19 % 11};
        const int choice = random.integer(-100, 300);
        const std::string name = fmt::format("{}[n={}]", choice % 2 == 0 ? "stone" : "dirt", choice);
        blocks.push_back(choice < 0 ? empty[-choice % 4] : "minecraft:" + name);
        listed.emplace_back(Triple{p.x, p.y, p.z}, blocks.back());
        if (choice >= 0) expected[p] = name;
    }
    for (const std::string& bytes :
         {sponge_schematic(1, size, blocks), sponge_schematic(2, size, blocks),
          sponge_schematic(3, size, blocks), litematic({{"all", litematic_region({}, size, blocks)}}),
          structure(listed)}) {
        for (const std::string& form :
             {bytes, gzip(bytes), gzip(bytes.substr(0, 99)) + gzip(bytes.substr(99))}) {
            const VoxelFile file = good(decode(form));
            EXPECT_EQ(names_of(file.content), expected) << file.format;
            EXPECT_EQ(file.block_types, 2);
            EXPECT_EQ(file.warnings, Names());
        }
    }
}

TEST(Minecraft, ARegionOfNegativeSizeIsNotMirrored) {
    const VoxelFile file =
        good(decode(litematic({{"west", litematic_region({10, 0, 5}, {-2, 1, -1}, {"stone", "dirt"})},
                               {"east", litematic_region({20, -3, 0}, {1, 1, 1}, {"sand"})}})));
    EXPECT_EQ(names_of(file.content),
              (Cells{{{9, 0, 5}, "stone"}, {{10, 0, 5}, "dirt"}, {{20, -3, 0}, "sand"}}));
    EXPECT_EQ(file.content.nodes[0].name, "west");
}

TEST(Minecraft, SidesAreUnsigned) {
    Names blocks(40000, "minecraft:air");
    blocks.back() = "stone";
    EXPECT_EQ(names_of(good(decode(litematic({{"a", litematic_region({}, {40000, 1, 1}, blocks)}}))).content)
                  .size(),
              1);
    EXPECT_EQ(names_of(good(decode(sponge_schematic(2, {40000, 1, 1}, blocks))).content),
              (Cells{{{39999, 0, 0}, "stone"}}));
}

TEST(Minecraft, BlocksLookLikeWhatTheyAre) {
    EXPECT_EQ(material_of("glass").opacity, Opacity::translucent);
    EXPECT_EQ(material_of("water[level=0]").state, MatterState::liquid);
    EXPECT_GT(material_of("glowstone").emission.r, 1);
    EXPECT_GT(material_of("redstone_lamp[lit=true]").emission.r, 1);
    EXPECT_EQ(material_of("redstone_lamp[lit=false]").emission.r, 0);
    EXPECT_EQ(material_of("poppy").shape, BlockShape::cross);
    EXPECT_EQ(material_of("oak_leaves").opacity, Opacity::cut_out);
    EXPECT_EQ(quarters(material_of("oak_slab[type=bottom]"), 0.75f), "....");
    EXPECT_EQ(quarters(material_of("oak_slab[type=top]"), 0.75f), "####");
    EXPECT_EQ(material_of("oak_slab[type=double]").shape, BlockShape::cube);
    EXPECT_EQ(quarters(material_of("oak_stairs[facing=north]"), 0.75f), "##..");
    EXPECT_EQ(quarters(material_of("oak_stairs[facing=east,half=bottom]"), 0.75f), ".#.#");
    EXPECT_EQ(quarters(material_of("oak_stairs[facing=south,half=top]"), 0.25f), "..##");
    EXPECT_EQ(quarters(material_of("oak_stairs[facing=west,shape=outer_left]"), 0.75f), "..#.");
    EXPECT_EQ(quarters(material_of("oak_stairs[facing=east,shape=inner_right]"), 0.75f), ".###");
    EXPECT_EQ(quarters(material_of("oak_door[facing=east,open=false]"), 0.5f), "#.#.");
    const Material fence = material_of("oak_fence[east=true,west=false]");
    EXPECT_TRUE(fills(fence, {0.9f, 0.5f, 0.5f}));
    EXPECT_FALSE(fills(fence, {0.1f, 0.5f, 0.5f}));
    EXPECT_EQ(material_of("oak_log[axis=x]").textures[0], material_of("oak_log[axis=y]").textures[3]);
}

TEST(Minecraft, UnknownBlocksGetAColourAndOneWarning) {
    const VoxelFile file =
        good(decode(sponge_schematic(2, {4, 1, 1}, {"mod:a", "mod:a[x=1]", "nonsense", "stone"})));
    EXPECT_EQ(file.warnings, Names{"unknown blocks got a colour from their name: mod:a, nonsense"});
    const Cells colors = colors_of(file.content);
    EXPECT_EQ(colors.at({0, 0, 0}), colors.at({1, 0, 0}));
    EXPECT_NE(colors.at({0, 0, 0}), colors.at({2, 0, 0}));
}

TEST(Minecraft, AUsersTableOverridesAndNamesItsBadLine) {
    const ScratchFolder folder;
    const ReadOptions options{.blocks = folder / "mine.txt"};
    folder.write(
        "mine.txt",
        "\xEF\xBB\xBF# Mine\r\nminecraft:oak_*|mod:*  #102030 # Dark\r\n\t*[lit=yes/true] emit=2\r\n");
    EXPECT_EQ(hex_of(material_of("oak_slab", options)), "102030");
    EXPECT_EQ(material_of("oak_slab", options).shape, BlockShape::boxes);
    const VoxelFile lamp = good(decode(sponge_schematic(2, {1, 1, 1}, {"mod:lamp[lit=true]"}), options));
    EXPECT_EQ(lamp.content.materials[1].emission, lamp.content.materials[1].color * 2.0f);
    EXPECT_EQ(lamp.warnings, Names());
    folder.write("mine.txt", "barrier air");
    EXPECT_EQ(names_of(good(decode(sponge_schematic(2, {2, 1, 1}, {"barrier", "sand"}), options)).content),
              (Cells{{{1, 0, 0}, "sand"}}));
    for (const auto& [line, words] :
         std::map<std::string, std::string>{{"stone glow=1", "'glow=1' is not a setting"},
                                            {"stone metal=2", "metal is '2'"},
                                            {"stone", "a line is blocks"},
                                            {"a[b=c]|d[e=f] cube", "'a[b=c]|d[e=f]' must have one state"},
                                            {"stone box=1,2,3", "a box's corner"},
                                            {"stone #12", "'#12' is not a colour"},
                                            {"stone texture=x", "there is no texture"}}) {
        folder.write("mine.txt", "\n" + line);
        EXPECT_TRUE(
            fails_with(decode(sponge_schematic(2, {1, 1, 1}, {"stone"}), options), "mine.txt:2: " + words));
    }
}

Names legacy_names(Triple size, const std::vector<int>& ids, const std::vector<int>& data,
                   const Nbt::Members& more = {}) {
    Names names;
    for (const auto& [p, name] : names_of(good(decode(legacy_schematic(size, ids, data, more))).content))
        names.push_back(name);
    return names;
}

TEST(Minecraft, LegacyIdsHaveTheirVariants) {
    EXPECT_EQ(legacy_names({6, 1, 1}, {35, 17, 44, 50, 251, 218}, {14, 6, 12, 2, 11, 0}),
              (Names{"red_wool", "birch_log[axis=x]", "brick_slab[type=top]", "wall_torch[facing=west]",
                     "blue_concrete", "observer[facing=down,powered=false]"}));
    const Nbt::Members added{{"AddBlocks", Nbt::bytes({0x10})},
                             {"SchematicaMapping", Nbt::compound({{"mod:ore", Nbt::int16(257)}})}};
    EXPECT_EQ(legacy_names({2, 1, 1}, {1, 1}, {0, 0}, added), (Names{"mod:ore", "stone"}));
    EXPECT_EQ(legacy_names({2, 1, 1}, {1, 1}, {0, 0}, {added[0], {"WEOriginX", Nbt::int32(0)}}),
              (Names{"stone", "legacy:257"}));

    std::vector<int> all(253);
    std::iota(all.begin(), all.end(), 0);
    const VoxelFile file = good(decode(legacy_schematic({253, 1, 1}, all, std::vector<int>(253))));
    EXPECT_EQ(file.warnings, Names());
    EXPECT_EQ(file.block_types, 251);  // But for air and the structure void.
}

TEST(Minecraft, LegacyBlocksSeeTheirNeighbours) {
    EXPECT_EQ(legacy_names({3, 1, 1}, {1, 85, 31}, {0, 0, 1})[1],
              "oak_fence[east=false,north=false,south=false,west=true]");
    EXPECT_EQ(legacy_names({1, 2, 1}, {64, 64}, {5, 9}),
              (Names{"oak_door[facing=south,half=lower,hinge=right,open=true]",
                     "oak_door[facing=south,half=upper,hinge=right,open=true]"}));
    EXPECT_EQ(legacy_names({1, 2, 1}, {175, 175}, {4, 8})[1], "rose_bush[half=upper]");
    // The first faces east. Behind it is one that faces north, on its left.
    EXPECT_EQ(legacy_names({2, 1, 1}, {53, 53}, {0, 3})[0],
              "oak_stairs[facing=east,half=bottom,shape=outer_left]");
    EXPECT_EQ(legacy_names({2, 1, 1}, {53, 53}, {2, 0})[1],
              "oak_stairs[facing=east,half=bottom,shape=inner_right]");
}

TEST(Minecraft, RefusesWhatIsBrokenOrTooLarge) {
    EXPECT_TRUE(fails_with(decode(sponge_schematic(2, {60000, 60000, 60000}, {"stone"})),
                           "fewer blocks than its size"));
    EXPECT_TRUE(fails_with(decode(legacy_schematic({2, 1, 1}, {1}, {0})), "fewer blocks than its size"));
    EXPECT_TRUE(fails_with(decode(litematic({{"a", litematic_region({}, {99, 1, 1}, {"stone"})}})),
                           "the region 'a' has fewer"));
    EXPECT_TRUE(fails_with(decode(gzip(structure({})).substr(0, 30)), "cut short"));
    EXPECT_TRUE(fails_with(decode(gzip(std::string(1000, '\0'))), "not Minecraft's NBT"));
    EXPECT_TRUE(fails_with(decode(Nbt::compound({{"Data", Nbt::compound({})}}).file()), "level.dat"));
    Nbt deep = Nbt::list({});
    for (int depth = 0; depth < 600; ++depth) deep = Nbt::list({deep});
    EXPECT_TRUE(fails_with(decode(Nbt::compound({{"a", deep}}).file()), "nested more than 512 deep"));

    std::string bomb = gzip(Nbt::compound({{"Blocks", {7, big_endian(0x7FFFFFFF, 4)}}}).file());
    const std::string mebibyte = gzip(std::string(1 << 20, '\0'));
    for (int i = 0; i < 2000; ++i) bomb += mebibyte;
    EXPECT_TRUE(fails_with(decode(bomb), "unpacks to more than 512 MiB"));
}

TEST(Minecraft, FarBlocksCostLittleAndEntitiesAreMentioned) {
    const VoxelFile file =
        good(decode(structure({{{0, 0, 0}, "stone"}, {{100000, 100000, 100000}, "stone"}})));
    EXPECT_EQ(names_of(file.content).size(), 2);
    EXPECT_LT(file.content.flatten()->memory_bytes(), 10000);
    EXPECT_EQ(file.left_out, Names{"entities (1)"});
}

}  // namespace
}  // namespace karst::test
