// A material is a block if its name is a well-formed state, and it bears some mark of the block table: one of
// the generated textures, properties on a known name, or just the look that the table gives that name.
#include "formats/minecraft/files/writer/saved_block.h"

#include <algorithm>

#include "formats/luanti/nodes.h"
#include "formats/minecraft/blocks/block_palette.h"
#include "formats/minecraft/blocks/block_tints.h"
#include "formats/minecraft/files/upgrade/state_rules.h"
#include "karst/core/color.h"

namespace karst::minecraft {
namespace {

constexpr std::size_t max_saved_state = 1000;

/// Each rule names what came after the version of the rule before it.
constexpr std::string_view first_versions = R"(
*  version=2586
%caves *azalea *_azalea_bush *azalea_leaves *candle *candle_cake *_cauldron *_dripleaf *_dripleaf_stem
  *dripstone dripstone_block calcite tuff tinted_glass powder_snow cave_vines* spore_blossom moss_* hanging_roots
  rooted_dirt glow_lichen smooth_basalt raw_* light lightning_rod dirt_path
%wild sculk* *_sculk_sensor mud mud_* packed_mud muddy_* *_froglight frogspawn *_hanging_sign bamboo_* *_bamboo_block
  chiseled_bookshelf decorated_pot suspicious_* pink_petals *torchflower torchflower_crop pitcher_* sniffer_egg
  piglin_*
%caves|%wild  version=3465
bamboo_sapling  version=2586
*[family=amethyst/deepslate/copper/mangrove/cherry]  version=3465
*_leaves|*rail[waterlogged=*]  version=3465
note_block[instrument=zombie/skeleton/creeper/dragon/wither_skeleton/piglin/custom_head]  version=3465
short_grass|tuff_*|crafter|trial_spawner|vault|heavy_core|*chiseled_copper  version=3955
*_tuff|polished_tuff_*|chiseled_tuff_*|*copper_door|*copper_trapdoor|*copper_grate|*copper_bulb  version=3955
barrier[waterlogged=*]  version=3955
*_skull|*_head[powered=*]  version=3955
%copper_age *_chain *copper_bars *copper_lantern *copper_chest *_golem_statue copper_torch copper_wall_torch
  *_lightning_rod *_shelf
%garden creaking_heart *_eyeblossom bush firefly_bush *_dry_grass cactus_flower wildflowers leaf_litter test_*
  dried_ghast
%copper_age|%garden  version=4671
*[family=pale/resin]  version=4671
*golden_dandelion|*_wool_slab|*_wool_stairs|*_concrete_slab|*_concrete_stairs|straw_bed|red_shrub|shelf_mushroom  version=5023
*[family=poplar/sulfur/cinnabar]  version=5023
note_block[instrument=trumpet*]  version=5023
)";

bool is_well_formed(const BlockState& state) {
    const auto is_word = [](std::string_view text, std::string_view more) {
        return !text.empty() && std::ranges::all_of(text, [&](char c) {
            return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
                   more.find(c) != std::string_view::npos;
        });
    };
    const std::string_view name = state.name;
    const std::size_t colon = name.find(':');
    const bool is_id = colon == std::string_view::npos
                           ? is_word(name, "")
                           : is_word(name.substr(0, colon), ".-") && is_word(name.substr(colon + 1), "./-");
    return is_id && std::ranges::all_of(state.properties, [&](const auto& property) {
               return is_word(property.first, "") && is_word(property.second, "");
           });
}

/// A script puts the name of a file and a slash before the names that it takes from that file.
std::string_view without_file(std::string_view name) {
    return name.substr(name.rfind('/', name.find(':')) + 1);
}

/// A scene's own textures are named after their files, which have extensions.
bool has_generated_texture(const Material& material) {
    return std::ranges::any_of(material.textures, [](std::string_view name) {
        name.remove_prefix(name.rfind('/') + 1);
        return name.starts_with("block-") && name.find('.') == std::string_view::npos;
    });
}

}  // namespace

std::optional<SavedBlock> saved_block(const Material& material) {
    const std::string_view name = without_file(material.name);
    BlockState state = BlockState::parse(name);
    // These are the readers' own names for what they do not know.
    if (state.name.starts_with("legacy:") || !state["param2"].empty()) return std::nullopt;
    if (name.size() > max_saved_state || !is_well_formed(state) || state.is_empty_space())
        return std::nullopt;
    if (state.name.find(':') != std::string::npos) state = luanti::block_of_material(state).value_or(state);
    // A save may be older than a block's present name.
    state = upgraded(std::move(state), unknown_version);

    VoxelFile file;
    BlockPalette palette(file, {});
    const MaterialId id = palette.id_of(state);
    palette.finish();
    const Material& own = file.content.materials[id];
    const bool is_known = file.warnings.empty();
    const bool has_same_look = to_srgb8(own.color) == to_srgb8(material.color) &&
                               own.textures == material.textures && own.opacity == material.opacity &&
                               own.state == material.state;
    const bool fits_the_table = is_known && (has_same_look || !state.properties.empty());
    if (!name.starts_with("minecraft:") && !has_generated_texture(material) && !fits_the_table)
        return std::nullopt;
    take_tint(state);
    return SavedBlock{std::move(state), is_known};
}

DataVersion version_for(const BlockState& state) {
    static const StateRules rules{first_versions};
    Properties inputs = state.properties;
    for (const char* const family : {"amethyst", "deepslate", "copper", "mangrove", "cherry", "pale", "resin",
                                     "poplar", "sulfur", "cinnabar"}) {
        if (state.name.find(family) != std::string::npos) inputs["family"] = family;
    }
    const std::string name = state.name.find(':') == std::string::npos ? state.name : "";
    if (name.empty()) inputs.clear();
    return std::stoi(std::string(rules.apply({name}, std::move(inputs))["version"]));
}

}  // namespace karst::minecraft
