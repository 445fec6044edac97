// What is drawn over a frame's voxels: particles, and a host's own things. It also measures the light for
// both.
#pragma once

#include "gpu/frame/settings.h"
#include "gpu/overlay/light_points.h"
#include "gpu/shaders/frame_data.h"
#include "gpu/vulkan/pass_runner.h"
#include "karst/gpu/vulkan.h"

namespace karst::gpu {

using HostDrawing = std::function<void(const VulkanCanvas&)>;

/// It must outlive the commands that it records in, until they have been waited for.
class Overlay {
public:
    /// Uploads the frame's particles and points, and sets `point_count` in `data`, whose anchor and history
    /// are set. The shaders must have `overlay_feature`, unless there are neither.
    void prepare(Commands& commands, const Frame& frame, std::span<const glm::dvec3> asked,
                 const RenderSettings& settings, FrameData& data);
    void bind(PassRunner& runner) const;

    /// For the traced method. It leaves other images in the slots for the results of "gather.comp".
    void trace_light(PassRunner& runner, const FrameData& data) const;
    /// Follows the passes that light the voxels. The runner has the motion as `source`, and the colour to
    /// copy.
    void draw(Commands& commands, PassRunner& runner, const HostDrawing& host, const FrameData& data) const;
    /// Follows all passes. Once the commands have run, `light_near` knows the points that were asked for.
    void read_back(Commands& commands, const FrameData& data);

    [[nodiscard]] std::optional<PointLight> light_near(glm::dvec3 point) const;

private:
    void upload_points(Commands& commands, const Frame& frame, const LightPoints& points, bool meshed,
                       const FrameData& data);
    void upload_particles(Commands& commands, const Frame& frame, const std::vector<int>& points,
                          const FrameData& data);

    SharedBuffer points_, particles_;
    std::array<SharedBuffer, 2> light_, copied_;  // This frame's, and the last one's.
    std::array<SharedTexture, 2> gathered_;
    std::uint32_t cube_count_ = 0, puff_count_ = 0;
    Snapshot voxels_;
    LightPoints last_points_;
    std::vector<Spot> asked_;
    PointIndex measured_spots_;
    std::vector<PointLight> measured_;
};

}  // namespace karst::gpu
