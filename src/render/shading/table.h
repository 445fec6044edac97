// A small picture that shading code looks values up in. It is interpolated, and repeats both ways. On the GPU
// it is a texture.
#ifndef KARST_RENDER_SHADING_TABLE_H
#define KARST_RENDER_SHADING_TABLE_H

#include "render/shading/prelude.h"

#ifdef __cplusplus
#include <vector>

namespace karst::shading {

struct Table {
    int width = 1, height = 1;  ///< Powers of two.
    std::vector<vec4> texels{vec4(0)};

    [[nodiscard]] const vec4& at(int x, int y) const {
        return texels[(y & (height - 1)) * width + (x & (width - 1))];
    }
};

using TableRef = const Table&;

/// The table spans 0 to 1. The point must be within a million spans of that.
inline vec4 look_up(TableRef table, vec2 point) {
    const float x = point.x * static_cast<float>(table.width) - 0.5f;
    const float y = point.y * static_cast<float>(table.height) - 0.5f;
    const int left = static_cast<int>(x) - (x < 0 ? 1 : 0);
    const int top = static_cast<int>(y) - (y < 0 ? 1 : 0);
    const float across = x - static_cast<float>(left);
    return mix(mix(table.at(left, top), table.at(left + 1, top), across),
               mix(table.at(left, top + 1), table.at(left + 1, top + 1), across),
               y - static_cast<float>(top));
}

}  // namespace karst::shading
#else
#define TableRef sampler2D

vec4 look_up(TableRef table, vec2 point) {
    return textureLod(table, point, 0.0);
}
#endif
#endif
