// The acceleration structure for rays: a sparse tree with 64 children to a node, whose words "tree_words.h"
// lays out.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "karst/core/jobs.h"
#include "karst/core/result.h"
#include "karst/voxel/chunk_source.h"
#include "karst/voxel/volume.h"
#include "trace/tree/leaf_materials.h"
#include "trace/tree/tree_words.h"

namespace karst {

/// Where the tree of a chunk is among an acceleration structure's words. A chunk of one material has none.
struct ChunkTree {
    ChunkKey key;
    int root = 0, size = 0;
    std::uint64_t fingerprint = 0;  ///< `fingerprint_of` its words, or 0 if that is not known.
    bool is_wet = false;            ///< Some voxel of it is, in the sense of "tree_words.h".
};

/// A hash of a tree's words, which is never 0. Equal chunks have equal hashes, wherever their trees are
/// stored.
[[nodiscard]] std::uint64_t fingerprint_of(std::span<const std::int32_t> words);

/// The chunks' trees in one array, under a cubic grid. A cell of the grid is a chunk, unless the voxels
/// are spread too widely for that: then more levels of the tree lie between the two.
/// Positions are in voxels from `origin`, whatever the level of detail.
struct Accel {
    static constexpr std::array<std::int32_t, 64> empty_grid{};

    std::span<const std::int32_t> words = empty_grid;
    std::shared_ptr<const void> storage;  ///< Keeps `words` alive.
    /// Hold it to read all of `words`, since a pool goes on writing to the parts that no tree here uses.
    std::mutex* pool_mutex = nullptr;
    VoxelPos origin;
    int grid = 0;                  ///< The grid starts at this word...
    int grid_shift = 2;            ///< ...is 2^grid_shift cells across...
    int cell_shift = chunk_shift;  ///< ...and each is 2^cell_shift voxels across.
    glm::ivec3 low{0}, high{0};    ///< A box that holds every voxel.
    bool has_levels = false;       ///< Chunks hang from a `chunk_word`, and not from a branch.
    bool is_smooth = false;        ///< Its trees may have the shell of "trace/smooth/shell_words.h".
    bool is_wet = false;           ///< Some chunk is.
    int upper_size = 64;  ///< The words of the grid, and of the nodes above the chunks that follow it.
    std::vector<ChunkTree> chunks;
    /// The version for shadow and bounce rays, in which chunks that are still loading are solid. Null if
    /// there are none.
    std::shared_ptr<const Accel> with_gaps_blocked;

    [[nodiscard]] Box bounds() const { return {origin + low, origin + high}; }
    [[nodiscard]] std::span<const std::int32_t> words_of(const ChunkTree& chunk) const {
        return words.subspan(chunk.root, chunk.size);
    }
    [[nodiscard]] std::uint64_t fingerprint(const ChunkTree& chunk) const {
        return chunk.fingerprint != 0 ? chunk.fingerprint : fingerprint_of(words_of(chunk));
    }
    [[nodiscard]] int side() const { return 1 << (grid_shift + cell_shift); }

    [[nodiscard]] int grid_index(glm::ivec3 p) const {
        return grid +
               (p.x >> cell_shift | (p.z >> cell_shift | (p.y >> cell_shift) << grid_shift) << grid_shift);
    }

    static int level_of(std::int32_t word) { return word >> chunk_level_shift & 15; }
    static int root_of(std::int32_t word) {
        return (word & ((1 << chunk_level_shift) - 1)) * chunk_alignment;
    }

    /// The deepest word over a voxel: a uniform cell 2^shift wide, or a branch to a leaf.
    struct Cell {
        std::int32_t word;
        int node, shift;
        int clip;  ///< What the word says holds only in the aligned cube of clip + 1 voxels.
        int level;
    };

    /// `p` must lie in the grid. `Levels` may be false unless `has_levels`, which is faster.
    template <bool Levels = true>
    [[nodiscard]] Cell find(glm::ivec3 p) const {
        Cell cell{words[grid_index(p)], grid, cell_shift, side() - 1, 0};
        const auto descend = [&](int node, int shift) {
            cell = {words[node + child_index(p.x, p.y, p.z, shift)], node, shift, cell.clip, cell.level};
        };
        while (cell.shift > chunk_shift && cell.word < 0) {
            cell.clip = (1 << cell.shift) - 1;
            descend(cell.node - cell.word, cell.shift - 2);
        }
        if (cell.word < 0) {
            cell.clip = chunk_side - 1;
            descend(cell.node - cell.word, 4);
        } else if (Levels && (cell.word & chunk_word) != 0) {
            cell.clip = (1 << cell.shift) - 1;
            cell.level = level_of(cell.word);
            descend(root_of(cell.word), 4 + cell.level);
        }
        if (cell.word < 0) descend(cell.node - cell.word, 2 + cell.level);
        return cell;
    }

