// Meshes one chunk for export.
#pragma once

#include <optional>

#include "formats/meshes/geometry/piece.h"
#include "formats/meshes/geometry/solid_faces.h"
#include "karst/formats/mesh_file.h"

namespace karst::meshes {

/// Meshes chunks as a file's options ask. Any number of threads may use it. It borrows the materials.
class PieceMesher {
public:
    PieceMesher(const MaterialTable& materials, Mesher mesher, const MeshFileOptions& options);

    /// The chunk's pieces, none of them empty. The volume must hold the chunks around this one.
    [[nodiscard]] std::vector<Piece> operator()(const Volume& volume, ChunkPos position) const;

private:
    [[nodiscard]] std::vector<BlockQuad> quads_of(const Volume& volume, ChunkPos position,
                                                  SectionMask sections) const;
    [[nodiscard]] Piece without_junctions(const Volume& volume, ChunkPos position,
                                          const std::vector<BlockQuad>& quads) const;
    [[nodiscard]] Piece block_surface(const Volume& volume, ChunkPos position,
                                      const std::vector<BlockQuad>& quads) const;
    [[nodiscard]] Piece smooth_surface(const Volume& volume, ChunkPos position) const;

    const MaterialTable& materials_;
    BlockTypes types_;
    std::optional<SolidFaces> solid_faces_;
    bool smooth_, watertight_;
    float simplify_;
};

}  // namespace karst::meshes
