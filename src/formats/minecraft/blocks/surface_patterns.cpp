// The patterns of stone, wood, cloth and the other things that blocks are built of.
#include <algorithm>
#include <array>
#include <cmath>
#include <glm/vec2.hpp>

#include "formats/minecraft/blocks/block_patterns.h"

namespace karst::minecraft {
namespace surface_drawings {
namespace {

/// Pixels to the nearest edge.
int inset(int x, int y) {
    return std::min({x, y, texture_side - 1 - x, texture_side - 1 - y});
}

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
    return {speckle(x, y).shade, static_cast<float>(y) > 1.5f + 3 * texel_noise(x, 40)};
}
Texel ore(int x, int y) {
    return {speckle(x, y).shade, inset(x, y) > 0 && texel_noise(x / 2 + 7, y / 2) > 0.78f};
}
Texel bark(int x, int y) {
    return {grain(x, (y + x * 5) / 6, 0.45f) * grain(x, y + 30, 0.1f)};
}
Texel pane(int x, int y) {
    return {inset(x, y) == 0 ? 0.75f : 1};
}
Texel bars(int x, int y) {
    return x % 4 == 0 || x % 4 == 3 || y % 8 == 3 ? Texel{grain(x, y, 0.2f)} : clear_texel;
}
Texel ladder(int x, int y) {
    return std::abs(2 * x - 15) / 4 == 2 || y % 4 == 1 ? speckle(x, y) : clear_texel;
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
            (glm::vec2(cell) + glm::vec2(texel_noise(stone, 1), texel_noise(stone, 2)) * 0.8f) *
            (texture_side / 3.0f);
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
    const float book = texel_noise(x / 2, y / 8);
    return static_cast<float>(y % 8) < 3 * book ? Texel{0.15f}
                                                : Texel{grain(x / 2 + 9, y / 8, 0.7f), book > 0.4f};
}

/// A panel whose four fields are open.
Texel window(int x, int y) {
    const auto is_open = [](int at) { return at >= 3 && at <= 12 && at != 7 && at != 8; };
    return is_open(x) && is_open(y) ? clear_texel : Texel{grain(x, y / 5, 0.2f)};
}

Texel grate(int x, int y) {
    const bool bar = inset(x, y) == 0 || (x + 1) % 4 < 2 || (y + 1) % 4 < 2;
    return bar ? Texel{grain(x, y, 0.3f)} : clear_texel;
}

Texel fluted(int x, int y) {
    return {grain(x, y, 0.06f) * (x % 3 == 0 ? 0.8f : 1)};
}

/// A square within a square.
Texel carved(int x, int y) {
    return {grain(x, y, 0.12f) * (inset(x, y) % 3 == 0 ? 0.6f : 1)};
}

/// Only the middle shows on a torch's narrow box: a flame above a stick.
Texel torch(int x, int y) {
    return y < 8 ? Texel{1} : Texel{grain(x, y, 0.2f), true};
}

constexpr std::array patterns{BlockTexture{{"speckle", speckle}},
                              BlockTexture{{"cloth", cloth}},
                              BlockTexture{{"tile", tile}},
                              BlockTexture{{"planks", planks}},
                              BlockTexture{{"bricks", bricks}},
                              BlockTexture{{"masonry", masonry}},
                              BlockTexture{{"cobble", cobble}},
                              BlockTexture{{"carved", carved}},
                              BlockTexture{{"fluted", fluted}, {"carved", carved}},
                              BlockTexture{{"ore", ore}},
                              BlockTexture{{"bark", bark}},
                              BlockTexture{{"panel", panel}},
                              BlockTexture{{"pane", pane}},
                              BlockTexture{{"log", bark}, {"rings", rings}},
                              BlockTexture{{"books", books}, {"planks", planks}},
                              BlockTexture{{"turf", turf}, {"speckle", speckle}, {"soil", soil}},
                              BlockTexture{{"torch", torch}, {"cloth", cloth}, {"soil", soil}},
                              with_holes({"bars", bars}),
                              with_holes({"ladder", ladder}),
                              with_holes({"window", window}),
                              with_holes({"grate", grate})};

}  // namespace
}  // namespace surface_drawings

std::span<const BlockTexture> surface_patterns() {
    return surface_drawings::patterns;
}

}  // namespace karst::minecraft
