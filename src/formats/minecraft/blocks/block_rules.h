// The block table, whose rules say how each block looks, and the generated textures that they can name.
// docs/minecraft.md describes the table. The format is Karst's own, so its parser is too.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/minecraft/blocks/block_state.h"
#include "karst/core/color.h"
#include "karst/voxel/material.h"

namespace karst::minecraft {

/// What the rules have said of a block so far. Boxes are those of a block that faces north.
struct BlockAppearance {
    Material material{};  ///< Without its name, colour, emission and textures.
    std::optional<Srgb8> color{}, accent{};
    std::string texture{};
    float emit = 0;
    std::vector<ShapeBox> arm{};  ///< Turned towards each side that the state connects to.
    bool upside_down = false, removed = false;
};

struct BlockRule {
    std::vector<std::string> names;  ///< Patterns, in which `*` is any text.
    BlockState wanted;               ///< Only its properties count. A value may be `a/b`.
    std::vector<std::function<void(BlockAppearance&)>> settings;
    bool gives_color = false;

    [[nodiscard]] bool matches(const BlockState& state) const;
};

/// Parses a table. On a bad line it throws an error whose message starts with the line's number.
[[nodiscard]] std::vector<BlockRule> parse_block_rules(std::string_view text);

/// Whether `text` fits a pattern in which `*` is any text.
[[nodiscard]] bool fits_pattern(std::string_view pattern, std::string_view text);

[[nodiscard]] bool is_block_texture(std::string_view name);
/// The names of all the generated textures, with commas between them.
[[nodiscard]] std::string block_texture_names();

/// Gives a material that has its colour the texture `name`, and adds the pictures that `textures` lacks.
/// `axis` is that of the faces which count as top and bottom.
void apply_block_texture(std::string_view name, Srgb8 accent, int axis, Material& material,
                         Textures& textures);

}  // namespace karst::minecraft
