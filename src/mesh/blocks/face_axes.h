// How the two axes of a face lie in space, for quads and for textures.
#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "karst/core/coords.h"

namespace karst {

/// The axes of a `BlockQuad`'s sides, by the axis that it faces along.
constexpr int u_axis_of(int axis) {
    return axis == 0 ? 2 : 0;
}

constexpr int v_axis_of(int axis) {
    return axis == 1 ? 2 : 1;
}

/// As textures lie for rays: upright and unmirrored on a side, and with -Z at the top when seen from above.
[[nodiscard]] inline glm::vec2 face_uv(Face face, glm::vec3 p) {
    switch (face) {
        case Face::neg_x: return {p.z, -p.y};
        case Face::pos_x: return {-p.z, -p.y};
        case Face::neg_y: return {p.x, -p.z};
        case Face::pos_y: return {p.x, p.z};
        case Face::neg_z: return {-p.x, -p.y};
        default: return {p.x, -p.y};
    }
}

}  // namespace karst
