// Keeps a world within its memory budget, by moving its loaders along the ladder of `DetailLimit`.
//
// The limit tightens only when chunks that the loaders want have already overrun the budget, which proves
// that the rung does not fit, whatever order they came in. In `wait` it loosens only when all has arrived. So
// `wait` ends on the same rung with any number of threads.
#include <glm/geometric.hpp>

#include "field/gather.h"
#include "world/world_state.h"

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

std::vector<Loader> World::State::loaders() const {
    std::vector<Loader> all;
    all.reserve(views.size());
    for (const auto& [number, view] : views) all.push_back(view.loader);
    return all;
}

std::size_t World::State::mesh_bytes() const {
    std::size_t bytes = 0;
    for (const auto& [number, view] : views) bytes += view.meshes.bytes();
    return bytes;
}

std::size_t World::State::used_bytes() const {
    return residents.bytes() + mesh_bytes();
}

bool World::State::over_budget() const {
    return used_bytes() > memory_budget || residents.tree_bytes() > max_loaded_tree_bytes;
}

void World::State::share_spare_memory() {
    const std::size_t spare =
        std::min(memory_budget - std::min(memory_budget, used_bytes()),
                 max_loaded_tree_bytes - std::min(max_loaded_tree_bytes, residents.tree_bytes()));
    residents.limit_cache(spare);
    pipeline->limit_backlog(std::max(spare - residents.cached_bytes(),
                                     std::min(memory_budget, max_loaded_tree_bytes) / least_backlog_share));
}

void World::State::begin_detail_change(DetailLimit next) {
    next_detail = next;
    for (auto& [number, view] : views) {
        // A view whose horizon is still arriving has nothing to lose by changing at once.
        if (has_horizon(view.clipmap))
            prefetch(view, must(Clipmap::around(next.applied_to(view.loader))).top_only());
    }
}

bool World::State::has_horizon(const Clipmap& clipmap) const {
    bool all = true;
    clipmap.top_only().for_each_beyond({},
                                       [&](ChunkKey key) { all = all && residents.shown(key) != nullptr; });
    return all;
}

bool World::State::end_detail_change() {
    if (!next_detail) return true;
    const DetailLimit next = *next_detail;
    if (!std::ranges::all_of(views, [&](const auto& entry) { return has_horizon(entry.second.prefetched); }))
        return false;
    detail = next;
    next_detail.reset();
    for (auto& [number, view] : views) {
        follow({number}, view.loader);
        prefetch(view, {});
    }
    return true;
}

void World::State::keep_to_budget() {
    while (end_detail_change() && over_budget()) {
        const std::optional<DetailLimit> next = detail.tighter(loaders());
        if (!next) break;
        if (!std::exchange(reported_detail, true))
            terrain->report(fmt::format("the view needs more than {}, so distant detail is left out",
                                        budget_in_words(memory_budget)));
        last_overrun = {.bytes = std::nullopt, .loaders = loaders()};
        begin_detail_change(*next);
    }
    residents.limit_cache(memory_budget - std::min(memory_budget, used_bytes()));
}

/// Trying a rung that does not fit makes detail come and go, so it takes a sign that things have changed.
bool World::State::may_have_room() {
    if (!last_overrun) return true;
    const std::size_t used = used_bytes();
    if (!last_overrun->bytes) last_overrun->bytes = used;
    if (used < *last_overrun->bytes / 4 * 3) return true;
    const auto stayed = [](const Loader& a, const Loader& b) {
        return glm::distance(a.position, b.position) < fresh_ground && a.mesher == b.mesher;
    };
    return used < memory_budget / 2 && !std::ranges::equal(loaders(), last_overrun->loaders, stayed);
}

bool World::State::restore_detail() {
    if (next_detail) return false;
    if (detail == DetailLimit()) {
        reported_detail = false;
        return false;
    }
    if (detail.restricts(loaders()) && !may_have_room()) return false;
    last_overrun.reset();
    begin_detail_change(detail.looser(loaders()));
    keep_to_budget();
    share_spare_memory();
    return true;
}

Result<Volume> World::State::gather(std::span<const ChunkPos> positions, const ChunkSource& source,
                                    std::optional<Mesher> drawn_with) {
    if (!drawn_with) return gather_volume(positions, source, memory_budget, jobs);
    const BlockTypes& types = present_block_types();
    return gather_volume(positions, source, memory_budget, jobs, [&](const Chunk& chunk) {
        // A tree holds the ids again, and its nodes take about as much as they do.
        return 2 * chunk.ids.memory_bytes() + estimate_mesh_bytes(chunk.ids, 0, types, *drawn_with);
    });
}

void World::State::retry_trees() {
    if (residents.treeless().empty()) return;
    if (!pipeline->trees()->has_room_again()) {
        if (!std::exchange(reported_trees, true))
            terrain->report(
                "snapshots that are still held leave no room for more trees, so detail is left out");
        return;
    }
    reported_trees = false;
    for (const ChunkKey key : std::set(residents.treeless())) {
        if (residents.current(key)) residents.refresh(key);
    }
    reschedule();
}

}  // namespace karst
