// Turns options into a camera and lights.
#pragma once

#include "render_options.h"

namespace karst::app {

[[nodiscard]] Camera make_camera(const ViewOptions& options, const Volume& volume, const Snapshot& voxels,
                                 ImageSize size);
[[nodiscard]] Lighting make_lighting(const LightOptions& options, const Camera& camera);

}  // namespace karst::app
