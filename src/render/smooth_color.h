// The colour of the smooth surface, which blends materials and has no faces to lay a texture on.
#pragma once

#include "render/optics.h"
#include "trace/smooth/smooth_walk.h"

namespace karst {

/// At the point of a hit. "gpu/shaders/rays/smooth_color.glsl" does the same.
[[nodiscard]] glm::vec3 smooth_color(const OpticsTable& optics, const Hit& hit, const SmoothPoint& at);

/// As `color_at`, for any hit.
[[nodiscard]] glm::vec3 color_of_hit(const OpticsTable& optics, const Snapshot& voxels, const Ray& ray,
                                     const Hit& hit);

}  // namespace karst
