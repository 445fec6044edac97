// Unpacks compact quads into plain vertices and indices, for hosts that draw or export triangles.
#include <glm/geometric.hpp>

#include "karst/mesh/blocks.h"
#include "mesh/blocks/face_axes.h"
#include "mesh/shading/flood.h"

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

}  // namespace

void unpack(std::span<const BlockQuad> quads, Triangles& triangles) {
    for (const BlockQuad& quad : quads) {
        const Frame frame = frame_of(quad.facing);
        const auto first = static_cast<std::uint32_t>(triangles.vertices.size());
        const float shade = shading::direction_shade(frame.normal.x, frame.normal.y, frame.normal.z);
        for (int corner = 0; corner < 4; ++corner) {
            const glm::vec3 position = (glm::vec3(quad.low[0], quad.low[1], quad.low[2]) +
                                        frame.u * static_cast<float>(quad.size[0] * (corner & 1)) +
                                        frame.v * static_cast<float>(quad.size[1] * (corner >> 1))) /
                                       static_cast<float>(mesh_steps);
            const glm::vec4 light(glm::uvec4(quad.light[corner]) >> glm::uvec4(0, 8, 16, 24) & 255u);
            triangles.vertices.push_back(
                {position, frame.normal, face_uv(static_cast<Face>(quad.facing), position), light / 255.0f,
                 shade * shading::occlusion_shade(quad.occlusion >> 2 * corner & 3), quad.material});
        }
        std::array<std::uint32_t, 6> order =
            quad.flipped != 0 ? std::array{0u, 1u, 2u, 2u, 1u, 3u} : std::array{0u, 1u, 3u, 0u, 3u, 2u};
        if (glm::dot(glm::cross(frame.u, frame.v), frame.normal) < 0) std::ranges::reverse(order);
        for (const std::uint32_t corner : order) triangles.indices.push_back(first + corner);
    }
}

}  // namespace karst
