// Plain values, for any thread.
#pragma once

#include <cstdint>

namespace karst {

inline constexpr int max_light = 15;

/// The flood light in a cell: four levels from 0 to 15.
struct LightLevels {
    enum Channel : std::uint8_t { sky, red, green, blue };

    std::uint16_t bits = 0;  ///< Four for each channel, the sky's lowest.

    [[nodiscard]] constexpr int operator[](int channel) const { return bits >> 4 * channel & max_light; }
    /// Each level times 17, in a byte of its own, as meshes hold it.
    [[nodiscard]] constexpr std::uint32_t bytes() const {
        const std::uint32_t pairs = (bits | std::uint32_t{bits} << 8) & 0x00FF00FF;
        return ((pairs | pairs << 4) & 0x0F0F0F0F) * 17;
    }

    friend constexpr bool operator==(LightLevels, LightLevels) = default;
};

inline constexpr LightLevels open_sky{max_light};

}  // namespace karst
