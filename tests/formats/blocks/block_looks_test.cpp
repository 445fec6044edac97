// Checks the colour, shape, facing, default state and light of blocks of each kind against what the game
// shows.
#include "block_samples.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

Material look_of_block(const std::string& state, const ReadOptions& options = {}) {
    return nameless(SampleBlock(state, options).material);
}

/// The channel that is at least half as large again as the others, or '-'.
char main_channel(glm::vec3 color) {
    for (int i = 0; i < 3; ++i) {
        if (color[i] > 1.5f * std::max(color[(i + 1) % 3], color[(i + 2) % 3]))
            return std::string_view("rgb")[i];
    }
    return '-';
}

TEST(BlockLooks, PropertiesLeftOutTakeTheirDefaultsButStayOutOfTheName) {
    for (const auto& [bare, same, other] :
         std::vector<std::array<std::string, 3>>{{"campfire", "[lit=true]", "[lit=false]"},
                                                 {"oak_button", "[face=wall,facing=north]", "[face=floor]"},
                                                 {"lever", "[face=wall]", "[face=floor]"},
                                                 {"end_rod", "[facing=up]", "[facing=north]"},
                                                 {"observer", "[facing=south]", "[facing=north]"},
                                                 {"hopper", "[facing=down]", "[facing=north]"},
                                                 {"wheat", "[age=0]", "[age=7]"},
                                                 {"nether_portal", "[axis=x]", "[axis=z]"}}) {
        EXPECT_EQ(SampleBlock(bare).material.name, bare);
        EXPECT_TRUE(look_of_block(bare) == look_of_block(bare + same)) << bare;
        EXPECT_FALSE(look_of_block(bare) == look_of_block(bare + other)) << bare;
    }
}

TEST(BlockLooks, TheNewestAndTheRenamedBlocksAreKnown) {
    EXPECT_TRUE(
        build_of({"sulfur", "potent_sulfur", "sulfur_spike", "chiseled_cinnabar", "cinnabar_brick_wall",
                  "poplar_shelf", "stripped_poplar_log", "potted_poplar_sapling", "shelf_mushroom",
                  "straw_bed", "red_wool_stairs", "lime_concrete_slab", "golden_dandelion", "grass",
                  "grass_path", "chain", "sign", "wall_sign"})
            .warnings.empty());
    for (const char* const red : {"red_poplar_leaves", "red_shrub", "cinnabar", "red_banner", "red_bed"})
        EXPECT_EQ(main_channel(look_of_block(red).color), 'r') << red;
    EXPECT_EQ(main_channel(look_of_block("blue_wall_banner").color), 'b');
    EXPECT_TRUE(look_of_block("grass") == look_of_block("short_grass"));
    EXPECT_TRUE(look_of_block("sign") == look_of_block("oak_sign"));
    EXPECT_EQ(look_of_block("chain").boxes, look_of_block("iron_chain").boxes);
    EXPECT_EQ(look_of_block("red_wool_stairs").boxes, look_of_block("oak_stairs").boxes);
}

