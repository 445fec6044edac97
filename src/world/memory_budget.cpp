// Keeps a world within its memory budget, by moving its loaders along the ladder of `DetailLimit`.
//
// The limit tightens only when chunks that the loaders want have already overrun the budget, which proves
// that the rung does not fit, whatever order they came in. In `wait` it loosens only when all has arrived. So
// `wait` ends on the same rung with any number of threads.
#include <glm/geometric.hpp>

#include "field/gather.h"
#include "world/streamer.h"

namespace karst {
namespace {

// The rest of the pool is for gaps between trees, for chunks on their way, and for those that old snapshots
// keep.
constexpr std::size_t max_loaded_tree_bytes = TreePool::max_bytes / 8 * 5;
// Chunks on their way may always take this part of the budget, or loading would crawl when it is nearly full.
constexpr std::size_t least_backlog_share = 32;
// After moving this many voxels, a loader may be among cheaper chunks even though it uses no less memory.
constexpr double fresh_ground = 1024;

}  // namespace

std::vector<Loader> Streamer::loaders() const {
    std::vector<Loader> all;
    all.reserve(views_.size());
    for (const auto& [id, view] : views_) all.push_back(view.loader());
    return all;
}

std::size_t Streamer::mesh_bytes() const {
    std::size_t bytes = 0;
    for (const LoaderId id : meshed_) bytes += views_.at(id).mesh_bytes();
    return bytes;
}

std::size_t Streamer::tree_bytes() const {
    return residents_.tree_bytes() + sum_over_smooth_trees(&SmoothTerrain::tree_bytes);
}

std::size_t Streamer::used_bytes() const {
    return residents_.bytes() + mesh_bytes() + sum_over_smooth_trees(&SmoothTerrain::bytes);
}

bool Streamer::over_budget() const {
    return used_bytes() > memory_budget_ || tree_bytes() > max_loaded_tree_bytes;
}

void Streamer::share_spare_memory() {
    const std::size_t spare = std::min(memory_budget_ - std::min(memory_budget_, used_bytes()),
                                       max_loaded_tree_bytes - std::min(max_loaded_tree_bytes, tree_bytes()));
    residents_.limit_cache(spare);
    pipeline_->limit_backlog(std::max(spare - residents_.cached_bytes(),
                                      std::min(memory_budget_, max_loaded_tree_bytes) / least_backlog_share));
}

void Streamer::begin_detail_change(DetailLimit next) {
    next_detail_ = next;
    for (auto& [id, view] : views_) {
        // A view whose horizon is still arriving has nothing to lose by changing at once.
        if (has_horizon(view.clipmap()))
            prefetch(id, view, must(Clipmap::around(next.applied_to(view.loader()))).top_only());
    }
}

bool Streamer::has_horizon(const Clipmap& clipmap) const {
    bool all = true;
    clipmap.top_only().for_each_beyond({},
                                       [&](ChunkKey key) { all = all && residents_.shown(key) != nullptr; });
    return all;
}

bool Streamer::end_detail_change() {
    if (!next_detail_) return true;
    const DetailLimit next = *next_detail_;
    if (!std::ranges::all_of(views_, [&](const auto& entry) { return has_horizon(entry.second.prefetched); }))
        return false;
    detail_ = next;
    next_detail_.reset();
    for (auto& [id, view] : views_) {
        follow(id, Loader(view.loader()));
        prefetch(id, view, {});
    }
    return true;
}

void Streamer::keep_to_budget() {
    while (end_detail_change() && over_budget()) {
        const std::optional<DetailLimit> next = detail_.tighter(loaders());
        if (!next) break;
        if (!std::exchange(reported_detail_, true))
            terrain_.report({fmt::format("the view needs more than {}, so distant detail is left out",
                                         budget_in_words(memory_budget_)),
                             ErrorCode::out_of_memory});
        last_overrun_ = {.bytes = std::nullopt, .loaders = loaders()};
        begin_detail_change(*next);
    }
    residents_.limit_cache(memory_budget_ - std::min(memory_budget_, used_bytes()));
}

/// Trying a rung that does not fit makes detail come and go, so it takes a sign that things have changed.
bool Streamer::may_have_room() {
    if (!last_overrun_) return true;
    const std::size_t used = used_bytes();
    if (!last_overrun_->bytes) last_overrun_->bytes = used;
    if (used < *last_overrun_->bytes / 4 * 3) return true;
    const auto stayed = [](const Loader& a, const Loader& b) {
        return glm::distance(a.position, b.position) < fresh_ground && a.mesher == b.mesher;
    };
    return used < memory_budget_ / 2 && !std::ranges::equal(loaders(), last_overrun_->loaders, stayed);
}

bool Streamer::restore_detail() {
    if (next_detail_) return false;
    if (detail_ == DetailLimit()) {
        reported_detail_ = false;
        return false;
    }
    if (detail_.restricts(loaders()) && !may_have_room()) return false;
    last_overrun_.reset();
    begin_detail_change(detail_.looser(loaders()));
    keep_to_budget();
    share_spare_memory();
    return true;
}

void Streamer::retry_trees() {
    if (residents_.treeless().empty()) return;
    if (!pipeline_->trees()->has_room_again()) {
        if (!std::exchange(reported_trees_, true))
            terrain_.report(
                {"snapshots that are still held leave no room for more trees, so detail is left out",
                 ErrorCode::out_of_memory});
        return;
    }
    reported_trees_ = false;
    for (const ChunkKey key : std::set(residents_.treeless())) {
        if (residents_.current(key)) residents_.refresh(key);
    }
    reschedule();
}

}  // namespace karst
