// Builds the trees of smooth chunks, whose words "shell_words.h" lays out.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "karst/mesh/block_types.h"
#include "karst/mesh/surroundings.h"
#include "trace/tree/accel.h"

namespace karst {

/// A chunk's tree, for the same walks as one of cubes.
struct SmoothTree {
    std::vector<std::int32_t> words;  ///< Empty if it has no shell, and so is the same as that of cubes.
    SectionMask shell = 0;            ///< The sections that have some.
};

/// A section's shell depends on the cells up to this far from it, and on the states of their materials.
inline constexpr int smooth_tree_margin = 4;

/// All the chunks must be of one level. Only the `stale` sections are made afresh. The others take their
/// shell from `previous`, the words that an earlier call gave, which may be none.
[[nodiscard]] SmoothTree build_smooth_tree(const Surroundings& surroundings, const BlockTypes& types,
                                           SectionMask stale = all_sections,
                                           std::span<const std::int32_t> previous = {});

/// The chunks that the smooth surface of a volume may pass through, in ascending order.
[[nodiscard]] std::vector<ChunkPos> smooth_chunks_of(const Volume& volume);
/// The `SmoothTree::words` of one of those. The other arguments are as for `build_smooth_tree`.
[[nodiscard]] std::vector<std::int32_t> smooth_words_of(const Volume& volume, ChunkPos position,
                                                        const BlockTypes& types,
                                                        SectionMask stale = all_sections,
                                                        std::span<const std::int32_t> previous = {});
/// Joins the words that `words_of` gives for each of the `positions`, which are `smooth_chunks_of` the
/// volume.
[[nodiscard]] Result<Accel> join_smooth_trees(
    const Volume& volume, std::span<const ChunkPos> positions, JobSystem* jobs,
    const std::function<std::vector<std::int32_t>(ChunkPos)>& words_of);

/// All three of those.
[[nodiscard]] Result<Accel> build_smooth_accel(const Volume& volume, const BlockTypes& types,
                                               JobSystem* jobs);

/// A chunk and those of its level around it, by `neighbor_index`. The middle one must be there.
using Neighborhood = std::array<std::optional<Chunk>, 27>;

[[nodiscard]] constexpr int neighbor_index(glm::ivec3 offset) {
    return 13 + offset.x + 3 * offset.y + 9 * offset.z;
}

/// Where a neighbour is missing, as at the rim of a level, the nearest cells are continued into its place.
/// The surface then runs on to the chunk's border, and is not rounded off there.
[[nodiscard]] Surroundings continued_surroundings(ChunkKey key, const Neighborhood& chunks,
                                                  const BlockTypes& types);

}  // namespace karst
