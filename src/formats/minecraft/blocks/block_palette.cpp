// Applies the built-in block table and then the user's to a block state, and makes a material of what they
// say. Resource packs then replace its look. A block that nothing colours gets a colour from a hash of its
// name.
#include "formats/minecraft/blocks/block_palette.h"

#include <ranges>

#include "formats/bad_file.h"
#include "formats/color_table.h"
#include "formats/limits.h"
#include "formats/minecraft/blocks/block_placement.h"
#include "formats/minecraft/blocks/block_textures.h"
#include "formats/minecraft/blocks/block_tints.h"
#include "formats/minecraft/packs/resource_packs.h"
#include "formats/text.h"

namespace karst::minecraft {
namespace {

constexpr std::size_t max_table_bytes = 16 << 20;

/// Muted, so that it does not stand out in a build.
Srgb8 color_from_name(std::string_view name) {
    std::uint32_t hash = 2166136261;  // FNV-1a.
    for (const char c : name) hash = (hash ^ static_cast<std::uint8_t>(c)) * 16777619;
    const auto channel = [&](int shift) {
        return static_cast<std::uint8_t>(90 + (hash >> shift & 0xFF) * 100 / 255);
    };
    return {channel(0), channel(8), channel(16)};
}

using FoundRules = std::vector<const BlockRule*>;

/// The last rule to give a default wins.
void fill_in_defaults(const FoundRules& rules, BlockState& state) {
    for (const BlockRule* const rule : rules | std::views::reverse) {
        if (!rule->defaults.properties.empty() && rule->accepts(state))
            state.properties.insert(rule->defaults.properties.begin(), rule->defaults.properties.end());
    }
}

/// Returns whether any rule gave a colour.
bool apply_rules(const FoundRules& rules, const BlockState& state, BlockAppearance& look) {
    bool colored = false;
    for (const BlockRule* const rule : rules) {
        if (!rule->accepts(state)) continue;
        for (const auto& setting : rule->settings) setting(look);
        colored = colored || rule->gives_color;
    }
    return colored;
}

}  // namespace

std::string checked_text(const BlockState& state) {
    constexpr std::size_t max_length = 1024;
    std::string text = state.text();
    if (text.size() > max_length)
        throw_error(ErrorCode::too_large, "the block '{}' has a name and state of more than {} letters",
                    excerpt(text), max_length);
    return text;
}

BlockPalette::BlockPalette(VoxelFile& file, const ReadOptions& options) : file_(file) {
    if (!options.resource_packs.empty()) packs_ = std::make_unique<ResourcePacks>(options);
    const std::filesystem::path& user_table = options.blocks;
    if (user_table.empty()) return;
    const std::vector<std::uint8_t> bytes = limits::read_input(options, user_table, max_table_bytes + 1);
    if (bytes.size() > max_table_bytes)
        throw Exception(fail_on(user_table, ErrorCode::too_large, "a block table may have up to {} MiB",
                                max_table_bytes >> 20)
                            .value());
    const Result<std::string> text = guarded([&] { return plain_text(bytes); });
    if (!text) throw Exception(in_file(user_table, text.error()));
    auto table = guarded([&] { return BlockTable(*text); });
    if (!table) throw Exception(in_text_file(user_table, table.error()));
    user_table_ = std::move(*table);
}

BlockPalette::~BlockPalette() = default;

BlockPalette::TableEntry BlockPalette::look_up(const BlockState& state) const {
    // A block of a mod or of another game is guessed to look like Minecraft's of the same name.
    const std::size_t colon = state.name.find(':');
    const bool is_foreign = colon != std::string::npos;
    const FoundRules built_in = BlockTable::built_in().rules_for(
        state.name, is_foreign ? std::string_view(state.name).substr(colon + 1) : std::string_view());
    const FoundRules users = user_table_.rules_for(state.name);
    TableEntry entry{state};
    entry.tint = take_tint(entry.state);
    fill_in_defaults(users, entry.state);
    fill_in_defaults(built_in, entry.state);

    const bool is_built_in = apply_rules(built_in, entry.state, entry.look) && !is_foreign;
    entry.is_known = apply_rules(users, entry.state, entry.look) || is_built_in;
    return entry;
}

const BakedModel* BlockPalette::pack_model_of(const TableEntry& entry) {
    if (!packs_ || entry.look.material.state == MatterState::liquid) return nullptr;
    return packs_->model_of(entry.state, entry.look.material.shape);
}

Material BlockPalette::material_of(TableEntry entry) {
    const BlockState& state = entry.state;
    const BlockAppearance& look = entry.look;
    if (entry.tint) tint_table_look(entry.look, state, *entry.tint);
    const Srgb8 color = look.color.value_or(color_from_name(state.name));
    const PlacedBlock placed = place_block(look, state);
    Material material = look.material;
    material.color = to_linear(color);
    material.emission = to_linear(look.light_color.value_or(color)) * look.emit;
    for (const BlockBox& box : placed.boxes) material.boxes.push_back(box.bounds);
    if (material.shape == BlockShape::boxes && material.boxes.empty()) material.shape = BlockShape::cube;

    Textures& textures = file_.content.textures;
    const BakedModel* const model = pack_model_of(entry);
    if (model != nullptr && packs_->restyle(*model, {state, entry.tint, entry.is_known}, material, textures))
        return material;
    if (!entry.is_known && unknown_.insert(state.name).second) newly_unknown_.push_back(state.name);
    if (!look.texture.empty()) apply_block_texture(look, placed, material, textures);
    return material;
}

bool BlockPalette::is_solid_cube(const BlockState& state) {
    if (state.is_empty_space()) return false;
    const Material material = look_up(state).look.material;
    return material.shape == BlockShape::cube && material.state == MatterState::solid;
}

MaterialId BlockPalette::id_of(const BlockState& state, std::string_view type) {
    if (state.is_empty_space()) return air;
    const std::string name = checked_text(state);
    if (state.name.empty()) refuse("a block has no name");
    MaterialTable& materials = file_.content.materials;
    const std::optional<MaterialId> known = materials.find(name);
    TableEntry entry = known ? TableEntry() : look_up(state);
    if (entry.look.removed) return air;
    types_.emplace(type.empty() ? state.name : type);
    if (known) return *known;

    Material material = material_of(std::move(entry));
    material.name = name;
    return must(materials.add(std::move(material)).map_error(as_damage));
}

bool BlockPalette::takes_tint(const BlockState& state) {
    if (!tint_kind_of(state)) return false;
    const BakedModel* const model = packs_ ? pack_model_of(look_up(state)) : nullptr;
    return model != nullptr ? model->takes_tint() : table_shows_tint(state);
}

BlockState BlockPalette::tinted(BlockState state, std::string_view biome) {
    take_tint(state);
    const std::optional<TintKind> kind = tint_kind_of(state);
    if (!kind || !takes_tint(state)) return state;
    const bool is_from_pack = packs_ && pack_model_of(look_up(state)) != nullptr;
    const Image* const colormap = is_from_pack ? packs_->colormap(*kind) : nullptr;
    const Srgb8 color = biome_color(biome, *kind, colormap);
    if (color != biome_color("plains", *kind, colormap))
        state.properties.emplace("tint", fmt::format("{:06x}", paint_of(color)));
    return state;
}

std::vector<std::string> BlockPalette::take_warnings() {
    std::vector<std::string> warnings = packs_ ? packs_->take_warnings() : std::vector<std::string>();
    std::ranges::sort(newly_unknown_);
    if (!newly_unknown_.empty())
        warnings.push_back("unknown blocks got a colour from their name: " + listed(newly_unknown_));
    newly_unknown_.clear();
    return warnings;
}

void BlockPalette::finish() {
    file_.block_types = block_types();
    for (std::string& warning : take_warnings()) file_.warnings.push_back(std::move(warning));
}

}  // namespace karst::minecraft
