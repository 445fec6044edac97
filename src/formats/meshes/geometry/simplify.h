#pragma once

#include "formats/meshes/geometry/piece.h"

namespace karst::meshes {

/// Moves the surface by about `error` voxels at most, and keeps the piece's rim and the borders of its
/// materials. With `keep_manifold`, no edge gets a third triangle, here or in the pieces around.
void simplify(Piece& piece, float error, bool keep_manifold);

/// Merges equal vertices, and drops unused ones.
void compact(Piece& piece);

}  // namespace karst::meshes
