// The host's side of temporal accumulation: when history is kept, shortened or dropped.
#pragma once

#include "gpu/scene/scene_store.h"

namespace karst::gpu {

/// Follows the camera and the scene from frame to frame, and tells shaders how much of the past still holds.
class TemporalHistory {
public:
    void cut() { cut_ = true; }

    /// Sets the counters of `data`, before the scene is updated...
    void begin_frame(const RenderSettings& settings, FrameData& data) const;
    /// ...and its cameras and limits on history, afterwards. Its sizes and `has_overlay` must be set.
    void follow(const Frame& frame, const RenderSettings& settings, const SceneChanges& changes,
                FrameData& data);

private:
    void follow_edits(const Box& edited, FrameData& data);

    bool cut_ = true;
    Camera camera_;
    Box edited_;
    float history_limit_ = 0;
    float calm_frames_ = 0;   // Since the camera or the light changed.
    float still_frames_ = 0;  // Since anything did.
    int early_frames_ = 0, validation_frames_ = 0;
    double seconds_ = 0;
};

}  // namespace karst::gpu
