// The liquid in a voxel. docs/liquids.md is the guide. Plain values, for any thread.
#pragma once

#include "karst/voxel/chunk.h"
#include "karst/voxel/material_id.h"

namespace karst {

class MaterialTable;

/// Which liquid a voxel holds, and how much. A voxel that has nothing else in it has the liquid's material.
struct Liquid {
    static constexpr int full = 256;

    MaterialId material = air;
    int amount = 0;  ///< From 0 to `full`. It is also the height of the surface in the voxel.

    /// From 0 to 1.
    [[nodiscard]] double fill() const { return static_cast<double>(amount) / full; }
    explicit operator bool() const { return amount > 0; }
    friend bool operator==(const Liquid&, const Liquid&) = default;
};

[[nodiscard]] Liquid liquid_in(const Chunk& chunk, LocalPos p, const MaterialTable& materials);

}  // namespace karst
