// Streams the chunks' ray trees to the device, within budgets for memory and for uploads. An update ranks the
// chunks, and has "tree_room.cpp" choose and upload them. It then links them: the nodes above the chunks are
// rewritten to point at the device's copies. Rays of light get a second set of those nodes, in which missing
// chunks are solid so that no light leaks in.
#include "gpu/scene/tree_store.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "gpu/scene/geometry.h"
#include "trace/models/model_layer.h"

namespace karst::gpu {
namespace {

/// Further from the eye than this, a chunk that comes or goes is the doing of a loader, and not of an edit.
constexpr double edit_reach = 256;

Tree tree_at(const Accel& accel, const std::optional<WordPool::Block>& block) {
    if (!block) return {ivec3(0), 0, ivec3(0), 2, ivec3(0), chunk_shift};
    return {accel.origin.vec(), block->address, accel.low, accel.grid_shift, accel.high, accel.cell_shift};
}

}  // namespace

const Accel& TreeStore::light_accel() const {
    const Accel& terrain = accel_of(voxels_);
    const Accel* const blocked = terrain.with_gaps_blocked.get();
    // Stand-ins line up with one origin only.
    return blocked != nullptr && (!stand_ins_.in_use() || blocked->origin == terrain.origin) ? *blocked
                                                                                             : terrain;
}

bool TreeStore::update(Commands& commands, const Snapshot& voxels, const OpticsTable& optics, glm::dvec3 eye,
                       const RenderSettings& settings) {
    changes_ = {};
    uploaded_ = 0;
    const std::size_t limit = settings.tree_bytes / sizeof(std::int32_t);
    const bool new_accels = take_accels(voxels);
    const bool walked = dropped_ > 0 && glm::distance(eye, ranked_from_) > chunk_side / 2.0;
    if (!new_accels && !walked && awaited_ == 0 && limit == limit_ && settings.method == method_ &&
        !stand_ins_.is_outdated(voxels, optics, eye))
        return false;
    limit_ = limit;
    method_ = settings.method;
    if (pool_.capacity() > limit) forget_all(limit);
    rank(eye);
    choose(commands, optics, eye, settings);
    release_unused();
    if (!place_uppers() || !upload_chunks(commands, settings.upload_bytes)) {
        // The pool is too fragmented, so it is emptied and filled again.
        forget_all(limit);
        place_uppers();
        commands.barrier();
        upload_chunks(commands, std::max(settings.upload_bytes, refill_bytes));
    }
    release_unused();
    note_shown(eye);
    link(commands);
    return true;
}

/// Takes the snapshot's terrain and models, and drops those that have gone. Returns whether the set has
/// changed.
bool TreeStore::take_accels(const Snapshot& voxels) {
    if (&accel_of(voxels) == &accel_of(voxels_) && model_layer_of(voxels) == model_layer_of(voxels_))
        return false;
    std::set<const Accel*> accels{&accel_of(voxels)};
    if (model_layer_of(voxels) != nullptr) {
        for (const ModelLayer::Part& part : model_layer_of(voxels)->parts()) accels.insert(part.accel);
    }
    const std::size_t gone = std::erase_if(uppers_, [&](const auto& upper) {
        if (!accels.contains(upper.first) && upper.second.block) pool_.release(*upper.second.block);
        return !accels.contains(upper.first);
    });
    if (gone > 0)
        std::erase_if(requests_, [&](const Request& request) { return !accels.contains(request.accel); });
    const std::size_t kept = uppers_.size();
    const std::size_t old_requests = requests_.size();
    for (const Accel* accel : accels) {
        if (!uppers_.try_emplace(accel).second) continue;
        for (const ChunkTree& chunk : accel->chunks)
            requests_.push_back({accel, &chunk, accel->fingerprint(chunk)});
    }
    // The terrain's older trees stay until the new ones are there, but stand-ins only if they still line up.
    const bool same_origin = accel_of(voxels).origin == accel_of(voxels_).origin;
    for (Request& request : std::span(requests_).subspan(old_requests)) {
        const auto older =
            request.accel == &accel_of(voxels) ? shown_.find(request.chunk->key) : shown_.end();
        if (older != shown_.end() && (same_origin || older->second.level == request.chunk->key.level))
            request.shown = older->second;
    }
    voxels_ = voxels;
    return gone > 0 || uppers_.size() > kept;
}

/// Sorts the chunks for upload. Models come first, then the coarsest level, then the finest chunks near the
/// eye, and then the rest by their distance in their own widths.
void TreeStore::rank(glm::dvec3 eye) {
    const Accel& terrain = accel_of(voxels_);
    const int top_level = terrain.chunks.empty() ? 0 : terrain.chunks.front().key.level;
    for (Request& request : requests_) {
        const ChunkKey key = request.chunk->key;
        const double widths = distance_to(key.box(), eye) / (chunk_side << key.level);
        const double head_start = key.level / 64.0 + (key.level == top_level ? 2000 : 0) +
                                  (key.level == 0 && widths * chunk_side < edit_reach ? 1000 : 0);
        request.rank = request.accel == &terrain ? static_cast<float>(widths - head_start) : -1e9f;
    }
    std::ranges::sort(requests_, {},
                      [](const Request& request) { return std::pair(request.rank, request.chunk->key); });
    ranked_from_ = eye;
}

void TreeStore::note_shown(glm::dvec3 eye) {
    decltype(shown_) shown(shown_.size());
    dropped_ = 0;
    for (const Request& request : requests_) {
        dropped_ += request.dropped && request.shown.fingerprint != request.fingerprint ? 1 : 0;
        if (request.accel == &accel_of(voxels_) && word_for(request.shown) != 0)
            shown.emplace(request.chunk->key, request.shown);
    }
    const auto note_those_not_in = [&](const auto& some, const auto& others) {
        for (const auto& [key, version] : some) {
            const auto other = others.find(key);
            if (key.level > 0 || (other != others.end() && other->second == version)) continue;
            // A smooth tree also changes when the rim of its level moves on.
            const bool edited = other != others.end() && version.level == 0 && other->second.level == 0 &&
                                !voxels_.is_smooth();
            if (edited || distance_to(key.box(), eye) < edit_reach) changes_ = enclosing(changes_, key.box());
        }
    };
    note_those_not_in(shown, shown_);
    note_those_not_in(shown_, shown);
    shown_ = std::move(shown);
}

/// The tree word that points at a chunk on the device, or that of air if the chunk is not there.
std::int32_t TreeStore::word_for(const TreeVersion& version) const {
    if (version.cube != air) return solid_word | version.cube;
    const auto found = residents_.find(version.fingerprint);
    if (found == residents_.end()) return 0;
    return chunk_word | version.level << chunk_level_shift | found->second.block.address / chunk_alignment;
}

/// The word of the finest chunk on the device that covers `key`. A coarse chunk's word is valid for any cell
/// inside it.
std::int32_t TreeStore::finest_shown(ChunkKey key) const {
    for (int level = key.level; level <= max_level; ++level) {
        const auto found = shown_.find(ChunkKey::holding(key.box().min, level));
        if (found != shown_.end()) return word_for(found->second);
    }
    return 0;
}

void TreeStore::link(Commands& commands) {
    const Accel& terrain = accel_of(voxels_);
    std::map<const Accel*, Words> words;
    std::vector<int> gaps;
    for (const Request& request : requests_) {
        const ChunkKey key = request.chunk->key;
        const bool in_terrain = request.accel == &terrain;
        words[request.accel][request.chunk->root] = in_terrain ? finest_shown(key) : word_for(request.shown);
        if (in_terrain && key.level == 0 && (!request.dropped || request.essential) && !shown_.contains(key))
            gaps.push_back(request.chunk->root);
    }
    if (for_light_ && (terrain.with_gaps_blocked || !gaps.empty())) {
        Words blocked = words[&terrain];
        for (const int root : gaps) blocked[root] = solid_word | awaited_material;
        write(commands, light_accel(), *for_light_, std::move(blocked));
    } else {
        if (for_light_ && for_light_->block) pool_.release(*for_light_->block);
        for_light_.reset();
    }
    for (auto& [accel, upper] : uppers_) write(commands, *accel, upper, std::move(words[accel]));
}

/// Uploads the part of an acceleration structure above its chunks, with `words` in their places.
void TreeStore::write(Commands& commands, const Accel& accel, Upper& upper, Words words) {
    if (!upper.block || (upper.written && words == upper.words)) return;
    const auto original = accel.words.subspan(accel.grid, accel.upper_size);
    std::vector<std::int32_t> linked(original.begin(), original.end());
    const int grid_size = 1 << 3 * accel.grid_shift;
    // While a world loads, a whole chunk of the last material also passes for awaited, which leaks no light.
    const bool blocks_gaps = &accel == accel_of(voxels_).with_gaps_blocked.get();
    for (int i = 0; i < accel.upper_size; ++i) {
        const std::int32_t word = linked[i];
        const int branch = word < 0 ? (i < grid_size ? 0 : i & ~63) - word : 0;
        if (branch >= accel.upper_size) linked[i] = words.at(branch);
        if (word >= chunk_word && word < solid_word) linked[i] = words.at(Accel::root_of(word));
        if (blocks_gaps && word == (solid_word | not_loaded)) linked[i] = solid_word | awaited_material;
    }
    pool_.write(commands, *upper.block, linked);
    upper.words = std::move(words);
    upper.written = true;
}

Tree TreeStore::tree_of(const Accel& accel) const {
    return tree_at(accel, uppers_.at(&accel).block);
}

Tree TreeStore::tree_for_light() const {
    return for_light_ && for_light_->block ? tree_at(light_accel(), for_light_->block)
                                           : tree_of(accel_of(voxels_));
}

bool TreeStore::has_deep_trees() const {
    return light_accel().cell_shift > chunk_shift || std::ranges::any_of(uppers_, [](const auto& upper) {
               return upper.first->cell_shift > chunk_shift;
           });
}

bool TreeStore::has_wet_trees() const {
    return std::ranges::any_of(uppers_, [](const auto& upper) { return upper.first->is_wet; });
}

void TreeStore::report(RenderStats& stats) const {
    stats.tree_bytes = pool_.capacity() * sizeof(std::int32_t);
    stats.uploaded_bytes = uploaded_;
    stats.awaited_chunks = awaited_;
    stats.dropped_chunks = dropped_;
}

}  // namespace karst::gpu
