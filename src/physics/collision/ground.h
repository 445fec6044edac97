// The terrain as something to collide with, whether it is of blocks or smooth.
#pragma once

#include "physics/collision/collider.h"
#include "physics/collision/voxels.h"

namespace karst::physics {

/// A cached patch of terrain around one body or query.
class Ground {
public:
    /// Makes sure that the patch holds `bounds`. If it must read the voxels again, it reads `margin` further.
    void cover(Voxels& voxels, const Bounds& bounds, double margin = 0);
    /// Makes the next `cover` read the voxels again.
    void forget() { region_ = {}; }
    /// Liquid may have come into the patch, whose solid is as it was.
    void note_liquid() { wet_ = true; }

    [[nodiscard]] const Box& region() const { return region_; }
    /// False if the patch has no liquid.
    [[nodiscard]] bool wet() const { return wet_; }

    // In both queries, `a` must stay within the bounds that were covered.
    void find_contacts(Voxels& voxels, const Placed& a, double margin, std::vector<Contact>& out) const;
    [[nodiscard]] Impact find_impact(Voxels& voxels, const Placed& a, const Sweep& sweep) const;

private:
    [[nodiscard]] Placed placed() const { return {&blocks_, {.origin = region_.min.vec()}}; }

    Box region_;
    Collider blocks_;
    bool wet_ = false;
};

}  // namespace karst::physics
