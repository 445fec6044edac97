// Records the commands of one frame, once the scene is on the device.
#pragma once

#include "gpu/frame/targets.h"
#include "gpu/raster/mesh_renderer.h"

namespace karst::gpu {

/// Puts the passes of a frame in order, on images that it owns.
class FrameRecorder {
public:
    explicit FrameRecorder(const Context& context);

    /// Readies the images and the foliage, and fills in their part of `data`. Returns whether the picture is
    /// new.
    bool prepare(Commands& commands, const Frame& frame, const RenderSettings& settings, int features,
                 bool new_trees, FrameData& data);
    /// `mesh_renderer` is null unless the method is `meshes`.
    void record(Commands& commands, const SceneStore& scene, const MeshRenderer* mesh_renderer,
                const RenderSettings& settings, const FrameData& data);

    [[nodiscard]] int compiled() const { return runner_.compiled(); }
    [[nodiscard]] const Targets& targets() const { return targets_; }

private:
    void prepare_meadow(Commands& commands, const Frame& frame, const Preset& preset, bool new_trees,
                        FrameData& data);
    /// Runs `pass` with doubling strides, from the first image to the second and back. Returns the result.
    SharedTexture filter(const Pass& pass, std::array<SharedTexture, 2> images, int levels);
    void find_light(const Preset& preset);
    void draw_traced(const Preset& preset, const FrameData& data);
    void draw_foliage(const FrameData& data);
    void draw_meshes(Commands& commands, const MeshRenderer& mesh_renderer, const Preset& preset,
                     const FrameData& data);
    void finish(const RenderSettings& settings);

    Passes passes_ = make_passes();
    PassRunner runner_;
    Owned<VkSampler> sampler_, unfiltered_;
    SharedBuffer constants_, queue_head_, validation_, tufts_, tuft_draw_;
    SharedTexture exposure_;
    Targets targets_;
    int features_ = 0;
    bool replants_ = false;
};

}  // namespace karst::gpu
