// From the quads of a chunk to triangles. None of them may be diagonal.
#pragma once

#include <span>

#include "formats/meshes/geometry/piece.h"

namespace karst::meshes {

/// Joins quads of one material that share a whole side, which the mesher does only within a section.
[[nodiscard]] std::vector<BlockQuad> joined(std::vector<BlockQuad> quads);

/// The quads of the chunk that lies `offset` chunks away: at least those that touch this one.
struct NearbyQuads {
    glm::ivec3 offset;
    std::vector<BlockQuad> quads;
};

/// Joins the quads, and gives each a vertex wherever another has a corner on its side: no T-junction is left,
/// even between chunks. With `part_edges`, two solids that share only an edge bend it apart by a step each.
[[nodiscard]] Piece stitched(const std::vector<BlockQuad>& quads, std::span<const NearbyQuads> nearby,
                             bool part_edges);

}  // namespace karst::meshes
