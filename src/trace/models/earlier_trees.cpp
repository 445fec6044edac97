#include "trace/models/earlier_trees.h"

namespace karst {

std::shared_ptr<const ModelLayer::Trees> EarlierTrees::of(const Volume& volume) {
    const auto take = [&](const std::shared_ptr<const ModelLayer::Trees>& trees) {
        taken_.push_back(trees.get());
        return trees;
    };
    if (const auto same = known_.find(&volume); same != known_.end()) return take(same->second.trees);
    if (known_.empty()) return nullptr;
    if (!volumes_) {
        volumes_.emplace();
        for (const auto& [address, entry] : known_)
            volumes_->emplace(copy_key(*entry.trees->volume), entry.trees);
    }
    const auto copy = volumes_->find(copy_key(volume));
    return copy != volumes_->end() ? take(copy->second) : nullptr;
}

Result<Accel> EarlierTrees::build(const Volume& volume, JobSystem* jobs) {
    if (!chunks_) {
        chunks_.emplace();
        std::ranges::sort(taken_);
        for (const auto& [address, entry] : known_) {
            const ModelLayer::Trees& trees = *entry.trees;
            if (std::ranges::binary_search(taken_, &trees)) continue;
            for (const ChunkTree& chunk : trees.accel.chunks)
                chunks_->emplace(copy_key(trees.volume->chunk(chunk.key.position)),
                                 trees.accel.words_of(chunk));
        }
    }
    const auto& chunks = *chunks_;
    return build_accel(volume, volume.bounds(), volume.chunk_positions(), jobs, [&](ChunkPos position) {
        const auto found = chunks.find(copy_key(volume.chunk(position)));
        return found == chunks.end() ? std::vector<std::int32_t>()
                                     : std::vector(found->second.begin(), found->second.end());
    });
}

}  // namespace karst
