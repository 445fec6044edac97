// How a renderer shares the device's memory between its images and its voxels.
#pragma once

#include <tuple>

#include "gpu/vulkan/memory.h"
#include "karst/gpu/renderer.h"

namespace karst::gpu {

/// What a renderer has on the device, as in `RenderStats`.
struct HeldMemory {
    std::size_t image_bytes = 0, tree_bytes = 0, dropped_chunks = 0;
};

/// Caps on a renderer's settings that keep it within the budget of the heap.
class MemoryPlan {
public:
    /// Plans afresh if the settings or the need for voxels have changed, or if the budget has been
    /// overstepped or has grown. `held` is what the renderer has now. Returns whether that must be freed
    /// first.
    bool update(const Memory& memory, const RenderSettings& settings, const HeldMemory& held);
    /// For when memory has run out all the same. It lowers the cap on the trees or on the images, whichever
    /// take more. If neither can be lowered any further it returns false, and the next frame starts from the
    /// top.
    bool lower(const Memory& memory, const RenderSettings& settings, const HeldMemory& held);

    [[nodiscard]] RenderSettings capped(RenderSettings settings) const;

private:
    struct Caps {
        float scale = 1;
        std::size_t tree_bytes = SIZE_MAX, upload_bytes = SIZE_MAX;
    };

    [[nodiscard]] Caps plan(std::size_t room, RenderSettings settings, std::size_t kept_trees) const;

    Caps planned_, refused_;
    std::tuple<int, int, RenderMethod, Quality> planned_for_{};
    std::size_t planned_budget_ = 0;
    std::size_t of_others_ = 0;  // Other renderers may share the device.
    bool voxels_need_more_ = false;
    unsigned frames_ = 0;
};

}  // namespace karst::gpu
