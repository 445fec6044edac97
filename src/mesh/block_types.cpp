// Works out, once for each material, what meshing and light need: whether it hides faces, whether it dims
// light, how brightly it glows, and the quads of its shape. For a shape of boxes, each face of each box is a
// rectangle, from which the parts that other boxes cover are cut away.
#include "karst/mesh/block_types.h"

#include <cmath>
#include <glm/common.hpp>
#include <glm/vec2.hpp>

#include "karst/voxel/summary.h"
#include "mesh/blocks/face_axes.h"
#include "mesh/shading/flood.h"

namespace karst {
namespace {

struct StepBox {
    glm::ivec3 low, high;
};

struct Rectangle {
    glm::ivec2 low, high;
};

BlockQuad quad_of(int facing, glm::ivec3 low, glm::ivec2 size) {
    const glm::vec<3, std::uint16_t> at(low);
    const glm::vec<2, std::uint16_t> sides(size);
    return {{at.x, at.y, at.z}, {sides.x, sides.y}, air, static_cast<std::uint8_t>(facing), 0, 0, 0, {}};
}

/// Replaces each piece with up to four that leave out the hole.
void cut_out(const Rectangle& hole, std::vector<Rectangle>& pieces) {
    std::vector<Rectangle> left;
    for (const Rectangle& piece : pieces) {
        const glm::ivec2 low = glm::max(piece.low, hole.low);
        const glm::ivec2 high = glm::min(piece.high, hole.high);
        if (low.x >= high.x || low.y >= high.y) {
            left.push_back(piece);
            continue;
        }
        for (const Rectangle& part : {Rectangle{piece.low, {piece.high.x, low.y}},
                                      {{piece.low.x, high.y}, piece.high},
                                      {{piece.low.x, low.y}, {low.x, high.y}},
                                      {{high.x, low.y}, {piece.high.x, high.y}}}) {
            if (part.low.x < part.high.x && part.low.y < part.high.y) left.push_back(part);
        }
    }
    pieces = std::move(left);
}

/// What shows of a box's face: all that no box covers, and that no earlier box has in the same plane.
void add_face(const std::vector<StepBox>& boxes, std::size_t index, int face, std::vector<BlockQuad>& quads) {
    const int axis = face / 2;
    const int u = u_axis_of(axis);
    const int v = v_axis_of(axis);
    const auto plane_of = [&](const StepBox& box) { return face % 2 == 0 ? box.low[axis] : box.high[axis]; };
    const auto outline = [&](const StepBox& box) {
        return Rectangle{{box.low[u], box.low[v]}, {box.high[u], box.high[v]}};
    };
    const int plane = plane_of(boxes[index]);
    const int in_front = plane + face % 2 - 1;
    std::vector<Rectangle> pieces{outline(boxes[index])};
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        const bool covers = boxes[i].low[axis] <= in_front && in_front < boxes[i].high[axis];
        if (covers || (i < index && plane_of(boxes[i]) == plane)) cut_out(outline(boxes[i]), pieces);
    }
    for (const Rectangle& piece : pieces) {
        glm::ivec3 low(plane);
        low[u] = piece.low.x;
        low[v] = piece.low.y;
        quads.push_back(quad_of(face, low, piece.high - piece.low));
    }
}

std::vector<BlockQuad> shape_faces(const Material& material) {
    std::vector<BlockQuad> quads;
    if (material.shape == BlockShape::cross) {
        for (int facing = BlockQuad::towards_px_nz; facing <= BlockQuad::towards_nx_nz; ++facing)
            quads.push_back(quad_of(facing, {0, 0, facing < BlockQuad::towards_px_pz ? 0 : mesh_steps},
                                    glm::ivec2(mesh_steps)));
    }
    if (material.shape != BlockShape::boxes) return quads;
    std::vector<StepBox> boxes;
    for (const ShapeBox& box : material.boxes) {
        // A flat box becomes the thinnest that a mesh can hold.
        const glm::ivec3 low =
            glm::min(glm::ivec3(glm::round(box.min * (1.0f * mesh_steps))), mesh_steps - 1);
        boxes.push_back({low, glm::max(glm::ivec3(glm::round(box.max * (1.0f * mesh_steps))), low + 1)});
    }
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        for (int face = 0; face < 6; ++face) add_face(boxes, i, face, quads);
    }
    return quads;
}

/// The levels at which flood light is about as bright as what a white wall beside the block would give back.
LightLevels glow_of(const Material& material) {
    float area = material.shape == BlockShape::boxes ? 0 : 1;
    for (const ShapeBox& box : material.boxes) {
        const glm::vec3 size = box.max - box.min;
        if (material.shape == BlockShape::boxes)
            area += (size.x * size.y + size.y * size.z + size.z * size.x) / 3;
    }
    int bits = 0;
    for (int i = 0; i < 3; ++i) {
        const float radiance = material.emission[i] * std::min(area, 1.0f);
        if (radiance <= 0) continue;
        const float level =
            max_light - std::log(radiance / shading::brightest_lamp) / std::log(shading::lamp_decay);
        bits |= static_cast<int>(std::lround(std::clamp(level, 0.0f, 1.0f * max_light)))
                << 4 * (LightLevels::red + i);
    }
    return {static_cast<std::uint16_t>(bits)};
}

BlockType type_of(const Material& material) {
    if (is_invisible(material))
        return {.opacity = material.opacity, .state = material.state, .cube = false, .occludes = false};
    const bool cube = material.shape == BlockShape::cube;
    return {.opacity = material.opacity,
            .state = material.state,
            .cube = cube,
            .hides_own_faces = material.hides_own_faces,
            .occludes = cube && material.opacity == Opacity::opaque,
            .dims = cube && material.opacity != Opacity::opaque &&
                    (material.state == MatterState::liquid || material.opacity == Opacity::cut_out),
            .glow = glow_of(material),
            .faces = shape_faces(material)};
}

}  // namespace

BlockTypes::BlockTypes(const MaterialTable& materials) {
    for (std::size_t id = 0; id < materials.size(); ++id)
        types_.push_back(type_of(materials[static_cast<MaterialId>(id)]));
    types_[air].cube = false;
    while (types_.back() == BlockType()) types_.pop_back();
    types_.emplace_back();
}

}  // namespace karst
