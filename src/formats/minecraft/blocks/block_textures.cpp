// Generates textures of 16x16 pixels for blocks: planks, bricks, bark and so on. Each is a function from a
// pixel to a shade, which the material's colour then tints.
#include "formats/minecraft/blocks/block_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/vec2.hpp>

#include "formats/color_table.h"

namespace karst::minecraft {
namespace {

constexpr int texture_side = 16;

struct Texel {
    float shade = 1;
    bool accent = false;
    bool hole = false;
};
constexpr Texel hole{.hole = true};

/// White noise from 0 to 1, by an integer hash.
float noise(int x, int y) {
    std::uint32_t hash =
        static_cast<std::uint32_t>(x) * 0x9E3779B1 + static_cast<std::uint32_t>(y) * 0x85EBCA77 + 1;
    hash = (hash ^ hash >> 15) * 0x2C1B3C6D;
    hash = (hash ^ hash >> 12) * 0x297A2D39;
    return static_cast<float>(hash >> 8) / (1 << 24);
}

float grain(int x, int y, float depth) {
    return 1 - depth * noise(x, y);
}
/// Pixels to the nearest edge.
int inset(int x, int y) {
    return std::min({x, y, texture_side - 1 - x, texture_side - 1 - y});
}

// Row 0 is the top.
Texel speckle(int x, int y) {
    return {grain(x, y, 0.16f) * grain(x / 3 + 20, y / 2, 0.16f)};
}
Texel cloth(int x, int y) {
    return {grain(x, y, 0.08f) * ((x + y) % 2 == 0 ? 1 : 0.94f)};
}
Texel tile(int x, int y) {
    return {grain(x, y, 0.08f) * (inset(x, y) == 0 ? 0.68f : 1)};
}
Texel soil(int x, int y) {
    return {speckle(x, y).shade, true};
}
Texel turf(int x, int y) {
    return {speckle(x, y).shade, static_cast<float>(y) > 1.5f + 3 * noise(x, 40)};
}
Texel ore(int x, int y) {
    return {speckle(x, y).shade, inset(x, y) > 0 && noise(x / 2 + 7, y / 2) > 0.78f};
}
Texel bark(int x, int y) {
    return {grain(x, (y + x * 5) / 6, 0.45f) * grain(x, y + 30, 0.1f)};
}
Texel leaves(int x, int y) {
    return noise(x + 50, y) < 0.22f ? hole : Texel{grain(x, y, 0.5f)};
}
Texel pane(int x, int y) {
    return {inset(x, y) == 0 ? 0.75f : 1};
}
Texel bars(int x, int y) {
    return x % 4 == 0 || x % 4 == 3 || y % 8 == 3 ? Texel{grain(x, y, 0.2f)} : hole;
}
Texel ladder(int x, int y) {
    return std::abs(2 * x - 15) / 4 == 2 || y % 4 == 1 ? speckle(x, y) : hole;
}

Texel planks(int x, int y) {
    const bool gap = y % 4 == 3 || x == (y / 4 * 7 + 3) % texture_side;
    return {gap ? 0.55f : grain(0, y / 4, 0.14f) * grain((x + y * 3) / 5, y + 9, 0.16f)};
}

Texel courses(int x, int y, int height) {
    const int along = (x + y / height % 2 * height) % texture_side;
    if (y % height == height - 1 || along % (2 * height) == 0) return {0.55f, true};
    return {grain(along / (2 * height), y / height, 0.2f) * grain(x, y, 0.14f)};
}
Texel bricks(int x, int y) {
    return courses(x, y, 4);
}
Texel masonry(int x, int y) {
    return courses(x, y, 8);
}

/// Stones are the cells around scattered points, which repeat with the picture.
Texel cobble(int x, int y) {
    float nearest = texture_side;
    float second = texture_side;
    float shade = 1;
    for (int stone = 0; stone < 9; ++stone) {
        const glm::ivec2 cell(stone % 3, stone / 3);
        const glm::vec2 center =
            (glm::vec2(cell) + glm::vec2(noise(stone, 1), noise(stone, 2)) * 0.8f) * (texture_side / 3.0f);
        const float distance =
            std::hypot(std::remainder(static_cast<float>(x) - center.x, float{texture_side}),
                       std::remainder(static_cast<float>(y) - center.y, float{texture_side}));
        second = std::min(second, std::max(distance, nearest));
        if (distance < nearest) shade = grain(stone, 3, 0.3f);
        nearest = std::min(nearest, distance);
    }
    return second - nearest < 0.8f ? Texel{0.5f, true} : Texel{shade * grain(x, y, 0.12f)};
}

Texel rings(int x, int y) {
    if (inset(x, y) == 0) return bark(x, y);
    return {grain(x, y, 0.08f) * (inset(x, y) % 2 == 0 ? 0.75f : 1), true};
}

Texel panel(int x, int y) {
    const bool frame = inset(x, y) < 2 || x / 2 == 4 || y / 2 == 4;
    return {grain(x, y / 5, 0.14f) * (frame ? 1 : 0.7f)};
}

Texel books(int x, int y) {
    if (inset(x, y) == 0 || y == 7 || y == 8) return planks(x, y / 4 * 4);
    const float book = noise(x / 2, y / 8);
    return static_cast<float>(y % 8) < 3 * book ? Texel{0.15f}
                                                : Texel{grain(x / 2 + 9, y / 8, 0.7f), book > 0.4f};
}

Texel blades(int x, int y) {
    const int stalk = x + (x - 8) * (y - texture_side) / 40;
    const bool drawn = stalk % 2 == 1 && static_cast<float>(y) > 2 + 9 * noise(stalk, 5);
    return drawn ? Texel{grain(stalk, y / 3, 0.35f)} : hole;
}

Texel flower(int x, int y) {
    if (std::hypot(x - 7.5, y - 5.5) < 2.8) return {grain(x, y, 0.25f)};
    const bool stem = x == 7 && y > 5;
    const bool leaf = y > 10 && y < 14 && std::abs(x - 7) == 14 - y;
    return stem || leaf ? Texel{grain(x, y, 0.2f), true} : hole;
}

Texel bush(int x, int y) {
    if (std::hypot(x - 7.5, y - 6.5) < 6.5)
        return noise(x, y + 70) < 0.35f ? hole : Texel{grain(x, y, 0.45f)};
    return x / 2 == 4 && y > 8 ? Texel{0.4f} : hole;
}

/// Only the middle shows on a torch's narrow box: a flame above a stick.
Texel torch(int x, int y) {
    return y < 8 ? Texel{1} : Texel{grain(x, y, 0.2f), true};
}

struct Drawing {
    std::string_view name;
    Texel (*draw)(int, int);
};
struct BlockTexture {
    Drawing sides, top = sides, bottom = top;
    bool cut_out = false;
};

constexpr BlockTexture cut_out(Drawing all) {
    return {all, all, all, true};
}

constexpr std::array block_textures{BlockTexture{{"speckle", speckle}},
                                    BlockTexture{{"cloth", cloth}},
                                    BlockTexture{{"tile", tile}},
                                    BlockTexture{{"planks", planks}},
                                    BlockTexture{{"bricks", bricks}},
                                    BlockTexture{{"masonry", masonry}},
                                    BlockTexture{{"cobble", cobble}},
                                    BlockTexture{{"ore", ore}},
                                    BlockTexture{{"bark", bark}},
                                    BlockTexture{{"panel", panel}},
                                    BlockTexture{{"pane", pane}},
                                    BlockTexture{{"log", bark}, {"rings", rings}},
                                    BlockTexture{{"books", books}, {"planks", planks}},
                                    BlockTexture{{"turf", turf}, {"speckle", speckle}, {"soil", soil}},
                                    BlockTexture{{"torch", torch}, {"cloth", cloth}, {"soil", soil}},
                                    cut_out({"leaves", leaves}),
                                    cut_out({"bars", bars}),
                                    cut_out({"ladder", ladder}),
                                    cut_out({"blades", blades}),
                                    cut_out({"flower", flower}),
                                    cut_out({"bush", bush})};

const BlockTexture* find_texture(std::string_view name) {
    const auto* const found = std::ranges::find(
        block_textures, name, [](const BlockTexture& texture) { return texture.sides.name; });
    return found != block_textures.end() ? found : nullptr;
}

Image draw(const Drawing& drawing, glm::vec3 accent_factor, bool transposed) {
    Image image(texture_side, texture_side);
    for (int y = 0; y < texture_side; ++y) {
        for (int x = 0; x < texture_side; ++x) {
            const Texel texel = transposed ? drawing.draw(y, x) : drawing.draw(x, y);
            if (!texel.hole)
                image.at(x, y) = {texel.shade * (texel.accent ? accent_factor : glm::vec3(1)), 1};
        }
    }
    return image;
}

}  // namespace

bool is_block_texture(std::string_view name) {
    return find_texture(name) != nullptr;
}

std::string block_texture_names() {
    std::string names;
    for (const BlockTexture& texture : block_textures)
        names.append(names.empty() ? "" : ", ").append(texture.sides.name);
    return names;
}

void apply_block_texture(std::string_view name, Srgb8 accent, int axis, Material& material,
                         Textures& textures) {
    const BlockTexture& texture = *find_texture(name);
    const Srgb8 color = to_srgb8(material.color);
    const glm::vec3 accent_factor =
        accent == color ? glm::vec3(1) : to_linear(accent) / glm::max(material.color, 0.01f);
    const std::string colors =
        accent == color ? "" : fmt::format("-{:06x}-{:06x}", paint_of(color), paint_of(accent));
    for (int face = 0; face < 6; ++face) {
        const bool is_end = face / 2 == axis;
        const Drawing& end = face % 2 == 1 ? texture.top : texture.bottom;
        const Drawing& drawing = is_end ? end : texture.sides;
        // A picture's columns run along Y on upright faces, and along Z on level ones.
        const bool transposed = !is_end && axis != (face / 2 == 1 ? 2 : 1);
        material.textures[face] =
            fmt::format("block-{}{}{}", drawing.name, colors, transposed ? "-turned" : "");
        auto& picture = textures[material.textures[face]];
        if (!picture) picture = std::make_shared<const Image>(draw(drawing, accent_factor, transposed));
    }
    if (!texture.cut_out || material.opacity == Opacity::translucent) return;
    material.opacity = Opacity::cut_out;
    material.hides_own_faces = false;
}

}  // namespace karst::minecraft
