#include "world/stream/chunk_cache.h"

namespace karst {

void ChunkCache::put(WorkPointer work) {
    bytes_ += work->bytes;
    const ChunkKey key = work->key;
    by_key_.emplace(key, by_age_.insert(by_age_.end(), std::move(work)));
    shrink_to(budget_);
}

void ChunkCache::shrink_to(std::size_t bytes) {
    while (bytes_ > bytes) static_cast<void>(take(by_age_.front()->key));
}

WorkPointer ChunkCache::take(ChunkKey key) {
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return nullptr;
    WorkPointer work = std::move(*found->second);
    by_age_.erase(found->second);
    by_key_.erase(found);
    bytes_ -= work->bytes;
    return work;
}

void ChunkCache::clear() {
    by_key_.clear();
    by_age_.clear();
    bytes_ = 0;
}

}  // namespace karst
