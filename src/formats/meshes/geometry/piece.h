// A piece is a part of one chunk's mesh, with positions on a grid of whole numbers. These functions make
// pieces from quads, none of which may be diagonal, and simplify them.
#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <cstdint>
#include <span>
#include <vector>

#include "karst/mesh/block_quad.h"

namespace karst::meshes {

/// The grid steps in a voxel. It is twice as fine as the meshers' grid, which leaves room to move a vertex
/// between two of theirs.
inline constexpr int piece_steps = 2 * mesh_steps;

struct PieceVertex {
    glm::ivec3 position;  ///< From the chunk's lowest corner.
    glm::vec3 normal;
    std::uint32_t material;
};

/// Some of a chunk's triangles, anticlockwise from outside.
struct Piece {
    bool smooth = false;  ///< If not, the corners of a triangle have one normal and one material.
    std::vector<PieceVertex> vertices{};
    std::vector<std::uint32_t> indices{};
    // A piece of `Material::faces` has these for each vertex, as `MeshVertex` does. Any other has none.
    std::vector<glm::vec2> uvs{};
    std::vector<std::int16_t> shape_faces{};
};

/// Joins quads of one material that share a whole side, which the mesher does only within a section.
[[nodiscard]] std::vector<BlockQuad> merge_quads(std::vector<BlockQuad> quads);

/// The quads of the chunk that lies `offset` chunks away: at least those that touch this one.
struct NearbyQuads {
    glm::ivec3 offset;
    std::vector<BlockQuad> quads;
};

/// Joins the quads, and gives each a vertex wherever another has a corner on its side: no T-junction is left,
/// even between chunks. With `split_shared_edges`, two solids that share only an edge bend it apart by a step
/// each.
[[nodiscard]] Piece triangulate_without_junctions(const std::vector<BlockQuad>& quads,
                                                  std::span<const NearbyQuads> nearby,
                                                  bool split_shared_edges);

/// Moves the surface by about `error` voxels at most, and keeps the piece's rim and the borders of its
/// materials. With `keep_manifold`, no edge gets a third triangle, here or in the pieces around.
void simplify(Piece& piece, float error, bool keep_manifold);

/// Merges equal vertices, and drops unused ones. It leaves a piece that has `uvs` as it is.
void compact(Piece& piece);

}  // namespace karst::meshes
