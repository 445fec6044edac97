// Turns the options of `karst render` into a camera and a turntable. What they leave open comes
// from the scene, if there is one.
#pragma once

#include "rendering/render_input.h"

namespace karst::app {

/// Whether the camera must be fitted to the voxels, because no eye was given and the scene's own camera does
/// not apply.
[[nodiscard]] bool needs_framing(const ViewOptions& options, const RenderInput& source);

[[nodiscard]] Camera make_camera(const RenderOptions& render, const RenderInput& source, const Volume& volume,
                                 const Snapshot& voxels);

/// A box around the terrain and the models of every frame.
[[nodiscard]] Box bounds_of_frames(const RenderInput& source);

/// A camera that holds all the frames in view, and the upright axis that a turntable takes it around.
struct CameraRig {
    Camera camera;
    glm::dvec3 pivot;  ///< On the axis: under the middle of what is framed, or else the camera's target.
    float headroom;    ///< As `light_headroom`, for the first frame.
    std::optional<Box> bounds{};  ///< As `bounds_of_frames`, if the framing had to find that.

    /// The camera after a turn about the axis, anticlockwise as seen from above.
    [[nodiscard]] Camera turned(double degrees) const;
};

[[nodiscard]] CameraRig make_rig(const RenderOptions& options, const RenderInput& source, JobSystem* jobs);

/// Prints the options that repeat a view.
void print_camera(const Camera& camera, Method method);

}  // namespace karst::app
