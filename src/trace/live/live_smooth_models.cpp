// Shares out the making of models' smooth trees between the caller, who has a budget, and the workers.
#include "trace/live/live_smooth_models.h"

#include <new>
#include <utility>

#include "trace/models/smooth_build.h"

namespace karst {
namespace {

/// What one call may spend, as `SmoothBuild::cost` counts it. It allows a boulder about 40 voxels across.
constexpr int smooth_cost_per_layer = 40;

/// It stops early if the volume goes.
void work_on_smooth_build(const std::weak_ptr<SmoothBuild>& wanted) {
    for (auto held = wanted.lock(); held && !held->is_done(); held = wanted.lock()) {
        try {
            held->step();
        } catch (const std::bad_alloc&) {
            held->has_worker = false;  // A later layer tries again.
            return;
        }
        held.reset();
    }
}

void hand_to_worker(const std::shared_ptr<SmoothBuild>& build, JobSystem& jobs) {
    // It is set first, since the worker may clear it at once.
    if (build->has_worker.exchange(true)) return;
    try {
        jobs.submit([wanted = std::weak_ptr(build)] { work_on_smooth_build(wanted); });
    } catch (...) {
        build->has_worker = false;
        throw;
    }
}

}  // namespace

std::shared_ptr<const ModelLayer> LiveSmoothModels::layer(const std::shared_ptr<const ModelLayer>& blocks,
                                                          const std::shared_ptr<const BlockTypes>& types,
                                                          JobSystem* jobs) {
    const bool completes = std::exchange(completes_, false);
    if (latest_ && blocks && blocks_.lock() == blocks && types_.lock() == types) return latest_;
    latest_.reset();
    if (!blocks || !blocks->has_distances()) return nullptr;

    int budget = smooth_cost_per_layer;
    bool is_whole = true;
    auto smooth = blocks->smoothed(types, [&](const std::shared_ptr<SmoothBuild>& build) {
        if (completes || (build->cost() <= budget && !build->has_worker)) {
            // Workers may be busy with chunks, and a small volume is not worth waiting for them.
            build->finish(completes ? jobs : nullptr);
            budget -= build->cost();
            return;
        }
        build->defer();
        if (jobs != nullptr && jobs->worker_count() > 0) {
            hand_to_worker(build, *jobs);
            is_whole = false;
            return;
        }
        while (budget > 0 && !build->is_done()) budget -= build->step();
        is_whole = is_whole && build->is_done();
    });
    blocks_ = blocks;
    types_ = types;
    if (is_whole) latest_ = smooth;
    return smooth;
}

}  // namespace karst
