// Sky light, which falls straight down until a cell stops or dims it.
#pragma once

#include "karst/mesh/light.h"
#include "mesh/bit_rows.h"

namespace karst {

/// A bit for each column of a section: bit x of word z.
using SectionColumns = std::array<std::uint16_t, section_side>;

/// The part of `sky` over the sections at x and z, which count from the middle chunk's first.
[[nodiscard]] SectionColumns columns_over(const SkyAbove& sky, int x, int z);

/// Takes the columns that the sky reaches from the top of a section to its bottom. `shared` is the same
/// section of `Chunk::liquid`.
void shine_through(const Section& ids, const Section& shared, const BlockTypes& types,
                   SectionColumns& columns);

/// The same, and it finds the cells that are `lit` on the way. Returns whether those are all that are open.
bool shine_into(const Rows& occluders, const Rows& dimmers, SectionColumns& columns, Rows& lit);

}  // namespace karst
