#include "navigation/ground/cache.h"

#include <algorithm>

namespace karst::navigation {
namespace {

constexpr std::size_t longest_log = 2048;
/// For the map's node and the allocator's headers.
constexpr std::size_t entry_overhead_bytes = 160;

}  // namespace

bool Cache::unchanged_since(const Request& request) const {
    if (request.version < logged_since_) return false;
    for (auto change = log_.rbegin(); change != log_.rend() && change->first > request.version; ++change) {
        if (!intersection(change->second, request.voxels).empty()) return false;
    }
    return true;
}

std::shared_ptr<const void> Cache::find(const Request& request) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(request.key);
    if (found == entries_.end()) return nullptr;
    Entry& entry = found->second;
    if (entry.since > request.version && !unchanged_since(request)) return nullptr;
    entry.last_use = ++uses_;
    return entry.value;
}

void Cache::offer(const Request& request, std::shared_ptr<const void> value, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const bool is_tile = request.key.kind == Kind::tile;
    ++(is_tile ? stats_.tiles_built : stats_.chunks_read);
    if (!unchanged_since(request)) return;
    bytes += entry_overhead_bytes;
    if (!entries_.try_emplace(request.key, Entry{std::move(value), bytes, request.version, ++uses_}).second)
        return;
    stats_.tiles += is_tile ? 1 : 0;
    stats_.memory_bytes += bytes;
    if (stats_.memory_bytes > budget_bytes_) evict();
}

bool Cache::has_tile_in(const Box& positions) const {
    const std::scoped_lock lock(mutex_);
    bool found = false;
    for_each_voxel(positions, [&](VoxelPos p) { found = found || entries_.contains({Kind::tile, p.vec()}); });
    return found;
}

Cache::Entries::iterator Cache::erase(Entries::iterator entry) {
    stats_.tiles -= entry->first.kind == Kind::tile ? 1 : 0;
    stats_.memory_bytes -= entry->second.bytes;
    return entries_.erase(entry);
}

/// Frees an eighth of the budget at once, so that a hit need not keep the entries in order.
void Cache::evict() {
    std::vector<Entries::iterator> by_age;
    by_age.reserve(entries_.size());
    for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) by_age.push_back(entry);
    std::ranges::sort(by_age, {}, [](Entries::iterator entry) { return entry->second.last_use; });
    for (const Entries::iterator entry : by_age) {
        if (stats_.memory_bytes <= budget_bytes_ - budget_bytes_ / 8) break;
        erase(entry);
    }
}

std::uint64_t Cache::advance(const Update& update) {
    const std::scoped_lock lock(mutex_);
    ++version_;
    for (const Box& box : update.voxels) log_.emplace_back(version_, box);
    for (; log_.size() > longest_log; log_.pop_front()) logged_since_ = log_.front().first;

    const std::size_t tiles_before = stats_.tiles;
    for (const Key& key : update.outdated) {
        if (const auto found = entries_.find(key); found != entries_.end()) erase(found);
    }
    if (update.outdates_all_tiles) {
        logged_since_ = version_;
        for (auto entry = entries_.begin(); entry != entries_.end();)
            entry = entry->first.kind == Kind::tile ? erase(entry) : std::next(entry);
    }
    stats_.tiles_outdated += tiles_before - stats_.tiles;
    return version_;
}

NavigationStats Cache::stats() const {
    const std::scoped_lock lock(mutex_);
    return stats_;
}

}  // namespace karst::navigation
