#include "io/minecraft/columns.h"

#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "core/fail.h"
#include "io/minecraft/halving.h"

namespace karst::minecraft {
namespace {

/// The streamer asks for a column's chunks one by one, and this must last from the first of them to the last.
constexpr std::size_t column_memory_bytes = 64 << 20;

ColumnKey quarter_of(ColumnKey key, int quarter) {
    return {key.level - 1, {2 * key.place.x + (quarter & 1), 2 * key.place.z + (quarter >> 1)}};
}

/// From 1.18 a chunk has a section for each layer of its dimension, which a data pack may have made higher.
/// So the chunks that were saved last tell how high that is.
Heights heights_of(const Regions& regions) {
    constexpr std::size_t sampled_regions = 2;
    constexpr std::size_t sampled_chunks = 8;
    std::vector<const Region*> newest;
    for (const auto& [place, region] : regions.all()) newest.push_back(&region);
    std::ranges::stable_sort(newest, std::greater(), [](const Region* region) {
        return static_cast<std::int64_t>(region->status.stamp);
    });
    Heights heights;
    ChunkUnpacker unpacker;
    std::vector<std::uint8_t> room;
    SavedChunk chunk;
    // Damage is reported when the chunks are read for their blocks.
    for (const Region* const region : std::span(newest).first(std::min(newest.size(), sampled_regions))) {
        Result<RegionFile> file = guarded([&] { return regions.open(*region); });
        const std::vector<PlanPos> places = file ? file->saved_chunks() : std::vector<PlanPos>();
        for (const PlanPos place : std::span(places).first(std::min(places.size(), sampled_chunks))) {
            if (failure_of([&] { chunk.parse(file->read(place, unpacker, room)); })) continue;
            for (const SavedSection& section : chunk.sections)
                heights = {std::min(heights.min, section.y * section_side),
                           std::max(heights.max, (section.y + 1) * section_side)};
        }
    }
    return heights;
}

}  // namespace

Columns::Columns(std::shared_ptr<const FileTree> tree, std::map<PlanPos, Region> regions,
                 const ReadOptions& looks, std::filesystem::path cache_folder, std::uint64_t world,
                 std::uint64_t cache_bytes)
    : regions_(std::move(tree), std::move(regions)),
      heights_(heights_of(regions_)),
      catalog_(looks),
      cache_(std::move(cache_folder), world, cache_bytes) {}

std::optional<std::uint64_t> Columns::fingerprint_of(ColumnKey key) const {
    const int up = key.level - columns_shift;
    const PlanPos first =
        up <= 0 ? key.place >> -up : PlanPos{key.place.x * (1 << up), key.place.z * (1 << up)};
    const int side = 1 << std::max(up, 0);
    const std::map<PlanPos, Region>& all = regions_.all();
    std::optional<std::uint64_t> fingerprint;
    for (auto region = all.lower_bound(first); region != all.end() && region->first.x < first.x + side;) {
        const PlanPos place = region->first;
        if (place.z < first.z || place.z >= first.z + side) {
            region = all.lower_bound({place.z < first.z ? place.x : place.x + 1, first.z});
            continue;
        }
        const std::array<std::uint64_t, 4> facts{static_cast<std::uint64_t>(place.x),
                                                 static_cast<std::uint64_t>(place.z),
                                                 region->second.status.size, region->second.status.stamp};
        fingerprint = XXH3_64bits_withSeed(facts.data(), sizeof facts, fingerprint.value_or(0));
        ++region;
    }
    return fingerprint;
}

Column Columns::read_finest(PlanPos place, const MaterialSink& sink) {
    std::unique_ptr<ColumnReader> reader;
    std::unique_lock lock(mutex_);
    if (!idle_readers_.empty()) {
        reader = std::move(idle_readers_.back());
        idle_readers_.pop_back();
    }
    lock.unlock();
    if (!reader)
        reader = std::make_unique<ColumnReader>(regions_, catalog_, heights_,
                                                std::bind_front(&DamageLog::note, &damage_));
    Column column = reader->read(place, sink);
    lock.lock();
    idle_readers_.push_back(std::move(reader));
    if (column.lacks_old_chunks) old_chunks_at_ = place;
    return column;
}

// NOLINTBEGIN(misc-no-recursion): each call is for a finer level.
Column Columns::make_coarse(ColumnKey key, std::uint64_t fingerprint, const MaterialSink& sink,
                            bool& is_on_disk) {
    is_on_disk = true;
    if (std::optional<Column> cached = cache_.load(key, fingerprint, catalog_, sink))
        return std::move(*cached);
    std::array<Shared, 4> quarters;
    for (int quarter = 0; quarter < 4; ++quarter)
        quarters[quarter] = obtain(quarter_of(key, quarter), sink, key.level > 1);
    Column column =
        halved({quarters[0].get(), quarters[1].get(), quarters[2].get(), quarters[3].get()}, catalog_);
    ++coarse_made_;
    const std::error_code error =
        column.is_whole ? cache_.store(key, fingerprint, column, catalog_) : std::error_code();
    is_on_disk = cache_.has(key, fingerprint);
    const std::scoped_lock lock(mutex_);
    if (error) cache_error_ = error;
    return column;
}

/// A thread that asks for a column which another is making waits for that one.
Columns::Shared Columns::obtain(ColumnKey key, const MaterialSink& sink, bool is_wanted_again) {
    std::unique_lock lock(mutex_);
    if (const auto found = entries_.find(key); found != entries_.end()) {
        const Entry entry = found->second;
        if (entry.recent) recent_.splice(recent_.begin(), recent_, *entry.recent);
        lock.unlock();
        return entry.column.get();
    }
    const std::optional<std::uint64_t> fingerprint = fingerprint_of(key);
    if (!fingerprint) return std::make_shared<const Column>();
    std::promise<Shared> promise;
    entries_[key] = {promise.get_future().share()};
    lock.unlock();
    try {
        bool is_on_disk = false;
        auto column = std::make_shared<const Column>(
            key.level == 0 ? read_finest(key.place, sink) : make_coarse(key, *fingerprint, sink, is_on_disk));
        keep(key, *column, is_wanted_again, is_on_disk);
        promise.set_value(column);
        return column;
    } catch (...) {
        promise.set_exception(std::current_exception());
        lock.lock();
        entries_.erase(key);
        is_quick_[key] = true;  // Whoever needs it then hears of the failure.
        throw;
    }
}

std::optional<ColumnKey> Columns::next_to_make(ColumnKey key, bool may_be_begun) {
    if (is_quick(key)) return std::nullopt;
    bool has_all_quarters = true;
    for (int quarter = 0; quarter < 4; ++quarter) {
        if (const std::optional<ColumnKey> next = next_to_make(quarter_of(key, quarter), may_be_begun))
            return next;
        has_all_quarters = has_all_quarters && is_quick(quarter_of(key, quarter));
    }
    const std::scoped_lock lock(mutex_);
    return has_all_quarters && (may_be_begun || !entries_.contains(key)) ? std::optional(key) : std::nullopt;
}
// NOLINTEND(misc-no-recursion)

void Columns::keep(ColumnKey key, const Column& column, bool is_wanted_again, bool is_on_disk) {
    constexpr std::size_t entry_bytes = 512;
    std::size_t bytes = entry_bytes;
    for (const auto& [y, chunk] : column.chunks) bytes += sizeof chunk + chunk.memory_bytes();
    const std::scoped_lock lock(mutex_);
    if (key.level > 0) is_quick_[key] = true;
    if (!is_wanted_again) {
        entries_.erase(key);
        return;
    }
    // One that covers several regions would take too long to make again for it to count as quick.
    if (!is_on_disk && key.level > columns_shift) return;
    Entry& entry = entries_.at(key);
    entry.recent = recent_.insert(recent_.begin(), key);
    entry.bytes = bytes;
    for (bytes_ += bytes; bytes_ > column_memory_bytes; recent_.pop_back())
        bytes_ -= entries_.extract(recent_.back()).mapped().bytes;
}

Columns::Shared Columns::get(ColumnKey key, const MaterialSink& sink) {
    return obtain(key, sink, true);
}

bool Columns::is_quick(ColumnKey key) {
    if (key.level == 0) return true;
    std::unique_lock lock(mutex_);
    if (const auto known = is_quick_.find(key); known != is_quick_.end()) return known->second;
    lock.unlock();
    const std::optional<std::uint64_t> fingerprint = fingerprint_of(key);
    if (!fingerprint) return true;
    const bool is_cached = cache_.has(key, *fingerprint);
    lock.lock();
    return is_quick_.try_emplace(key, is_cached).first->second;
}

bool Columns::prepare(ColumnKey key, bool may_work, const MaterialSink& sink) {
    if (!may_work) return is_quick(key);
    std::optional<ColumnKey> next = next_to_make(key, false);
    if (!next) next = next_to_make(key, true);
    if (next) std::ignore = get(*next, sink);
    return is_quick(key);
}

std::vector<Error> Columns::take_problems() {
    std::vector<Error> problems;
    if (std::optional<std::string> summary = damage_.take_summary())
        problems.push_back({std::move(*summary), ErrorCode::damaged});
    for (std::string& warning : catalog_.take_warnings())
        problems.push_back({std::move(warning), ErrorCode::unsupported});
    const std::scoped_lock lock(mutex_);
    if (old_chunks_at_ && !std::exchange(told_of_old_chunks_, true)) {
        problems.push_back({fmt::format("chunks that the game has not finished upgrading to 1.18 are left "
                                        "out, as near x = {}, z = {}; go there in the game to finish them",
                                        old_chunks_at_->x * chunk_side, old_chunks_at_->z * chunk_side),
                            ErrorCode::unsupported});
    }
    if (cache_error_ && !std::exchange(told_of_cache_, true))
        problems.push_back({"its far view cannot be kept in the cache, so it will be made again each time: " +
                                cache_error_.message(),
                            code_of(cache_error_)});
    return problems;
}

}  // namespace karst::minecraft
