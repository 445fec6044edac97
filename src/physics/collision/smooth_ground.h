// Contacts and sweeps against smooth terrain.
#pragma once

#include <vector>

#include "physics/collision/collider.h"
#include "physics/collision/voxels.h"

namespace karst::physics {

// In both queries, `blocks` is the same ground as cubes, which tell the parts of A that are near it. With
// null, all of A's surface is tried.

void find_smooth_contacts(const Placed& a, Voxels& voxels, const Placed* blocks, double margin,
                          std::vector<Contact>& out);
[[nodiscard]] Impact find_smooth_impact(const Placed& a, Voxels& voxels, const Placed* blocks,
                                        const Sweep& sweep);

}  // namespace karst::physics
