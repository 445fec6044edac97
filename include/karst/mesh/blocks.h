// Voxels as quads. docs/meshes.md is the guide.
// Any number of threads may call these at once. Nothing keeps a reference to an argument.
#pragma once

#include <span>

#include "karst/mesh/block_types.h"
#include "karst/mesh/surroundings.h"
#include "karst/mesh/triangles.h"

namespace karst {

class ChunkLight;

/// The quads of a chunk, in one buffer: by `Opacity`, and within that by section.
struct BlockMesh {
    std::vector<BlockQuad> quads;
    /// Where each run begins, at `64 * opacity + section`; and where the last ends.
    std::array<std::uint32_t, 3 * 64 + 1> starts{};

    [[nodiscard]] std::span<const BlockQuad> layer(Opacity opacity) const {
        const std::size_t first = 64 * static_cast<std::size_t>(opacity);
        return std::span(quads).subspan(starts[first], starts[first + 64] - starts[first]);
    }
};

struct BlockOptions {
    bool merge = true;  ///< Joins faces within a section, where that changes nothing visible.
    bool occlusion = true;
    const ChunkLight* light = nullptr;  ///< Borrowed. With none, every corner is under `open_sky`.
    SectionMask sections = all_sections;
    bool cubes = true;  ///< False leaves only passable plants and boxes, which a smooth mesh lacks.
};

/// Meshes the chosen sections of a chunk anew, and keeps what `mesh` has for the others.
/// Coarse levels leave out passable plants and boxes, which would be giants there.
void mesh_blocks(const Surroundings& surroundings, const BlockTypes& types, BlockMesh& mesh,
                 const BlockOptions& options = {});

/// Appends four vertices and two triangles for each quad. One that stands for a `ShapeFace` is looked up in
/// `materials` and cut to its cell, which may leave it more corners. It is left out if the table lacks it.
void unpack(std::span<const BlockQuad> quads, Triangles& triangles, const MaterialTable& materials = {});

}  // namespace karst
