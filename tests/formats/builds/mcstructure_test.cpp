// Structures of Bedrock Edition.
#include "block_names.h"
#include "samples.h"

namespace karst::test {
namespace {

using bedrock::block;

std::string java_name_of(const Nbt& state, const Nbt::Members& entity = {}) {
    return block_names(bedrock::Structure{{1, 1, 1}, {state}, {{0}}, {{0, entity}}}.file()).at(0);
}

TEST(Mcstructure, CellsRunAlongZThenYThenX) {
    bedrock::Structure made{
        {2, 2, 3},
        {block("air"), block("stone"), block("sand"), block("clay"), block("structure_void")},
        {{-1, 0, 1, 2, 0, 4, 3, 0, 0, 0, 0, -1}}};
    for (const int version : {1, 2}) {
        made.version = version;
        for (const std::string& bytes : {made.file(), gzip(made.file())}) {
            const VoxelFile file = good(decode(bytes));
            EXPECT_EQ(names_of(file.content),
                      (Cells{{{0, 0, 2}, "stone"}, {{0, 1, 0}, "sand"}, {{1, 0, 0}, "clay"}}));
            EXPECT_EQ(file.block_types, 3);
            EXPECT_EQ(file.left_out, BlockNames());
        }
    }
}

TEST(Mcstructure, BlocksGetJavasNamesAndStates) {
    using bedrock::byte;
    using bedrock::int32;
    using bedrock::text;
    EXPECT_EQ(java_name_of(block("wool", {{"color", text("silver")}})), "light_gray_wool");
    EXPECT_EQ(java_name_of(block("seaLantern")), "sea_lantern");
    EXPECT_EQ(
        java_name_of(block("stone_stairs", {{"weirdo_direction", int32(2)}, {"upside_down_bit", byte(1)}})),
        "cobblestone_stairs[facing=south,half=top,shape=straight]");
    EXPECT_EQ(java_name_of(block("double_stone_block_slab3", {{"stone_slab_type_3", text("granite")}})),
              "granite_slab[type=double]");
    EXPECT_EQ(java_name_of(block("oak_slab", {{"minecraft:vertical_half", text("top")}})),
              "oak_slab[type=top]");
    EXPECT_EQ(java_name_of(block("torch", {{"torch_facing_direction", text("west")}})),
              "wall_torch[facing=east]");
    EXPECT_EQ(java_name_of(block("addon:lamp", {{"addon:on", byte(1)}})), "addon:lamp");
    EXPECT_EQ(java_name_of(block("bed", {{"direction", int32(1)}}), {{"color", byte(4)}}),
              "yellow_bed[facing=west]");
    EXPECT_EQ(java_name_of(block("standing_banner"), {{"Base", int32(4)}}), "blue_banner");
    EXPECT_EQ(java_name_of(block("flower_pot"), {{"PlantBlock", block("yellow_flower")}}),
              "potted_dandelion");
    EXPECT_EQ(java_name_of(block("creeper_head", {{"facing_direction", int32(1)}}),
                           {{"SkullType", byte(-1)}, {"Rotation", {5, little_endian<float>({-90})}}}),
              "creeper_head[rotation=12]");
    EXPECT_EQ(java_name_of(block("chest", {{"facing_direction", int32(2)}}),
                           {{"x", int32(7)}, {"pairx", int32(8)}}),
              "chest[facing=north,type=left]");
    EXPECT_EQ(
        block_names(bedrock::Structure{{2, 1, 1}, {block("glass_pane"), block("stone")}, {{0, 1}}}.file())[0],
        "glass_pane[east=true,north=false,south=false,west=false]");
}

TEST(Mcstructure, SaysWhatIsLeftOut) {
    const bedrock::Structure made{
        {2, 1, 1}, {block("stone"), block("frame"), block("water")}, {{0, 1}, {2, -1}}, {}, 1, 3};
    const VoxelFile file = good(decode(made.file()));
    EXPECT_EQ(
        file.left_out,
        (BlockNames{"item frames (1)", "blocks of the second layer that have no room (1)", "entities (3)"}));
    EXPECT_EQ(file.content.materials.size(), 2);
}

TEST(Mcstructure, RefusesWhatIsBroken) {
    const auto read = [](Triple size, const std::vector<std::vector<int>>& layers) {
        return decode(bedrock::Structure{size, {block("stone")}, layers}.file());
    };
    EXPECT_TRUE(fails_with(read({1000000, 1000000, 1000000}, {{0}}), "fewer blocks than its size"));
    EXPECT_TRUE(fails_with(read({-1, 1, 1}, {{0}}), "claims a size"));
    EXPECT_TRUE(fails_with(read({1, 1, 1}, {{-2}}), "no such entry"));
    EXPECT_TRUE(fails_with(read({1, 1, 1}, {}), "no layer"));
    EXPECT_TRUE(
        fails_with(decode(bedrock::compound({{"Name", bedrock::int32(1)}}).file()), "not a structure"));
    expect_every_cut_refused(mcstructure_samples());
}

}  // namespace
}  // namespace karst::test
