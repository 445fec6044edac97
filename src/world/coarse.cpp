#include "world/coarse.h"

#include "voxel/nearness.h"
#include "voxel/overlay.h"

namespace karst {
namespace {

glm::ivec3 corner_offset(int corner) {
    return {corner & 1, corner >> 2, corner >> 1 & 1};
}

/// Reduces a section to the 8^3 cells of `parent` from `first`.
void reduce_section(const SectionCells& cells, const Section& edits, const MaterialTable& materials,
                    glm::ivec3 first, SectionCells& parent) {
    Section::Values edited;
    edits.unpack(edited);
    const auto rank = [&](MaterialId id) { return (id != air ? 1 : 0) + (is_solid(id, materials) ? 1 : 0); };
    for_each_voxel(Box::cube({}, section_side / 2), [&](VoxelPos p) {
        std::array<int, 8> children{};
        for (int corner = 0; corner < 8; ++corner) {
            const glm::ivec3 child = 2 * p.vec() + corner_offset(corner);
            children[corner] = Section::index_of(child.x, child.y, child.z);
        }
        if (std::ranges::none_of(children, [&](int child) { return edited[child] != 0; })) return;
        int best = children[0];
        for (const int child : children)
            best = rank(cells.ids[child]) >= rank(cells.ids[best]) ? child : best;
        // Distances are in cells, so they halve. What was far stays so.
        const int nearness = cells.nearness[best] == 0 ? 0 : (max_nearness + cells.nearness[best]) / 2;
        const int index = Section::index_of(first.x + p.x, first.y + p.y, first.z + p.z);
        parent.ids[index] = cells.ids[best];
        parent.nearness[index] = static_cast<std::uint16_t>(nearness + 1);
    });
}

}  // namespace

Chunk reduce_into(const Chunk& parent, ChunkPos position, const Chunk& cells, const Chunk& edits,
                  const MaterialTable& materials) {
    ChunkSections result(parent);
    for (int part = 0; part < 8; ++part) {
        const glm::ivec3 target = (position.vec() & 1) * 2 + corner_offset(part);
        const int target_index = child_index(target.x, target.y, target.z, 0);
        std::optional<SectionCells> reduced;
        for (int corner = 0; corner < 8; ++corner) {
            const glm::ivec3 source = 2 * corner_offset(part) + corner_offset(corner);
            const int s = child_index(source.x, source.y, source.z, 0);
            if (edits.nearness.section(s).is(0)) continue;
            if (!reduced) reduced.emplace();
            reduce_section({cells, s}, edits.nearness.section(s), materials, corner_offset(corner) * 8,
                           *reduced);
        }
        result.ids[target_index] = result.nearness[target_index] = Section();
        if (reduced) result.set(target_index, *reduced);
    }
    return result.finish();
}

}  // namespace karst
