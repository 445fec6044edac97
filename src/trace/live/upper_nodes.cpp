// Repaints the cells of each chunk that has changed, from the grid down. A cell is split where finer chunks
// may lie, and merged again on the way up if they turn out to be alike.
#include "trace/live/upper_nodes.h"

#include <algorithm>
#include <utility>

#include "core/fail.h"
#include "trace/tree/builders.h"
#include "voxel/cells.h"

namespace karst {
namespace {

std::int32_t without_reach(std::int32_t word) {
    return is_empty_word(word) ? 0 : word;
}

void append_unless_last(std::vector<int>& list, int value) {
    if (list.empty() || list.back() != value) list.push_back(value);
}

void sort_without_repeats(std::vector<int>& list) {
    std::ranges::sort(list);
    list.erase(std::ranges::unique(list).begin(), list.end());
}

}  // namespace

Result<> UpperNodes::update(ChunkTable& table) {
    return refresh(table, table.changes().since(seen_));
}

Result<UpperNodes> UpperNodes::copy_for_light(ChunkTable& table) const {
    UpperNodes copy = *this;
    copy.for_light_ = true;
    const std::vector<ChunkKey> awaited = table.awaited();
    if (const Result<> done = copy.refresh(table, awaited); !done) return pass_on(done);
    return copy;
}

Result<> UpperNodes::refresh(ChunkTable& table, std::optional<std::span<const ChunkKey>> changed) {
    seen_ = 0;  // After a failure it starts afresh.
    const Box bounds = table.bounds(for_light_);
    if (bounds.empty()) {
        words_.clear();
        return {};
    }
    Accel next;
    if (Result<> fits = lay_out_grid(next, bounds, table.top_level()); !fits) return fits;
    const bool same_grid = !words_.empty() && next.origin == layout_.origin &&
                           next.grid_shift == layout_.grid_shift && next.cell_shift == layout_.cell_shift;
    layout_ = next;
    if (changed && same_grid) {
        for (const ChunkKey key : *changed)
            paint({table, key.box(), key.level, shown(table, key.box().min, key.level)});
    } else {
        words_.assign(std::size_t{1} << 3 * layout_.grid_shift, 0);
        free_nodes_.clear();
        written_blocks_.clear();
        stale_nodes_.assign(1, 0);
        changed_blocks_.note_all();
        paint({table, table.finer_than(max_level + 1), 0, ChunkTable::absent});
    }
    finish();
    seen_ = table.changes().version();
    return {};
}

std::int32_t UpperNodes::finest(const ChunkTable& table, VoxelPos p, int first, int end) const {
    for (int level = first; level < end; ++level) {
        const std::int32_t word = table.word(ChunkKey::holding(p, level), for_light_);
        if (word != ChunkTable::absent) return word;
    }
    return ChunkTable::absent;
}

std::int32_t UpperNodes::shown(const ChunkTable& table, VoxelPos p, int level) const {
    return std::max(finest(table, p, level, table.top_level() + 1), 0);
}

void UpperNodes::paint(const Pass& pass) {
    const Box inside = intersection(pass.region, Box::cube(layout_.origin, layout_.side()));
    if (inside.empty()) return;
    const Box local{VoxelPos::from(inside.min - layout_.origin), VoxelPos::from(inside.max - layout_.origin)};
    for_each_cell(local, 1 << layout_.cell_shift, [&](VoxelPos p) {
        paint(pass, {0, layout_.grid_index(p.vec()), layout_.origin + p.vec(), layout_.cell_shift});
    });
}

void UpperNodes::paint(const Pass& pass, const Cell& cell) {
    const std::int32_t word = without_reach(words_[cell.at]);
    const int level = cell.shift - chunk_shift;
    // Most chunks are the same air or rock as the coarser one that they lie in.
    if (word == pass.word || finest(pass.table, cell.corner, level, pass.level) != ChunkTable::absent) return;
    const Box box = Box::cube(cell.corner, 1 << cell.shift);
    if (word >= 0 && intersection(box, pass.table.finer_than(std::min(level, max_level + 1))).empty()) {
        set(cell, shown(pass.table, cell.corner, level));
        return;
    }
    const int node = word < 0 ? cell.node - word : split(cell);
    const int shift = cell.shift - 2;
    const Box inside = intersection(box, pass.region);
    const Box local{VoxelPos::from(inside.min - cell.corner), VoxelPos::from(inside.max - cell.corner)};
    for_each_cell(local, 1 << shift, [&](VoxelPos p) {
        paint(pass, {node, node + child_index(p.x, p.y, p.z, shift), cell.corner + p.vec(), shift});
    });
    merge_if_alike(pass.table, cell, node);
}

int UpperNodes::split(const Cell& cell) {
    int node = static_cast<int>(words_.size());
    // A branch can only point forwards.
    if (const auto free = free_nodes_.upper_bound(cell.node); free != free_nodes_.end()) {
        node = *free;
        free_nodes_.erase(free);
    } else {
        words_.resize(words_.size() + block_words);
    }
    std::fill_n(&words_[node], block_words, without_reach(words_[cell.at]));
    set(cell, cell.node - node);
    written_blocks_.push_back(node / block_words);
    stale_nodes_.push_back(node);
    return node;
}

void UpperNodes::merge_if_alike(const ChunkTable& table, const Cell& cell, int node) {
    const std::span children(&words_[node], block_words);
    const std::int32_t first = without_reach(children[0]);
    if (first < 0 ||
        std::ranges::any_of(
            children, [&](std::int32_t w) { return without_reach(w) != first; }) ||
        first != shown(table, cell.corner, cell.shift - chunk_shift))
        return;
    set(cell, first);
    std::ranges::fill(children, 0);
    written_blocks_.push_back(node / block_words);
    free_nodes_.insert(node);
}

void UpperNodes::set(const Cell& cell, std::int32_t word) {
    const std::int32_t before = without_reach(words_[cell.at]);
    if (before == word) return;
    words_[cell.at] = word;
    append_unless_last(written_blocks_, cell.at / block_words);
    if (before == 0 || word == 0) append_unless_last(stale_nodes_, cell.node);
}

void UpperNodes::finish() {
    sort_without_repeats(stale_nodes_);
    for (const int node : stale_nodes_) {
        if (free_nodes_.contains(node)) continue;
        const int side_shift = node == 0 ? layout_.grid_shift : 2;
        measure_reach(&words_[node], side_shift);
        for (int at = node; at < node + (1 << 3 * side_shift); at += block_words)
            written_blocks_.push_back(at / block_words);
    }
    stale_nodes_.clear();
    sort_without_repeats(written_blocks_);
    for (const int block : written_blocks_) changed_blocks_.note(block, words_.size() / block_words);
    written_blocks_.clear();
}

}  // namespace karst
