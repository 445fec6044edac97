// Minecraft's way of naming a block and its properties.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace karst::minecraft {

/// Clockwise, seen from above.
inline constexpr std::array<std::string_view, 4> compass{"north", "east", "south", "west"};

/// A block and its properties, such as `oak_stairs[facing=east,half=top]`.
struct BlockState {
    std::string name;  ///< Without "minecraft:".
    std::map<std::string, std::string, std::less<>> properties{};

    /// Parses leniently: malformed text gives some state, and never an error.
    [[nodiscard]] static BlockState parse(std::string_view text);
    [[nodiscard]] std::string text() const;

    /// Empty if it has no such property.
    [[nodiscard]] std::string_view operator[](std::string_view property) const;
    [[nodiscard]] bool is_empty_space() const;
};

}  // namespace karst::minecraft
