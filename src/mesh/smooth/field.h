// The signed distance field that marching cubes reads, across the borders of chunks and levels.
#pragma once

#include "karst/mesh/block_types.h"
#include "karst/mesh/surroundings.h"
#include "mesh/shading/crossing.h"

namespace karst::smooth {

/// A cell of the chunk's level or of the next, counted from the chunk's lowest corner in cells of that size.
struct Cell {
    glm::ivec3 at;
    int scale = 0;  ///< 1 for the coarser level.

    [[nodiscard]] Cell moved(glm::ivec3 by) const { return {at + by, scale}; }
    /// The lowest of the chunk's own cells in it.
    [[nodiscard]] glm::ivec3 first() const { return at * (1 << scale); }
};

/// The cells in and around a chunk, up to half a chunk away. What it says of a cell does not depend on which
/// chunk is in the middle, so neighbours agree. It borrows its arguments.
class Field {
public:
    /// A chunk, or the lack of one.
    struct Source {
        const Chunk* chunk = nullptr;
        glm::ivec3 origin{0};  ///< In the middle chunk's cells.
        int scale = 0;         ///< Its level, less the middle chunk's.

        [[nodiscard]] int side() const { return chunk_side / 2 << (scale + 1); }
        /// Which of its cells holds one of the middle chunk's level. It must not be finer.
        [[nodiscard]] LocalPos holder(glm::ivec3 cell) const {
            return LocalPos::from((cell - origin) >> scale);
        }
    };

    Field(const Surroundings& surroundings, const BlockTypes& types);

    [[nodiscard]] std::span<const Source> sources() const {
        return std::span(sources_).subspan(1, count_ - 1);
    }
    [[nodiscard]] const Source& source_at(glm::ivec3 cell) const { return sources_[halves_[half_of(cell)]]; }
    [[nodiscard]] MatterState state_of(MaterialId id) const { return types_[id].state; }

    /// For a cell that is really there, or is in no chunk.
    [[nodiscard]] MaterialId id(Cell cell) const {
        const Source& source = source_at(cell.first());
        return source.chunk != nullptr ? source.chunk->ids.get(source.holder(cell.first())) : air;
    }
    /// Signed, in 64ths of the cell, and never zero. Where the cells are of another size it is resampled.
    [[nodiscard]] int distance(const Cell& cell) const;
    /// A liquid that is anywhere in the cell, or air. A solid cell has none, whatever its shape.
    [[nodiscard]] MaterialId liquid_in(const Cell& cell) const;
    /// `Chunk::fill`, for a cell that is really there.
    [[nodiscard]] std::uint16_t fill(Cell cell) const {
        const Source& source = source_at(cell.first());
        return source.chunk->fill.get(source.holder(cell.first()));
    }

private:
    static int half_of(glm::ivec3 cell) {
        return child_index(cell.x + chunk_side / 2, cell.y + chunk_side / 2, cell.z + chunk_side / 2,
                           chunk_shift - 1);
    }
    [[nodiscard]] int stored_distance(const Chunk& chunk, glm::ivec3 local) const;
    [[nodiscard]] int refined_distance(const Chunk& chunk, glm::ivec3 child) const;

    const BlockTypes& types_;
    std::array<Source, 65> sources_{};  // The first is no chunk.
    std::size_t count_ = 1;
    std::array<std::uint8_t, 64> halves_{};  // A source for each cube that is half a chunk wide.
};

inline int magnitude_of(std::uint16_t nearness) {
    return far_distance - std::min<int>(nearness, far_distance - 1);
}

/// From a cell to the next along an axis, for `crossing_of`.
struct FieldEdge {
    const Field* field;
    Cell low;
    int axis;

    friend int distance_at(const FieldEdge& edge, int along, int u, int v) {
        return edge.field->distance(edge.low.moved(from_edge_axes({along, u, v}, edge.axis)));
    }
};

}  // namespace karst::smooth
