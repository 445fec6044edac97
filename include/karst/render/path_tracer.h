// The CPU path tracer: the reference for all of Karst's pictures. docs/rendering.md states its model.
// Any number of threads may call these at once. Nothing keeps a reference to an argument.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "karst/core/image.h"
#include "karst/core/jobs.h"
#include "karst/render/image_size.h"
#include "karst/scene/camera.h"
#include "karst/scene/lighting.h"
#include "karst/trace/snapshot.h"
#include "karst/voxel/material.h"

namespace karst {

struct PathOptions {
    ImageSize size{};
    int samples = 64;  ///< For each pixel, up to 2^20. Powers of two are spread most evenly.
    std::uint32_t seed = 0;
    /// Dims rare bright paths and smooths what noise is left. Without it the picture is unbiased.
    bool denoise = false;
    /// The sky still gives light, but where it would be seen the picture is clear.
    bool transparent = false;
    /// An endless floor under the lowest voxel. It bounces light, and is unseen but for its shadows.
    /// It is left out if the eye is below it.
    bool ground = false;
    JobSystem* jobs = nullptr;  ///< Borrowed. The picture does not depend on it.
    /// Told the share that is done, by one thread at a time. Returning false cancels the picture.
    std::function<bool(float)> progress{};
    Textures textures{};
};

/// A picture of linear radiance; `tone_map` readies it for a screen. Ids that `materials` lacks are grey.
/// Fails if an argument is out of range, or if cancelled.
[[nodiscard]] Result<Image> path_trace(const Snapshot& voxels, const MaterialTable& materials,
                                       const Lighting& lighting, const Camera& camera,
                                       const PathOptions& options = {});

}  // namespace karst
