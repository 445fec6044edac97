// What a view is, and how a query reads it.
#pragma once

#include <map>
#include <optional>

#include "karst/world/world.h"
#include "navigation/ground/cache.h"
#include "navigation/ground/chunk_table.h"
#include "navigation/rules.h"

namespace karst::navigation {

struct WalkTile;
struct SpaceTile;

/// One version of a world. It never changes once a view has it.
struct Ground {
    std::shared_ptr<const Rules> rules;
    ChunkTable loaded;
    std::optional<ChunkReader> on_demand;
    std::function<void(ChunkPos)> before_read;  ///< As in `NavigationOptions`.
    std::shared_ptr<Cache> cache;
    std::uint64_t version = 0;
    /// A source may add materials as it makes chunks, so one that is read on demand counts as not loaded if
    /// the rules lack any of its ids. That ends once the source is seen to use ids that have no material.
    bool awaits_materials = true;
};

/// Where tiles lie. A walker's are twice as tall as they are wide, so that the ground seldom leaves them by
/// the top or the bottom, and are centred on Y = 0, where many worlds have their surface.
class TileGrid {
public:
    static constexpr int side = 16, walk_height = 32;

    explicit TileGrid(const Rules& rules) : shift_y_(rules.walks() ? 5 : 4), lift_(rules.walks() ? 16 : 0) {}

    [[nodiscard]] glm::ivec3 holding(VoxelPos cell) const {
        return {cell.x >> 4, (cell.y + lift_) >> shift_y_, cell.z >> 4};
    }
    [[nodiscard]] Box cells_of(glm::ivec3 tile) const {
        const VoxelPos corner{tile.x * side, tile.y * (1 << shift_y_) - lift_, tile.z * side};
        return {corner, corner + glm::ivec3(side, 1 << shift_y_, side)};
    }
    /// The positions, as a box, of the tiles that meet a box of cells which is not empty.
    [[nodiscard]] Box meeting(const Box& cells) const {
        return {VoxelPos::from(holding(cells.min)), VoxelPos::from(holding(cells.max - glm::ivec3(1)) + 1)};
    }

private:
    int shift_y_, lift_;
};

/// One query's access to the ground. It keeps each chunk that it has read on demand, so it reads none twice
/// however small the cache is. Its calls throw an `Exception` if a chunk cannot be read.
class GroundReader {
public:
    explicit GroundReader(const Ground& ground) : ground_(ground), grid_(*ground.rules) {}

    [[nodiscard]] const Rules& rules() const { return *ground_.rules; }
    [[nodiscard]] const TileGrid& grid() const { return grid_; }

    /// Null if it is not loaded, or is outside the world.
    [[nodiscard]] SharedChunk chunk(ChunkPos position);
    /// From the cache, or else built now. Only the kind that suits the agent may be asked for.
    [[nodiscard]] std::shared_ptr<const WalkTile> walk_tile(glm::ivec3 position);
    [[nodiscard]] std::shared_ptr<const SpaceTile> space_tile(glm::ivec3 position);

private:
    template <class Tile>
    [[nodiscard]] std::shared_ptr<const Tile> tile(glm::ivec3 position);

    const Ground& ground_;
    TileGrid grid_;
    std::map<ChunkPos, SharedChunk> read_;
};

}  // namespace karst::navigation
