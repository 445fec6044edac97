// Records the commands of one frame, once the scene is on the device.
#pragma once

#include "gpu/frame/targets.h"
#include "gpu/overlay/overlay.h"
#include "gpu/raster/mesh_renderer.h"

namespace karst::gpu {

/// Puts the passes of a frame in order, on images that it owns. A frame calls `prepare` and `begin`, then
/// draws by one method, and calls `finish`.
class FrameRecorder {
public:
    explicit FrameRecorder(const Context& context);

    /// Readies the images and the foliage for shaders with these features, and fills in their part of `data`.
    /// Returns whether the picture is new.
    bool prepare(Commands& commands, const Frame& frame, const RenderSettings& settings, int features,
                 bool new_trees, FrameData& data);
    void begin(Commands& commands, const SceneStore& scene, const Overlay& overlay,
               const RenderSettings& settings, const FrameData& data);

    void draw_traced(const Overlay& overlay, const Preset& preset, const FrameData& data);
    void draw_meshes(Commands& commands, const MeshRenderer& mesh_renderer, const Preset& preset,
                     const FrameData& data);
    /// Follows either of those two: it draws the overlay, and blends the frame into the picture.
    void resolve(Commands& commands, const Overlay& overlay, const HostDrawing& host, const FrameData& data);

    /// The path tracer's tiles are numbered up to this...
    [[nodiscard]] int path_tiles() const;
    /// ...and it adds a path to the pixels of some of them. Other commands may then take over, with `resume`.
    void trace_paths(int first_tile, int count);
    void resume(Commands& commands) { runner_.begin(commands, features_); }

    /// Adapts the eye, spreads glare and tone maps.
    void finish(const FrameData& data);

    [[nodiscard]] bool has_picture() const { return exposure_ != nullptr; }
    [[nodiscard]] const Targets& targets() const { return targets_; }

private:
    void prepare_meadow(Commands& commands, const Frame& frame, const RenderSettings& settings,
                        bool new_trees, FrameData& data);
    void cast_rays(const RayPass& pass, Targets::Queue queue, glm::ivec2 size);
    void find_surfaces(const FrameData& data);
    void find_direct_light(const Preset& preset, const FrameData& data);
    void refresh_cache(const Overlay& overlay, const FrameData& data);
    /// Averages the light over frames and pixels, and binds the result for "compose.comp".
    void denoise(const Preset& preset, const FrameData& data);
    void draw_foliage(const FrameData& data);
    void spread_glare();

    PassRunner runner_;
    Owned<VkSampler> sampler_, unfiltered_;
    SharedBuffer constants_, validation_, tufts_, tuft_draw_;
    SharedTexture exposure_;
    Targets targets_;
    int features_ = 0;
    bool replants_ = false;
};

}  // namespace karst::gpu
