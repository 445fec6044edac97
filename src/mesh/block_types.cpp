// Works out, once for each material, what meshing and light need: whether it hides faces, whether it dims
// light, how brightly it glows, and the quads of its shape.
#include "karst/mesh/block_types.h"

#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "karst/voxel/summary.h"
#include "mesh/blocks/box_faces.h"
#include "mesh/blocks/face_axes.h"
#include "mesh/shading/flood.h"
#include "voxel/has_level.h"
#include "voxel/shape_faces.h"

namespace karst {
namespace {

std::vector<BlockQuad> shape_faces(const Material& material) {
    std::vector<BlockQuad> quads;
    if (material.shape == BlockShape::cross) {
        for (int facing = BlockQuad::towards_px_nz; facing <= BlockQuad::towards_nx_nz; ++facing)
            quads.push_back(quad_of(facing, {0, 0, facing < BlockQuad::towards_px_pz ? 0 : mesh_steps},
                                    glm::ivec2(mesh_steps)));
    }
    const std::vector<StepBox> boxes = step_boxes_of(material);
    for (std::size_t i = 0; i < boxes.size(); ++i) add_outside_of(boxes, i, quads);
    return quads;
}

BlockFace block_face_of(const FaceGeometry& geometry, std::size_t index) {
    const Face side = geometry.is_tilted() ? Face::none : geometry.side();
    BlockFace face{
        static_cast<std::uint16_t>(index), static_cast<std::uint8_t>(side), geometry.reaches_out(), 0, {}};
    const int axis = face.side / 2;
    for (int corner = 0; corner < 4 && side != Face::none; ++corner) {
        const glm::vec3 point = glm::clamp(geometry.at({corner & 1, corner >> 1}), 0.0f, 1.0f);
        const glm::vec<3, std::uint16_t> steps(point * (1.0f * mesh_steps) + 0.5f);
        face.plane = steps[axis];
        face.corners[corner] = {steps[u_axis_of(axis)], steps[v_axis_of(axis)]};
    }
    return face;
}

/// The last face goes first. Of faces that coincide it is the one to show, and a depth test keeps the first.
std::optional<std::vector<BlockFace>> model_of(const Material& material) {
    if (material.faces.empty()) return std::nullopt;
    std::vector<BlockFace> model;
    model.reserve(material.faces.size());
    for (std::size_t index = material.faces.size(); index-- > 0;) {
        const FaceGeometry geometry(material.faces[index]);
        if (!FaceOutline(geometry).corners().empty()) model.push_back(block_face_of(geometry, index));
    }
    return model;
}

/// As a share of a cube's.
float surface_share_of(const Material& material) {
    if (material.shape != BlockShape::boxes) return 1;
    float share = 0;
    for (const ShapeFace& face : material.faces) share += glm::length(glm::cross(face.across, face.up)) / 6;
    if (!material.faces.empty()) return share;
    for (const ShapeBox& box : material.boxes) {
        const glm::vec3 size = box.max - box.min;
        share += (size.x * size.y + size.y * size.z + size.z * size.x) / 3;
    }
    return share;
}

/// The levels at which flood light is about as bright as what a white wall beside the block would give back.
LightLevels glow_of(const Material& material) {
    if (material.emission == glm::vec3(0)) return {};
    const float area = surface_share_of(material);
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
            .faces = shape_faces(material),
            .model = model_of(material),
            .joining_index = joining_index(material)};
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
