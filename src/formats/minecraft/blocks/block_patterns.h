// The patterns of blocks' textures. Each is a function from a pixel of a 16x16 picture to a shade, which the
// material's colour then tints. Row 0 is the top.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace karst::minecraft {

inline constexpr int texture_side = 16;

struct Texel {
    float shade = 1;
    bool accent = false;
    bool hole = false;
};
inline constexpr Texel clear_texel{.hole = true};

struct Drawing {
    std::string_view name;
    Texel (*draw)(int, int);
};

/// It is known by the name of its sides.
struct BlockTexture {
    Drawing sides, top = sides, bottom = top;
    bool cut_out = false;
};

[[nodiscard]] constexpr BlockTexture with_holes(Drawing all) {
    return {all, all, all, true};
}

/// White noise from 0 to 1, by an integer hash.
[[nodiscard]] inline float texel_noise(int x, int y) {
    std::uint32_t hash =
        static_cast<std::uint32_t>(x) * 0x9E3779B1 + static_cast<std::uint32_t>(y) * 0x85EBCA77 + 1;
    hash = (hash ^ hash >> 15) * 0x2C1B3C6D;
    hash = (hash ^ hash >> 12) * 0x297A2D39;
    return static_cast<float>(hash >> 8) / (1 << 24);
}

/// A random shade from `1 - depth` to 1.
[[nodiscard]] inline float grain(int x, int y, float depth) {
    return 1 - depth * texel_noise(x, y);
}

[[nodiscard]] std::span<const BlockTexture> surface_patterns();
[[nodiscard]] std::span<const BlockTexture> plant_patterns();

}  // namespace karst::minecraft
