// Each material gets a block. Each level of a liquid, and each block with water in it, is then a further
// state with an id of its own.
#include "formats/minecraft/files/writer/build_blocks.h"

#include <limits>
#include <map>
#include <set>

#include "core/fail.h"
#include "formats/minecraft/blocks/block_liquids.h"
#include "formats/minecraft/files/writer/nearest_block.h"
#include "formats/minecraft/files/writer/saved_block.h"
#include "formats/text.h"
#include "karst/voxel/summary.h"
#include "voxel/liquid_rewrite.h"

namespace karst::minecraft {
namespace {

/// The block of each material that the summary has.
std::vector<BlockState> states_of_materials(const VolumeSummary& summary, const MaterialTable& materials,
                                            const Textures& textures, std::vector<std::string>& warnings) {
    std::vector<BlockState> states(materials.size());
    NearestBlock nearest(textures);
    std::set<std::string> unknown;
    std::vector<std::string> reshaped;
    std::map<MaterialId, std::uint64_t> used = summary.voxels_by_id;
    used.insert(summary.shared_by_liquid.begin(), summary.shared_by_liquid.end());
    for (const auto& [id, count] : used) {
        if (id >= materials.size())
            throw_error(ErrorCode::invalid_argument, "a voxel has the material {}, which the table lacks",
                        id);
        const Material& material = materials[id];
        const std::optional<SavedBlock> saved = saved_block(material);
        BlockState& state = states[id] = saved ? saved->state : BlockState{nearest(material)};
        if (state.name == "water" || state.name == "lava") state.properties.emplace("level", "0");
        if (saved && !saved->is_known) unknown.insert(state.name);
        if (!saved && material.state != MatterState::liquid &&
            (material.shape != BlockShape::cube || material.state != MatterState::solid))
            reshaped.push_back(material.name);
    }
    if (!unknown.empty())
        warnings.push_back("unknown blocks keep their names, and are lost in a game that lacks them: " +
                           listed({unknown.begin(), unknown.end()}));
    if (!reshaped.empty())
        warnings.push_back("materials that are not Minecraft's became solid cubes: " + listed(reshaped));
    return states;
}

/// A stamp's materials have its file's name before theirs. A model's may have a number there.
bool is_from_stamp(std::string_view name) {
    const std::size_t slash = name.rfind('/', name.find(':'));
    return slash != std::string_view::npos && name.find_first_not_of("0123456789") < slash;
}

/// Whether a reader has moved the water of these blocks into their voxels. It then leaves one material for
/// all of the game's water, where an older save has one for each level.
bool has_settled_water(const MaterialTable& materials) {
    for (std::size_t id = 1; id < materials.size(); ++id) {
        const Material& material = materials[static_cast<MaterialId>(id)];
        const std::string_view name = std::string_view(material.name).substr(0, material.name.find("[tint="));
        const bool is_water = name == "water" || name.ends_with("/water");
        if (is_water && !is_from_stamp(material.name) && saved_block(material)) return true;
    }
    return false;
}

/// Dries the blocks that could hold water and whose names say that they do. Those of an older save or of its
/// stamps have their water in their names alone, and keep it. `wet` are those that share a liquid somewhere.
void drain(std::vector<BlockState>& states, const MaterialTable& materials, const std::set<MaterialId>& wet) {
    const bool is_settled = has_settled_water(materials);
    for (std::size_t id = 1; id < materials.size(); ++id) {
        const bool is_stamped = is_from_stamp(materials[static_cast<MaterialId>(id)].name);
        if ((is_stamped || !is_settled) && !wet.contains(static_cast<MaterialId>(id))) continue;
        BlockState& state = states[id];
        const bool says_wet =
            state["waterlogged"].empty() ? is_waterlogged_by_default(state) : state["waterlogged"] == "true";
        if (says_wet && has_room_for_liquid(static_cast<MaterialId>(id), materials))
            state.properties["waterlogged"] = "false";
    }
}

/// Numbers the states of the voxels that have a level or share a liquid.
class WetStates {
public:
    WetStates(std::vector<BlockState>& states, const MaterialTable& materials)
        : states_(states), materials_(materials) {}

    [[nodiscard]] MaterialId id_of(LiquidCell cell) {
        const Liquid liquid = cell.held(materials_);
        if (!liquid) return cell.id;
        if (liquid.material == cell.id) return variant(cell.id, "level", level_of_fill(cell.fill));
        sharing.insert(cell.id);
        // A waterlogged block is a source.
        if (2 * drawn_height_of(cell.fill) < Liquid::full) return cell.id;
        const bool is_water = states_[liquid.material].name == "water";
        const auto [hold, is_new] = holds_.try_emplace(cell.id, Hold::never);
        if (is_new && can_be_waterlogged(states_[cell.id])) hold->second = Hold::by_property;
        if (is_new && is_always_in_water(states_[cell.id])) hold->second = Hold::always;
        if (is_water && hold->second == Hold::by_property) return variant(cell.id, "waterlogged", yes);
        lost += is_water && hold->second == Hold::always ? 0 : 1;
        return cell.id;
    }

    std::uint64_t lost = 0;        ///< Voxels whose block cannot hold its liquid.
    std::set<MaterialId> sharing;  ///< The blocks that have a liquid in some voxel.

private:
    enum class Hold : std::uint8_t { never, by_property, always };
    static constexpr int yes = -1;

    /// `value` is a number, or `yes`.
    MaterialId variant(MaterialId id, const char* property, int value) {
        const auto [entry, is_new] =
            variants_.try_emplace({id, value}, static_cast<MaterialId>(states_.size()));
        if (!is_new) return entry->second;
        if (states_.size() > std::numeric_limits<MaterialId>::max())
            throw_error(ErrorCode::too_large,
                        "its materials and its levels of liquid make more than {} blocks",
                        states_.size() - 1);
        BlockState state = states_[id];
        state.properties[property] = value == yes ? "true" : std::to_string(value);
        states_.push_back(std::move(state));
        return entry->second;
    }

    std::vector<BlockState>& states_;
    const MaterialTable& materials_;
    std::map<MaterialId, Hold> holds_;
    std::map<std::pair<MaterialId, int>, MaterialId> variants_;
};

}  // namespace

BuildBlocks blocks_of_build(const Volume& voxels, const MaterialTable& materials, const Textures& textures,
                            std::vector<std::string>& warnings) {
    const VolumeSummary summary = summarize(voxels, materials);
    BuildBlocks build{{}, states_of_materials(summary, materials, textures, warnings)};
    WetStates wet(build.states, materials);
    build.voxels = rewritten_levels(voxels, [&](LiquidCell cell) { return LiquidCell{wet.id_of(cell)}; });
    drain(build.states, materials, wet.sharing);
    if (wet.lost > 0)
        warnings.push_back(
            fmt::format("blocks that cannot hold their liquid in Minecraft are dry: {}", wet.lost));
    return build;
}

}  // namespace karst::minecraft
