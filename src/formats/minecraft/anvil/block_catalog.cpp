#include "formats/minecraft/anvil/block_catalog.h"

#include "formats/bad_file.h"
#include "formats/minecraft/blocks/block_liquids.h"
#include "formats/minecraft/files/file_palette.h"
#include "formats/minecraft/files/upgrade/block_entities.h"
#include "karst/voxel/summary.h"

namespace karst::minecraft {
namespace {

/// The renderers show a shape at a coarse level by the same share.
bool is_bulky(const Material& material) {
    constexpr float least_share = 0.3f;
    float volume = 0;
    for (const ShapeBox& box : material.boxes) {
        const glm::vec3 size = box.max - box.min;
        volume += size.x * size.y * size.z;
    }
    return !is_invisible(material) && (material.shape == BlockShape::cube ||
                                       (material.shape == BlockShape::boxes && volume >= least_share));
}

}  // namespace

StateId BlockCatalog::state_of(const nbt::Tag& palette_entry, DataVersion version) {
    const BlockState saved = saved_state(palette_entry);
    if (saved.name.empty()) refuse("a block has no name");
    // A chunk with a palette is of 1.13 or later, whatever an editor has stamped on it.
    const BlockState state = upgraded(saved, is_before_flattening(version) ? unknown_version : version);
    const std::scoped_lock lock(mutex_);
    return draft_.id_of(state, saved.name);
}

StateId BlockCatalog::legacy_state_of(unsigned code) {
    const int id = static_cast<int>(code >> 4);
    const BlockState state = legacy_state(id, static_cast<int>(code & 15));
    const std::scoped_lock lock(mutex_);
    return draft_.id_of(state, std::to_string(id));
}

BlockCatalog::Traits BlockCatalog::traits_of(StateId id) {
    if (id == air) return {};
    const std::scoped_lock lock(mutex_);
    const DraftBlocks::Block& block = draft_[id];
    const bool is_wet = stands_in_water(block.state) && !palette_.is_solid_cube(block.state);
    // The water gets the block's type, so that it does not count as one more.
    return {palette_.takes_tint(block.state), is_wet ? draft_.id_of({"water"}, block.type) : air,
            block.family != DraftBlocks::Family::other};
}

StateId BlockCatalog::tinted(StateId id, std::string_view biome) {
    const std::scoped_lock lock(mutex_);
    const DraftBlocks::Block& block = draft_[id];
    return palette_.takes_tint(block.state) ? draft_.id_of(palette_.tinted(block.state, biome), block.type)
                                            : id;
}

StateId BlockCatalog::with_entity(StateId id, const nbt::Compound& entity) {
    if (id == air) return air;
    const std::scoped_lock lock(mutex_);
    return draft_.id_of(with_block_entity(draft_[id].state, entity), draft_[id].type);
}

StateId BlockCatalog::joined_at(VoxelPos p, const DraftAt& state_at) {
    // These may have to be read from a file, which other threads should not wait for.
    for (const glm::ivec3 step :
         {glm::ivec3(-1, 0, 0), glm::ivec3(1, 0, 0), glm::ivec3(0, 0, -1), glm::ivec3(0, 0, 1)})
        state_at(p + step);
    const std::scoped_lock lock(mutex_);
    const std::pair key(state_at(p), context_of(draft_, state_at, p));
    if (const auto known = in_context_.find(key); known != in_context_.end()) return known->second;
    const DraftBlocks::Block block = joined(draft_, key.first, key.second);
    return in_context_[key] = draft_.id_of(block.state, block.type);
}

MaterialId BlockCatalog::hand_over(MaterialId own_id, const MaterialSink& sink) {
    if (own_id == air) return air;
    if (const auto known = world_ids_.find(own_id); known != world_ids_.end()) return known->second;
    const Material& material = file_.content.materials[own_id];
    Textures pictures;
    const auto add_picture = [&](const std::string& name) {
        const auto found = file_.content.textures.find(name);
        if (found != file_.content.textures.end()) pictures.insert(*found);
    };
    for (const std::string& name : material.textures) add_picture(name);
    for (const ShapeFace& face : material.faces) add_picture(face.texture);
    const MaterialId id = world_ids_[own_id] = sink(material, pictures);
    names_[id] = material.name;
    const bool fills = is_bulky(material);
    far_looks_[id] = {fills ? id : air, fills, material.state == MatterState::liquid};
    return id;
}

MaterialId BlockCatalog::material_of(const BlockState& state, const MaterialSink& sink) {
    const MaterialId own_id = palette_.id_of(state);
    if (state.name != "snow" || own_id == air || world_ids_.contains(own_id)) return hand_over(own_id, sink);
    const MaterialId snow_block = hand_over(palette_.id_of({"snow_block"}), sink);
    const MaterialId id = hand_over(own_id, sink);
    far_looks_[id].shown = snow_block;
    return id;
}

LiquidCell BlockCatalog::cell_of(StateId id, const MaterialSink& sink) {
    if (id == air) return {};
    const std::scoped_lock lock(mutex_);
    BlockState state = draft_[id].state;
    LiquidCell cell;
    // One material serves for all the levels of a liquid.
    if (const auto level = state.properties.extract("level")) {
        if (is_liquid(palette_.id_of(state), file_.content.materials)) {
            cell.fill = fill_of_level(level.mapped());
        } else {
            state = draft_[id].state;
        }
    }
    cell.id = material_of(state, sink);
    if (cell.id != air) types_.insert(draft_[id].type);
    return cell;
}

MaterialId BlockCatalog::material_named(std::string_view name, const MaterialSink& sink) {
    const std::scoped_lock lock(mutex_);
    return material_of(BlockState::parse(name), sink);
}

std::optional<MaterialId> BlockCatalog::block_named(std::string_view name, const MaterialSink& sink) {
    const BlockState state = BlockState::parse(name);
    if (state.is_empty_space()) return air;
    const std::scoped_lock lock(mutex_);
    if (!palette_.knows(state) ||
        (!state["level"].empty() && is_liquid(palette_.id_of(state), file_.content.materials)))
        return std::nullopt;
    return material_of(state, sink);
}

std::string BlockCatalog::name_of(MaterialId id) const {
    const std::scoped_lock lock(mutex_);
    return names_.at(id);
}

int BlockCatalog::block_types() const {
    const std::scoped_lock lock(mutex_);
    return static_cast<int>(types_.size());
}

std::vector<std::string> BlockCatalog::take_warnings() {
    const std::scoped_lock lock(mutex_);
    return palette_.take_warnings();
}

}  // namespace karst::minecraft
