// Keeps a view's table of chunks, and with it their bounds and the leases of their trees.
#include "trace/live/chunk_table.h"

#include <algorithm>
#include <bit>
#include <cassert>

#include "trace/live/beyond.h"
#include "voxel/cells.h"

namespace karst {
namespace {

std::array<std::int64_t, 6> outward_reach_of(const Box& box) {
    return {-std::int64_t{box.min.x},
            -std::int64_t{box.min.y},
            -std::int64_t{box.min.z},
            box.max.x,
            box.max.y,
            box.max.z};
}

}  // namespace

void CountedBounds::add(const Box& box) {
    if (box.empty()) return;
    const std::array<std::int64_t, 6> reach = outward_reach_of(box);
    for (int face = 0; face < 6; ++face) {
        if (boxes_ == 0 || reach[face] > reach_[face]) {
            reach_[face] = reach[face];
            touching_[face] = 0;
        }
        if (reach[face] == reach_[face]) ++touching_[face];
    }
    ++boxes_;
}

void CountedBounds::remove(const Box& box) {
    if (box.empty()) return;
    const std::array<std::int64_t, 6> reach = outward_reach_of(box);
    for (int face = 0; face < 6; ++face) {
        if (reach[face] == reach_[face]) --touching_[face];
    }
    --boxes_;
}

bool CountedBounds::lost() const {
    return boxes_ > 0 && std::ranges::count(touching_, 0) > 0;
}

Box CountedBounds::box() const {
    assert(!lost());
    if (boxes_ == 0) return {};
    return {VoxelPos::from(glm::ivec3(-reach_[0], -reach_[1], -reach_[2])),
            VoxelPos::from(glm::ivec3(reach_[3], reach_[4], reach_[5]))};
}

template <class Visit>
void ChunkTable::for_each_slot(Visit visit) const {
    for (int number = 0; number <= top_level_; ++number) {
        const Level& level = levels_[number];
        for_each_voxel(level.window, [&](VoxelPos p) {
            const ChunkPos position = ChunkPos::from(p.vec());
            visit(ChunkKey{position, number}, level.slots[level.index_of(position)]);
        });
    }
}

void ChunkTable::set_windows(const Windows& windows) {
    double slots = 0;
    for (const Box& window : windows) slots += voxel_count(window);
    // After more changes than this, it is about as quick to start afresh.
    log_length_ = 64 + static_cast<std::size_t>(slots) / 4;
    top_level_ = 0;
    for (int level = 0; level <= max_level; ++level) {
        const Box& window = windows[level];
        if (window != levels_[level].window) move_window(level, window);
        finer_[level + 1] = finer_[level];
        if (window.empty()) continue;
        top_level_ = level;
        const int side = chunk_side << level;
        finer_[level + 1] = enclosing(finer_[level], {VoxelPos::from(window.min.vec() * side),
                                                      VoxelPos::from(window.max.vec() * side)});
    }
}

void ChunkTable::move_window(int level, const Box& window) {
    Level& present = levels_[level];
    for_each_voxel_beyond(present.window, window,
                          [&](VoxelPos p) { set({ChunkPos::from(p.vec()), level}, {}); });
    const auto side = static_cast<unsigned>(std::max({window.size().x, window.size().y, window.size().z}));
    if (present.slots.empty() || side > 1u << present.shift) {
        Level larger{window, std::countr_zero(std::bit_ceil(side)), {}};
        larger.slots.resize(std::size_t{1} << 3 * larger.shift);
        for_each_voxel(intersection(present.window, window), [&](VoxelPos p) {
            const ChunkPos position = ChunkPos::from(p.vec());
            larger.slots[larger.index_of(position)] = present.slots[present.index_of(position)];
        });
        present = std::move(larger);
    }
    present.window = window;
}

void ChunkTable::put(const PooledTree& tree) {
    assert(tree.stored);
    if (!tree.lease) {
        set(tree.key, {tree.word});
        return;
    }
    if (word(tree.key, false) == tree.word) return;
    if (free_entries_.empty()) {
        entries_.emplace_back();
        free_entries_.push_back(static_cast<int>(entries_.size()) - 1);
    }
    const int entry = free_entries_.back();
    entries_[entry] = {{tree.key, Accel::root_of(tree.word), tree.size, tree.fingerprint, tree.is_wet},
                       tree.bounds,
                       keeper_->add(tree.lease)};
    free_entries_.pop_back();
    set(tree.key, {tree.word, entry});
}

void ChunkTable::put_gap(ChunkKey key, bool awaited) {
    set(key, {awaited ? awaited_word : absent});
}

Box ChunkTable::solid_box(ChunkKey key, Slot slot) const {
    if (slot.entry >= 0) return entries_[slot.entry].bounds;
    return slot.word >= solid_word ? key.box() : Box();
}

void ChunkTable::set(ChunkKey key, Slot next) {
    Level& level = levels_[key.level];
    assert(level.window.contains(VoxelPos::from(key.position.vec())));
    Slot& slot = level.slots[level.index_of(key.position)];
    if (slot.word == next.word) return;
    // What may run out of memory comes first.
    changes_.note(key, log_length_);
    if (slot.entry >= 0 || next.entry >= 0) tree_changes_.note(key, log_length_);
    if (slot.entry >= 0) free_entries_.push_back(slot.entry);

    solid_bounds_.add(solid_box(key, next));
    solid_bounds_.remove(solid_box(key, slot));
    if (slot.entry >= 0) keeper_->retire(entries_[slot.entry].lease);
    if (slot.entry >= 0 && entries_[slot.entry].tree.is_wet) --wet_count_;
    if (next.entry >= 0 && entries_[next.entry].tree.is_wet) ++wet_count_;
    if (slot.word == awaited_word) {
        awaited_bounds_.remove(key.box());
        --awaited_count_;
    } else if (next.word == awaited_word) {
        awaited_bounds_.add(key.box());
        ++awaited_count_;
    }
    slot = next;
}

const ChunkTree* ChunkTable::tree(ChunkKey key) const {
    if (word(key, false) == absent) return nullptr;
    const Level& level = levels_[key.level];
    const int entry = level.slots[level.index_of(key.position)].entry;
    return entry >= 0 ? &entries_[entry].tree : nullptr;
}

Box ChunkTable::bounds(bool for_light) {
    if (solid_bounds_.lost() || (for_light && awaited_bounds_.lost())) {
        solid_bounds_ = awaited_bounds_ = {};
        for_each_slot([&](ChunkKey key, Slot slot) {
            solid_bounds_.add(solid_box(key, slot));
            if (slot.word == awaited_word) awaited_bounds_.add(key.box());
        });
    }
    return enclosing(solid_bounds_.box(), for_light ? awaited_bounds_.box() : Box());
}

std::vector<ChunkKey> ChunkTable::awaited() const {
    std::vector<ChunkKey> keys;
    for_each_slot([&](ChunkKey key, Slot slot) {
        if (slot.word == awaited_word) keys.push_back(key);
    });
    return keys;
}

std::vector<ChunkTree> ChunkTable::trees() const {
    std::vector<ChunkTree> all;
    for_each_slot([&](ChunkKey /*key*/, Slot slot) {
        if (slot.entry >= 0) all.push_back(entries_[slot.entry].tree);
    });
    return all;
}

}  // namespace karst
