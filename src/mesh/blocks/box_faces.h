// The faces of boxes within one cell, and cutting some quads out of others.
#pragma once

#include <glm/vec2.hpp>
#include <span>
#include <vector>

#include "karst/mesh/block_quad.h"
#include "karst/voxel/material.h"

namespace karst {

/// In `mesh_steps`, within the cell at the origin.
struct StepBox {
    glm::ivec3 low, high;
};

/// Those of a material whose shape is boxes, and none for any other.
[[nodiscard]] std::vector<StepBox> step_boxes_of(const Material& material);

/// With no material and no light.
[[nodiscard]] BlockQuad quad_of(int facing, glm::ivec3 low, glm::ivec2 size);

/// Appends the part of the outside of all the boxes that belongs to one of them.
void add_outside_of(std::span<const StepBox> boxes, std::size_t index, std::vector<BlockQuad>& quads);

/// What is left of quads when parallel ones are cut out of them, whatever plane those lie in.
[[nodiscard]] std::vector<BlockQuad> quads_without(std::vector<BlockQuad> quads,
                                                   std::span<const BlockQuad> holes);

}  // namespace karst
