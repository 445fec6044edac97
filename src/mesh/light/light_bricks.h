// Reads flood light a section at a time, for meshing and for keeping.
#pragma once

#include "karst/mesh/light.h"

namespace karst {

/// The light in a section and the cells that touch it, as `LightLevels::bits`.
struct SectionLight {
    static constexpr int side = section_side + 2;
    /// From a cell to the next along x, y and z.
    static constexpr std::array<int, 3> strides{1, side, side* side};

    /// Each coordinate is from -1 to 16.
    static constexpr int index_of(glm::ivec3 p) { return p.x + 1 + side * (p.y + 1 + side * (p.z + 1)); }

    std::array<std::uint16_t, std::size_t{side} * side * side> cells;

    [[nodiscard]] std::uint64_t fingerprint() const;
};

/// Reads a `ChunkLight` in bulk.
struct LightBricks {
    /// Each coordinate is from -1 to 16.
    static int index_of(glm::ivec3 brick) {
        return brick.x + 1 + ChunkLight::side * (brick.z + 1 + ChunkLight::side * (brick.y + 1));
    }

    static void read(const ChunkLight& light, int section, SectionLight& into);
    [[nodiscard]] static Section pack(const ChunkLight& light, int section);
};

}  // namespace karst
