// Runs the block mesher or the smooth mesher on a chunk, and then merges quads, removes T-junctions and
// simplifies as the options ask.
#include "formats/meshes/geometry/piece_mesher.h"

#include <algorithm>
#include <glm/common.hpp>

#include "formats/meshes/geometry/face_piece.h"
#include "formats/meshes/geometry/piece.h"
#include "karst/mesh/blocks.h"
#include "karst/mesh/smooth.h"

namespace karst::meshes {
namespace {

using Quads = std::vector<BlockQuad>;

/// Takes out the quads that have this `facing`, or a later one.
Quads take_from(int facing, Quads& quads) {
    const auto later =
        std::ranges::stable_partition(quads, [&](const BlockQuad& quad) { return quad.facing < facing; });
    Quads taken(later.begin(), later.end());
    quads.erase(later.begin(), later.end());
    return taken;
}

Piece piece_of(const Triangles& triangles, bool smooth) {
    Piece piece{.smooth = smooth, .indices = triangles.indices};
    piece.vertices.reserve(triangles.vertices.size());
    for (const MeshVertex& vertex : triangles.vertices)
        piece.vertices.push_back({vertex.position * float{piece_steps}, vertex.normal, vertex.material});
    return piece;
}

Piece piece_of(const Quads& quads) {
    Triangles triangles;
    unpack(quads, triangles);
    return piece_of(triangles, false);
}

/// The two sides of each plane stand a step apart, or else they would shadow each other in a path tracer.
Piece piece_of_crosses(const Quads& quads) {
    Piece piece = piece_of(quads);
    for (std::size_t first = 0; first < piece.vertices.size(); first += 4) {
        const std::span corners(&piece.vertices[first], 4);
        const glm::ivec3 low = glm::min(corners[0].position, corners[3].position);
        const glm::ivec3 high = glm::max(corners[0].position, corners[3].position);
        for (PieceVertex& corner : corners)
            corner.position = glm::clamp(corner.position + glm::ivec3(glm::sign(corner.normal)), low, high);
    }
    return piece;
}

/// The sections of the chunk at `offset` that touch the one at the origin.
SectionMask sections_facing(glm::ivec3 offset) {
    SectionMask mask = 0;
    for (int s = 0; s < 64; ++s) {
        const glm::ivec3 section = offset * 4 + child_offset(s);
        if (Box::cube({-1, -1, -1}, 6).contains(VoxelPos::from(section))) mask |= SectionMask{1} << s;
    }
    return mask;
}

}  // namespace

PieceMesher::PieceMesher(const MaterialTable& materials, Mesher mesher, const MeshFileOptions& options)
    : materials_(materials),
      types_(materials),
      smooth_(mesher == Mesher::smooth),
      watertight_(options.watertight),
      simplify_(options.simplify) {
    if (watertight_ && !smooth_) solid_faces_.emplace(materials);
}

Quads PieceMesher::quads_of(const Volume& volume, ChunkPos position, SectionMask sections) const {
    if (solid_faces_) return solid_faces_->find(volume, position, sections);
    if (watertight_) return {};
    BlockMesh mesh;
    mesh_blocks(Surroundings::of(volume, position), types_, mesh,
                {.occlusion = false, .sections = sections, .cubes = !smooth_});
    return std::move(mesh.quads);
}

Piece PieceMesher::without_junctions(const Volume& volume, ChunkPos position, const Quads& quads) const {
    if (quads.empty()) return {};
    std::vector<NearbyQuads> nearby;
    for_each_voxel(Box::cube({-1, -1, -1}, 3), [&](VoxelPos p) {
        const glm::ivec3 offset = p.vec();
        if (p == VoxelPos() || volume.chunk(position + offset).empty()) return;
        nearby.push_back({offset, quads_of(volume, position + offset, sections_facing(offset))});
        take_from(BlockQuad::towards_px_nz, nearby.back().quads);
    });
    return triangulate_without_junctions(quads, nearby, watertight_);
}

Piece PieceMesher::smooth_surface(const Volume& volume, ChunkPos position) const {
    Triangles surface;
    Triangles left_out;
    unpack(mesh_smooth(Surroundings::of(volume, position), types_), surface,
           watertight_ ? left_out : surface);
    Piece piece = piece_of(surface, true);
    if (simplify_ > 0) simplify(piece, simplify_, watertight_);
    return piece;
}

Piece PieceMesher::block_surface(const Volume& volume, ChunkPos position, const Quads& quads) const {
    if (smooth_ || (!watertight_ && simplify_ == 0)) return piece_of(merge_quads(quads));
    Piece piece = without_junctions(volume, position, quads);
    if (simplify_ > 0) simplify(piece, simplify_, watertight_);
    if (watertight_) return piece;
    // Removing the junctions may have added more than simplifying saved. Both have the same rim.
    Piece plain = piece_of(merge_quads(quads));
    return std::move(piece.indices.size() < plain.indices.size() ? piece : plain);
}

std::vector<Piece> PieceMesher::operator()(const Volume& volume, ChunkPos position) const {
    Quads quads = quads_of(volume, position, all_sections);
    Quads crosses = take_from(BlockQuad::towards_px_nz, quads);
    const Quads faces = take_from(BlockQuad::shape_face, crosses);
    std::vector<Piece> pieces;
    pieces.push_back(block_surface(volume, position, quads));
    pieces.push_back(piece_of_crosses(crosses));
    pieces.push_back(piece_of_faces(faces, materials_));
    if (smooth_) pieces.push_back(smooth_surface(volume, position));
    std::erase_if(pieces, [](const Piece& piece) { return piece.indices.empty(); });
    std::ranges::for_each(pieces, compact);
    return pieces;
}

}  // namespace karst::meshes
