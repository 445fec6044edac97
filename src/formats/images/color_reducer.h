// Colour quantisation, for GIF palettes and for files with more colours than a palette or a material table
// holds.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "karst/core/color.h"

namespace karst {

struct WeightedColor {
    Srgb8 color;
    double weight;           ///< Above 0.
    std::uint32_t kind = 0;  ///< Different kinds are never merged.
};

struct ColorGroups {
    std::vector<WeightedColor> means;
    std::vector<std::uint32_t> group_of;  ///< For each colour.
};

/// At most `count` groups, which must be no fewer than the kinds. If that is enough, only equal colours share
/// one.
[[nodiscard]] ColorGroups group_colors(std::span<const WeightedColor> colors, std::size_t count);

/// At most `count` colours that stand for all. If there are no more than that, they are the same ones.
[[nodiscard]] std::vector<Srgb8> reduce_colors(std::span<const WeightedColor> colors, std::size_t count);

}  // namespace karst
