// Plain values, for any thread.
#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <vector>

#include "karst/voxel/material_id.h"

namespace karst {

struct MeshVertex {
    glm::vec3 position;  ///< In cells, from the chunk's lowest corner.
    glm::vec3 normal;
    /// Across and down a texture that repeats in every cell, or as its `ShapeFace` says. Zero on a smooth
    /// mesh.
    glm::vec2 uv;
    glm::vec4 light;  ///< The levels of sky, red, green and blue light, over 15.
    float shade;      ///< A factor for that light: the occlusion, and the shade of the face's direction.
    MaterialId material;
    std::int16_t shape_face =
        -1;  ///< Which of the material's `faces` it is on and shows the texture of, if any.
};

/// Plain indexed triangles, anticlockwise from outside.
struct Triangles {
    std::vector<MeshVertex> vertices;
    std::vector<std::uint32_t> indices;
};

}  // namespace karst
