// Reads the materials of a tree's cells, from the words that "tree_words.h" lays out.
#pragma once

#include <cstdint>
#include <cstring>

#include "karst/voxel/material_id.h"
#include "trace/tree/tree_words.h"
#include "voxel/packed_fields.h"

namespace karst {

/// The packed palette indices of one leaf's voxels. It borrows the tree's words.
class LeafMaterials {
public:
    /// `branch` is the word that leads to the leaf from the node of its `section`.
    LeafMaterials(const std::int32_t* section, std::int32_t branch)
        : palette_(section + section[section_palette]),
          width_log2_(section[section_indices] & 7),
          indices_(section + (section[section_indices] >> 3) + ((-branch - section_leaves) << width_log2_)) {}

    [[nodiscard]] MaterialId at(int voxel) const {
        return static_cast<MaterialId>(palette_[palette_index(voxel)]);
    }

    /// A bit for each voxel, in the same half of the leaf as `voxel`, whose material is another.
    [[nodiscard]] std::uint32_t unlike(int voxel) const {
        const std::int32_t* const half = indices_ + (voxel >> 5 << width_log2_);
        const std::uint64_t own = palette_index(voxel);
        return with_width(width_log2_, [&]<unsigned Width>() {
            std::uint64_t bits = 0;
            for (unsigned word = 0; word < Width; word += 2) {
                std::uint64_t fields = 0;
                std::memcpy(&fields, half + word, Width == 1 ? 4 : 8);
                bits |= nonzero_fields<Width>(fields ^ runs(1, Width) * own) << word * (32 / Width);
            }
            return static_cast<std::uint32_t>(bits);
        });
    }

private:
    [[nodiscard]] int palette_index(int voxel) const {
        const int bit = voxel << width_log2_;
        return indices_[bit >> 5] >> (bit & 31) & ((1 << (1 << width_log2_)) - 1);
    }

    const std::int32_t* palette_;
    int width_log2_;
    const std::int32_t* indices_;
};

/// The material under the deepest `word` over a voxel. Only a branch to a leaf needs the `node` that holds
/// it, and the voxel's child index there.
[[nodiscard]] inline MaterialId material_of(std::int32_t word, const std::int32_t* node, int in_leaf) {
    if (word < 0) return LeafMaterials(node, word).at(in_leaf);
    return word >= solid_word ? static_cast<MaterialId>(word & material_bits) : air;
}

}  // namespace karst
