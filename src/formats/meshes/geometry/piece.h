#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <vector>

#include "karst/mesh/block_quad.h"

namespace karst::meshes {

/// A piece's positions are in these parts of a voxel, which leaves room between the meshers' own.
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
};

}  // namespace karst::meshes
