// How a `ChunkLight` stores its levels: for each channel and section, one plane of cells for each bit of a
// level.
#pragma once

#include <memory>

#include "karst/mesh/light.h"
#include "mesh/occluders.h"

namespace karst {

inline constexpr int light_channels = 4, level_bits = 4;

using LevelPlanes = std::array<Rows, level_bits>;

inline constexpr LevelPlanes dark_planes{}, sunlit_planes{all_cells, all_cells, all_cells, all_cells};

/// One channel of the light in one section.
struct SectionLevels {
    std::unique_ptr<LevelPlanes> planes;  ///< Null if every cell has `level`.
    std::uint8_t level = 0;               ///< 0, or `max_light` where the sky shines in.
    bool even = true;                     ///< Every open cell has `level`, and every occluder has 0.

    [[nodiscard]] const LevelPlanes& cells() const {
        const LevelPlanes& uniform = level == 0 ? dark_planes : sunlit_planes;
        return planes ? *planes : uniform;
    }
};

/// By `NearSections::index_of`.
using ChannelLevels = std::array<SectionLevels, NearSections::count>;

struct LightPlanes {
    std::array<std::unique_ptr<ChannelLevels>, light_channels> channels;  ///< Null where there is no source.

    /// The same as the constructor of `ChunkLight`, for a caller that has further use for the occluders.
    [[nodiscard]] static ChunkLight flood(Occluders& occluders, const SkyAbove& sky, SectionMask sections);
    [[nodiscard]] static const LightPlanes& of(const ChunkLight& light) { return *light.planes_; }
};

}  // namespace karst
