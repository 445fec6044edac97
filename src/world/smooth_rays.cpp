// The part of the streamer that decides which views have smooth trees, and gives those their turns.
#include "world/streamer.h"

namespace karst {

bool Streamer::choose_smooth_trees(LoaderId id, bool for_snapshot) {
    View& view = views_.at(id);
    const Loader& loader = view.loader();
    const bool had = view.smooth_terrain() != nullptr;
    const bool by_default = store_.scene().smooth && loader.mesher == Mesher::none && (had || for_snapshot);
    const bool wanted = pipeline_->trees() != nullptr && loader.smooth_rays.value_or(by_default);
    if (wanted == had) return false;
    smoothed_.erase(id);
    view.keep_smooth_trees(wanted ? pipeline_->trees() : nullptr, residents_);
    if (wanted) smoothed_.insert(id);
    return wanted;
}

SmoothTerrain::Sources Streamer::smooth_sources() {
    block_types();
    return {residents_, block_types_, store_.scene().materials.size(), jobs_};
}

void Streamer::advance_smooth_trees(const std::function<bool()>& has_time) {
    for (const LoaderId id : smoothed_) views_.at(id).smooth_terrain()->advance(smooth_sources(), has_time);
    if (!smoothed_.empty()) keep_to_budget();
}

bool Streamer::settle_smooth_trees(const Box& region) {
    bool any = false;
    for (const LoaderId id : smoothed_)
        any = views_.at(id).smooth_terrain()->settle(smooth_sources(), region) || any;
    return any;
}

Result<std::shared_ptr<const Accel>> Streamer::smooth_accel(LoaderId id) {
    const bool is_first = choose_smooth_trees(id, true);
    SmoothTerrain* const smooth = views_.at(id).smooth_terrain();
    if (smooth == nullptr) return nullptr;
    if (is_first) {
        while (!over_budget() && smooth->settle(smooth_sources(), Box::world())) continue;
        // What was loaded has no room for them, so it gives way to as much detail as has.
        if (over_budget()) {
            keep_to_budget();
            load_all({});
        }
    } else {
        smooth->catch_up(smooth_sources());
    }
    return smooth->accel();
}

std::size_t Streamer::sum_over_smooth_trees(std::size_t (SmoothTerrain::*measure)() const) const {
    std::size_t sum = 0;
    for (const LoaderId id : smoothed_) sum += (views_.at(id).smooth_terrain()->*measure)();
    return sum;
}

}  // namespace karst
