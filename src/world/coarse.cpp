#include "world/coarse.h"

#include "voxel/nearness.h"
#include "voxel/overlay.h"

namespace karst {
namespace {

/// In the order of `child_of`.
glm::ivec3 eighth_offset(int eighth) {
    return {eighth & 1, eighth >> 2, eighth >> 1 & 1};
}

/// Reduces section `s` to the 8^3 cells of `parent` from `first`. It looks only at cells that were edited.
void reduce_section(const Chunk& cells, int s, const Section& edits, const MaterialTable& materials,
                    glm::ivec3 first, SectionCells& parent) {
    // Within a brick: the 2^3 voxels at its lowest corner, and their places from the first.
    constexpr std::uint64_t block_bits = 0x330033;
    constexpr std::array<int, 8> steps{0, 1, 4, 5, 16, 17, 20, 21};
    const Section& ids = cells.ids.section(s);
    const auto rank = [&](MaterialId id) { return id != air ? 1 + (is_solid(id, materials) ? 1 : 0) : 0; };
    const std::array<std::uint64_t, 64> edited = edits.nonzero_masks();
    for (int brick = 0; brick < 64; ++brick) {
        for (int block = 0; block < 8 && edited[brick] != 0; ++block) {
            const int start = brick << 6 | 2 * steps[block];
            if ((edited[brick] >> (start & 63) & block_bits) == 0) continue;
            int best = start;
            int best_rank = 0;
            for (const int step : steps) {
                const int child_rank = rank(ids.get(start + step));
                if (child_rank < best_rank) continue;
                best = start + step;
                best_rank = child_rank;
            }
            // Distances are in cells, so they halve. What was far stays so.
            const int near = cells.nearness.section(s).get(best);
            const glm::ivec3 p = first + Section::offset_of(start) / 2;
            const int index = Section::index_of(p.x, p.y, p.z);
            parent.ids[index] = ids.get(best);
            parent.nearness[index] =
                static_cast<std::uint16_t>(1 + (near == 0 ? 0 : (max_nearness + near) / 2));
        }
    }
}

}  // namespace

Chunk reduce_into(const Chunk& parent, ChunkPos position, const Chunk& cells, const Chunk& edits,
                  const MaterialTable& materials) {
    ChunkSections result(parent);
    for (int part = 0; part < 8; ++part) {
        const glm::ivec3 target = (position.vec() & 1) * 2 + eighth_offset(part);
        const int target_index = child_index(target.x, target.y, target.z, 0);
        std::optional<SectionCells> reduced;
        for (int corner = 0; corner < 8; ++corner) {
            const glm::ivec3 source = 2 * eighth_offset(part) + eighth_offset(corner);
            const int s = child_index(source.x, source.y, source.z, 0);
            if (edits.nearness.section(s).is(0)) continue;
            if (!reduced) reduced.emplace();
            reduce_section(cells, s, edits.nearness.section(s), materials, eighth_offset(corner) * 8,
                           *reduced);
        }
        result.ids[target_index] = result.nearness[target_index] = Section();
        if (reduced) result.set(target_index, *reduced);
    }
    return result.finish();
}

}  // namespace karst
