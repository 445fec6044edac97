// Tables from the numeric ids before Minecraft 1.13 to modern block states. The ids and the meanings of their
// data are those of the Minecraft wiki's "Java Edition data values".
#include "formats/minecraft/files/legacy_blocks.h"

#include <fmt/core.h>

#include <array>
#include <vector>

#include "formats/text.h"

namespace karst::minecraft {
namespace {

constexpr std::string_view dyes =
    "white|orange|magenta|light_blue|yellow|lime|pink|gray|light_gray|cyan|purple|blue|brown|green|red|black";
constexpr std::string_view woods = "oak|spruce|birch|jungle|acacia|dark_oak";
constexpr std::string_view slab_stones =
    "smooth_stone|sandstone|petrified_oak|cobblestone|brick|stone_brick|nether_brick|quartz";

/// The names of ids 0 to 218, ten to a line. The data chooses among `a|b`; `%` is a dye, `@` a wood and `$` a
/// stone.
constexpr std::string_view names_from_0 = R"(
air stone|granite|polished_granite|diorite|polished_diorite|andesite|polished_andesite grass_block
  dirt|coarse_dirt|podzol cobblestone @_planks @_sapling bedrock water water
lava lava sand|red_sand gravel gold_ore iron_ore coal_ore @_log @_leaves sponge|wet_sponge
glass lapis_ore lapis_block dispenser sandstone|chiseled_sandstone|cut_sandstone note_block red_bed
  powered_rail detector_rail sticky_piston
cobweb dead_bush|grass|fern dead_bush piston piston_head %_wool moving_piston dandelion
  poppy|blue_orchid|allium|azure_bluet|red_tulip|orange_tulip|white_tulip|pink_tulip|oxeye_daisy brown_mushroom
red_mushroom gold_block iron_block $_slab[type=double] $_slab bricks tnt bookshelf mossy_cobblestone obsidian
torch fire spawner oak_stairs chest redstone_wire diamond_ore diamond_block crafting_table wheat
farmland furnace furnace[lit=true] oak_sign oak_door ladder rail cobblestone_stairs oak_wall_sign lever
stone_pressure_plate iron_door oak_pressure_plate redstone_ore redstone_ore[lit=true]
  redstone_torch[lit=false] redstone_torch stone_button snow ice
snow_block cactus clay sugar_cane jukebox oak_fence carved_pumpkin netherrack soul_sand glowstone
nether_portal jack_o_lantern cake repeater repeater[powered=true] %_stained_glass oak_trapdoor infested_stone
  stone_bricks|mossy_stone_bricks|cracked_stone_bricks|chiseled_stone_bricks brown_mushroom_block
red_mushroom_block iron_bars glass_pane melon pumpkin_stem melon_stem vine oak_fence_gate brick_stairs
  stone_brick_stairs
mycelium lily_pad nether_bricks nether_brick_fence nether_brick_stairs nether_wart enchanting_table
  brewing_stand cauldron end_portal
end_portal_frame end_stone dragon_egg redstone_lamp redstone_lamp[lit=true] @_slab[type=double] @_slab cocoa
  sandstone_stairs emerald_ore
ender_chest tripwire_hook tripwire emerald_block spruce_stairs birch_stairs jungle_stairs command_block beacon
  cobblestone_wall|mossy_cobblestone_wall
flower_pot carrots potatoes oak_button skeleton_skull anvil trapped_chest light_weighted_pressure_plate
  heavy_weighted_pressure_plate comparator
comparator[powered=true] daylight_detector redstone_block nether_quartz_ore hopper
  quartz_block|chiseled_quartz_block|quartz_pillar quartz_stairs activator_rail dropper %_terracotta
%_stained_glass_pane acacia_leaves|dark_oak_leaves acacia_log|dark_oak_log acacia_stairs dark_oak_stairs
  slime_block barrier iron_trapdoor prismarine|prismarine_bricks|dark_prismarine sea_lantern
hay_block %_carpet terracotta coal_block packed_ice sunflower|lilac|tall_grass|large_fern|rose_bush|peony
  white_banner white_wall_banner daylight_detector[inverted=true]
  red_sandstone|chiseled_red_sandstone|cut_red_sandstone
red_sandstone_stairs red_sandstone_slab[type=double] red_sandstone_slab spruce_fence_gate birch_fence_gate
  jungle_fence_gate dark_oak_fence_gate acacia_fence_gate spruce_fence birch_fence
jungle_fence dark_oak_fence acacia_fence spruce_door birch_door jungle_door acacia_door dark_oak_door end_rod
  chorus_plant
chorus_flower purpur_block purpur_pillar purpur_stairs purpur_slab[type=double] purpur_slab end_stone_bricks
  beetroots dirt_path end_gateway
repeating_command_block chain_command_block frosted_ice magma_block nether_wart_block red_nether_bricks
  bone_block structure_void observer
)";

constexpr int first_shulker_box = 219, first_glazed = 235, concrete = 251, structure_block = 255;

/// Counts round, so that the bits above a power of two of choices do not matter.
std::string_view choose(std::string_view choices, int index) {
    std::vector<std::string_view> all;
    while (!choices.empty()) all.push_back(take_until(choices, '|'));
    return all[index % all.size()];
}

std::string entry_of(int id) {
    if (id >= first_shulker_box && id < concrete) {
        return fmt::format("{}_{}", choose(dyes, id - first_shulker_box),
                           id < first_glazed ? "shulker_box" : "glazed_terracotta");
    }
    if (id == concrete) return "%_concrete";
    if (id == concrete + 1) return "%_concrete_powder";
    if (id == structure_block) return "structure_block";
    if (id > concrete) return fmt::format("legacy:{}", id);
    std::string_view rest = names_from_0;
    for (int i = 0; i < id; ++i) take_word(rest);
    return std::string(take_word(rest));
}

std::string name_of(std::string_view entry, int data) {
    const bool has_two_bits = entry.ends_with("_log") || entry.ends_with("_leaves");
    const int variant = data & (has_two_bits ? 3 : 7);
    if (entry.starts_with("poppy")) return std::string(choose(entry, data));
    if (entry.ends_with("mushroom_block") && (data == 10 || data == 15)) return "mushroom_stem";
    if (entry[0] == '%') return std::string(choose(dyes, data)).append(entry.substr(1));
    if (entry[0] == '@') return std::string(choose(woods, variant)).append(entry.substr(1));
    if (entry[0] == '$') return std::string(choose(slab_stones, variant)).append(entry.substr(1));
    return std::string(choose(entry, entry.ends_with("quartz_pillar") ? std::min(variant, 2) : variant));
}

/// A property that some bits of the data give to the blocks whose names end in one of `endings`.
struct Bits {
    std::string_view endings, property;
    int shift;
    std::string_view values;
};

constexpr std::string_view wall_mounted = "ladder|wall_sign|wall_banner|chest|furnace";
constexpr std::array<Bits, 20> data_bits{{
    {"_stairs", "facing", 0, "east|west|south|north"},
    {"_stairs", "half", 2, "bottom|top"},
    {"_slab", "type", 3, "bottom|top"},
    {"_log|hay_block|bone_block|purpur_pillar", "axis", 2, "y|x|z|y"},
    {"_door", "half", 3, "lower|upper"},
    {"_trapdoor", "facing", 0, "north|south|west|east"},
    {"_trapdoor|_gate", "open", 2, "false|true"},
    {"_trapdoor", "half", 3, "bottom|top"},
    {"_gate|_bed|anvil", "facing", 0, "south|west|north|east"},
    {"_bed", "part", 3, "foot|head"},
    {wall_mounted, "facing", 0, "north|north|north|south|west|east|north|north"},
    {"wall_torch|_button|lever", "facing", 0, "north|east|west|south|north|north|west|north"},
    {"_button|lever", "face", 0, "ceiling|wall|wall|wall|wall|floor|floor|ceiling"},
    {"snow", "layers", 0, "1|2|3|4|5|6|7|8"},
    {"oak_sign|white_banner", "rotation", 0, "0|1|2|3|4|5|6|7|8|9|10|11|12|13|14|15"},
    {"rail", "shape", 0,
     "north_south|east_west|ascending_east|ascending_west|ascending_north|ascending_south|south_east|south_"
     "west"},
    {"vine", "south", 0, "false|true"},
    {"vine", "west", 1, "false|true"},
    {"vine", "north", 2, "false|true"},
    {"vine", "east", 3, "false|true"},
}};

bool ends_with_one_of(std::string_view name, std::string_view endings) {
    while (!endings.empty()) {
        if (name.ends_with(take_until(endings, '|'))) return true;
    }
    return false;
}

}  // namespace

BlockState legacy_state(int id, int data) {
    BlockState state = BlockState::parse(name_of(entry_of(id), data));
    if (state.name.ends_with("torch") && data >= 1 && data <= 4)
        state.name.insert(state.name.size() - 5, "wall_");
    if (state.name.ends_with("_log") && data >= 12) state.name.replace(state.name.size() - 3, 3, "wood");
    for (const Bits& bits : data_bits) {
        if (ends_with_one_of(state.name, bits.endings))
            state.properties.emplace(bits.property, choose(bits.values, data >> bits.shift));
    }
    return state;
}

}  // namespace karst::minecraft