    /// The last voxel of the empty box ahead of a mirrored voxel, which lies in the empty `cell`.
    /// `octant_shift` is where a word keeps the reach for the direction of travel.
    [[nodiscard]] static glm::ivec3 last_empty(const Cell& cell, glm::ivec3 mirrored, int octant_shift) {
        const int inner = (1 << cell.shift) - 1;
        const int reach = (cell.word >> octant_shift & max_reach) << cell.shift;
        const auto last = [&](int c) { return std::min((c | inner) + reach, c | cell.clip); };
        return {last(mirrored.x), last(mirrored.y), last(mirrored.z)};
    }

    /// Which voxels are solid, for a `cell` that is a branch to a leaf.
    [[nodiscard]] std::uint64_t leaf_bits(const Cell& cell) const {
        const std::int32_t* const halves = &words[cell.node - cell.word];
        return static_cast<std::uint32_t>(halves[0]) | static_cast<std::uint64_t>(halves[1]) << 32;
    }

    /// `cell` is `find(p)`.
    [[nodiscard]] MaterialId material(const Cell& cell, glm::ivec3 p) const {
        return material_of(cell.word, &words[cell.node], child_index(p.x, p.y, p.z, cell.level));
    }

    /// The same as a whole palette entry.
    [[nodiscard]] std::int32_t entry(const Cell& cell, glm::ivec3 p) const {
        return entry_of(cell.word, &words[cell.node], child_index(p.x, p.y, p.z, cell.level));
    }

    /// For a voxel whose entry has `wet_flag`.
    [[nodiscard]] LiquidLevel liquid_level(const Cell& cell, glm::ivec3 p) const {
        return LeafMaterials(&words[cell.node], cell.word).level(child_index(p.x, p.y, p.z, cell.level));
    }

    // These take any voxel of the world.
    [[nodiscard]] std::int32_t entry(VoxelPos p) const {
        return bounds().contains(p) ? entry(find(p - origin), p - origin) : air;
    }
    [[nodiscard]] MaterialId get(VoxelPos p) const { return static_cast<MaterialId>(entry(p)); }
    [[nodiscard]] LiquidLevel liquid_level(VoxelPos p) const {
        if (!is_wet || !bounds().contains(p)) return {};
        const Cell cell = find(p - origin);
        return (entry(cell, p - origin) & wet_flag) != 0 ? liquid_level(cell, p - origin) : LiquidLevel();
    }
};

[[nodiscard]] Result<Accel> build_accel(const Volume& volume, JobSystem* jobs);
/// The same for the chunks at `positions`, which all meet `bounds`. Each has the tree that `special_tree`
/// gives it, or else that of its cubes.
[[nodiscard]] Result<Accel> build_accel(
    const Volume& volume, const Box& bounds, std::span<const ChunkPos> positions, JobSystem* jobs,
    const std::function<std::vector<std::int32_t>(ChunkPos)>& special_tree);

/// Visits cubes, each of one material, that together hold every voxel of a `wanted` material but air.
/// Coarse levels are left out. Sections with no wanted material cost next to nothing.
void for_each_cube(const Accel& accel, const std::function<bool(MaterialId)>& wanted,
                   const std::function<void(const Box&, MaterialId)>& visit);

/// The same for one chunk of the finest level.
void for_each_cube(const Accel& accel, const ChunkTree& chunk, const std::function<bool(MaterialId)>& wanted,
                   const std::function<void(const Box&, MaterialId)>& visit);

/// Visits each wet voxel of a chunk whose liquid is `wanted`.
void for_each_wet_voxel(const Accel& accel, const ChunkTree& chunk,
                        const std::function<bool(MaterialId)>& wanted,
                        const std::function<void(VoxelPos, LiquidLevel)>& visit);

}  // namespace karst
