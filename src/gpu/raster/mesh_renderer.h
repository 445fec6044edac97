// The deferred renderer behind `RenderMethod::meshes`.
#pragma once

#include "gpu/frame/passes.h"
#include "gpu/frame/settings.h"
#include "gpu/raster/draw_list.h"
#include "gpu/scene/scene_store.h"

namespace karst::gpu {

/// Draws a frame's meshes, up to the picture that is then resolved over frames.
class MeshRenderer {
public:
    /// Uploads the meshes, and notes in `changes` if they are new.
    void update(Commands& commands, const Frame& frame, const RenderSettings& settings, SceneChanges& changes,
                FrameData& data);
    /// Culls the meshes, chooses the shadow cascades to draw, and fills in their part of `data`. Its lens
    /// must be set.
    void prepare_view(const Preset& preset, FrameData& data);

    /// These two go before and after the occlusion pass. The runner has the targets and the scene.
    void draw_solids(Commands& commands, PassRunner& runner, const Preset& preset,
                     const FrameData& data) const;
    void draw_glass_and_compose(Commands& commands, PassRunner& runner, const Preset& preset,
                                const FrameData& data) const;

    /// Frees the meshes on the device. It is called for each frame that another method draws.
    void release();
    void report(RenderStats& stats) const;

private:
    using Items = std::span<const DrawList::Item>;

    void draw_quads(Commands& commands, PassRunner& runner, const Pass& pass, Items items, Opacity opacity,
                    int cascade = 0) const;
    /// `part` gives the first of an item's indices to draw, and their end.
    template <class Part>
    void draw_triangles(Commands& commands, PassRunner& runner, const Pass& pass, Items items, Part part,
                        int cascade = 0) const;

    MeshStore store_;
    DrawList draws_;
    Cascades cascades_;
    SharedBuffer quad_indices_;
    bool changed_ = false;
    std::vector<int> due_cascades_;
    std::vector<DrawList::Item> in_view_;
};

}  // namespace karst::gpu
