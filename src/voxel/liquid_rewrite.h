// Changing the voxels of a volume together with the liquids that they hold.
#pragma once

#include <optional>

#include "karst/voxel/volume.h"
#include "voxel/overlay.h"

namespace karst {

/// A copy with `change(VoxelPos, LiquidCell)` in place of each voxel of the sections for which
/// `may_change(ChunkPos, int section)`. Chunks that are empty stay so.
template <class MayChange, class Change>
[[nodiscard]] Volume rewritten_cells(const Volume& volume, MayChange may_change, Change change) {
    Volume result = volume;
    for (const ChunkPos position : volume.chunk_positions()) {
        std::optional<ChunkSections> sections;
        for (int s = 0; s < 64; ++s) {
            if (!may_change(position, s)) continue;
            if (!sections) sections.emplace(volume.chunk(position));
            ChunkSection section = sections->get(s);
            LiquidCells cells = section.matter();
            const VoxelPos corner = voxel_at(position) + child_offset(s) * section_side;
            for (int i = 0; i < Section::voxel_count; ++i)
                cells.set(i, change(corner + Section::offset_of(i), cells.get(i)));
            section.set_matter(cells);
            sections->set(s, std::move(section));
        }
        if (sections) result.set_chunk(position, sections->finish());
    }
    return result;
}

/// A copy with `change(LiquidCell)` in place of each voxel that is partly full of a liquid, or shares one.
template <class Change>
[[nodiscard]] Volume rewritten_levels(const Volume& volume, Change change) {
    return rewritten_cells(
        volume, [&](ChunkPos position, int s) { return has_liquid_levels(volume.chunk(position), s); },
        [&](VoxelPos, LiquidCell cell) -> LiquidCell {
            return cell == LiquidCell{cell.id} ? cell : change(cell);
        });
}

}  // namespace karst
