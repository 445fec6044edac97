// Any number of threads may call this at once. Nothing keeps a reference to an argument.
#pragma once

#include "karst/scene/scene.h"
#include "karst/trace/snapshot.h"

namespace karst {

/// How much more light than a white model this one can take from above without washing out, as a
/// camera sees it. It is a factor from 1 to 2.5, for `light_setup`. `scene` gives the materials and textures.
[[nodiscard]] float light_headroom(const Snapshot& voxels, const Scene& scene, const Camera& camera);

}  // namespace karst
