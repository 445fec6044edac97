// How a renderer shares the device's memory between its images and its voxels.
#pragma once

#include <tuple>

#include "gpu/vulkan/memory.h"
#include "karst/gpu/renderer.h"

namespace karst::gpu {

/// Caps on a renderer's settings that keep it within the budget of the heap.
class MemoryPlan {
public:
    /// Plans afresh if the settings, the budget or the need for voxels have changed. `held` is what the
    /// renderer has now. Returns whether that is over the budget, and must be freed.
    bool update(const Memory& memory, const RenderSettings& settings, const RenderStats& held);
    /// For when memory has run out all the same. It lowers the cap on the trees or on the images, whichever
    /// take more, and returns false if neither can be lowered any further.
    bool lower(const RenderSettings& settings, const RenderStats& held);

    [[nodiscard]] RenderSettings capped(RenderSettings settings) const;

private:
    void plan(std::size_t room, const RenderSettings& settings);

    std::tuple<int, int, float, std::size_t, RenderMethod, Quality> planned_for_{};
    bool voxels_need_more_ = false;
    unsigned frames_ = 0;
    float scale_ = 1;
    std::size_t tree_bytes_ = SIZE_MAX, upload_bytes_ = SIZE_MAX;
};

}  // namespace karst::gpu
