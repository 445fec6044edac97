#include "sprite/cube_look.h"

#include <utility>

namespace karst {
namespace {

void draw_box(const ShapeBox& box, const VoxelLook& look, const Splat& splat, SpriteCanvas& canvas) {
    for (int number = 0; number < 6; ++number) {
        const auto face = static_cast<Face>(number);
        if (!splat.shows(face, box)) continue;
        const int axis = number / 2;
        const int u = (axis + 1) % 3;
        const int v = (axis + 2) % 3;
        std::array<glm::vec2, 4> corners{};
        for (int i = 0; i < 4; ++i) {
            glm::vec3 part;
            part[axis] = (number % 2 == 1 ? box.max : box.min)[axis];
            part[u] = (i == 1 || i == 2 ? box.max : box.min)[u];
            part[v] = (i >= 2 ? box.max : box.min)[v];
            corners[i] = splat.point(part);
        }
        canvas.polygon(corners, lit(look.color, look.shaded ? splat.light(face) : 1));
    }
}

/// Whether a face of `a` that shows has all of `b` in front of it.
bool lies_behind(const ShapeBox& a, const ShapeBox& b, const Splat& splat) {
    for (int axis = 0; axis < 3; ++axis) {
        if (a.min[axis] >= b.max[axis] && splat.shows(static_cast<Face>(2 * axis), a)) return true;
        if (a.max[axis] <= b.min[axis] && splat.shows(static_cast<Face>(2 * axis + 1), a)) return true;
    }
    return false;
}

}  // namespace

void draw_cube(const VoxelLook& look, const Splat& splat, SpriteCanvas& canvas) {
    const std::vector<ShapeBox>& boxes = look.boxes;
    if (boxes.size() <= 1) {
        draw_box(boxes.empty() ? ShapeBox() : boxes[0], look, splat, canvas);
        return;
    }
    // Depth first, so that whatever a box may cover is drawn before it.
    struct Visit {
        bool begun = false;
        std::size_t next = 0;    // The next box to compare it with.
        std::size_t parent = 0;  // The box that waits for it.
    };
    std::vector<Visit> visits(boxes.size());
    for (std::size_t first = 0; first < boxes.size(); ++first) {
        if (std::exchange(visits[first].begun, true)) continue;
        for (std::size_t index = first;;) {
            const std::size_t other = visits[index].next++;
            if (other == boxes.size()) {
                draw_box(boxes[index], look, splat, canvas);
                if (index == first) break;
                index = visits[index].parent;
            } else if (!visits[other].begun && lies_behind(boxes[other], boxes[index], splat) &&
                       !lies_behind(boxes[index], boxes[other], splat)) {
                visits[other] = {true, 0, index};
                index = other;
            }
        }
    }
}

}  // namespace karst
