// The chunks that are on show, at their levels of detail, with the mesh and the light of each.
#pragma once

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "karst/mesh/light.h"
#include "karst/mesh/meshes.h"
#include "mesh/light/packed_light.h"
#include "voxel/chunk_keys.h"

namespace karst {

/// `Columns` that allocate nothing while all are alike, as they are for most chunks.
class SharedColumns {
public:
    SharedColumns() = default;
    explicit SharedColumns(const Columns& columns);

    [[nodiscard]] Columns get() const;
    [[nodiscard]] bool none() const { return !mixed_ && fill_ == 0; }

private:
    std::shared_ptr<const Columns> mixed_;
    std::uint64_t fill_ = 0;
};

/// A chunk that is on show, and what was made of it.
struct Leaf {
    enum Height : std::uint8_t { bottom, middle, top };

    Chunk chunk;
    std::array<SharedColumns, 3> sky{};  ///< The columns that the open sky reaches, by `Height`.
    std::shared_ptr<const ChunkMesh> mesh{};
    PackedLight light{};                        ///< On the finest level only.
    std::vector<std::uint64_t> light_hashes{};  ///< By section, of the light that its mesh has. May be empty.
    SectionMask to_relight = 0, to_remesh = 0;
};

/// Chunks that do not overlap, as the leaves of octrees whose roots are of one level.
class Leaves {
public:
    using Map = std::unordered_map<ChunkKey, Leaf, HashChunkKey>;

    explicit Leaves(int top_level) : top_level_(top_level) {}

    [[nodiscard]] const Map& all() const { return leaves_; }
    [[nodiscard]] Leaf& at(ChunkKey key) { return leaves_.at(key); }
    [[nodiscard]] const Leaf& at(ChunkKey key) const { return leaves_.at(key); }
    [[nodiscard]] bool has(ChunkKey key) const { return leaves_.contains(key); }
    [[nodiscard]] bool is_split(ChunkKey key) const { return split_.contains(key); }

    /// Takes the place of all that is under it. What is over it is split, so its seven siblings must follow.
    void add(ChunkKey key, Chunk chunk);
    /// With all that is under it.
    void remove_root(ChunkKey key);

    [[nodiscard]] std::vector<ChunkKey> meeting(const Box& voxels) const;
    [[nodiscard]] Surroundings surroundings(ChunkKey key) const;
    /// Those that the sky meets next after passing a chunk.
    [[nodiscard]] std::vector<ChunkKey> beneath(ChunkKey key) const;

    /// `Leaf::sky` for any chunk, from the leaves that are there: coarser or finer ones, or else those above.
    /// For a split one, the top is that of its lower half, which is the half that touches those beneath.
    [[nodiscard]] Columns sky(ChunkKey key, Leaf::Height height) const;

private:
    using Root = std::array<int, 3>;  // x, z and y, so that those of a column follow each other.

    void clear(ChunkKey key);
    void gather(ChunkKey key, const Box& voxels, std::vector<ChunkKey>& found) const;

    int top_level_;
    Map leaves_;
    std::unordered_set<ChunkKey, HashChunkKey> split_;
    std::set<Root> roots_;
};

}  // namespace karst
