// The facts of Minecraft's biomes that decide the colours of grass, leaves and water.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "karst/core/color.h"
#include "karst/core/image.h"

namespace karst::minecraft {

/// Which of a biome's colours a block takes.
enum class TintKind : std::uint8_t { grass, foliage, dry_foliage, water };

/// The name, as of 1.17, of a biome's number from before 1.18. It is "plains" for an unknown number.
[[nodiscard]] std::string_view legacy_biome_name(int id);

/// The colour that the game multiplies a texture by. `biome` is a name of any version, without "minecraft:";
/// an unknown one is guessed from its words, or else is plains. `colormap` is a pack's picture of the colours
/// by climate. Without one, a blend of three colours stands in for the game's.
[[nodiscard]] Srgb8 biome_color(std::string_view biome, TintKind kind, const Image* colormap = nullptr);

}  // namespace karst::minecraft
