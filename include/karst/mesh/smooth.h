// Voxels as a smooth surface. docs/meshes.md is the guide.
// Any number of threads may call these at once. Nothing keeps a reference to an argument.
#pragma once

#include "karst/mesh/block_types.h"
#include "karst/mesh/surroundings.h"
#include "karst/mesh/triangles.h"

namespace karst {

class ChunkLight;

/// A smooth vertex's position counts from this many cells below the chunk's lowest corner.
inline constexpr int smooth_margin = 4;

struct SmoothVertex {
    std::array<std::uint16_t, 3> position;  ///< In `mesh_steps`.
    MaterialId material;                    ///< Blend those of a triangle's corners across it.
    std::array<std::int8_t, 4> normal;      ///< Times 127. The last is 0.
    std::uint32_t light;                    ///< As `LightLevels::bytes`.

    friend bool operator==(const SmoothVertex&, const SmoothVertex&) = default;
};
static_assert(sizeof(SmoothVertex) == 16);

struct SmoothMesh {
    std::vector<SmoothVertex> vertices;
    std::vector<std::uint32_t> indices;  ///< Of triangles, anticlockwise from outside.
    std::uint32_t first_liquid = 0;      ///< The indices from here on are of the surface of liquids.
};

struct SmoothOptions {
    const ChunkLight* light = nullptr;  ///< Borrowed. With none, every vertex is under `open_sky`.
};

/// A chunk's share of the surface. The solid parts of all chunks' meshes together are closed and manifold.
[[nodiscard]] SmoothMesh mesh_smooth(const Surroundings& surroundings, const BlockTypes& types,
                                     const SmoothOptions& options = {});

/// Appends the solid surface to one and that of liquids to the other, which may be the same.
void unpack(const SmoothMesh& mesh, Triangles& solid, Triangles& liquid);

}  // namespace karst
