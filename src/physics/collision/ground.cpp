// Collides with the terrain. Block terrain is a collider of merged boxes. For smooth terrain those boxes only
// say where to look.
#include "physics/collision/ground.h"

#include <utility>

#include "physics/collision/box_merger.h"
#include "physics/collision/smooth_ground.h"

namespace karst::physics {
void Ground::cover(Voxels& voxels, const Bounds& bounds, double margin) {
    // A smooth surface reaches out of its voxels.
    const Bounds needed = bounds.grown(voxels.smooth() ? 1 : 0);
    if (!region_.empty() && Bounds::of(region_).holds(needed)) return;
    region_ = needed.grown(margin).voxels();
    VoxelPieces found = pieces_in(voxels, region_);
    blocks_ = Collider(std::move(found.pieces));
    wet_ = found.wet;
}

void Ground::find_contacts(Voxels& voxels, const Placed& a, double margin, std::vector<Contact>& out) const {
    if (blocks_.empty()) return;
    const Placed blocks = placed();
    if (voxels.smooth()) {
        find_smooth_contacts(a, voxels, &blocks, margin, out);
    } else {
        physics::find_contacts(a, blocks, margin, out);
    }
}

Impact Ground::find_impact(Voxels& voxels, const Placed& a, const Sweep& sweep) const {
    if (blocks_.empty()) return {};
    const Placed blocks = placed();
    return voxels.smooth() ? find_smooth_impact(a, voxels, &blocks, sweep)
                           : physics::find_impact(a, blocks, sweep);
}

}  // namespace karst::physics
