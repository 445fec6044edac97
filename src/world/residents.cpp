#include "world/residents.h"

namespace karst {

void Residents::begin_work(ChunkKey key, Record& record) {
    record.pending = cache_.take(key);
    if (!record.pending) {
        record.pending = std::make_shared<ChunkWork>();
        record.pending->key = key;
        record.pending->source = source_;
    }
    new_work_.push_back(record.pending);
    ++awaited_;
}

void Residents::cancel_work(Record& record) {
    if (!record.pending) return;
    record.pending->cancelled = true;
    record.pending.reset();
    --awaited_;
}

void Residents::want(ChunkKey key) {
    Record& record = records_[key];
    if (record.loaders++ == 0) begin_work(key, record);
}

void Residents::release(ChunkKey key) {
    Record& record = records_.at(key);
    if (--record.loaders > 0) return;
    cancel_work(record);
    if (record.shown) {
        changes_.push_back({ChunkChange::Kind::removed, key, record.id});
        free_ids_.push_back(record.id);
        shown_bytes_ -= record.shown->bytes;
        if (record.shown->source == source_) cache_.put(std::move(record.shown));
    }
    records_.erase(key);
}

void Residents::set_source(ChunkSource source) {
    source_ = std::make_shared<ChunkSource>(std::move(source));
    cache_.clear();
    for (auto& [key, record] : records_) {
        cancel_work(record);
        begin_work(key, record);
    }
}

void Residents::show(WorkPointer work) {
    Record& record = records_.at(work->key);
    if (record.shown) {
        shown_bytes_ -= record.shown->bytes;
    } else {
        if (free_ids_.empty()) free_ids_.push_back(id_count_++);
        record.id = free_ids_.back();
        free_ids_.pop_back();
    }
    changes_.push_back(
        {record.shown ? ChunkChange::Kind::replaced : ChunkChange::Kind::added, work->key, record.id});
    shown_bytes_ += work->bytes;
    record.shown = std::move(work);
    record.pending.reset();
    --awaited_;
    ++version_;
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
