// One pass over a draft finds the blocks that depend on their neighbours. All the others get their materials
// from a remapping of whole sections.
#include "formats/minecraft/files/upgrade/draft_blocks.h"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <vector>

#include "core/fail.h"
#include "formats/minecraft/files/upgrade/neighbours.h"
#include "voxel/volume_builder.h"

namespace karst::minecraft {

MaterialId DraftBlocks::id_of(const BlockState& state, std::string_view type) {
    if (state.is_empty_space()) return air;
    std::pair key(checked_text(state), std::string(type));
    if (const auto known = ids_.find(key); known != ids_.end()) return known->second;
    if (blocks_.size() > std::numeric_limits<MaterialId>::max())
        throw_error(ErrorCode::too_large, "it has more than {} different blocks", blocks_.size() - 1);
    const auto facing = static_cast<int>(std::ranges::find(compass, state["facing"]) - compass.begin());
    const bool is_solid = !state.name.ends_with("_leaves") && palette_.is_solid_cube(state);
    blocks_.push_back({state, std::string(type), family_of(state), is_solid, facing < 4 ? facing : -1});
    return ids_[std::move(key)] = static_cast<MaterialId>(blocks_.size() - 1);
}

void DraftBlocks::amend(Volume& draft, VoxelPos p,
                        const std::function<BlockState(const BlockState&)>& change) {
    const MaterialId id = draft.get(p);
    if (id == air) return;
    const MaterialId changed = id_of(change(blocks_[id].state), blocks_[id].type);
    if (changed != id) draft.set(p, changed);
}

Volume DraftBlocks::finish(const Volume& draft, const MaterialOf& material_of) {
    const auto material = [&](const Block& block) {
        return material_of ? material_of(block.state, block.type) : palette_.id_of(block.state, block.type);
    };
    std::vector<std::uint8_t> is_used(blocks_.size());
    draft.for_each_section([&](VoxelPos, const Section& section) {
        if (section.uniform()) {
            is_used[section.get(0)] = 1;
        } else {
            section.for_each_nonzero([&](int, MaterialId id) { is_used[id] = 1; });
        }
    });
    std::vector<MaterialId> materials(blocks_.size(), air);
    std::vector<std::uint8_t> joins(blocks_.size());
    for (std::size_t id = 1; id < blocks_.size(); ++id) {
        if (is_used[id] == 0) continue;
        joins[id] = blocks_[id].family != Family::other ? 1 : 0;
        if (joins[id] == 0) materials[id] = material(blocks_[id]);
    }
    Volume plain = draft.remapped(materials);
    if (std::ranges::count(joins, 1) == 0) return plain;

    VolumeBuilder builder;
    plain.for_each_section(
        [&](VoxelPos corner, const Section& section) { builder.add_section(corner, section); });
    std::unordered_map<std::uint32_t, MaterialId> in_context;
    draft.for_each_solid([&](VoxelPos p, MaterialId id) {
        if (joins[id] == 0) return;
        const std::uint32_t context = context_of(*this, [&](VoxelPos at) { return draft.get(at); }, p);
        const auto [entry, is_new] = in_context.try_emplace(context << 16 | id);
        if (is_new) entry->second = material(joined(*this, id, context));
        if (entry->second != air) builder.add(p, entry->second);
    });
    return builder.finish();
}

}  // namespace karst::minecraft
