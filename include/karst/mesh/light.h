// Flood light. docs/meshes.md gives the rules.
#pragma once

#include <array>
#include <glm/vec3.hpp>
#include <memory>
#include <utility>
#include <vector>

#include "karst/mesh/block_types.h"
#include "karst/mesh/surroundings.h"

namespace karst {

struct LightPlanes;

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
    [[nodiscard]] LightLevels get(glm::ivec3 cell) const;

private:
    friend struct LightPlanes;
    explicit ChunkLight(std::shared_ptr<const LightPlanes> planes) : planes_(std::move(planes)) {}

    std::shared_ptr<const LightPlanes> planes_;
};

}  // namespace karst