TEST(BlockLooks, BlocksStandAsTheirStatesSay) {
    struct Case {
        std::string state;
        glm::vec3 inside, outside;
    };
    for (const auto& [state, inside, outside] :
         std::vector<Case>{{"piston_head[facing=up]", {1, 15, 1}, {1, 1, 1}},
                           {"piston_head[facing=down]", {1, 1, 1}, {1, 15, 1}},
                           {"piston_head[facing=east]", {15, 1, 1}, {1, 1, 1}},
                           {"end_rod[facing=west]", {15.5, 6.5, 6.5}, {0.5, 6.5, 6.5}},
                           {"cocoa[age=2,facing=south]", {8, 8, 14}, {8, 8, 2}},
                           {"tripwire_hook[facing=east]", {1, 4, 8}, {15, 4, 8}},
                           {"zombie_wall_head[facing=west]", {15, 8, 8}, {1, 8, 8}},
                           {"dragon_head[rotation=4]", {14, 1, 8}, {2, 1, 8}},
                           {"oak_sign[rotation=4]", {8, 12, 1}, {1, 12, 8}},
                           {"oak_sign[rotation=2]", {3, 12, 3}, {13, 12, 3}},
                           {"oak_sign[rotation=6]", {13, 12, 3}, {3, 12, 3}},
                           {"oak_sign[rotation=15]", {15, 12, 5}, {15, 12, 11}},
                           {"stone_button[face=ceiling]", {8, 15, 8}, {8, 1, 8}},
                           {"stone_button[face=wall,facing=south]", {8, 8, 1}, {8, 8, 15}},
                           {"small_amethyst_bud[facing=east]", {1, 8, 8}, {8, 1, 8}},
                           {"rail[shape=ascending_east]", {15, 15, 3}, {15, 0.5, 3}},
                           {"rail[shape=ascending_south]", {3, 15, 15}, {3, 15, 1}},
                           {"rail[shape=south_east]", {15.5, 0.75, 3}, {3, 0.75, 0.5}},
                           {"rail[shape=north_west]", {0.5, 0.75, 13}, {13, 0.75, 15.5}},
                           {"vine[east=true]", {15.9, 8, 8}, {8, 8, 0.1}},
                           {"nether_portal[axis=x]", {1, 15, 8}, {8, 8, 1}},
                           {"nether_portal[axis=z]", {8, 15, 1}, {1, 8, 8}},
                           {"water_cauldron[level=3]", {8, 14, 8}, {8, 15.5, 8}},
                           {"water_cauldron[level=1]", {8, 8, 8}, {8, 10, 8}},
                           {"potted_cactus", {8, 15, 8}, {2, 2, 2}},
                           {"pointed_dripstone[vertical_direction=down]", {8, 15, 8}, {8, 1, 8}}}) {
        const SampleBlock block(state);
        EXPECT_TRUE(block.fills(inside)) << state;
        EXPECT_FALSE(block.fills(outside)) << state;
    }
}

TEST(BlockLooks, PlantsThatStackLeaveNoGaps) {
    for (const char* const state : {"sugar_cane", "kelp_plant", "weeping_vines_plant", "twisting_vines_plant",
                                    "cave_vines_plant", "tall_grass[half=lower]", "sunflower[half=lower]"}) {
        const SampleBlock block(state);
        EXPECT_EQ(block.rows_drawn(), 16) << state;
        if (block.material.shape == BlockShape::cross) continue;
        EXPECT_EQ(block.material.boxes.at(0).max.y - block.material.boxes.at(0).min.y, 1) << state;
    }
    EXPECT_LT(SampleBlock("wheat[age=0]").rows_drawn(), SampleBlock("wheat[age=7]").rows_drawn() / 2);
}

TEST(BlockLooks, PartsHaveTheirOwnColours) {
    const SampleBlock cactus("potted_cactus");
    EXPECT_EQ(main_channel(cactus.pixel(Face::pos_z, 8, 2)), 'g');
    EXPECT_EQ(main_channel(cactus.pixel(Face::pos_z, 8, 14)), 'r');
    const SampleBlock cauldron("water_cauldron[level=2]");
    EXPECT_EQ(main_channel(cauldron.pixel(Face::pos_y, 8, 8)), 'b');
    EXPECT_EQ(main_channel(cauldron.pixel(Face::pos_x, 8, 8)), '-');
    const SampleBlock furnace("furnace[facing=east,lit=true]");
    EXPECT_EQ(main_channel(furnace.pixel(Face::pos_x, 8, 13)), 'r');
    EXPECT_EQ(main_channel(furnace.pixel(Face::neg_z, 8, 13)), '-');
    const SampleBlock bed("blue_bed[facing=south,part=head]");
    EXPECT_EQ(main_channel(bed.pixel(Face::pos_y, 8, 2)), 'b');
    EXPECT_EQ(main_channel(bed.pixel(Face::pos_y, 8, 14)), '-');
}

