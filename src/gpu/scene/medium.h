// Finds on the host what the terrain has at a point, for an eye or a particle that may be inside it.
#pragma once

#include "karst/gpu/renderer.h"

namespace karst::gpu {

[[nodiscard]] inline bool fills_its_voxel(MaterialId id, Opacity opacity, const MaterialTable& materials) {
    return id != air && id < materials.size() && materials[id].opacity == opacity &&
           materials[id].shape == BlockShape::cube;
}

/// The glass or water that fills a voxel of the terrain, or else air.
[[nodiscard]] inline MaterialId medium_at(VoxelPos p, const Frame& frame) {
    const MaterialId id = frame.voxels.get(p);
    return fills_its_voxel(id, Opacity::translucent, frame.scene.materials) ? id : air;
}

}  // namespace karst::gpu
