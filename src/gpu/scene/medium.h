// Finds on the host what the terrain has at a point, for an eye or a particle that may be inside it.
#pragma once

#include "karst/gpu/renderer.h"

namespace karst::gpu {

[[nodiscard]] inline bool fills_its_voxel(MaterialId id, Opacity opacity, const MaterialTable& materials) {
    return id != air && id < materials.size() && materials[id].opacity == opacity &&
           materials[id].shape == BlockShape::cube;
}

/// The glass or water of the terrain that a point is in, or else air.
[[nodiscard]] inline MaterialId medium_at(glm::dvec3 point, const Frame& frame) {
    const MaterialId id = frame.voxels.material_at(point);
    return fills_its_voxel(id, Opacity::translucent, frame.scene.materials) ? id : air;
}

}  // namespace karst::gpu
