// A small scene of wet voxels for the tests of light, on the CPU and on the GPU.
#pragma once

#include "render/studio.h"
#include "support/wet_voxels.h"

namespace karst::test {

/// Adds a material, which may be nowhere yet.
inline MaterialId add_material(Studio& studio, Material material) {
    material.name = std::to_string(studio.materials.size());
    return must(studio.materials.add(std::move(material)));
}

/// A white floor whose top is at y = 0, under a slope of water that has kelp and stairs in it.
inline Studio wet_yard(const Material& liquid) {
    Studio studio;
    studio.add({{-20, -1, -20}, {20, 0, 20}}, {.color = glm::vec3(1)});
    studio.add({{-3, 0, 1}, {-1, 2, 2}},
               {.color = glm::vec3(1), .state = MatterState::passable, .shape = BlockShape::cross});
    studio.add({{0, 0, -1}, {3, 1, 1}},
               of_boxes({{{0, 0, 0}, {1, 0.5f, 1}}, {{0, 0.5f, 0}, {1, 1, 0.5f}}}, {.color = glm::vec3(1)}));
    const MaterialId id = add_material(studio, liquid);
    for (int x = -4; x < 4; ++x) {
        const int depth = 320 - 64 * std::max(x + 1, 0) + 9 * (x % 2);
        pour(studio.volume, {{x, 0, -3}, {x + 1, 1, 3}}, {id, std::min(depth, 256)}, studio.materials);
        pour(studio.volume, {{x, 1, -3}, {x + 1, 2, 3}}, {id, std::max(depth - 256, 0)}, studio.materials);
    }
    studio.camera = {{2.5, 5, 8}, {0, 0.5, 0}, 35};
    return studio;
}

}  // namespace karst::test
