// Turns options into a camera and lights. What they leave open comes from the scene, if there is one.
#pragma once

#include "rendering/render_input.h"

namespace karst::app {

/// Whether `make_camera` will look at the voxels.
[[nodiscard]] bool needs_framing(const ViewOptions& options, const Scene& scene);

[[nodiscard]] Camera make_camera(const RenderOptions& render, const RenderInput& source, const Volume& volume,
                                 const Snapshot& voxels);
/// `panorama` is the picture of --environment, if there is one.
[[nodiscard]] Lighting make_lighting(const LightOptions& options, const RenderInput& source,
                                     const Camera& camera, const std::shared_ptr<const Image>& panorama);

}  // namespace karst::app
