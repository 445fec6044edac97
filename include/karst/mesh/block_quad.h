// Plain values, for any thread.
#pragma once

#include <array>
#include <cstdint>

#include "karst/mesh/light_levels.h"
#include "karst/voxel/material_id.h"

namespace karst {

/// Positions in meshes are in these parts of a cell.
inline constexpr int mesh_steps = 512;

/// A rectangle of a block mesh, in eight 32-bit words: two a vertex.
///
/// Its sides u and v are Z and Y on a face towards X, X and Z on one towards Y, and X and Y on one towards Z.
/// Corner c is at `low`, plus the side u if `c & 1`, plus the side v if `c & 2`.
struct BlockQuad {
    /// The two planes of a cross, each seen from both sides. Their v is Y, and their u runs as far along Z
    /// as along X: `size[0]` forwards for the first two, and backwards for the others.
    enum Diagonal : std::uint8_t { towards_px_nz = 6, towards_nx_pz, towards_px_pz, towards_nx_nz };
    /// The `facing` of a quad that stands for one of its material's `faces`. `size[0]` is the index of that
    /// face, whose edges are u and v, and `low` is the corner of its cell. What reaches out of the cell is
    /// not to be drawn, so such a face of an opaque material is among the cut-out quads.
    static constexpr std::uint8_t shape_face = towards_nx_nz + 1;

    std::array<std::uint16_t, 3> low;   ///< In `mesh_steps`, from the chunk's lowest corner.
    std::array<std::uint16_t, 2> size;  ///< Along u and v.
    MaterialId material;
    std::uint8_t facing;     ///< A `Face`, a `Diagonal` or `shape_face`.
    std::uint8_t occlusion;  ///< Two bits a corner, from 0 in the open to 3 in a nook.
    std::uint8_t flipped;    ///< 1 to split it from corner 1 to corner 2, and 0 from corner 0 to corner 3.
    std::uint8_t unused;
    std::array<std::uint32_t, 4> light;  ///< For each corner, the mean of some `LightLevels::bytes`.

    friend bool operator==(const BlockQuad&, const BlockQuad&) = default;
};
static_assert(sizeof(BlockQuad) == 32);

}  // namespace karst
