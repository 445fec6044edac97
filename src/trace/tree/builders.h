// Builds the two parts of an acceleration structure: the tree of each chunk, and the upper tree over them.
#pragma once

#include <cstdint>
#include <vector>

#include "karst/voxel/chunk.h"
#include "karst/voxel/chunk_source.h"
#include "trace/tree/accel.h"

namespace karst {

/// False for a chunk that one word can stand for.
[[nodiscard]] inline bool needs_tree(const Chunk& chunk) {
    return !chunk.ids.uniform() || chunk.has_liquid_levels();
}

/// The tree of one chunk, root first, with its materials after all its nodes. See "tree_words.h".
/// It depends on no other chunk, and works at any address.
[[nodiscard]] std::vector<std::int32_t> build_chunk_tree(const Chunk& chunk);
/// Reads only the palettes of a chunk's tree.
[[nodiscard]] bool has_wet_voxels(std::span<const std::int32_t> tree);

/// For a tree that is put together section by section: appends the node, the leaves and last the palette of
/// one that is not uniform...
void append_section(std::vector<std::int32_t>& words, const Section& section);
/// ...and gives each empty cell of the finished tree its reach.
void add_chunk_reach(std::vector<std::int32_t>& words);

/// The word for a cell that is all of `material`, with no reach if that is air.
[[nodiscard]] std::int32_t uniform_word(std::uint16_t material);

/// Whether a word stands for an empty cell, with or without its reach.
[[nodiscard]] inline bool is_empty_word(std::int32_t word) {
    return word >= 0 && word < chunk_word;
}

/// Chooses the smallest grid that holds `bounds`, which is not empty, and lines up with the chunks of every
/// level up to `top_level`. Sets the layout of `accel`, which must be a default one.
[[nodiscard]] Result<> lay_out_grid(Accel& accel, const Box& bounds, int top_level);

/// Gives each empty cell of a grid or an upper node its reach. It is 2^side_shift cells across.
void measure_reach(std::int32_t* words, int side_shift);

/// The grid, and the nodes between it and the chunks of a volume. Its words work at any address.
class UpperTree {
public:
    /// An empty grid. `layout` has been through `lay_out_grid`, and must outlive this.
    explicit UpperTree(const Accel& layout)
        : words(std::size_t{1} << 3 * layout.grid_shift), layout_(&layout) {}

    /// Where a word is, and the node that holds it.
    struct Slot {
        int node, word;
    };

    /// Adds the nodes that are missing above the cell at `corner`, which is 2^shift wide.
    Slot make_slot(glm::ivec3 corner, int shift);

    /// Gives each empty cell its reach. Nothing may be added afterwards.
    void add_reach();

    std::vector<std::int32_t> words;

private:
    const Accel* layout_;
};

}  // namespace karst
