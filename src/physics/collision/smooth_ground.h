// Solids against smooth ground, as points of their surface in its field of distances.
#pragma once

#include "physics/collision/collider.h"
#include "physics/collision/voxels.h"

namespace karst::physics {

/// `blocks` is the same ground as cubes, which says where to look.
void find_smooth_contacts(const Placed& a, Voxels& voxels, const Placed& blocks, double margin,
                          std::vector<Contact>& out);
[[nodiscard]] Impact find_smooth_impact(const Placed& a, Voxels& voxels, const Placed& blocks,
                                        const Sweep& sweep);

}  // namespace karst::physics
