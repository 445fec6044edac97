// Turns a section's packed voxels into rows of bits for its opaque cubes.
#include "mesh/occluders.h"

#include <algorithm>

#include "mesh/brick_masks.h"

namespace karst {

const Rows& Occluders::find(glm::ivec3 place) {
    const Section& section = vicinity_.section(place);
    const auto occludes = [&](MaterialId id) { return types_[id].occludes; };
    if (!any_value(section, occludes)) return no_cells;
    if (section.uniform() || std::ranges::all_of(packed_of(section).palette, occludes)) return all_cells;
    Rows& rows = (*rows_)[used_++];
    to_rows(mask_where(section, occludes), rows);
    return rows;
}

}  // namespace karst
