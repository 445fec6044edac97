// A numeric id becomes a state of 1.12, that becomes one of 1.13, and then the later changes apply. Each
// block enters at the step that its version calls for.
#include "formats/minecraft/files/upgrade/upgrade.h"

#include <algorithm>
#include <array>

#include "formats/minecraft/files/upgrade/state_rules.h"

namespace karst::minecraft {
namespace {

BlockState flattened(BlockState state) {
    static const StateRules rules{
#include "old_names.inc"
        ,
#include "flattening.inc"
    };
    Properties inputs = state.properties;
    inputs["old_name"] = state.name;
    return rules.apply(std::move(state), std::move(inputs));
}

/// The first version in which `stone_slab` is not the smooth one.
constexpr DataVersion new_stone_slab = 1802;

/// The old forms of these mean nothing else today, so they are upgraded whatever the version. Editors do
/// stamp files with a newer version than their blocks are from.
constexpr std::string_view later_changes = R"(
sign|wall_sign  name=oak_{old_name}
grass_path  name=dirt_path
grass  name=short_grass
chain  name=iron_chain
cauldron[level=0]  level=
cauldron[level=1/2/3]  name=water_cauldron
*_wall  north={north:true=low|false=none}
*_wall  east={east:true=low|false=none}
*_wall  south={south:true=low|false=none}
*_wall  west={west:true=low|false=none}
jigsaw  orientation={facing:down=down_south|up=up_north|north=north_up|south=south_up|west=west_up|east=east_up} facing=
creaking_heart  creaking_heart_state={active:true=awake|false=uprooted} active=
creaking_heart  creaking_heart_state={creaking:disabled=uprooted|dormant|active=awake} creaking=
)";

bool is_from_mod(std::string_view name) {
    return name.find(':') != std::string_view::npos;
}

}  // namespace

BlockState upgraded(BlockState state, DataVersion version) {
    static const StateRules rules{later_changes};
    if (is_from_mod(state.name)) return state;
    if (is_before_flattening(version)) state = flattened(std::move(state));
    if (version < new_stone_slab && state.name == "stone_slab") state.name = "smooth_stone_slab";
    Properties inputs = state.properties;
    inputs["old_name"] = state.name;
    return rules.apply(std::move(state), std::move(inputs));
}

bool needs_flattening(const BlockState& state) {
    if (!is_legacy_name(state.name)) return false;
    if (!state["variant"].empty() || (state.name == "grass" && !state["snowy"].empty())) return true;
    constexpr std::array<std::string_view, 4> given_to_others{"grass", "snow", "pumpkin", "stone_stairs"};
    return std::ranges::count(given_to_others, state.name) == 0 && flattened(state).name != state.name;
}

BlockState legacy_state(std::string_view name, int data) {
    static const StateRules rules{
#include "legacy_data.inc"
    };
    return upgraded(rules.apply({std::string(name)}, {{"data", std::to_string(data)}}), version_1_12);
}

BlockState legacy_state(int id, int data) {
    const std::optional<std::string_view> name = legacy_name(id);
    return name ? legacy_state(*name, data) : BlockState{"legacy:" + std::to_string(id)};
}

}  // namespace karst::minecraft
