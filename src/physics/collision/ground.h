#pragma once

#include "physics/collision/collider.h"
#include "physics/collision/voxels.h"

namespace karst::physics {

/// The terrain around something that collides with it, as it was read from the voxels.
class Ground {
public:
    /// Reads the voxels within `margin` of the bounds, unless it has those of the bounds already.
    void cover(Voxels& voxels, const Bounds& bounds, double margin = 0);
    void forget() { region_ = {}; }

    [[nodiscard]] const Box& region() const { return region_; }
    [[nodiscard]] bool wet() const { return wet_; }

    // A is what is placed, and must stay within what was covered.
    void find_contacts(Voxels& voxels, const Placed& a, double margin, std::vector<Contact>& out) const;
    [[nodiscard]] Impact find_impact(Voxels& voxels, const Placed& a, const Sweep& sweep) const;

private:
    [[nodiscard]] Placed placed() const { return {&blocks_, {.origin = region_.min.vec()}}; }

    Box region_;
    Collider blocks_;
    bool wet_ = false;
};

}  // namespace karst::physics
