#pragma once

#include <functional>
#include <span>

#include "navigation/ground/chunk_table.h"
#include "navigation/rules.h"

namespace karst::navigation {

/// The voxels from which one tile is built. Positions are the world's, and must lie in its box.
class VoxelWindow {
public:
    /// `chunk_at` gives null for one that is missing.
    VoxelWindow(const Box& box, const Rules& rules, const std::function<SharedChunk(ChunkPos)>& chunk_at);

    [[nodiscard]] const Box& box() const { return box_; }
    [[nodiscard]] const Rules& rules() const { return rules_; }

    /// Null if it is missing.
    [[nodiscard]] const Chunk* chunk(VoxelPos p) const {
        const glm::ivec3 at = chunk_of(p) - first_chunk_;
        return chunks_[(at.z * chunk_counts_.y + at.y) * chunk_counts_.x + at.x].get();
    }
    /// A missing one is a forbidden cube.
    [[nodiscard]] Voxel voxel(VoxelPos p) const;
    /// To the smooth surface, and negative within it. A missing voxel is deep within.
    [[nodiscard]] float distance(VoxelPos p) const;

    /// The boxes of the missing chunks, but for those outside the world.
    [[nodiscard]] std::span<const Box> unloaded() const { return unloaded_; }

    // These go by the palettes of whole sections, so each may be true needlessly.
    [[nodiscard]] bool has_liquid() const { return has_liquid_; }
    [[nodiscard]] bool has_boxes() const { return has_boxes_; }
    /// Whether some voxel's cost is not plain.
    [[nodiscard]] bool has_costs() const { return has_costs_; }
    [[nodiscard]] bool has_unknown_material() const { return has_unknown_material_; }
    /// Whether all its voxels are the same to the agent. This one may be false needlessly.
    [[nodiscard]] bool uniform() const { return uniform_; }

private:
    void survey(VoxelPos section_corner);

    Box box_;
    const Rules& rules_;
    ChunkPos first_chunk_;
    glm::ivec3 chunk_counts_;
    std::vector<SharedChunk> chunks_;
    std::vector<Box> unloaded_;
    bool has_liquid_ = false, has_boxes_ = false, has_costs_ = false, has_unknown_material_ = false;
    bool uniform_ = true;
};

[[nodiscard]] constexpr int section_holding(VoxelPos p) {
    return child_index(p.x, p.y, p.z, 4);
}

}  // namespace karst::navigation
