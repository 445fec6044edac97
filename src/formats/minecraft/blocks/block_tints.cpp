// The lists and the fixed colours are those of the Minecraft wiki's page "Block colors".
#include "formats/minecraft/blocks/block_tints.h"

#include <algorithm>
#include <charconv>

#include "formats/text.h"

namespace karst::minecraft {
namespace {

bool fits_any_pattern(std::string_view patterns, std::string_view name) {
    while (!patterns.empty()) {
        if (fits_pattern(take_word(patterns), name)) return true;
    }
    return false;
}

/// Scales `own` by `tint / plains`. Where the tint is the brighter, it scales the distance from white, so
/// that no channel clips.
std::uint8_t shifted_channel(int own, int plains, int tint) {
    if (tint == plains) return static_cast<std::uint8_t>(own);
    return static_cast<std::uint8_t>(tint < plains ? own * tint / plains
                                                   : 255 - (255 - own) * (255 - tint) / (255 - plains));
}

int number_in(std::string_view text, int largest) {
    int number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return std::clamp(number, 0, largest);
}

Srgb8 redstone_color(int power) {
    const float share = static_cast<float>(power) / 15;
    const auto byte = [](float value) {
        return static_cast<std::uint8_t>(std::clamp(value, 0.0f, 1.0f) * 255);
    };
    return {byte(share * 0.6f + (power > 0 ? 0.4f : 0.3f)), byte(share * share * 0.7f - 0.5f), 0};
}

Srgb8 stem_color(int age) {
    return {static_cast<std::uint8_t>(age * 32), static_cast<std::uint8_t>(255 - age * 8),
            static_cast<std::uint8_t>(age * 4)};
}

}  // namespace

std::optional<TintKind> tint_kind_of(const BlockState& state) {
    const std::string_view name = state.name;
    if (name == "grass_block" && state["snowy"] == "true") return std::nullopt;
    if (fits_any_pattern(
            "grass_block grass short_grass tall_grass fern large_fern potted_fern sugar_cane bush "
            "pink_petals wildflowers",
            name))
        return TintKind::grass;
    if (fits_any_pattern("oak_leaves jungle_leaves acacia_leaves dark_oak_leaves mangrove_leaves vine", name))
        return TintKind::foliage;
    if (name == "leaf_litter") return TintKind::dry_foliage;
    if (fits_any_pattern("water water_cauldron cauldron", name)) {
        // Before 1.17 a cauldron with a level held water.
        const bool is_empty = name == "cauldron" && number_in(state["level"], 3) == 0;
        return is_empty ? std::nullopt : std::optional(TintKind::water);
    }
    if (fits_any_pattern("*:*leaves* *:*leaf* *:*vine* *:*hedge*", name)) return TintKind::foliage;
    if (fits_any_pattern("*:*grass* *:*fern* *:*bush* *:*sprout* *:*clover*", name)) return TintKind::grass;
    return std::nullopt;
}

bool table_shows_tint(const BlockState& state) {
    return tint_kind_of(state) && !fits_any_pattern("pink_petals wildflowers *:*", state.name);
}

std::optional<Srgb8> take_tint(BlockState& state) {
    const auto property = state.properties.find("tint");
    if (property == state.properties.end() || !tint_kind_of(state)) return std::nullopt;
    const Result<Srgb8> color = parse_srgb8(property->second);
    if (!color) return std::nullopt;
    state.properties.erase(property);
    return *color;
}

void tint_table_look(BlockAppearance& look, const BlockState& state, Srgb8 tint) {
    const std::optional<TintKind> kind = tint_kind_of(state);
    if (!kind || !table_shows_tint(state)) return;
    const Srgb8 plains = biome_color("plains", *kind);
    const auto shift = [&](std::optional<Srgb8>& color) {
        if (!color) return;
        color =
            Srgb8{shifted_channel(color->r, plains.r, tint.r), shifted_channel(color->g, plains.g, tint.g),
                  shifted_channel(color->b, plains.b, tint.b)};
    };
    // A cauldron's accent is its water. A grass block's is its soil, and a potted fern's box is its pot.
    if (state.name.ends_with("cauldron")) {
        shift(look.accent);
        return;
    }
    shift(look.color);
    if (state.name == "grass_block" || state.name == "potted_fern") return;
    shift(look.accent);
    for (BlockBox& box : look.model.boxes) shift(box.color);
    for (BlockBox& box : look.model.paint) shift(box.color);
}

Srgb8 model_tint(const BlockState& state, int tint_index, Srgb8 of_biome) {
    constexpr Srgb8 white{255, 255, 255};
    const std::string_view name = state.name;
    if (tint_index < 0) return white;
    if (name == "pink_petals" || name == "wildflowers") return tint_index == 0 ? white : of_biome;
    if (name == "birch_leaves") return {0x80, 0xa7, 0x55};
    if (name == "spruce_leaves") return {0x61, 0x99, 0x61};
    if (name == "lily_pad") return {0x20, 0x80, 0x30};
    if (name == "redstone_wire") return redstone_color(number_in(state["power"], 15));
    if (name == "melon_stem" || name == "pumpkin_stem") return stem_color(number_in(state["age"], 7));
    if (name == "attached_melon_stem" || name == "attached_pumpkin_stem") return stem_color(7);
    return tint_kind_of(state) ? of_biome : white;
}

}  // namespace karst::minecraft
