// Unpacks compact quads into plain vertices and indices, for hosts that draw or export triangles.
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "karst/mesh/blocks.h"
#include "mesh/blocks/face_axes.h"
#include "mesh/shading/flood.h"
#include "voxel/shape_faces.h"

namespace karst {
namespace {

struct Frame {
    glm::vec3 u{0}, v{0}, normal{0};
};

Frame frame_of(int facing) {
    if (facing >= BlockQuad::towards_px_nz) {
        const float slope = facing < BlockQuad::towards_px_pz ? 1 : -1;
        const float side = facing % 2 == 0 ? 1 : -1;
        return {{1, 0, slope}, {0, 1, 0}, glm::normalize(glm::vec3(side, 0, -side * slope))};
    }
    Frame frame{.normal = normal_of(static_cast<Face>(facing))};
    frame.u[u_axis_of(facing / 2)] = 1;
    frame.v[v_axis_of(facing / 2)] = 1;
    return frame;
}

glm::vec4 light_at(const BlockQuad& quad, int corner) {
    return glm::vec4(glm::uvec4(quad.light[corner]) >> glm::uvec4(0, 8, 16, 24) & 255u) / 255.0f;
}

float occlusion_at(const BlockQuad& quad, int corner) {
    return shading::occlusion_shade(quad.occlusion >> 2 * corner & 3);
}

/// A fan over the part of the face that is in its cell.
void unpack_face(const BlockQuad& quad, const ShapeFace& face, Triangles& triangles) {
    const FaceGeometry geometry(face);
    const FaceOutline outline(geometry);
    const glm::vec3 cell = glm::vec3(quad.low[0], quad.low[1], quad.low[2]) / static_cast<float>(mesh_steps);
    const glm::vec3 normal = geometry.normal;
    const auto first = static_cast<std::uint32_t>(triangles.vertices.size());
    for (const glm::vec2 shares : outline.corners()) {
        const auto blend = [&](auto value_at) {
            return glm::mix(glm::mix(value_at(quad, 0), value_at(quad, 1), shares.x),
                            glm::mix(value_at(quad, 2), value_at(quad, 3), shares.x), shares.y);
        };
        triangles.vertices.push_back(
            {cell + glm::clamp(geometry.at(shares), 0.0f, 1.0f), normal, uv_at(face, shares), blend(light_at),
             shading::direction_shade(normal.x, normal.y, normal.z) * blend(occlusion_at), quad.material,
             static_cast<std::int16_t>(quad.size[0])});
    }
    const auto count = static_cast<std::uint32_t>(outline.corners().size());
    const std::uint32_t hub = quad.flipped;
    for (std::uint32_t i = 2; i < count; ++i) {
        for (const std::uint32_t corner : {hub, hub + i - 1, hub + i})
            triangles.indices.push_back(first + corner % count);
    }
}

}  // namespace

void unpack(std::span<const BlockQuad> quads, Triangles& triangles, const MaterialTable& materials) {
    for (const BlockQuad& quad : quads) {
        if (quad.facing == BlockQuad::shape_face) {
            if (quad.material < materials.size() && quad.size[0] < materials[quad.material].faces.size())
                unpack_face(quad, materials[quad.material].faces[quad.size[0]], triangles);
            continue;
        }
        const Frame frame = frame_of(quad.facing);
        const auto first = static_cast<std::uint32_t>(triangles.vertices.size());
        const float shade = shading::direction_shade(frame.normal.x, frame.normal.y, frame.normal.z);
        for (int corner = 0; corner < 4; ++corner) {
            const glm::vec3 position = (glm::vec3(quad.low[0], quad.low[1], quad.low[2]) +
                                        frame.u * static_cast<float>(quad.size[0] * (corner & 1)) +
                                        frame.v * static_cast<float>(quad.size[1] * (corner >> 1))) /
                                       static_cast<float>(mesh_steps);
            triangles.vertices.push_back(
                {position, frame.normal, face_uv(static_cast<Face>(quad.facing), position),
                 light_at(quad, corner), shade * occlusion_at(quad, corner), quad.material});
        }
        std::array<std::uint32_t, 6> order =
            quad.flipped != 0 ? std::array{0u, 1u, 2u, 2u, 1u, 3u} : std::array{0u, 1u, 3u, 0u, 3u, 2u};
        if (glm::dot(glm::cross(frame.u, frame.v), frame.normal) < 0) std::ranges::reverse(order);
        for (const std::uint32_t corner : order) triangles.indices.push_back(first + corner);
    }
}

}  // namespace karst
