// Applies the built-in block table and then the user's to a block state, and rotates the resulting boxes as
// the state says. A block that no rule colours gets a colour from a hash of its name.
#include "formats/minecraft/blocks/block_palette.h"

#include <glm/common.hpp>

#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/minecraft/blocks/block_rules.h"
#include "formats/text.h"

namespace karst::minecraft {
namespace {

constexpr std::size_t max_table_bytes = 16 << 20, max_state_length = 1024, max_boxes = 32;

const std::vector<BlockRule>& built_in_rules() {
    static const std::vector<BlockRule> rules = parse_block_rules(
#include "block_table.inc"
    );
    return rules;
}

/// Muted, so that it does not stand out in a build.
Srgb8 color_from_name(std::string_view name) {
    std::uint32_t hash = 2166136261;  // FNV-1a.
    for (const char c : name) hash = (hash ^ static_cast<std::uint8_t>(c)) * 16777619;
    const auto channel = [&](int shift) {
        return static_cast<std::uint8_t>(90 + (hash >> shift & 0xFF) * 100 / 255);
    };
    return {channel(0), channel(8), channel(16)};
}

ShapeBox turned(ShapeBox box, std::ptrdiff_t quarters) {
    for (; quarters > 0; --quarters)
        box = {{1 - box.max.z, box.min.y, box.min.x}, {1 - box.min.z, box.max.y, box.max.x}};
    return box;
}

int axis_of(const BlockState& state) {
    if (state["axis"] == "x") return 0;
    return state["axis"] == "z" ? 2 : 1;
}

/// Turns the boxes as the state says, and adds its arms.
std::vector<ShapeBox> boxes_of(const BlockAppearance& look, const BlockState& state) {
    if (look.material.shape != BlockShape::boxes) return {};
    const auto facing = (std::ranges::find(compass, state["facing"]) - compass.begin()) % 4;
    const int axis = axis_of(state);
    std::vector<ShapeBox> boxes;
    for (ShapeBox box : look.material.boxes) {
        if (look.upside_down)
            box = {{box.min.x, 1 - box.max.y, box.min.z}, {box.max.x, 1 - box.min.y, box.max.z}};
        std::swap(box.min.y, box.min[axis]);
        std::swap(box.max.y, box.max[axis]);
        boxes.push_back(turned(box, facing));
    }
    for (int quarters = 0; quarters < 4; ++quarters) {
        const std::string_view link = state[compass[quarters]];
        if (link.empty() || link == "false" || link == "none") continue;
        for (const ShapeBox& box : look.arm) boxes.push_back(turned(box, quarters));
    }
    if (boxes.size() > max_boxes)
        throw_error(ErrorCode::too_large, "the block table gives '{}' more than {} boxes",
                    excerpt(state.name), max_boxes);
    return boxes;
}

}  // namespace

BlockPalette::BlockPalette(VoxelFile& file, const ReadOptions& options) : file_(file) {
    const std::filesystem::path& user_table = options.blocks;
    if (user_table.empty()) return;
    const std::vector<std::uint8_t> bytes = limits::read_input(options, user_table, max_table_bytes + 1);
    if (bytes.size() > max_table_bytes)
        throw Exception(fail_on(user_table, ErrorCode::too_large, "a block table may have up to {} MiB",
                                max_table_bytes >> 20)
                            .value());
    const Result<std::string> text = guarded([&] { return plain_text(bytes); });
    if (!text) throw Exception(in_file(user_table, text.error()));
    auto rules = guarded([&] { return parse_block_rules(*text); });
    if (!rules) throw Exception(in_text_file(user_table, rules.error()));
    user_rules_ = std::move(*rules);
}

BlockAppearance BlockPalette::look_of(const BlockState& state) {
    BlockAppearance look;
    const auto apply = [&](const std::vector<BlockRule>& rules) {
        bool colored = false;
        for (const BlockRule& rule : rules) {
            if (!rule.matches(state)) continue;
            for (const auto& setting : rule.settings) setting(look);
            colored = colored || rule.gives_color;
        }
        return colored;
    };
    // For a mod's block, what the built-in rules say is only a guess.
    const bool built_in = apply(built_in_rules()) && state.name.find(':') == std::string::npos;
    if (!apply(user_rules_) && !built_in) unknown_.insert(state.name);
    return look;
}

bool BlockPalette::is_solid_cube(const BlockState& state) {
    if (state.is_empty_space()) return false;
    const Material material = look_of(state).material;
    return material.shape == BlockShape::cube && material.state == MatterState::solid;
}

MaterialId BlockPalette::id_of(const BlockState& state, std::string_view type) {
    if (state.is_empty_space()) return air;
    const std::string name = state.text();
    if (state.name.empty()) refuse("a block has no name");
    if (name.size() > max_state_length)
        throw_error(ErrorCode::too_large, "the block '{}' has a name and state of more than {} letters",
                    excerpt(name), max_state_length);
    MaterialTable& materials = file_.content.materials;
    const std::optional<MaterialId> known = materials.find(name);
    const BlockAppearance look = known ? BlockAppearance() : look_of(state);
    if (look.removed) return air;
    types_.emplace(type.empty() ? state.name : type);
    if (known) return *known;

    const Srgb8 color = look.color.value_or(color_from_name(state.name));
    Material material = look.material;
    material.name = name;
    material.color = to_linear(color);
    material.emission = material.color * look.emit;
    material.boxes = boxes_of(look, state);
    if (!look.texture.empty())
        apply_block_texture(look.texture, look.accent.value_or(color), axis_of(state), material,
                            file_.content.textures);
    return must(materials.add(std::move(material)).map_error(as_damage));
}

void BlockPalette::finish() {
    file_.block_types = static_cast<int>(types_.size());
    if (unknown_.empty()) return;
    file_.warnings.push_back(fmt::format("unknown blocks got a colour from their name: {}",
                                         listed({unknown_.begin(), unknown_.end()})));
}

}  // namespace karst::minecraft
