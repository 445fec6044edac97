// Volumes whose liquids have levels, written straight into the channels.
#pragma once

#include "support/helpers.h"
#include "voxel/cells.h"
#include "voxel/overlay.h"

namespace karst::test {

[[nodiscard]] inline LiquidCell cell_in(const Volume& volume, VoxelPos p) {
    return liquid_cell(volume.chunk(chunk_of(p)), local_of(p));
}

/// Puts `cell_at(VoxelPos)` in each voxel of the box.
template <class CellAt>
void write_cells(Volume& volume, const Box& box, CellAt cell_at) {
    for_each_cell(box, section_side, [&](VoxelPos corner) {
        ChunkSections sections(volume.chunk(chunk_of(corner)));
        const int index = child_index(corner.x, corner.y, corner.z, 4);
        ChunkSection section = sections.get(index);
        LiquidCells cells = section.matter();
        for_each_voxel(intersection(box, Box::cube(corner, section_side)),
                       [&](VoxelPos p) { cells.set(Section::index_of(p.x, p.y, p.z), cell_at(p)); });
        section.set_matter(cells);
        sections.set(index, section);
        volume.set_chunk(chunk_of(corner), sections.finish());
    });
}

inline void fill_cells(Volume& volume, const Box& box, LiquidCell cell) {
    write_cells(volume, box, [&](VoxelPos) { return cell; });
}

/// Full, falling, half full, the same as many others, or any amount.
[[nodiscard]] inline std::uint16_t random_fill(Random& random) {
    const std::array fills{0,  0,  fill_covered | 9,       128,
                           40, 40, random.integer(1, 257), random.integer(1, 257)};
    return static_cast<std::uint16_t>(fills[random.integer(0, 8)]);
}

/// In 256ths.
[[nodiscard]] inline int height_of(LiquidCell cell) {
    return cell.fill == 0 || cell.fill > 256 ? 256 : cell.fill;
}

}  // namespace karst::test
