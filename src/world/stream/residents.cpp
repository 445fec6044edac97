#include "world/stream/residents.h"

namespace karst {

void Residents::begin_work(ChunkKey key, Record& record) {
    record.pending = cache_.take(key);
    if (!record.pending) {
        record.pending = std::make_shared<ChunkWork>();
        record.pending->key = key;
        record.pending->source = source_;
    }
    record.pending->loader = record.ranked_by;
    record.pending->is_edit = false;
    new_work_.push_back(record.pending);
    ++awaited_;
}

void Residents::cancel_work(Record& record) {
    if (!record.pending) return;
    record.pending->cancelled = true;
    record.pending.reset();
    record.edited = record.outdated = false;
    --awaited_;
}

void Residents::discount(const ChunkWork& work) {
    shown_bytes_ -= work.bytes;
    tree_bytes_ -= work.tree.bytes;
    treeless_.erase(work.key);
}

std::size_t Residents::bytes() const {
    return shown_bytes_ + (records_.size() - (id_count_ - free_ids_.size())) * chunk_overhead_bytes;
}

ChunkWork* Residents::want(ChunkKey key) {
    Record& record = records_[key];
    if (record.loaders++ == 0) begin_work(key, record);
    return record.pending.get();
}

void Residents::release(ChunkKey key) {
    Record& record = records_.at(key);
    if (--record.loaders > 0) return;
    if (key.level == 0 && latest(key.position) != nullptr) on_reload_(key.position);
    const bool up_to_date = !record.pending;
    cancel_work(record);
    if (record.shown) {
        changes_.push_back({ChunkChange::Kind::removed, key, record.id});
        free_ids_.push_back(record.id);
        discount(*record.shown);
        if (up_to_date && record.shown->source && record.shown->tree.stored)
            cache_.put(std::move(record.shown));
    }
    records_.erase(key);
}

void Residents::remake_all() {
    cache_.clear();
    for (auto& [key, record] : records_) {
        cancel_work(record);
        begin_work(key, record);
    }
}

void Residents::replace(ChunkPos position, Chunk chunk) {
    if (latest(position) == nullptr) on_reload_(position);
    Record& record = records_.at({position});
    if (!record.edited) {
        cancel_work(record);
        record.pending = std::make_shared<ChunkWork>();
        record.pending->key = {position};
        record.pending->source = source_;
        record.pending->stage = tree_stage;
        record.pending->is_edit = true;
        record.edited = true;
        edited_.push_back(position);
        ++awaited_;
    }
    record.pending->chunk = std::move(chunk);
}

std::vector<WorkPointer> Residents::take_edited(std::size_t limit) {
    std::vector<WorkPointer> taken;
    for (; !edited_.empty() && taken.size() < limit; edited_.pop_front()) {
        const auto found = records_.find({edited_.front()});
        if (found != records_.end() && std::exchange(found->second.edited, false))
            taken.push_back(found->second.pending);
    }
    return taken;
}

bool Residents::refresh(ChunkKey key) {
    static_cast<void>(cache_.take(key));
    const auto found = records_.find(key);
    if (found == records_.end()) return false;
    Record& record = found->second;
    record.outdated = record.pending != nullptr;
    if (record.pending) {
        hurry(key);
    } else {
        begin_work(key, record);
        record.pending->urgent = true;
    }
    return true;
}

void Residents::hurry(ChunkKey key) {
    const WorkPointer& work = records_.at(key).pending;
    if (work && !work->urgent.exchange(true)) hurried_.push_back(work);
}

const Chunk* Residents::latest(ChunkPos position) const {
    const auto found = records_.find({position});
    if (found == records_.end()) return nullptr;
    const Record& record = found->second;
    if (record.edited) return &record.pending->chunk;
    return !record.pending && record.shown->source ? &record.shown->chunk : nullptr;
}

void Residents::show(WorkPointer work) {
    Record& record = records_.at(work->key);
    arrivals_.note(work->key, 64 + records_.size() / 4);
    if (record.shown) {
        discount(*record.shown);
    } else {
        if (free_ids_.empty()) free_ids_.push_back(id_count_++);
        record.id = free_ids_.back();
        free_ids_.pop_back();
    }
    changes_.push_back(
        {record.shown ? ChunkChange::Kind::replaced : ChunkChange::Kind::added, work->key, record.id});
    if (work->key.level == 0 && !work->is_edit) on_reload_(work->key.position);
    if (!work->is_edit) record.ranked_by = work->loader;
    shown_bytes_ += work->bytes;
    tree_bytes_ += work->tree.bytes;
    if (!work->tree.stored) treeless_.insert(work->key);
    record.shown = std::move(work);
    record.pending.reset();
    --awaited_;
    if (std::exchange(record.outdated, false)) refresh(record.shown->key);
}

const ChunkWork* Residents::shown(ChunkKey key) const {
    const auto found = records_.find(key);
    return found == records_.end() ? nullptr : found->second.shown.get();
}

void Residents::report(WorldStats& stats) const {
    stats.loaded = id_count_ - free_ids_.size();
    stats.awaited = awaited_;
    stats.cached = cache_.size();
    stats.loaded_bytes = shown_bytes_;
    stats.cached_bytes = cache_.bytes();
}

}  // namespace karst
