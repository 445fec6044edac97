// Prepares the snapshot, the meshes and the light for each picture of `karst render`.
#pragma once

#include "rendering/camera.h"
#include "rendering/restyling.h"

namespace karst::app {

/// What one picture is made from, whatever the renderer.
struct FrameInput {
    Snapshot voxels;
    Scene scene;  ///< With the materials, light and exposure that the options ask for.
    Camera camera;
    JobSystem* jobs;
    Meshes meshes{};               ///< If the renderer draws them.
    std::optional<Floor> floor{};  ///< For the CPU path tracer, unless it is among the voxels.
};

/// Arranges the input for rays and meshes: whole, or in levels around the camera. What does not change from
/// one picture to the next is kept. The options and the source must outlive it.
class FrameLoader {
public:
    FrameLoader(const RenderOptions& options, RenderInput& source, JobSystem* jobs);

    /// Gives the pictures the floor that the options ask for, if `camera` is above it. A GPU or a pass needs
    /// it to be made of voxels.
    void lay_floor(const CameraRig& rig, bool of_voxels);

    /// `step` counts the source's frames. The result is valid until the next call.
    const FrameInput& at(std::size_t step, const Camera& camera);
    /// Call it once, after `at` for the last picture. It warns of what went wrong while a streamed world was
    /// loaded, and throws if the options name a material that never turned up.
    void end_loading();

private:
    void load_around(World& world, int frame);

    const RenderOptions& options_;
    RenderInput& source_;
    FrameInput frame_;
    const Volume* terrain_ = nullptr;  // The terrain that `frame_` was built from.
    std::optional<int> voxel_floor_;   // Its height.
    std::optional<LoaderId> loader_;
    std::optional<StreamedMaterials> materials_;
    std::shared_ptr<const Image> panorama_;
};

}  // namespace karst::app
