// The triangles of the blocks whose materials have `faces`.
#pragma once

#include "formats/meshes/geometry/piece.h"
#include "karst/voxel/material.h"

namespace karst::meshes {

/// For quads that all face `BlockQuad::shape_face`.
[[nodiscard]] Piece piece_of_faces(std::span<const BlockQuad> quads, const MaterialTable& materials);

}  // namespace karst::meshes
