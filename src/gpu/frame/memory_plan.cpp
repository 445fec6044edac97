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

/// The plan is for any render scale, so that a host can change that from frame to frame.
MemoryPlan::Caps MemoryPlan::plan(std::size_t room, RenderSettings settings, std::size_t kept_trees) const {
    const std::size_t upload_bytes = room / 64;
    // An eighth is for tables, textures and uploads, and there must be room to read a picture back.
    room -= std::min(room, room / 8 + sizeof(glm::vec4) * settings.size.width * settings.size.height);
    const std::size_t for_images = room - std::clamp(kept_trees, room / (voxels_need_more_ ? 2 : 8), room);
    settings.scale = 1;
    while (settings.scale > least_scale && image_bytes_for(settings) > for_images)
        settings.scale = std::max(0.95f * settings.scale, least_scale);
    // A pool that grows is copied into one of twice its size.
    const std::size_t for_trees = (room - std::min(room, image_bytes_for(settings))) / 3 * 2;
    return {settings.scale, std::max({for_trees, kept_trees, least_tree_bytes}), upload_bytes};
}

bool MemoryPlan::update(const Memory& memory, const RenderSettings& settings, const HeldMemory& held) {
    const std::tuple key(settings.size.width, settings.size.height, settings.method, settings.quality);
    const bool is_new = std::exchange(planned_for_, key) != key;
    const bool is_short =
        !voxels_need_more_ && held.dropped_chunks > 0 && planned_.tree_bytes < settings.tree_bytes;
    if (!is_new && !is_short && ++frames_ % frames_between_budget_checks != 0) return false;
    const std::size_t budget = memory.budget();
    const bool is_over = memory.used() > budget;
    const bool has_grown = budget > planned_budget_ + planned_budget_ / 4;
    if (!is_new && !is_short && !is_over && !has_grown) return false;

    // The renderer's own tables and staging cannot be told from the memory of others, once it has any.
    const std::size_t unaccounted =
        memory.used() - std::min<std::size_t>(memory.used(), held.image_bytes + held.tree_bytes);
    of_others_ = held.image_bytes == 0 ? unaccounted : std::min(of_others_, unaccounted);
    voxels_need_more_ = voxels_need_more_ || is_short;
    planned_budget_ = budget;
    if (is_new || has_grown) refused_ = {};
    const float old_scale = capped(settings).scale;
    // A lower cap would have all trees uploaded again.
    planned_ = plan(budget - std::min(budget, of_others_), settings, is_over ? 0 : held.tree_bytes);
    return is_over || (is_short && capped(settings).scale < old_scale);
}

bool MemoryPlan::lower(const Memory& memory, const RenderSettings& settings, const HeldMemory& held) {
    const RenderSettings now = capped(settings);
    const std::size_t trees = std::min(held.tree_bytes, now.tree_bytes);
    planned_budget_ = std::min<std::size_t>(planned_budget_, memory.budget());
    refused_.upload_bytes = 1 << 20;
    if (trees >= 2 * least_tree_bytes && (trees > image_bytes_for(now) || now.scale <= least_scale)) {
        refused_.tree_bytes = trees / 2;
        return true;
    }
    refused_.scale = std::max(now.scale * 0.7f, least_scale);
    if (now.scale > least_scale) return true;
    planned_for_ = {};
    return false;
}

RenderSettings MemoryPlan::capped(RenderSettings settings) const {
    for (const Caps& caps : {planned_, refused_}) {
        settings.scale = std::min(settings.scale, caps.scale);
        settings.tree_bytes = std::min(settings.tree_bytes, caps.tree_bytes);
        settings.upload_bytes = std::min(settings.upload_bytes, caps.upload_bytes);
    }
    return settings;
}

}  // namespace karst::gpu
