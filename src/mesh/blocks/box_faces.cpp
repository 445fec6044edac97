// Each face of each box is a rectangle, from which the parts that other boxes cover are cut away.
#include "mesh/blocks/box_faces.h"

#include <algorithm>
#include <glm/common.hpp>

#include "mesh/blocks/face_axes.h"

namespace karst {
namespace {

/// Appends what is left of `quad` when a parallel one is cut out of it. It cuts across `first_side` first.
void subtract(BlockQuad quad, const BlockQuad& hole, int first_side, std::vector<BlockQuad>& rest) {
    const std::array axes{u_axis_of(quad.facing / 2), v_axis_of(quad.facing / 2)};
    const auto end_of = [&](const BlockQuad& q, int side) { return q.low[axes[side]] + q.size[side]; };
    const auto part = [&](int side, int from, int to) {
        BlockQuad cut = quad;
        cut.low[axes[side]] = static_cast<std::uint16_t>(from);
        cut.size[side] = static_cast<std::uint16_t>(to - from);
        return cut;
    };
    const auto apart = [&](int side) {
        return hole.low[axes[side]] >= end_of(quad, side) || quad.low[axes[side]] >= end_of(hole, side);
    };
    if (apart(0) || apart(1)) {
        rest.push_back(quad);
        return;
    }
    for (const int side : {first_side, 1 - first_side}) {
        const int from = std::max(quad.low[axes[side]], hole.low[axes[side]]);
        const int to = std::min(end_of(quad, side), end_of(hole, side));
        if (quad.low[axes[side]] < from) rest.push_back(part(side, quad.low[axes[side]], from));
        if (to < end_of(quad, side)) rest.push_back(part(side, to, end_of(quad, side)));
        quad = part(side, from, to);
    }
}

void cut_out(const BlockQuad& hole, int first_side, std::vector<BlockQuad>& quads) {
    std::vector<BlockQuad> rest;
    for (const BlockQuad& quad : quads) subtract(quad, hole, first_side, rest);
    quads = std::move(rest);
}

/// What shows of a box's face: all that no box covers, and that no earlier box has in the same plane.
void add_box_face(std::span<const StepBox> boxes, std::size_t index, int face,
                  std::vector<BlockQuad>& quads) {
    const int axis = face / 2;
    const int u = u_axis_of(axis);
    const int v = v_axis_of(axis);
    const auto plane_of = [&](const StepBox& box) { return face % 2 == 0 ? box.low[axis] : box.high[axis]; };
    const int plane = plane_of(boxes[index]);
    const auto outline = [&](const StepBox& box) {
        glm::ivec3 low = box.low;
        low[axis] = plane;
        return quad_of(face, low, {box.high[u] - low[u], box.high[v] - low[v]});
    };
    const int in_front = plane + face % 2 - 1;
    std::vector<BlockQuad> pieces{outline(boxes[index])};
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        const bool covers = boxes[i].low[axis] <= in_front && in_front < boxes[i].high[axis];
        if (covers || (i < index && plane_of(boxes[i]) == plane)) cut_out(outline(boxes[i]), 1, pieces);
    }
    quads.insert(quads.end(), pieces.begin(), pieces.end());
}

}  // namespace

std::vector<StepBox> step_boxes_of(const Material& material) {
    std::vector<StepBox> boxes;
    if (material.shape != BlockShape::boxes) return boxes;
    for (const ShapeBox& box : material.boxes) {
        // A flat box becomes the thinnest that a mesh can hold.
        const glm::ivec3 low =
            glm::min(glm::ivec3(glm::round(box.min * (1.0f * mesh_steps))), mesh_steps - 1);
        boxes.push_back({low, glm::max(glm::ivec3(glm::round(box.max * (1.0f * mesh_steps))), low + 1)});
    }
    return boxes;
}

BlockQuad quad_of(int facing, glm::ivec3 low, glm::ivec2 size) {
    const glm::vec<3, std::uint16_t> at(low);
    const glm::vec<2, std::uint16_t> sides(size);
    return {{at.x, at.y, at.z}, {sides.x, sides.y}, air, static_cast<std::uint8_t>(facing), 0, 0, 0, {}};
}

void add_outside_of(std::span<const StepBox> boxes, std::size_t index, std::vector<BlockQuad>& quads) {
    for (int face = 0; face < 6; ++face) add_box_face(boxes, index, face, quads);
}

std::vector<BlockQuad> quads_without(std::vector<BlockQuad> quads, std::span<const BlockQuad> holes) {
    for (const BlockQuad& hole : holes) cut_out(hole, 0, quads);
    return quads;
}

}  // namespace karst
