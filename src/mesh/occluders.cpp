// Turns a section's packed voxels into rows of bits for its opaque cubes. A cell that an opaque liquid only
// partly fills is not one of them.
#include "mesh/occluders.h"

#include <algorithm>

#include "mesh/liquid_masks.h"

namespace karst {

const Rows& Occluders::find(glm::ivec3 place) {
    const Section& section = vicinity_.section(place);
    const auto occludes = [&](MaterialId id) { return types_[id].occludes; };
    if (!any_value(section, occludes)) return no_cells;
    const auto flows = [&](MaterialId id) { return is_opaque_liquid(types_[id]); };
    const bool has_low_liquid = !vicinity_.fill(place).is(0) && any_value(section, flows);
    if (!has_low_liquid && (section.uniform() || std::ranges::all_of(packed_of(section).palette, occludes)))
        return all_cells;
    VoxelMask cells = mask_where(section, occludes);
    if (has_low_liquid) {
        const VoxelMask liquid = mask_where(section, flows);
        const VoxelMask low = low_cells(vicinity_.fill(place));
        for (int brick = 0; brick < 64; ++brick) cells[brick] &= ~(liquid[brick] & low[brick]);
    }
    Rows& rows = (*rows_)[used_++];
    to_rows(cells, rows);
    return rows;
}

}  // namespace karst
