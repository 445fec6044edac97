// The rules of a block table, each of which says something of how some blocks look. docs/minecraft.md
// describes the table. The format is Karst's own, so its parser is too.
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

/// A box of a block. With no colour of its own it shows the block's texture.
struct BlockBox {
    ShapeBox bounds{};
    std::optional<Srgb8> color{};
    bool takes_accent = false;
};

/// What the rules have said of a block's form. A new shape starts all of it afresh.
struct BlockModel {
    std::vector<BlockBox> boxes{};
    std::vector<BlockBox>
        paint{};            ///< These colour the surfaces that they touch, and add nothing to the shape.
    int quarter_turns = 0;  ///< Clockwise from above, on top of what `facing` says.
    int height = 16;        ///< Of a cross's picture, in sixteenths.
    bool aims = false;      ///< Its top points the way of `facing`.
    bool spins = false;     ///< `rotation` turns it.
    bool slopes = false;    ///< It climbs one block towards the north.
};

/// What the rules have said of a block so far. Boxes are those of a block that faces north.
struct BlockAppearance {
    Material material{};  ///< Without its name, colour, emission, boxes and textures.
    std::optional<Srgb8> color{}, accent{};
    std::string texture{};
    float emit = 0;
    std::optional<Srgb8> light_color{};  ///< What `emit` multiplies, if not the block's colour.
    BlockModel model{};
    std::vector<BlockBox> arm{};  ///< Turned towards each side that the state connects to.
    bool upside_down = false, removed = false;
};

struct BlockRule {
    std::vector<std::string> names;  ///< Patterns, in which `*` is any text.
    BlockState wanted;               ///< Only its properties count. A value may be `a/b`.
    std::vector<std::function<void(BlockAppearance&)>> settings{};
    BlockState defaults{};  ///< Only its properties count. They stand in for those that a state leaves out.
    bool gives_color = false;

    /// Whether the state has the wanted properties, whatever its name.
    [[nodiscard]] bool accepts(const BlockState& state) const;
};

/// Parses a table. On a bad line it throws an error whose message starts with the line's number.
[[nodiscard]] std::vector<BlockRule> parse_block_rules(std::string_view text);

/// Whether `text` fits a pattern in which `*` is any text.
[[nodiscard]] bool fits_pattern(std::string_view pattern, std::string_view text);

}  // namespace karst::minecraft
