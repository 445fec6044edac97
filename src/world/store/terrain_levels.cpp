// The terrain's upkeep of what follows from edits: their masks, and the overlays of the coarser levels.
#include <utility>

#include "voxel/overlay.h"
#include "world/store/coarse.h"
#include "world/store/terrain.h"

namespace karst {

using save::Key;

void Terrain::outdate(const save::ChunkList& chunks) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [level, position] : chunks) {
        if (level < max_level && save::in_world({position, level})) unreduced_.emplace(level, position);
    }
}

void Terrain::outdate_all() {
    save::ChunkList edited;
    for (int level = 0; level < max_level; ++level) {
        for (const Key& key : records_.keys(Key::edited + level)) edited.emplace_back(level, key.position);
    }
    outdate(edited);
}

void Terrain::resume_upkeep(bool recovered_work) {
    if (recovered_work) ++work_;
    bool by_present_rule = false;
    for (const Key& key : {Key{Key::unreduced}, save::outdated_by_repair}) {
        const auto chunks = records_.read(key, save::decode<save::ChunkList>).value_or(save::ChunkList());
        by_present_rule = by_present_rule || std::ranges::count(chunks, present_rule) > 0;
        outdate(chunks);
    }
    if (!by_present_rule) outdate_all();
}

Records::Value Terrain::mask_with(ChunkPos position, std::span<const ChunkEdit> edits,
                                  std::optional<Chunk> base) {
    assert(!edits.empty());
    std::optional<Chunk> mask;
    // Neither a damaged mask nor a source that fails may keep the edit itself from being saved.
    try {
        const auto damage = save::damage_in([&] { mask = records_.chunk({Key::edit_mask, position}); });
        if (damage) report({*damage, ErrorCode::damaged});
        if (!base && (!mask || std::ranges::any_of(edits, &ChunkEdit::is_inverse)))
            base = generated_under_edits({position});
    } catch (...) {
        if (!mask) return save::Bytes();
    }
    Chunk result = mask ? *mask : implied_mask(edits[0].before, base.value_or(Chunk()));
    for (const ChunkEdit& edit : edits) result = mask_after(result, edit, base ? &*base : nullptr);
    return result;
}

void Terrain::reduce(ChunkKey key) {
    const std::optional<Chunk> stored = edited(key);
    if (!stored) return;
    const ChunkKey parent = parent_of(key);
    const Chunk before = records_.chunk(Key::of(parent)).value_or(Chunk());
    const Chunk base = key.level > 0 && stored->empty() ? Chunk() : generated_under_edits(key);
    if (key.level == 0) {
        std::unique_lock lock(mutex_);
        const auto edits = unmasked_.extract(key.position);
        lock.unlock();
        if (edits)
            records_.put(
                {{Key{Key::edit_mask, key.position}, mask_with(key.position, edits.mapped(), base)}});
    }
    const Chunk after = reduce_into(before, key, base, *stored, *materials_.snapshot());
    if (same_cells(before, after)) return;
    Records::Changes changes{{Key::of(parent), after}};
    std::vector changed{parent};
    for (int face = 0; face < 6; ++face) {
        const ChunkKey beside{parent.position + face_normals[face], parent.level};
        if (!save::in_world(beside) || !differ_at_face(before, after, face)) continue;
        changed.push_back(beside);
        // Only a chunk that has an overlay looks at those of its neighbours, so this one gets an empty one.
        static_cast<void>(save::damage_in([&] {
            if (!records_.chunk(Key::of(beside))) changes.emplace_back(Key::of(beside), Chunk());
        }));
    }
    const std::scoped_lock lock(mutex_);
    if (parent.level < max_level) unreduced_.emplace(parent.level, parent.position);
    reduced_.insert(changed.begin(), changed.end());
    if (notes_overlays_) {
        overlay_changes_.try_emplace(parent, Transition<Chunk>{before}).first->second.after = after;
        for (const auto& [record, value] : changes) overlay_changes_.try_emplace(record.chunk());
    }
    records_.put(std::move(changes));
}

void Terrain::note_overlays(bool notes) {
    const std::scoped_lock lock(mutex_);
    notes_overlays_ = notes;
    overlay_changes_.clear();
}

std::map<ChunkKey, Transition<Chunk>> Terrain::take_overlay_changes() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(overlay_changes_, {});
}

void Terrain::take_overlays_from_outside() {
    const std::scoped_lock lock(mutex_);
    reduces_ = false;
}

void Terrain::put_overlay(ChunkKey key, const Chunk& before, const Chunk& after) {
    assert(key.level > 0);
    std::vector changed{key};
    for (int face = 0; face < 6; ++face) {
        if (differ_at_face(before, after, face))
            changed.push_back({key.position + face_normals[face], key.level});
    }
    const std::scoped_lock lock(mutex_);
    reduced_.insert(changed.begin(), changed.end());
    records_.put({{Key::of(key), after}});
    ++work_;
}

/// False at the end of a pass.
bool Terrain::reduce_next(bool may_prepare) {
    std::unique_lock lock(mutex_);
    const auto next = pass_ ? unreduced_.upper_bound(*pass_) : unreduced_.begin();
    pass_.reset();
    if (next == unreduced_.end()) return false;
    const Queue::value_type item = *next;
    pass_ = item;
    unreduced_.erase(next);
    postponed_.insert(item);
    const bool is_wanted = item.first < wanted_level_;
    lock.unlock();
    try {
        const bool is_prepared = prepare({item.second, item.first}, may_prepare && is_wanted);
        if (!is_prepared && !is_wanted) return true;
        if (is_prepared) reduce({item.second, item.first});
        lock.lock();
        postponed_.erase(item);
        if (!is_prepared) unreduced_.insert(item);
    } catch (const Exception& failure) {
        report(failure.error);
    } catch (const std::exception& error) {
        report({error.what()});
    } catch (...) {
        report({"the source of chunks threw an exception"});
    }
    return true;
}

void Terrain::want_level(int level) {
    const std::scoped_lock lock(mutex_);
    if (level <= wanted_level_) return;
    wanted_level_ = level;
    if (prepare_) unreduced_.insert(postponed_.begin(), postponed_.end());
}

void Terrain::reduce_all(SlowChunks slow) {
    const std::scoped_lock upkeep(upkeep_mutex_);
    std::unique_lock lock(mutex_);
    unreduced_.merge(postponed_);
    pass_.reset();
    do {
        lock.unlock();
        while (reduce_next(slow == SlowChunks::wait)) continue;
        lock.lock();
    } while (slow == SlowChunks::wait && prepare_ && !unreduced_.empty());
}

bool Terrain::reducing() const {
    const std::scoped_lock lock(mutex_);
    return !unreduced_.empty() || !reduced_.empty() || pass_.has_value();
}

std::set<ChunkKey> Terrain::take_reduced() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(reduced_, {});
}

}  // namespace karst
