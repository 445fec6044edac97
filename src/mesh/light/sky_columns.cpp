// Follows sky light down through sections, for many columns at once as the bits of a word.
#include "mesh/light/sky_columns.h"

#include <cstring>

#include "mesh/liquid_masks.h"

namespace karst {
namespace {

/// Clears the columns that have a cell for which `shades(MaterialId)`.
template <class Shades>
void shade_columns(const Section& section, Shades shades, SectionColumns& columns) {
    if (section.is(air) || columns == SectionColumns{}) return;
    if (section.uniform()) {
        if (shades(section.get(0))) columns = {};
        return;
    }
    const VoxelMask shading = mask_where(section, shades);
    for (int brick = 0; brick < 16; ++brick) {
        // The four bricks of a column, and then their four layers, fold into a bit at x + 4z.
        std::uint64_t shaded =
            shading[brick] | shading[brick + 16] | shading[brick + 32] | shading[brick + 48];
        shaded |= shaded >> 32;
        shaded |= shaded >> 16;
        for (int z = 0; z < brick_side; ++z)
            columns[brick / 4 * 4 + z] &=
                static_cast<std::uint16_t>(~((shaded >> 4 * z & 15) << brick % 4 * 4));
    }
}

}  // namespace

SectionColumns columns_over(const SkyAbove& sky, int x, int z) {
    const Columns& above = sky[3 * (z >> 2) + (x >> 2) + 4];
    SectionColumns columns;
    for (int row = 0; row < section_side; ++row)
        columns[row] =
            static_cast<std::uint16_t>(above[section_side * (z & 3) + row] >> section_side * (x & 3));
    return columns;
}

void shine_through(const Section& ids, const Section& shared, const BlockTypes& types,
                   SectionColumns& columns) {
    shade_columns(ids, [&](MaterialId id) { return types[id].occludes || types[id].dims; }, columns);
    shade_columns(shared, [&](MaterialId id) { return has_level(types[id]); }, columns);
}

bool shine_into(const Rows& occluders, const Rows& dimmers, SectionColumns& columns, Rows& lit) {
    std::uint64_t missed = 0;
    for (int z = 0; z < section_side; ++z) {
        auto shaded_above = static_cast<std::uint16_t>(~columns[z]);
        for (int y = section_side - 4; y >= 0; y -= 4) {
            const int row = y + section_side * z;
            const std::uint64_t closed = four_rows(occluders, row);
            std::uint64_t shaded = closed | four_rows(dimmers, row) | std::uint64_t{shaded_above} << 48;
            shaded |= shaded >> 16;
            shaded |= shaded >> 32;
            shaded_above = static_cast<std::uint16_t>(shaded);
            missed |= shaded & ~closed;
            const std::uint64_t reached = ~shaded;
            std::memcpy(&lit[row], &reached, sizeof reached);
        }
        columns[z] = static_cast<std::uint16_t>(~shaded_above);
    }
    return missed == 0;
}

Columns clear_columns(const Chunk& chunk, const BlockTypes& types, int lowest_section) {
    Columns clear{};
    for (int i = 0; i < 16; ++i) {
        SectionColumns columns;
        columns.fill(0xFFFF);
        for (int y = 3; y >= lowest_section; --y)
            shine_through(chunk.ids.section(i + 16 * y), chunk.liquid.section(i + 16 * y), types, columns);
        for (int z = 0; z < section_side; ++z)
            clear[i / 4 * section_side + z] |= std::uint64_t{columns[z]} << i % 4 * section_side;
    }
    return clear;
}

}  // namespace karst
