// The parts of a world that a client asks for.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "karst/voxel/chunk_source.h"

namespace karst::net {

/// Chunks of one level. Both boxes are of their positions.
struct Area {
    int level = 0;
    Box chunks{};
    Box hidden{};  ///< Those that a finer level covers, so that nobody sees them.

    friend bool operator==(const Area&, const Area&) = default;
};

struct Interest {
    static constexpr std::size_t max_areas = 256, max_claims = 1 << 15;

    std::uint64_t serial = 0;  ///< Grows with each change.
    std::vector<Area> areas{};
    bool all_instances = false;
    /// The chunks that have come into it and that the client has from before, with their hashes.
    std::vector<std::pair<ChunkKey, std::uint64_t>> claims{};

    /// Throws on areas that are too many, too large together, or outside the world.
    void check(int most_chunks) const;

    /// A `margin` of chunks widens each area. The server goes on updating what a client has within a margin,
    /// so that to move to and fro costs nothing.
    [[nodiscard]] bool wants(ChunkKey key, int margin = 0) const;
    /// Whether an area of the cell's level, or of a finer one, meets it.
    [[nodiscard]] bool sees(ChunkKey cell, int margin = 0) const;
    /// Lower goes first: the distance from the middle of an area, in chunks of its level.
    [[nodiscard]] double rank(ChunkKey key) const;
};

/// The positions of the chunks of a coarser level that meet an area.
[[nodiscard]] Box at_level(const Area& area, int level);

/// A set of chunks, in which those of a box are found at a cost that follows their number.
class ChunkIndex {
public:
    void insert(ChunkKey key) { levels_[key.level].insert(key.position); }
    void erase(ChunkKey key) { levels_[key.level].erase(key.position); }
    [[nodiscard]] bool contains(ChunkKey key) const { return levels_[key.level].contains(key.position); }
    [[nodiscard]] std::vector<ChunkKey> in(const Box& chunks, int level) const;

private:
    std::array<std::set<ChunkPos>, max_level + 1> levels_;
};

}  // namespace karst::net
