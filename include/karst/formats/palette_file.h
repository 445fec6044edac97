// Any thread may call these, each on files of its own. They return when they are done, and keep nothing.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "karst/core/color.h"
#include "karst/formats/output_rule.h"

namespace karst {

/// Reads 1 to 65,535 colours from a PNG strip or grid, a GIMP `.gpl` or a `.hex` list, which it knows by
/// content. An error starts with the file's name, and the line's number if it has one.
[[nodiscard]] Result<std::vector<Srgb8>> read_palette(const std::filesystem::path& path);

/// Writes a `.png` strip, a `.gpl` or a `.hex`, by the extension, whole or not at all.
[[nodiscard]] Result<> write_palette(const std::filesystem::path& path, std::span<const Srgb8> colors,
                                     const OutputRule& rule);

/// The place of the colour that looks most like `color`. The palette must not be empty.
[[nodiscard]] std::size_t nearest_color(std::span<const Srgb8> palette, Srgb8 color);

}  // namespace karst
