// Builds of Java Edition from before and after its blocks were renamed.
#include "block_names.h"
#include "samples.h"

namespace karst::test {
namespace {

TEST(Upgrade, EveryPaletteTakesTheStatesOf26_3) {
    const Nbt slab = java_state("oak_slab", {{"type", "top"}}, true);
    const Nbt dirt = Nbt::text("minecraft:dirt");
    EXPECT_EQ(block_names(structure_row(0, {slab, Nbt::compound({{"", dirt}})})),
              (BlockNames{"oak_slab[type=top]", "dirt"}));
    EXPECT_EQ(block_names(structure_row(5023, {dirt})), BlockNames{"dirt"});
    EXPECT_EQ(block_names(litematic_cell(5023, {java_state("air", {}, true), slab})),
              BlockNames{"oak_slab[type=top]"});
    EXPECT_EQ(block_names(litematic_cell(5023, {Nbt::text("air"), dirt})), BlockNames{"dirt"});
}

TEST(Upgrade, OldNamesGiveWhatTheirIdsGive) {
    const std::vector<Nbt> states{
        java_state("wool", {{"color", "silver"}}),
        java_state("grass", {{"snowy", "false"}}),
        java_state("snow"),
        java_state("fence", {{"east", "false"}, {"west", "false"}}),
        java_state("stone_slab", {{"half", "top"}, {"variant", "stone"}}),
        java_state("double_stone_slab", {{"seamless", "true"}, {"variant", "sandstone"}}),
        java_state("sapling", {{"type", "birch"}}),
        java_state("flowing_water", {{"level", "2"}}),
        java_state("log2", {{"axis", "none"}, {"variant", "dark_oak"}})};
    const BlockNames expected{"light_gray_wool",
                              "grass_block",
                              "snow_block",
                              "oak_fence[east=false,north=false,south=false,west=true]",
                              "smooth_stone_slab[type=top]",
                              "smooth_sandstone",
                              "birch_sapling",
                              "water",
                              "dark_oak_wood[axis=y]"};
    EXPECT_EQ(block_names(structure_row(1343, states)), expected);
    EXPECT_EQ(block_names(structure_row(0, states)), expected);
    EXPECT_EQ(block_names(legacy_schematic({9, 1, 1}, {35, 2, 80, 85, 44, 43, 6, 8, 162},
                                           {8, 0, 0, 0, 8, 9, 2, 2, 13})),
              expected);
}

TEST(Upgrade, TheVersionTellsWhatANameMeans) {
    const std::vector<Nbt> states{java_state("grass"), java_state("stone_slab"), java_state("pumpkin")};
    EXPECT_EQ(block_names(structure_row(1343, states)),
              (BlockNames{"grass_block", "smooth_stone_slab", "carved_pumpkin"}));
    EXPECT_EQ(block_names(structure_row(1631, states)),
              (BlockNames{"short_grass", "smooth_stone_slab", "pumpkin"}));
    for (const int version : {0, 1976})
        EXPECT_EQ(block_names(structure_row(version, states)),
                  (BlockNames{"short_grass", "stone_slab", "pumpkin"}));
    EXPECT_EQ(block_names(litematic_cell(1343, {java_state("air"), states[0]})), BlockNames{"grass_block"});
    EXPECT_EQ(block_names(sponge_schematic(1, {1, 1, 1}, {"stone_slab"})), BlockNames{"smooth_stone_slab"});
    EXPECT_EQ(block_names(structure_row(
                  1631, {java_state("wall_sign"), java_state("grass_path"), java_state("chain"),
                         java_state("cauldron", {{"level", "0"}}), java_state("cauldron", {{"level", "2"}}),
                         java_state("cobblestone_wall", {{"east", "true"}, {"west", "false"}})})),
              (BlockNames{"oak_wall_sign", "dirt_path", "iron_chain", "cauldron", "water_cauldron[level=2]",
                          "cobblestone_wall[east=low,west=none]"}));
}

TEST(Upgrade, TypesAreCountedAsTheFileNamesThem) {
    const std::string file = sponge_schematic(1, {2, 1, 1}, {"cauldron[level=0]", "cauldron[level=3]"});
    EXPECT_EQ(good(decode(file)).block_types, 1);
}

TEST(Upgrade, DataTurnsBlocks) {
    EXPECT_EQ(
        block_names(legacy_schematic({6, 1, 1}, {34, 198, 127, 131, 144, 90}, {13, 5, 9, 1, 5, 2})),
        (BlockNames{"piston_head[facing=east,type=sticky]", "end_rod[facing=east]",
                    "cocoa[age=2,facing=west]", "tripwire_hook[attached=false,facing=west,powered=false]",
                    "skeleton_wall_skull[facing=east]", "nether_portal[axis=z]"}));
}

TEST(Upgrade, BlockEntitiesCompleteTheirBlocks) {
    const Nbt entities =
        Nbt::list({tile_entity(0, {{"Base", Nbt::int32(1)}}), tile_entity(1, {{"color", Nbt::int32(11)}}),
                   tile_entity(2, {{"SkullType", Nbt::int32(4)}, {"Rot", Nbt::int32(3)}}),
                   tile_entity(3, {{"SkullType", Nbt::int32(1)}}),
                   tile_entity(4, {{"Item", Nbt::text("minecraft:red_flower")}, {"Data", Nbt::int32(2)}}),
                   tile_entity(5, {{"Item", Nbt::int32(81)}}), tile_entity(-7, {{"Base", Nbt::int32(2)}})});
    const std::string file = legacy_schematic({6, 1, 1}, {177, 26, 144, 144, 140, 140}, {3, 8, 1, 2, 0, 0},
                                              {{"TileEntities", entities}});
    EXPECT_EQ(block_names(file),
              (BlockNames{"red_wall_banner[facing=south]", "blue_bed[facing=south,part=head]",
                          "creeper_head[rotation=3]", "wither_skeleton_wall_skull[facing=north]",
                          "potted_allium", "potted_cactus"}));
    EXPECT_EQ(good(decode(file)).content.materials.size(), 7);
    const Nbt::Members lime{{"color", Nbt::int32(5)}};
    EXPECT_EQ(block_names(structure_row(1343, {java_state("bed")}, lime)), BlockNames{"lime_bed"});
    EXPECT_EQ(block_names(structure_row(2586, {java_state("red_bed")}, lime)), BlockNames{"red_bed"});
}

TEST(Upgrade, NeighboursCompleteOldBlocks) {
    EXPECT_EQ(block_names(legacy_schematic({2, 1, 1}, {54, 54}, {2, 2})),
              (BlockNames{"chest[facing=north,type=left]", "chest[facing=north,type=right]"}));
    EXPECT_EQ(block_names(legacy_schematic({3, 1, 1}, {139, 139, 1}, {0, 0, 0}))[1],
              "cobblestone_wall[east=low,north=none,south=none,up=false,west=low]");
    EXPECT_EQ(block_names(legacy_schematic({2, 1, 1}, {55, 55}, {0, 0}))[0],
              "redstone_wire[east=side,north=none,power=0,south=none,west=side]");
    EXPECT_EQ(
        block_names(structure_row(1343,
                                  {java_state("double_plant", {{"variant", "paeonia"}, {"half", "lower"}}),
                                   java_state("double_plant", {{"variant", "sunflower"}, {"half", "upper"}})},
                                  {}, 1)),
        (BlockNames{"peony[half=lower]", "peony[half=upper]"}));
}

TEST(Upgrade, AnEditorsTableNamesTheIds) {
    const auto mapped = [](const char* tag, const Nbt::Members& table) {
        return block_names(legacy_schematic({3, 1, 1}, {1, 2, 3}, {14, 0, 0}, {{tag, Nbt::compound(table)}}));
    };
    EXPECT_EQ(
        mapped("SchematicaMapping", {{"minecraft:wool", Nbt::int16(1)}, {"minecraft:snow", Nbt::int16(2)}}),
        (BlockNames{"red_wool", "snow_block", "dirt"}));
    EXPECT_EQ(mapped("SchematicaMapping",
                     {{"minecraft:warped_hyphae", Nbt::int16(1)}, {"minecraft:snow", Nbt::int16(2)}}),
              (BlockNames{"warped_hyphae", "snow", "dirt"}));
    EXPECT_EQ(mapped("BlockIDs", {{"1", Nbt::text("minecraft:carpet")}, {"3", Nbt::text("mod:ore")}}),
              (BlockNames{"red_carpet", "grass_block", "mod:ore"}));
    EXPECT_EQ(block_names(legacy_schematic({2, 1, 1}, {0, 1}, {0, 0}, {{"Add", Nbt::bytes({1, 0})}})),
              (BlockNames{"legacy:256", "stone"}));
}

TEST(Upgrade, EveryCutIsRefused) {
    expect_every_cut_refused(upgraded_nbt_samples());
}

}  // namespace
}  // namespace karst::test
