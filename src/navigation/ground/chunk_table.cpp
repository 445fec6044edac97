#include "navigation/ground/chunk_table.h"

#include "navigation/position_map.h"

namespace karst::navigation {

SharedChunk ChunkTable::find(ChunkPos position) const {
    const std::uint32_t hash = hash_of(position.vec());
    const Branch* const branch = branches_[hash % fan_out].get();
    const Bucket* const bucket = branch != nullptr ? (*branch)[hash / fan_out % fan_out].get() : nullptr;
    if (bucket == nullptr) return nullptr;
    for (const auto& [at, chunk] : *bucket) {
        if (at == position) return chunk;
    }
    return nullptr;
}

void ChunkTable::set(ChunkPos position, SharedChunk chunk) {
    const std::uint32_t hash = hash_of(position.vec());
    std::shared_ptr<const Branch>& old_branch = branches_[hash % fan_out];
    auto branch = old_branch ? std::make_shared<Branch>(*old_branch) : std::make_shared<Branch>();
    std::shared_ptr<const Bucket>& old_bucket = (*branch)[hash / fan_out % fan_out];
    auto bucket = old_bucket ? std::make_shared<Bucket>(*old_bucket) : std::make_shared<Bucket>();
    std::erase_if(*bucket, [&](const auto& entry) { return entry.first == position; });
    if (chunk) bucket->emplace_back(position, std::move(chunk));
    old_bucket = std::move(bucket);
    old_branch = std::move(branch);
}

}  // namespace karst::navigation