TEST(BlockLooks, LightFollowsTheState) {
    for (const auto& [name, on, off] : std::vector<std::array<std::string, 3>>{
             {"smoker", "[lit=true]", "[lit=false]"},
             {"deepslate_redstone_ore", "[lit=true]", "[lit=false]"},
             {"black_candle", "[lit=true]", "[lit=false]"},
             {"red_candle_cake", "[lit=true]", "[lit=false]"},
             {"waxed_oxidized_copper_bulb", "[lit=true]", "[lit=false]"},
             {"cave_vines_plant", "[berries=true]", "[berries=false]"},
             {"respawn_anchor", "[charges=1]", "[charges=0]"},
             {"sea_pickle", "[waterlogged=true]", "[waterlogged=false]"},
             {"glow_lichen", "[north=true]", "[north=false]"},
             {"trial_spawner", "[trial_spawner_state=active]", "[trial_spawner_state=cooldown]"}}) {
        EXPECT_GT(look_of_block(name + on).emission.r, 0.02f) << name;
        EXPECT_EQ(look_of_block(name + off).emission, glm::vec3(0)) << name;
    }
}

TEST(BlockLooks, OtherGamesBlocksAreGuessedButNeverInvisible) {
    EXPECT_TRUE(look_of_block("default:stone") == look_of_block("stone"));
    EXPECT_EQ(build_of({"default:stone"}).warnings.size(), 1);
    EXPECT_EQ(look_of_block("mod:light").opacity, Opacity::opaque);
    const Material clear{.color = glm::vec3(1), .opacity = Opacity::translucent, .ior = 1};
    EXPECT_TRUE(look_of_block("barrier") == clear);
    EXPECT_EQ(look_of_block("light[level=15]").emission, glm::vec3(0));
}

TEST(BlockLooks, AUsersTableHasDefaultsPaintAndTurns) {
    const ScratchFolder folder;
    const ReadOptions options{.blocks = folder / "mine.txt"};
    folder.write("mine.txt",
                 "mod:tap #808080 default=facing=down box=7,0,7,9,4,9 aim paint=#ff0000:0,0,0,16,1,16\n"
                 "mod:tap[facing=down] emit=2,#0000ff\n"
                 "campfire default=lit=false\n"
                 "end_rod box=0,0,0,16,16,2\n"
                 "lava_cauldron emit=1 texture=none\n");
    const SampleBlock tap("mod:tap", options);
    EXPECT_TRUE(tap.fills({8, 15, 8}));
    EXPECT_EQ(main_channel(tap.pixel(Face::pos_y, 8, 8)), 'r');
    EXPECT_EQ(tap.material.emission, glm::vec3(0, 0, 2));
    EXPECT_EQ(look_of_block("campfire", options).emission, glm::vec3(0));
    // A new shape is drawn facing north, however the built-in one was.
    EXPECT_TRUE(SampleBlock("end_rod[facing=east]", options).fills({15, 8, 1}));
    const Material cauldron = look_of_block("lava_cauldron", options);
    EXPECT_EQ(cauldron.emission, cauldron.color);
    EXPECT_EQ(cauldron.textures, Material().textures);
}

TEST(BlockLooks, ABadSettingIsNamed) {
    const ScratchFolder folder;
    const ReadOptions options{.blocks = folder / "mine.txt"};
    std::string steps = "stone box=none slope";
    for (int i = 0; i < 5; ++i) steps += " part=0,0,0,1,1,16";
    for (const auto& [line, words] :
         std::map<std::string, std::string>{{"stone default=lit", "defaults are properties"},
                                            {"stone turn=4", "turn is '4'"},
                                            {"stone height=0", "height is '0'"},
                                            {"stone emit=1,x", "'x' is not a colour"},
                                            {"stone paint=#1:0,0,0,1,1,1", "'#1' is not a colour"},
                                            {steps, "more than 32 boxes"}}) {
        folder.write("mine.txt", line);
        EXPECT_TRUE(fails_with(decode(sponge_schematic(2, {1, 1, 1}, {"stone"}), options), words));
    }
}

}  // namespace
}  // namespace karst::test
