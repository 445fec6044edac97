// Each piece is stored as a header, its vertices and its indices. Positions stay whole numbers within their
// chunk until they are read back and transformed.
#include "formats/meshes/spool.h"

#include <cassert>

#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>

#include "mesh/blocks/face_axes.h"

namespace karst::meshes {
namespace {

/// The vertices follow it, with surfaces for materials, then the indices, and then any uvs.
struct Header {
    VoxelPos corner;
    std::uint32_t vertices = 0, triangles = 0, uvs = 0;
};

glm::dvec3 position_of(const PieceVertex& vertex, VoxelPos corner) {
    return glm::dvec3(corner.vec()) + glm::dvec3(vertex.position) / double{piece_steps};
}

/// As `MeshVertex::uv`, over `size` voxels. Whole repeats are left out, so that it is as exact far away.
glm::vec2 uv_of(const PieceVertex& vertex, VoxelPos corner, int size) {
    const glm::vec3 p(position_of(vertex, VoxelPos::from(corner.vec() % size)) / static_cast<double>(size));
    return face_uv(face_of(vertex.normal), p);
}

}  // namespace

std::size_t Spool::begin_mesh() {
    meshes_.push_back({.offset = size_});
    return meshes_.size() - 1;
}

void Spool::add(Piece piece, ChunkPos position, const MaterialTable& materials,
                const Textures* own_textures) {
    assert(!meshes_.empty() && piece.indices.size() % 3 == 0);
    const std::array header{Header{voxel_at(position), static_cast<std::uint32_t>(piece.vertices.size()),
                                   static_cast<std::uint32_t>(piece.indices.size() / 3),
                                   static_cast<std::uint32_t>(piece.uvs.size())}};
    Mesh& mesh = meshes_.back();
    for (std::size_t i = 0; i < piece.vertices.size(); ++i) {
        PieceVertex& vertex = piece.vertices[i];
        const int picture = piece.shape_faces.empty() ? static_cast<int>(face_of(vertex.normal))
                                                      : Surfaces::first_shape_face + piece.shape_faces[i];
        vertex.material =
            surfaces_.number_of(materials, own_textures, vertex.material, picture, piece.smooth);
        mesh.bounds.add(position_of(vertex, header[0].corner));
    }
    ++mesh.pieces;
    mesh.triangles += header[0].triangles;
    file_.write(header);
    file_.write(piece.vertices);
    file_.write(piece.indices);
    if (!piece.uvs.empty()) file_.write(piece.uvs);
    size_ += sizeof header + std::span(piece.vertices).size_bytes() + std::span(piece.indices).size_bytes() +
             std::span(piece.uvs).size_bytes();
}

void Spool::read(std::size_t mesh, const glm::dmat4& placement,
                 const std::function<void(const PlacedPiece&)>& visit) {
    const glm::dmat3 axes(placement);
    const glm::dmat3 normal_axes = glm::transpose(glm::inverse(axes));
    const bool mirrors = glm::determinant(axes) < 0;
    std::vector<PieceVertex> vertices;
    std::vector<glm::vec2> uvs;
    PlacedPiece placed;
    file_.seek(meshes_[mesh].offset);
    for (std::uint64_t i = 0; i < meshes_[mesh].pieces; ++i) {
        std::array<Header, 1> header{};
        file_.read(header);
        vertices.resize(header[0].vertices);
        placed.triangles.resize(header[0].triangles);
        uvs.resize(header[0].uvs);
        file_.read(vertices);
        file_.read(placed.triangles);
        if (!uvs.empty()) file_.read(uvs);
        if (!file_.status()) return;

        placed.vertices.clear();
        for (const PieceVertex& vertex : vertices) {
            const Surface& surface = surfaces()[vertex.material];
            glm::vec2 uv(0);
            if (surface.texture != nullptr)
                uv = uvs.empty() ? uv_of(vertex, header[0].corner, surface.material->texture_span)
                                 : uvs[placed.vertices.size()];
            // Adding zero makes a negative zero positive, so that equal numbers have equal bits.
            placed.vertices.push_back(
                {axes * position_of(vertex, header[0].corner) + glm::dvec3(placement[3]) + 0.0,
                 glm::normalize(normal_axes * glm::dvec3(vertex.normal)) + 0.0, uv, vertex.material});
        }
        if (mirrors) {
            for (auto& triangle : placed.triangles) std::swap(triangle[1], triangle[2]);
        }
        visit(placed);
    }
}

}  // namespace karst::meshes
