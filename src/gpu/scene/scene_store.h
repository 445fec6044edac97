// The device's copy of the scene, which joins the other stores in this folder.
#pragma once

#include "gpu/scene/lamp_tree.h"
#include "gpu/scene/material_store.h"
#include "gpu/scene/part_table.h"
#include "gpu/scene/sky_store.h"
#include "gpu/vulkan/pass_runner.h"

namespace karst::gpu {

/// How a frame's scene differs from the last one's.
struct SceneChanges {
    bool trees = false, models = false, materials = false;
    Box edited;           ///< Where light must be found afresh.
    float light = 0;      ///< Everywhere, from 0 to about 1.
    bool drifts = false;  ///< Whether ripples or clouds move, which changes the picture but hardly the light.
};

/// All that rays meet, on the device.
class SceneStore {
public:
    explicit SceneStore(const Context& context);

    /// Uploads what has changed, and fills in the scene's part of `data`, which holds the last frame's.
    SceneChanges update(Commands& commands, const Frame& frame, const RenderSettings& settings,
                        FrameData& data);

    void bind(PassRunner& runner) const;
    [[nodiscard]] int features() const { return features_; }
    void report(RenderStats& stats) const;

private:
    Owned<VkSampler> tiles_, around_, tables_;
    TreeStore trees_;
    MaterialStore materials_;
    PartTable parts_;
    LampTree lamps_;
    SkyStore sky_;
    std::optional<OpticsTable> optics_;  // The last frame's, for the faces that the next one can share.
    Snapshot last_, last_shining_, nothing_;
    int features_ = 0;
};

}  // namespace karst::gpu
