// Other programs have no rule for faces that coincide: those would flicker, or shadow each other in a path
// tracer. So such faces stand a step apart, with the later of two that point one way in front.
#include "formats/meshes/geometry/face_piece.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <map>

#include "karst/mesh/blocks.h"
#include "voxel/shape_faces.h"

namespace karst::meshes {
namespace {

/// By how many steps each face moves forwards.
std::vector<int> lifts_of(std::span<const ShapeFace> faces) {
    const std::vector<FaceGeometry> all(faces.begin(), faces.end());
    std::vector<int> lifts(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
        bool is_backed = false;
        for (std::size_t other = 0; other < all.size(); ++other) {
            const glm::vec3 apart = all[i].at(glm::vec2(0.5f)) - all[other].at(glm::vec2(0.5f));
            if (glm::dot(apart, apart) > 1e-8f) continue;
            const float cosine = glm::dot(all[i].normal, all[other].normal);
            is_backed = is_backed || cosine < -0.9999f;
            if (other < i && cosine > 0.9999f) ++lifts[i];
        }
        if (is_backed) ++lifts[i];
    }
    return lifts;
}

}  // namespace

Piece piece_of_faces(std::span<const BlockQuad> quads, const MaterialTable& materials) {
    Triangles triangles;
    unpack(quads, triangles, materials);
    Piece piece{.indices = std::move(triangles.indices)};
    std::map<MaterialId, std::vector<int>> lifts;
    for (const MeshVertex& vertex : triangles.vertices) {
        const auto [known, is_new] = lifts.try_emplace(vertex.material);
        if (is_new) known->second = lifts_of(materials[vertex.material].faces);
        const glm::ivec3 lift = known->second[vertex.shape_face] * glm::ivec3(glm::round(vertex.normal));
        piece.vertices.push_back({glm::ivec3(glm::round(vertex.position * float{piece_steps})) + lift,
                                  vertex.normal, vertex.material});
        piece.uvs.push_back(vertex.uv);
        piece.shape_faces.push_back(vertex.shape_face);
    }
    return piece;
}

}  // namespace karst::meshes
