// Turns rectangles, convex polygons and bitmaps into rows of pixels, for a subclass to fill. A pixel is
// covered if its centre is. There is no anti-aliasing, so shapes that share an edge neither overlap nor leave
// a gap.
#include "karst/sprite/canvas.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <limits>

namespace karst {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// The first pixel from `low` to `high` whose centre is not before `edge`. A NaN gives `low`.
int first_pixel_from(float edge, int low, int high) {
    if (!(edge > static_cast<float>(low))) return low;
    if (edge >= static_cast<float>(high)) return high;
    const float shifted = edge - 0.5f;
    const int truncated = static_cast<int>(shifted);
    return truncated + (static_cast<float>(truncated) < shifted ? 1 : 0);
}

}  // namespace

PixelBox enclosing(const PixelBox& a, const PixelBox& b) {
    if (a.empty()) return b;
    return b.empty() ? a : PixelBox{glm::min(a.min, b.min), glm::max(a.max, b.max)};
}

PixelBox SpriteCanvas::covered(glm::vec2 low, glm::vec2 high) const {
    PixelBox box;
    for (int a = 0; a < 2; ++a) {
        box.min[a] = first_pixel_from(low[a], clip_.min[a], clip_.max[a]);
        box.max[a] = first_pixel_from(high[a], clip_.min[a], clip_.max[a]);
    }
    return box;
}

void SpriteCanvas::pixel(glm::vec2 point, glm::vec4 color) {
    rectangle(point, glm::vec2(1), color);
}

void SpriteCanvas::rectangle(glm::vec2 center, glm::vec2 size, glm::vec4 color) {
    const PixelBox box = covered(center - size / 2.0f, center + size / 2.0f);
    if (box.empty() || color.a <= 0) return;
    for (int y = box.min.y; y < box.max.y; ++y) fill_row(y, box.min.x, box.max.x, color);
}

void SpriteCanvas::polygon(std::span<const glm::vec2> corners, glm::vec4 color) {
    glm::vec2 low(infinity);
    glm::vec2 high(-infinity);
    for (const glm::vec2 corner : corners) {
        low = glm::min(low, corner);
        high = glm::max(high, corner);
    }
    const PixelBox box = covered(low, high);
    if (box.empty() || color.a <= 0) return;
    for (int y = box.min.y; y < box.max.y; ++y) {
        const float middle = static_cast<float>(y) + 0.5f;
        float left = infinity;
        float right = -infinity;
        glm::vec2 last = corners.back();
        for (const glm::vec2 corner : corners) {
            // Always from the top, so that both shapes along an edge round it alike.
            const glm::vec2 top = last.y < corner.y ? last : corner;
            const glm::vec2 bottom = last.y < corner.y ? corner : last;
            last = corner;
            if (middle < top.y || middle >= bottom.y) continue;
            const float x = top.x + (bottom.x - top.x) * (middle - top.y) / (bottom.y - top.y);
            left = std::min(left, x);
            right = std::max(right, x);
        }
        const int begin = first_pixel_from(left, box.min.x, box.max.x);
        const int end = first_pixel_from(right, box.min.x, box.max.x);
        if (begin < end) fill_row(y, begin, end, color);
    }
}

void SpriteCanvas::stamp(const Image& bitmap, glm::vec2 center, float zoom, glm::vec4 tint) {
    const glm::vec2 size = glm::vec2(bitmap.width(), bitmap.height()) * zoom;
    const glm::vec2 low = center - size / 2.0f;
    const PixelBox box = covered(low, low + size);
    if (box.empty()) return;
    const auto texel = [&](int pixel, float edge, int count) {
        return std::clamp(static_cast<int>((static_cast<float>(pixel) + 0.5f - edge) / zoom), 0, count - 1);
    };
    for (int y = box.min.y; y < box.max.y; ++y) {
        const int row = texel(y, low.y, bitmap.height());
        for (int x = box.min.x; x < box.max.x; ++x) {
            const glm::vec4 color = bitmap.at(texel(x, low.x, bitmap.width()), row) * tint;
            if (color.a > 0) fill_row(y, x, x + 1, color);
        }
    }
}

}  // namespace karst
