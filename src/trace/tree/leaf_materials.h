// Reads the materials of a tree's cells, from the words that "tree_words.h" lays out.
#pragma once

#include <cstdint>

#include "karst/voxel/material_id.h"
#include "trace/tree/tree_words.h"

namespace karst {

/// The liquid of a wet voxel, which fills it from its floor up to `height`. One that is not wet has none.
struct LiquidLevel {
    MaterialId liquid = air;
    int height = 0;  ///< From 1 to `full_height`.
    int sheet = 0;   ///< As in "tree_words.h".

    [[nodiscard]] double top() const { return static_cast<double>(height) / full_height; }
    [[nodiscard]] bool is_partial() const { return height > 0 && height < full_height; }
    explicit operator bool() const { return height > 0; }
};

/// The packed palette indices of one leaf's voxels. It borrows the tree's words.
class LeafMaterials {
public:
    /// `branch` is the word that leads to the leaf from the node of its `section`.
    LeafMaterials(const std::int32_t* section, std::int32_t branch)
        : palette_(section + section[section_palette]),
          width_log2_(section[section_indices] & 7),
          indices_(section + (section[section_indices] >> 3) + ((-branch - section_leaves) << width_log2_)) {}

    /// The palette's whole word. That of a wet voxel or of the shell holds more than the material.
    [[nodiscard]] std::int32_t entry(int voxel) const { return palette_[palette_index(voxel)]; }
    /// For a voxel whose entry has `wet_flag`.
    [[nodiscard]] LiquidLevel level(int voxel) const {
        const std::int32_t word = palette_[palette_[-1] + palette_index(voxel)];
        return {static_cast<MaterialId>(word), word >> liquid_height_shift & liquid_height_bits,
                word >> liquid_sheet_shift};
    }

    /// An index has 2^this bits.
    [[nodiscard]] int width_log2() const { return width_log2_; }
    /// The indices, from the low bits up.
    [[nodiscard]] const std::uint8_t* bytes() const {
        return reinterpret_cast<const std::uint8_t*>(indices_);
    }

    [[nodiscard]] int palette_index(int voxel) const {
        const int bit = voxel << width_log2_;
        return indices_[bit >> 5] >> (bit & 31) & ((1 << (1 << width_log2_)) - 1);
    }

private:
    const std::int32_t* palette_;
    int width_log2_;
    const std::int32_t* indices_;
};

/// The palette entry, or else the material, under the deepest `word` over a voxel. Only a branch to a leaf
/// needs the `node` that holds it, and the voxel's child index there.
[[nodiscard]] inline std::int32_t entry_of(std::int32_t word, const std::int32_t* node, int in_leaf) {
    if (word < 0) return LeafMaterials(node, word).entry(in_leaf);
    return word >= solid_word ? word & material_bits : air;
}

[[nodiscard]] inline MaterialId material_of(std::int32_t word, const std::int32_t* node, int in_leaf) {
    return static_cast<MaterialId>(entry_of(word, node, in_leaf));
}

}  // namespace karst
