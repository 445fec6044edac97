// Turns options into a camera and lights.
#pragma once

#include "render_options.h"

namespace karst::app {

[[nodiscard]] Camera make_camera(const RenderOptions& render, const Volume& volume, const Snapshot& voxels);
[[nodiscard]] Lighting make_lighting(const LightOptions& options, const Camera& camera);

}  // namespace karst::app
