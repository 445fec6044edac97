// Hands the tags of a block entity to a table of rules, as its inputs.
#include "formats/minecraft/files/upgrade/block_entities.h"

#include <cmath>

#include "formats/minecraft/files/upgrade/state_rules.h"
#include "formats/minecraft/files/upgrade/upgrade.h"

namespace karst::minecraft {
namespace {

/// A banner's `Base` counts the dyes backwards. Only Bedrock's pistons have a `State`.
constexpr std::string_view block_entity_rules = R"(
white_*banner  name={Base#black|red|green|brown|blue|purple|cyan|light_gray|gray|pink|lime|yellow|light_blue|magenta|orange|white}_{*}banner
red_bed  name={color#%dyes}_bed
skeleton_*skull  name={SkullType:1=wither_skeleton|2=zombie|3=player|4=creeper|5=dragon|6=piglin}_{*}{SkullType:1=skull|2=head|3=head|4=head|5=head|6=head}
*_skull|*_head[facing=]  rotation={Rot#%nibble}
piston|sticky_piston  extended={State:1=true|2=true}
)";

constexpr std::string_view pot_rules = R"(
%plants *_sapling *_tulip *_mushroom *_fungus crimson_roots warped_roots *dandelion poppy blue_orchid allium
  azure_bluet oxeye_daisy cornflower lily_of_the_valley wither_rose torchflower *_eyeblossom fern dead_bush
  cactus bamboo mangrove_propagule
bamboo_sapling  name=bamboo
%plants  name=potted_{plant:bamboo_sapling=bamboo|*}
azalea|flowering_azalea  name=potted_{plant}_bush
)";

std::optional<std::int64_t> entity_number(const nbt::Compound& entity, std::string_view name) {
    const nbt::Tag* const tag = entity.find(name);
    return tag != nullptr && tag->is_integer() ? std::optional(tag->integer()) : std::nullopt;
}

/// Before 1.8 the item is a number.
BlockState pot_with_item(const nbt::Tag& item, int data) {
    if (item.is_integer()) return potted(legacy_state(static_cast<int>(item.integer() & 0xFFFF), data));
    if (item.type != nbt::Type::text) return potted({});
    return potted(legacy_state(BlockState::parse(item.text()).name, data));
}

}  // namespace

BlockState potted(const BlockState& plant) {
    static const StateRules rules{pot_rules};
    const BlockState pot = rules.apply({plant.name}, {{"plant", plant.name}});
    return pot.name.starts_with("potted_") && plant.name.find(':') == std::string::npos
               ? pot
               : BlockState{"flower_pot"};
}

BlockState with_block_entity(BlockState state, const nbt::Compound& entity) {
    static const StateRules rules{block_entity_rules};
    const nbt::Tag* const item = entity.find("Item");
    if (item != nullptr && (state.name == "flower_pot" || state.name.starts_with("potted_")))
        return pot_with_item(*item, static_cast<int>(entity_number(entity, "Data").value_or(0) & 15));

    Properties inputs = state.properties;
    for (const char* const name : {"Base", "color", "SkullType", "Rot", "State"}) {
        if (const auto number = entity_number(entity, name)) inputs[name] = std::to_string(*number);
    }
    // Bedrock Edition turns skulls in degrees.
    const nbt::Tag* const degrees = entity.find("Rotation", nbt::Type::float32);
    if (degrees != nullptr && std::abs(degrees->float32()) <= 720)
        inputs["Rot"] = std::to_string(std::lround(degrees->float32() / 22.5f) & 15);
    return rules.apply(std::move(state), std::move(inputs));
}

}  // namespace karst::minecraft
