// Pictures of the first surface along the ray through each pixel's centre. Glass counts as a surface.
// Any number of threads may call these at once. Nothing keeps a reference to an argument.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "karst/core/image.h"
#include "karst/render/image_size.h"
#include "karst/scene/camera.h"
#include "karst/trace/snapshot.h"
#include "karst/voxel/material.h"

namespace karst {

enum class SurfacePass : std::uint8_t {
    depth,   ///< The distance along the ray, in all three channels.
    normal,  ///< The face's outward unit normal, in world space.
    albedo,  ///< The linear colour, with its texture and variation.
};

/// Answers a batch of rays, as `Snapshot::trace` and `GpuTracer::trace` do.
using TraceRays = std::function<Result<>(std::span<const Ray>, std::span<Hit>)>;

/// Alpha is 1 for a hit; a miss is 0 in all four channels. The camera's aperture is ignored.
/// `trace` answers for `voxels`. Fails on a bad camera or size, or as `trace` does.
[[nodiscard]] Result<Image> render_pass(SurfacePass pass, const Snapshot& voxels, const TraceRays& trace,
                                        const MaterialTable& materials, const Camera& camera, ImageSize size,
                                        const Textures& textures = {});

/// Readies a pass for an 8-bit sRGB file. Depth runs from white at the nearest hit to dark grey at the
/// furthest; a normal n is stored as (n + 1) / 2.
[[nodiscard]] Image display_pass(SurfacePass pass, Image values);

}  // namespace karst
