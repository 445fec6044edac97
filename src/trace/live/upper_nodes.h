// The grid and the nodes above a view's chunks, which are updated in place as chunks come and go.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "trace/live/chunk_table.h"

namespace karst {

/// Each place shows the finest chunk that covers it. A cell has a node only if something in it differs from
/// the finest chunk that covers it whole. So the tree depends only on the table, and not on the order of its
/// changes, apart from where its nodes lie. Nodes that are not in use are empty.
class UpperNodes {
public:
    /// The words of a node. The log counts in blocks of this size, in the grid too.
    static constexpr int block_words = 64;

    /// Catches up with the table. Fails if its voxels span more than rays can cross.
    [[nodiscard]] Result<> update(ChunkTable& table);
    /// A copy in which awaited chunks are solid, from then on. This one must be up to date.
    [[nodiscard]] Result<UpperNodes> copy_for_light(ChunkTable& table) const;

    /// An acceleration structure with its origin, shifts and bounds, and nothing else.
    [[nodiscard]] const Accel& layout() const { return layout_; }
    /// Empty if all is air.
    [[nodiscard]] std::span<const std::int32_t> words() const { return words_; }
    [[nodiscard]] const ChangeLog<int>& changed_blocks() const { return changed_blocks_; }

private:
    /// A word at index `at`, in the node that starts at `node`. It stands for a cube that is 2^shift wide.
    struct Cell {
        int node, at;
        VoxelPos corner;
        int shift;
    };
    /// One pass over the cells that meet a region.
    struct Pass {
        const ChunkTable& table;
        Box region;
        int level;          // Cells that a chunk below this level covers whole are left alone...
        std::int32_t word;  // ...and so are those that have this word.
    };

    /// Repaints the chunks, or everything if there is no list or the grid has to move.
    [[nodiscard]] Result<> refresh(ChunkTable& table, std::optional<std::span<const ChunkKey>> changed);
    void paint(const Pass& pass);
    void paint(const Pass& pass, const Cell& cell);
    /// The word of the finest chunk over a voxel, among the levels from `first` up to `end`, or `absent`.
    [[nodiscard]] std::int32_t finest(const ChunkTable& table, VoxelPos p, int first, int end) const;
    /// The word of the finest chunk over a voxel from a level up, or else that of air.
    [[nodiscard]] std::int32_t shown(const ChunkTable& table, VoxelPos p, int level) const;
    /// Gives a cell a node whose children are as the cell was, and returns where that starts.
    int split(const Cell& cell);
    void merge_if_alike(const ChunkTable& table, const Cell& cell, int node);
    void set(const Cell& cell, std::int32_t word);
    /// Measures the reach again where a cell was filled or emptied, and logs what has been written.
    void finish();

    bool for_light_ = false;
    std::uint64_t seen_ = 0;  // The version of the table's changes.
    Accel layout_;
    std::vector<std::int32_t> words_;
    std::set<int> free_nodes_;
    std::vector<int> written_blocks_, stale_nodes_;  // Since the last `finish`, with repeats.
    ChangeLog<int> changed_blocks_;
};

}  // namespace karst
