#pragma once

#include "karst/sprite/look_map.h"

namespace karst {

[[nodiscard]] inline glm::vec4 lit(glm::vec4 color, float light) {
    return {glm::vec3(color) * light, color.a};
}

void draw_cube(const VoxelLook& look, const Splat& splat, SpriteCanvas& canvas);

}  // namespace karst
