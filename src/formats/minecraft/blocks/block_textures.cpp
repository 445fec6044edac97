// Draws the pictures of a block's six sides from its texture's patterns and its paint. A picture's name tells
// all that went into it, so blocks that look alike share it.
#include "formats/minecraft/blocks/block_textures.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/color_table.h"
#include "formats/minecraft/blocks/block_paint.h"
#include "formats/minecraft/blocks/block_patterns.h"

namespace karst::minecraft {
namespace {

/// Past this many pictures no new painted ones are made. Most GPUs hold 2,048, and plain ones need the rest.
constexpr std::size_t max_pictures_with_paint = 1700;

const BlockTexture* find_block_texture(std::string_view name) {
    for (const auto patterns : {surface_patterns(), plant_patterns()}) {
        const auto found =
            std::ranges::find(patterns, name, [](const BlockTexture& texture) { return texture.sides.name; });
        if (found != patterns.end()) return &*found;
    }
    return nullptr;
}

/// How a pattern lies in its picture.
struct PatternLayout {
    bool transposed = false, hanging = false;
    int height = texture_side;  ///< The rows that it is squeezed into.

    [[nodiscard]] std::string suffix() const {
        return fmt::format("{}{}{}", transposed ? "-turned" : "", hanging ? "-hanging" : "",
                           height < texture_side ? fmt::format("-{}", height) : "");
    }
};

Image draw_pattern(const Drawing& drawing, glm::vec3 accent_factor, const PatternLayout& layout) {
    Image image(texture_side, texture_side);
    for (int up = 0; up < layout.height; ++up) {
        const int y = texture_side - 1 - up * texture_side / layout.height;
        for (int x = 0; x < texture_side; ++x) {
            const Texel texel = layout.transposed ? drawing.draw(y, x) : drawing.draw(x, y);
            if (texel.hole) continue;
            image.at(x, layout.hanging ? up : texture_side - 1 - up) = {
                texel.shade * (texel.accent ? accent_factor : glm::vec3(1)), 1};
        }
    }
    return image;
}

PatternLayout layout_on(int face, const BlockAppearance& look, int axis) {
    if (look.material.shape == BlockShape::cross) return {false, look.upside_down, look.model.height};
    // A picture's columns run along Y on upright faces, and along Z on level ones.
    return {.transposed = face / 2 != axis && axis != (face / 2 == 1 ? 2 : 1)};
}

}  // namespace

bool is_block_texture(std::string_view name) {
    return find_block_texture(name) != nullptr;
}

std::string block_texture_names() {
    std::string names;
    for (const auto patterns : {surface_patterns(), plant_patterns()}) {
        for (const BlockTexture& texture : patterns)
            names.append(names.empty() ? "" : ", ").append(texture.sides.name);
    }
    return names;
}

void apply_block_texture(const BlockAppearance& look, const PlacedBlock& placed, Material& material,
                         Textures& textures) {
    const BlockTexture& texture = *find_block_texture(look.texture);
    const Srgb8 color = to_srgb8(material.color);
    const Srgb8 accent = look.accent.value_or(color);
    const glm::vec3 accent_factor = accent == color ? glm::vec3(1) : tint_towards(accent, material.color);
    const std::string colors =
        accent == color ? "" : fmt::format("-{:06x}-{:06x}", paint_of(color), paint_of(accent));
    const bool has_paint =
        !placed.paint.empty() ||
        std::ranges::any_of(placed.boxes, [](const BlockBox& box) { return box.color || box.takes_accent; });
    for (int face = 0; face < 6; ++face) {
        const Drawing& end = face % 2 == 1 ? texture.top : texture.bottom;
        const Drawing& drawing = face / 2 == placed.axis ? end : texture.sides;
        const PatternLayout layout = layout_on(face, look, placed.axis);
        std::optional<FacePaint> paint;
        if (has_paint && !paint.emplace(placed, accent, face).shows()) paint.reset();

        std::string& name = material.textures[face];
        name = fmt::format("block-{}{}{}", drawing.name, colors, layout.suffix());
        if (paint) {
            const std::string painted_name =
                fmt::format("{}-{:06x}-{:016x}", name, paint_of(color), paint->hash());
            if (textures.size() < max_pictures_with_paint || textures.contains(painted_name))
                name = painted_name;
            else
                paint.reset();
        }
        if (textures.contains(name)) continue;
        Image picture = draw_pattern(drawing, accent_factor, layout);
        if (paint) paint->draw(picture, material.color);
        textures[name] = std::make_shared<const Image>(std::move(picture));
    }
    if (!texture.cut_out || material.opacity == Opacity::translucent) return;
    material.opacity = Opacity::cut_out;
    material.hides_own_faces = false;
}

}  // namespace karst::minecraft
