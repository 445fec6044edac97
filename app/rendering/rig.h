#pragma once

#include "rendering/render_input.h"

namespace karst::app {

/// A camera that holds all the frames in view, and the upright axis that a turntable takes it around.
struct Rig {
    Camera camera;
    glm::dvec3 pivot;  ///< On the axis: under the middle of what is framed, or else the camera's target.

    /// Anticlockwise, as seen from above.
    [[nodiscard]] Camera turned(double degrees) const;
};

[[nodiscard]] Rig make_rig(const RenderOptions& options, const RenderInput& source, JobSystem* jobs);

/// Prints the options that repeat a view.
void print_camera(const Camera& camera, Method method);

}  // namespace karst::app
