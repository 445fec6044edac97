#pragma once

#include <cstdint>
#include <vector>

#include "karst/core/jobs.h"
#include "karst/core/result.h"
#include "karst/voxel/volume.h"
#include "trace/tree_words.h"

namespace karst {

/// The chunks' trees in one array, under a cubic grid. A cell of the grid is a chunk, unless the voxels
/// are spread too widely for that: then more levels of the tree lie between the two.
/// Positions are in voxels from `origin`.
struct Forest {
    std::vector<std::int32_t> words = std::vector<std::int32_t>(64);
    VoxelPos origin;
    int grid_shift = 2;            ///< The grid is 2^grid_shift cells across...
    int cell_shift = chunk_shift;  ///< ...and each is 2^cell_shift voxels across.
    glm::ivec3 low{0}, high{0};    ///< The tight box.

    [[nodiscard]] int side() const { return 1 << (grid_shift + cell_shift); }

    [[nodiscard]] int grid_index(glm::ivec3 p) const {
        return p.x >> cell_shift | (p.z >> cell_shift | (p.y >> cell_shift) << grid_shift) << grid_shift;
    }

    /// The material of voxel `index` of a leaf.
    [[nodiscard]] MaterialId leaf_material(int section, int leaf, int index) const {
        const std::int32_t* const node = words.data() + section;
        const int width_log2 = node[section_indices] & 7;
        const int bit = ((leaf - section - section_leaves) * 32 + index) << width_log2;
        const int field = node[(node[section_indices] >> 3) + (bit >> 5)] >> (bit & 31);
        return static_cast<MaterialId>(
            node[node[section_palette] + (field & ((1 << (1 << width_log2)) - 1))]);
    }

    /// The deepest word over a voxel: a uniform cell 2^shift wide, or a branch to a leaf.
    struct Cell {
        std::int32_t word;
        int node, shift;
    };

    /// `p` must lie in the grid.
    [[nodiscard]] Cell find(glm::ivec3 p) const {
        Cell cell{words[grid_index(p)], 0, cell_shift};
        const auto descend = [&](int shift) {
            const int node = cell.node - cell.word;
            cell = {words[node + child_index(p.x, p.y, p.z, shift)], node, shift};
        };
        while (cell.shift > chunk_shift && cell.word < 0) descend(cell.shift - 2);
        if (cell.word < 0) descend(4);
        if (cell.word < 0) descend(2);
        return cell;
    }

    /// The last voxel of the empty box ahead of a mirrored voxel, which lies in the empty `cell`.
    /// `octant_shift` is where a word keeps the reach for the direction of travel.
    [[nodiscard]] glm::ivec3 last_empty(const Cell& cell, glm::ivec3 mirrored, int octant_shift) const {
        const int inner = (1 << cell.shift) - 1;
        const int reach = (cell.word >> octant_shift & max_reach) << cell.shift;
        const int clip = cell.shift < chunk_shift ? chunk_side - 1 : side() - 1;
        const auto last = [&](int c) { return std::min((c | inner) + reach, c | clip); };
        return {last(mirrored.x), last(mirrored.y), last(mirrored.z)};
    }

    /// `cell` is `find(p)`.
    [[nodiscard]] MaterialId material(const Cell& cell, glm::ivec3 p) const {
        if (cell.word < 0)
            return leaf_material(cell.node, cell.node - cell.word, child_index(p.x, p.y, p.z, 0));
        return cell.word >= solid_word ? static_cast<MaterialId>(cell.word & material_bits) : air;
    }
};

[[nodiscard]] Result<Forest> build_forest(const Volume& volume, JobSystem* jobs);

}  // namespace karst
