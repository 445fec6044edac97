// The chunks that one view shows, in a dense table for each level, with a log of those that have changed.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "trace/live/copies.h"
#include "trace/live/lease_keeper.h"
#include "trace/tree/accel.h"
#include "trace/tree_pool.h"

namespace karst {

/// The box around a changing set of boxes. It counts those that touch each of its faces, so it is lost only
/// when the last of them is removed.
class CountedBounds {
public:
    void add(const Box& box);
    void remove(const Box& box);
    /// If so, it must be made afresh before `box` is called.
    [[nodiscard]] bool lost() const;
    [[nodiscard]] Box box() const;

private:
    std::size_t boxes_ = 0;
    std::array<std::int64_t, 6> reach_{};  // How far each face lies outwards from the origin.
    std::array<std::size_t, 6> touching_{};
};

class ChunkTable {
public:
    /// For each level, the positions of the chunks that the table may hold.
    using Windows = std::array<Box, max_level + 1>;
    /// What `word` gives where there is no chunk. No word of a tree has this value.
    static constexpr std::int32_t absent = -1;

    ChunkTable() = default;
    ChunkTable(const ChunkTable&) = delete;
    ChunkTable& operator=(const ChunkTable&) = delete;
    ~ChunkTable() { keeper_->retire_all(); }

    /// Removes the chunks that lie outside the new windows.
    void set_windows(const Windows& windows);
    /// Adds or replaces a chunk, which must lie in its window.
    void put(const PooledTree& tree);
    /// Removes a chunk. If it is `awaited`, its place counts as solid for light.
    void put_gap(ChunkKey key, bool awaited);

    /// The word for the cells of a chunk, or `absent`.
    [[nodiscard]] std::int32_t word(ChunkKey key, bool for_light) const {
        const Level& level = levels_[key.level];
        if (!level.window.contains(VoxelPos::from(key.position.vec()))) return absent;
        const std::int32_t found = level.slots[level.index_of(key.position)].word;
        if (found != awaited_word) return found;
        return for_light ? solid_word | not_loaded : absent;
    }
    /// Null unless the chunk has a tree, which one of a single material does not.
    [[nodiscard]] const ChunkTree* tree(ChunkKey key) const;
    /// The coarsest level that has a window.
    [[nodiscard]] int top_level() const { return top_level_; }
    /// A box of voxels that holds the windows of all levels below this one.
    [[nodiscard]] const Box& finer_than(int level) const { return finer_[level]; }
    /// The box around all that is not air.
    [[nodiscard]] Box bounds(bool for_light);
    [[nodiscard]] bool has_awaited() const { return awaited_count_ > 0; }
    [[nodiscard]] bool has_wet_trees() const { return wet_count_ > 0; }
    [[nodiscard]] std::vector<ChunkKey> awaited() const;
    [[nodiscard]] std::vector<ChunkTree> trees() const;

    [[nodiscard]] const ChangeLog<ChunkKey>& changes() const { return changes_; }
    /// Only the changes in which a tree came or went.
    [[nodiscard]] const ChangeLog<ChunkKey>& tree_changes() const { return tree_changes_; }
    /// The present trees keep their words for as long as the result lasts.
    [[nodiscard]] std::shared_ptr<const void> hold_trees() { return keeper_->hold(); }

private:
    static constexpr std::int32_t awaited_word = -2;

    struct Slot {
        std::int32_t word = absent;
        int entry = -1;  // In `entries_`, if it has a tree.
    };
    /// The slots wrap around on each axis, so those that stay in a moving window stay where they are.
    struct Level {
        Box window{};
        int shift = 0;  // There are 2^shift slots along each axis.
        std::vector<Slot> slots;

        [[nodiscard]] std::size_t index_of(ChunkPos p) const {
            const int mask = (1 << shift) - 1;
            return (p.x & mask) | ((p.z & mask) | (p.y & mask) << shift) << shift;
        }
    };
    struct Entry {
        ChunkTree tree;
        Box bounds;
        LeaseKeeper::Handle lease;
    };

    void move_window(int level, const Box& window);
    void set(ChunkKey key, Slot next);
    [[nodiscard]] Box solid_box(ChunkKey key, Slot slot) const;
    /// Calls `visit(ChunkKey, Slot)` for each place in the windows.
    template <class Visit>
    void for_each_slot(Visit visit) const;

    std::array<Level, max_level + 1> levels_;
    std::array<Box, max_level + 2> finer_{};
    int top_level_ = 0;
    std::vector<Entry> entries_;
    std::vector<int> free_entries_;
    std::shared_ptr<LeaseKeeper> keeper_ = std::make_shared<LeaseKeeper>();
    CountedBounds solid_bounds_, awaited_bounds_;
    std::size_t awaited_count_ = 0, wet_count_ = 0;
    ChangeLog<ChunkKey> changes_, tree_changes_;
    std::size_t log_length_ = 0;
};

}  // namespace karst
