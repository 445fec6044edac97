// The patterns of plants, webs and flames, all of which have holes. Those of plants that stack reach from the
// top row to the bottom one, so that a column has no gaps.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "formats/minecraft/blocks/block_patterns.h"

namespace karst::minecraft {
namespace plant_drawings {
namespace {

/// Pixels from the middle: 0 for the two middle columns, and 7 at the edges.
int off_center(int x) {
    return std::abs(2 * x - 15) / 2;
}

Texel leaves(int x, int y) {
    return texel_noise(x + 50, y) < 0.22f ? clear_texel : Texel{grain(x, y, 0.5f)};
}

/// Leaves with flowers or berries in the accent.
Texel blossom(int x, int y) {
    return texel_noise(x / 2 + 31, y / 2) > 0.8f ? Texel{grain(x, y, 0.3f), true} : leaves(x, y);
}

Texel blades(int x, int y) {
    const int stalk = x + (x - 8) * (y - texture_side) / 40;
    const bool drawn = stalk % 2 == 1 && static_cast<float>(y) > 2 + 9 * texel_noise(stalk, 5);
    return drawn ? Texel{grain(stalk, y / 3, 0.35f)} : clear_texel;
}

/// The lower part of tall blades.
Texel reeds(int x, int y) {
    const bool drawn = x % 2 == 1 || static_cast<float>(y) > 4 + 20 * texel_noise(x, 6);
    return drawn ? Texel{grain(x, y / 3, 0.35f)} : clear_texel;
}

Texel fern(int x, int y) {
    const int out = off_center(x);
    const bool frond = (y + out / 2) % 3 == 0 && out <= y / 2 && y + out < 19;
    return (out == 0 && y > 0) || frond ? Texel{grain(x, y, 0.4f)} : clear_texel;
}

Texel flower(int x, int y) {
    if (std::hypot(x - 7.5, y - 5.5) < 2.8) return {grain(x, y, 0.25f)};
    const bool stem = x == 7 && y > 5;
    const bool leaf = y > 10 && y < 14 && std::abs(x - 7) == 14 - y;
    return stem || leaf ? Texel{grain(x, y, 0.2f), true} : clear_texel;
}

/// A leafy stem in the accent: the lower part of a tall flower.
Texel stem(int x, int y) {
    const bool leaf = off_center(x) < 5 && (y + off_center(x) + (x < 8 ? 0 : 4)) % 8 < 2;
    return off_center(x) == 0 || leaf ? Texel{grain(x, y, 0.3f), true} : clear_texel;
}

Texel bloom(int x, int y) {
    const double out = std::hypot(x - 7.5, y - 5.5);
    if (out < 5.2) return {grain(x, y, 0.2f) * (out < 2.2 ? 0.35f : 1)};
    return y > 8 ? stem(x, y) : clear_texel;
}

Texel bush(int x, int y) {
    if (std::hypot(x - 7.5, y - 6.5) < 6.5)
        return texel_noise(x, y + 70) < 0.35f ? clear_texel : Texel{grain(x, y, 0.45f)};
    return x / 2 == 4 && y > 8 ? Texel{0.4f} : clear_texel;
}

/// A mound of leaves in the accent, with flowers or berries.
Texel shrub(int x, int y) {
    const Texel texel = blossom(x, y);
    if (texel.hole || std::hypot(x - 7.5, (y - 10) * 0.75) > 7.5) return clear_texel;
    return {texel.shade, !texel.accent};
}

Texel mushroom(int x, int y) {
    if (y < 9 && off_center(x) < std::min(1 + y / 2, 3)) return {grain(x, y, 0.3f)};
    return y >= 9 && off_center(x) == 0 ? Texel{grain(x, y, 0.2f), true} : clear_texel;
}

/// Branches that fan out from the foot.
Texel twigs(int x, int y) {
    const int out = off_center(x);
    const int up = 15 - y;
    const bool drawn = (out == 0 && up < 9) || out == up / 4 || (out == up - 2 && up < 10) ||
                       (out == up * 2 / 3 - 1 && up < 13);
    return drawn && up < 14 ? Texel{grain(x, y, 0.35f)} : clear_texel;
}

/// A winding stem with leaves, and berries in the accent.
Texel strand(int x, int y) {
    const double middle = 7.5 + 1.5 * std::sin(y * std::numbers::pi / 8);
    if ((x / 2 == 2 && y / 2 == 2) || (x / 2 == 5 && y / 2 == 5)) return {grain(x, y, 0.2f), true};
    const bool leaf = std::abs(x - middle) < 4.5 && (y + off_center(x) + (x < 8 ? 0 : 2)) % 4 < 2;
    return std::abs(x - middle) < 1.3 || leaf ? Texel{grain(x, y, 0.45f)} : clear_texel;
}

/// What creeps over a wall or lies scattered on the ground.
Texel patches(int x, int y) {
    const bool drawn = texel_noise((x + y / 2 % 2) / 2 + 11, y / 2) + 0.3f * texel_noise(x, y) > 0.6f;
    return drawn ? Texel{grain(x, y + 3, 0.4f)} : clear_texel;
}

Texel web(int x, int y) {
    const int across = off_center(x);
    const int down = off_center(y);
    const bool spoke = across == down || x == 8 || y == 8;
    return spoke || std::lround(std::hypot(across, down)) % 3 == 0 ? Texel{grain(x, y, 0.15f)} : clear_texel;
}

Texel flames(int x, int y) {
    const float tip = 7 * texel_noise(x / 2, 9) + 4 * texel_noise(x, 8);
    return static_cast<float>(y) >= tip ? Texel{grain(x, y / 2, 0.3f)} : clear_texel;
}

constexpr std::array patterns{
    with_holes({"leaves", leaves}), with_holes({"blossom", blossom}),   with_holes({"blades", blades}),
    with_holes({"reeds", reeds}),   with_holes({"fern", fern}),         with_holes({"flower", flower}),
    with_holes({"stem", stem}),     with_holes({"bloom", bloom}),       with_holes({"bush", bush}),
    with_holes({"shrub", shrub}),   with_holes({"mushroom", mushroom}), with_holes({"twigs", twigs}),
    with_holes({"strand", strand}), with_holes({"patches", patches}),   with_holes({"web", web}),
    with_holes({"flames", flames})};

}  // namespace
}  // namespace plant_drawings

std::span<const BlockTexture> plant_patterns() {
    return plant_drawings::patterns;
}

}  // namespace karst::minecraft
