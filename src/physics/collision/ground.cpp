// Collides with the terrain. Block terrain is a collider of merged boxes. For smooth terrain those boxes only
// say where to look.
#include "physics/collision/ground.h"

#include <utility>

#include "physics/collision/box_merger.h"
#include "physics/collision/smooth_ground.h"

namespace karst::physics {
namespace {

/// Whether a section that meets the region has a liquid that shares its voxel.
bool has_shared_liquid(Voxels& voxels, const Box& region) {
    bool found = false;
    for_each_chunk(region, [&](ChunkPos position) {
        const Chunk* const chunk = voxels.chunk(position);
        if (found || chunk == nullptr || chunk->liquid.is(air)) return;
        for_each_cell(intersection(region, Box::cube(voxel_at(position), chunk_side)), section_side,
                      [&](VoxelPos p) {
                          found = found || !chunk->liquid.section(child_index(p.x, p.y, p.z, 4)).is(air);
                      });
    });
    return found;
}

}  // namespace

void Ground::cover(Voxels& voxels, const Bounds& bounds, double margin) {
    // A smooth surface reaches out of its voxels.
    const Bounds needed = bounds.grown(voxels.smooth() ? 1 : 0);
    if (!region_.empty() && Bounds::of(region_).holds(needed)) return;
    region_ = needed.grown(margin).voxels();
    VoxelPieces found = pieces_in(voxels, region_);
    blocks_ = Collider(std::move(found.pieces));
    wet_ = found.wet || has_shared_liquid(voxels, region_);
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
