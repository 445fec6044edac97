// The flow's working copy of the voxels that it is busy with.
#pragma once

#include <unordered_map>

#include "karst/liquid/liquids.h"
#include "liquid/cell.h"
#include "voxel/overlay.h"

namespace karst::liquid {

struct HashVoxel {
    std::size_t operator()(VoxelPos p) const {
        std::uint64_t hash = 0;
        for (const int part : {p.x, p.y, p.z})
            hash = (hash + static_cast<std::uint32_t>(part)) * 0x9E3779B97F4A7C15;
        return hash ^ hash >> 32;
    }
};

[[nodiscard]] constexpr VoxelPos section_corner(VoxelPos p) {
    return {p.x & -section_side, p.y & -section_side, p.z & -section_side};
}

/// One section. It is unpacked only once liquid moves in it or beside it.
struct Tile {
    using Cells = std::array<Cell, Section::voxel_count>;  ///< X fastest, then Z, then Y.

    VoxelPos corner;
    ChunkSection stored{};   ///< As the world has it.
    bool is_loaded = false;  ///< Otherwise all its cells are closed.
    std::unique_ptr<Cells> cells{};
    std::array<Tile*, 6> neighbors{};  ///< By `Face`. Null until it is needed.
    std::vector<std::uint16_t> awake{}, dirty{};
    bool was_used = true;  ///< Since the last `Grid::trim`.
};

/// A voxel of a tile.
struct Place {
    Tile* tile;
    int index;

    [[nodiscard]] glm::ivec3 offset() const { return {index & 15, index >> 8, index >> 4 & 15}; }
    [[nodiscard]] VoxelPos voxel() const { return tile->corner + offset(); }
    [[nodiscard]] int packed_index() const { return Section::index_of(index, index >> 8, index >> 4); }
};

class Grid {
public:
    Grid(World& world, const LiquidOptions& options);

    [[nodiscard]] const FlowTraits& traits() const { return traits_; }
    /// The one that holds a voxel, as the world has it. Nothing if it is not loaded, or lies outside the
    /// world. Throws if it cannot be read.
    [[nodiscard]] std::optional<ChunkSection> section(VoxelPos p);
    /// Whether it may have any, by its palettes.
    [[nodiscard]] bool has_liquid(const ChunkSection& section) const;
    /// Whether the section that holds a voxel, or one beside it, may have liquid or is not loaded.
    [[nodiscard]] bool may_be_near_liquid(VoxelPos p);

    [[nodiscard]] Place at(VoxelPos p);
    [[nodiscard]] Place beyond(Place place, Face face) {
        constexpr std::array shifts{0, 8, 4};
        const int shift = shifts[static_cast<int>(face) / 2];
        const int moved = (place.index >> shift & 15) + static_cast<int>(face) % 2 * 2 - 1;
        const int index = (place.index & ~(15 << shift)) | (moved & 15) << shift;
        return {(moved & ~15) == 0 ? place.tile : &neighbor(*place.tile, face), index};
    }

    /// It unpacks nothing.
    [[nodiscard]] Cell peek(Place place) const {
        return place.tile->cells ? (*place.tile->cells)[place.index] : peek_packed(place);
    }
    /// Valid until the next `refresh`, `trim` or `clear`.
    [[nodiscard]] Cell& cell(Place place) {
        if (!place.tile->cells) [[unlikely]]
            unpack(*place.tile);
        return (*place.tile->cells)[place.index];
    }

    /// Has the next step look at it.
    void wake(Place place) {
        Cell& own = cell(place);
        if (own.is_awake) return;
        own.is_awake = true;
        if (place.tile->awake.empty()) awake_.emplace(place.tile->corner, place.tile);
        place.tile->awake.push_back(static_cast<std::uint16_t>(place.index));
    }
    /// Has the next `write` look at it.
    void mark_dirty(Place place) {
        Cell& own = cell(place);
        if (own.is_dirty) return;
        own.is_dirty = true;
        if (place.tile->dirty.empty()) dirty_.push_back(place.tile);
        place.tile->dirty.push_back(static_cast<std::uint16_t>(place.index));
    }
    /// For a cell whose amount has changed. What rests on it wakes too.
    void note_change(Place place) {
        mark_dirty(place);
        wake(place);
        const Place above = beyond(place, Face::pos_y);
        if (!above.tile->is_loaded) note_blocked(place, above);
        if (peek(above).amount > 0) wake(above);
    }

    [[nodiscard]] bool has_tile(VoxelPos corner) const { return tiles_.contains(corner); }
    [[nodiscard]] bool has_awake() const { return !awake_.empty(); }
    /// Takes awake cells off the list until they cost `budget`, from where the last call ended. The cells of
    /// a tile go together.
    [[nodiscard]] std::vector<Place> take_awake(int budget);
    [[nodiscard]] std::span<Tile* const> dirty_tiles() const { return dirty_; }

    /// Notes that the flow at `from` could not see into the tile of `beyond`.
    void note_blocked(Place from, Place beyond) {
        if (Box::world().contains(beyond.tile->corner))
            blocked_.emplace_back(from.voxel(), chunk_of(beyond.tile->corner));
    }
    [[nodiscard]] std::vector<std::pair<VoxelPos, ChunkPos>> take_blocked() {
        return std::exchange(blocked_, {});
    }

    /// Puts the dirty cells into an edit, which must then be committed, or else this cleared.
    void write(Edit& edit);
    /// For a chunk that something else has changed, loaded or dropped. No cell may be dirty.
    void refresh(ChunkPos position);
    /// The same for the world's materials. Returns whether that changes anything.
    bool refresh_materials();
    /// Frees the tiles that have not been used since the last call.
    void trim();
    void clear();

private:
    [[nodiscard]] Tile& neighbor(Tile& tile, Face face) {
        Tile*& known = tile.neighbors[static_cast<int>(face)];
        if (known == nullptr) known = at(tile.corner + normal_of(face) * section_side).tile;
        return *known;
    }
    [[nodiscard]] const Chunk* chunk(ChunkPos position);
    [[nodiscard]] Cell peek_packed(Place place) const;
    /// Returns whether that changes it.
    bool load(Tile& tile);
    void unpack(Tile& tile) const;
    /// Brings `Tile::stored` up to date, and returns whether it was not.
    bool pack(Tile& tile) const;

    World& world_;
    LiquidOptions options_;
    FlowTraits traits_;
    std::size_t known_materials_;  // The size of the table that the traits were made from.
    std::unordered_map<VoxelPos, Tile, HashVoxel> tiles_;
    std::array<Tile*, 1024> recent_tiles_{};  // By position, wrapping every 16 x 4 x 16 tiles.
    std::map<VoxelPos, Tile*> awake_;
    VoxelPos next_turn_{};
    std::vector<Tile*> dirty_;
    std::vector<std::pair<VoxelPos, ChunkPos>> blocked_;
    std::map<ChunkPos, Chunk> read_chunks_;  // Those that no loader has, if it does not wait for them.
};

}  // namespace karst::liquid
