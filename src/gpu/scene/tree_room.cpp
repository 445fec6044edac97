// The part of `TreeStore` that manages its pool: it chooses the trees that fit, uploads those that are
// missing, and frees the others once nothing shows them.
#include <algorithm>
#include <unordered_set>

#include "gpu/scene/tree_store.h"

namespace karst::gpu {
namespace {

/// Marks the chunks that lie in no coarser one.
void mark_essential(std::span<TreeRequest> requests, const Accel& terrain) {
    std::unordered_set<ChunkKey, HashChunkKey> coarse;
    int top_level = 0;
    for (const ChunkTree& chunk : terrain.chunks) {
        if (chunk.key.level > 0) coarse.insert(chunk.key);
        top_level = std::max(top_level, chunk.key.level);
    }
    for (TreeRequest& request : requests) {
        request.essential = true;
        for (ChunkKey key = request.chunk->key;
             request.accel == &terrain && request.essential && key.level < top_level; key = parent_of(key))
            request.essential = !coarse.contains(parent_of(key));
    }
}

/// The room for the chunks that are essential, or for the others. Equal chunks share one tree.
std::size_t distinct_words(std::span<const TreeRequest> requests, bool essential) {
    std::unordered_set<std::uint64_t> seen;
    std::size_t words = 0;
    for (const TreeRequest& request : requests) {
        if (request.essential == essential && seen.insert(request.fingerprint).second)
            words += WordPool::rounded(request.chunk->size);
    }
    return words;
}

}  // namespace

std::size_t TreeStore::upper_words() const {
    std::size_t words = 0;
    for (const auto& [accel, upper] : uppers_) words += WordPool::rounded(accel->upper_size);
    return words;
}

/// The room for the upper nodes of light. It is 0 if they would crowd out the chunks.
std::size_t TreeStore::light_words() const {
    const std::size_t words = WordPool::rounded(light_accel().upper_size);
    return upper_words() + words <= limit_ / 3 * 2 ? words : 0;
}

/// Grows the pool, drops the chunks that still do not fit, and marks the trees on the device that are wanted.
void TreeStore::choose(Commands& commands, const OpticsTable& optics, glm::dvec3 eye,
                       const RenderSettings& settings) {
    const std::size_t above = upper_words() + light_words();
    std::size_t needed = 0;
    for (Request& request : requests_) {
        needed += WordPool::rounded(request.chunk->size);
        // Beside meshes the trees serve only foliage, which grows on the finest level.
        request.essential = method_ != RenderMethod::meshes && !request.accel->has_levels;
        request.dropped = false;
        request.stand_in = {};
    }
    pool_.reserve(commands,
                  static_cast<std::size_t>(static_cast<double>(above + needed) / usable_pool_share) + 2,
                  limit_);
    auto room = static_cast<std::size_t>(usable_pool_share * static_cast<double>(pool_.capacity()));
    room -= std::min(room, above);

    std::size_t used = 0;
    std::size_t share = room;
    if (needed > room && method_ != RenderMethod::meshes) {
        mark_essential(requests_, accel_of(voxels_));
        used = distinct_words(requests_, true);
        // A world's finer levels may claim up to half.
        share -= std::min(room / 2, distinct_words(requests_, false));
    }
    if (used > share) {
        used = stand_ins_.plan(requests_, share, voxels_, optics, eye, settings.upload_bytes);
    } else {
        stand_ins_ = {};
    }

    for (auto& [fingerprint, resident] : residents_) resident.wanted = false;
    for (Request& request : requests_) {
        if (!request.essential) {
            used += WordPool::rounded(request.chunk->size);
            request.dropped = used > room;
        }
        const auto found =
            residents_.find(request.dropped ? request.stand_in.fingerprint : request.fingerprint);
        if (found != residents_.end()) found->second.wanted = true;
    }
}

/// Each chunk shows what it should if that is there, and otherwise what it showed before.
void TreeStore::show_arrivals() {
    for (Request& request : requests_) {
        const auto own = residents_.find(request.fingerprint);
        if (own != residents_.end() && own->second.wanted) {
            request.shown = {request.fingerprint, request.chunk->key.level};
        } else if (request.dropped && (!request.essential || word_for(request.stand_in) != 0)) {
            request.shown = request.stand_in;
        }
    }
}

void TreeStore::release_unused() {
    show_arrivals();
    has_arrivals_ = false;
    if (std::ranges::all_of(residents_, [](const auto& resident) { return resident.second.wanted; })) return;
    for (auto& [fingerprint, resident] : residents_) resident.shown = false;
    for (const Request& request : requests_) {
        if (const auto found = residents_.find(request.shown.fingerprint); found != residents_.end())
            found->second.shown = true;
    }
    std::erase_if(residents_, [&](const auto& entry) {
        const auto& [block, wanted, shown] = entry.second;
        if (!wanted && !shown) pool_.release(block);
        return !wanted && !shown;
    });
}

bool TreeStore::place_uppers() {
    if (for_light_ && for_light_->block) pool_.release(*for_light_->block);
    for_light_.reset();
    bool placed = true;
    for (auto& [accel, upper] : uppers_) {
        if (!upper.block) upper.block = pool_.take(accel->upper_size);
        placed = placed && upper.block;
    }
    if (light_words() == 0) return placed;
    const std::optional<WordPool::Block> block = pool_.take(light_words());
    if (block) for_light_ = Upper{block, {}};
    return placed && block;
}

void TreeStore::forget_all(std::size_t limit) {
    pool_.clear(limit);
    residents_.clear();
    for_light_.reset();
    for (auto& [accel, upper] : uppers_) upper = {};
}

/// If need be, it frees the trees that have been replaced, and then those that are about to be.
std::optional<WordPool::Block> TreeStore::find_block(std::size_t words) {
    std::optional<WordPool::Block> block = pool_.take(words);
    if (!block && has_arrivals_) {
        release_unused();
        block = pool_.take(words);
    }
    for (auto resident = residents_.begin();
         !block && stand_ins_.awaited() == 0 && resident != residents_.end();) {
        if (resident->second.wanted) {
            ++resident;
            continue;
        }
        pool_.release(resident->second.block);
        resident = residents_.erase(resident);
        block = pool_.take(words);
    }
    return block;
}

/// Uploads a tree, or counts it as awaited. Returns false if there is no room for it.
bool TreeStore::upload(Commands& commands, std::uint64_t fingerprint, std::span<const std::int32_t> words,
                       std::size_t budget) {
    if (residents_.contains(fingerprint)) return true;
    if (awaited_ > 0 || (uploaded_ > 0 && uploaded_ + words.size_bytes() > budget)) {
        ++awaited_;
        return true;
    }
    const std::optional<WordPool::Block> block = find_block(words.size());
    if (!block) {
        // Stand-ins that are yet to be made will free some.
        awaited_ += stand_ins_.awaited() > 0 ? 1 : 0;
        return awaited_ > 0;
    }
    pool_.write(commands, *block, words);
    residents_.emplace(fingerprint, Resident{*block});
    uploaded_ += words.size_bytes();
    has_arrivals_ = true;
    return true;
}

/// Stand-ins go first, since they free room. Returns false if a tree that nothing can replace found none.
bool TreeStore::upload_chunks(Commands& commands, std::size_t budget) {
    awaited_ = 0;
    bool fits = true;
    for (const auto& [version, words] : stand_ins_.chosen())
        fits = fits && upload(commands, version.fingerprint, words, budget);
    for (Request& request : requests_) {
        if (request.dropped || !fits) continue;
        if (upload(commands, request.fingerprint, request.accel->words_of(*request.chunk), budget)) continue;
        request.dropped = !request.essential;
        fits = !request.essential;
    }
    awaited_ += stand_ins_.awaited();
    return fits;
}

}  // namespace karst::gpu
