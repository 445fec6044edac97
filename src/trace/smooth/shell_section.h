// Packs one section of a smooth chunk's tree.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "karst/mesh/smooth.h"
#include "trace/smooth/shores.h"

namespace karst::shell {

/// A cube of the dual grid that has triangles.
struct SurfaceCube {
    glm::ivec3 corner;          ///< Of the chunk's cells, from 0 to 64, that it lies around.
    std::uint32_t first_index;  ///< Of its triangles in the mesh.
    std::uint8_t inside;        ///< Its case: a bit for each corner that is solid.
};

struct SectionSurface {
    const Chunk& chunk;
    int section;
    glm::ivec3 first_cell;         ///< In the chunk.
    std::span<SurfaceCube> cubes;  ///< Those around its 17^3 corners, in any order.
    const SmoothMesh& mesh;
    const Shores& shores;
};

/// Appends the section with its header, and with no reach. Returns false, and appends nothing, if none of its
/// cells is in the shell.
bool append_shell_section(std::vector<std::int32_t>& words, const SectionSurface& surface);

}  // namespace karst::shell
