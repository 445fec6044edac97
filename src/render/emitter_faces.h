#pragma once

#include <vector>

#include "karst/trace/snapshot.h"
#include "render/optics.h"

namespace karst {

struct EmitterFace {
    VoxelPos voxel;
    Face face;
    MaterialId material;
};

/// The faces of emitting voxels that a ray can hit: those against another, translucent, material.
[[nodiscard]] std::vector<EmitterFace> find_emitter_faces(const Snapshot& voxels, const OpticsTable& optics);

}  // namespace karst
