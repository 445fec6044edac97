// Images come first, and the voxels get the rest. Once voxels have been dropped for lack of room, the images
// make do with a smaller share, by tracing fewer pixels.
#include "gpu/frame/memory_plan.h"

#include "gpu/frame/settings.h"
#include "gpu/frame/targets.h"

namespace karst::gpu {
namespace {

constexpr unsigned frames_between_budget_checks = 64;

/// With every feature, so that the first glass does not change the plan.
std::size_t image_bytes_for(const RenderSettings& settings) {
    return Targets::Layout::of(settings, ~0).bytes();
}

}  // namespace

void MemoryPlan::plan(std::size_t room, const RenderSettings& settings) {
    upload_bytes_ = room / 64;
    // An eighth is for tables, textures and uploads, and there must be room to read a picture back.
    room -= std::min(room, room / 8 + sizeof(glm::vec4) * settings.size.width * settings.size.height);
    const std::size_t for_images = voxels_need_more_ ? room / 2 : room - room / 8;
    RenderSettings smaller = settings;
    while (smaller.scale > least_scale && image_bytes_for(smaller) > for_images)
        smaller.scale = std::max(0.95f * smaller.scale, least_scale);
    scale_ = smaller.scale;
    // A pool that grows is copied into one of twice its size.
    tree_bytes_ = std::max((room - std::min(room, image_bytes_for(smaller))) / 3 * 2, least_tree_bytes);
}

bool MemoryPlan::update(const Memory& memory, const RenderSettings& settings, const RenderStats& held) {
    const std::tuple key(settings.size.width, settings.size.height, settings.scale, settings.tree_bytes,
                         settings.method, settings.quality);
    const bool is_over = ++frames_ % frames_between_budget_checks == 0 && memory.used() > memory.budget();
    const bool is_short = !voxels_need_more_ && held.dropped_chunks > 0 && tree_bytes_ < settings.tree_bytes;
    if (std::exchange(planned_for_, key) == key && !is_over && !is_short) return false;
    voxels_need_more_ = voxels_need_more_ || is_short;
    // Other renderers may share the device.
    const std::size_t of_others =
        memory.used() - std::min<std::size_t>(memory.used(), held.image_bytes + held.tree_bytes);
    const std::size_t budget = memory.budget();
    plan(budget - std::min(budget, of_others), settings);
    return is_over;
}

bool MemoryPlan::lower(const RenderSettings& settings, const RenderStats& held) {
    const RenderSettings now = capped(settings);
    const std::size_t trees = std::min(held.tree_bytes, now.tree_bytes);
    voxels_need_more_ = true;  // So that dropped chunks do not lift these caps again.
    upload_bytes_ = std::min<std::size_t>(upload_bytes_, 1 << 20);
    if (trees >= 2 * least_tree_bytes && (trees > image_bytes_for(now) || now.scale <= least_scale)) {
        tree_bytes_ = trees / 2;
        return true;
    }
    scale_ = std::max(now.scale * 0.7f, least_scale);
    return now.scale > least_scale;
}

RenderSettings MemoryPlan::capped(RenderSettings settings) const {
    settings.scale = std::min(settings.scale, scale_);
    settings.tree_bytes = std::min(settings.tree_bytes, tree_bytes_);
    settings.upload_bytes = std::min(settings.upload_bytes, upload_bytes_);
    return settings;
}

}  // namespace karst::gpu
