// Flood light. docs/meshes.md gives the rules.
#pragma once

#include <array>
#include <glm/vec3.hpp>
#include <vector>

#include "karst/mesh/block_types.h"
#include "karst/mesh/surroundings.h"

namespace karst {

/// A bit for each column of a chunk: bit x of word z.
using Columns = std::array<std::uint64_t, chunk_side>;

/// The columns of a chunk that the open sky shines straight through, down to a layer of sections.
[[nodiscard]] Columns clear_columns(const Chunk& chunk, const BlockTypes& types, int lowest_section = 0);

/// The columns in which the open sky reaches the top of the layer of chunks above one, for the nine at
/// offsets x and z from -1 to 1: at `3 * z + x + 4`.
using SkyAbove = std::array<Columns, 9>;

/// The light in a chunk, and in a layer of cells around it.
/// It owns its levels and never changes, so any number of threads may read it.
class ChunkLight {
public:
    /// Finds it for some sections and the cells that touch them. Elsewhere it is unspecified.
    ChunkLight(const Surroundings& surroundings, const SkyAbove& sky, const BlockTypes& types,
               SectionMask sections = all_sections);

    /// Each coordinate is from -1 to 64. An opaque cube holds only its own glow.
    [[nodiscard]] LightLevels get(glm::ivec3 cell) const {
        const glm::ivec3 brick = (cell + brick_side) >> 2;
        const std::uint32_t slot = slots_[brick.x + side * (brick.z + side * brick.y)];
        return {slot < first_mixed ? static_cast<std::uint16_t>(slot)
                                   : mixed_[slot - first_mixed][child_index(cell.x, cell.y, cell.z, 0)]};
    }

private:
    friend struct LightBricks;
    static constexpr int side = chunk_side / brick_side + 2;
    static constexpr std::uint32_t first_mixed = 1 << 16;

    std::vector<std::uint32_t> slots_;  // By brick: its one value, or `first_mixed` + an index.
    std::vector<std::array<std::uint16_t, 64>> mixed_;
};

}  // namespace karst
