// Finds the bodies or the characters near a place, through Bullet's dynamic bounding volume tree.
#pragma once

#include <BulletCollision/BroadphaseCollision/btDbvt.h>

#include <vector>

#include "physics/bodies/bullet_vectors.h"

namespace karst::physics {

/// A tree of items that it borrows. One costs nothing here while its bounds stay the same. Any number of
/// threads may search it while none changes it.
template <class Item>
class BroadPhase {
public:
    using Leaf = btDbvtNode*;

    [[nodiscard]] Leaf insert(Item& item, const Bounds& bounds) {
        // Items that are placed in rows would make the tree a list. The cost of building it again is spread
        // over the insertions since the last time.
        if (++inserted_ > tree_.m_leaves / 4 + 8) balance();
        return tree_.insert(volume_for(bounds), &item);
    }
    void update(Leaf leaf, const Bounds& bounds) {
        btDbvtVolume volume = volume_for(bounds);
        tree_.update(leaf, volume);
    }
    void remove(Leaf leaf) { tree_.remove(leaf); }

    /// Builds the tree again. Leaves stay valid.
    void balance() {
        // Bullet pairs off groups of at most this many leaves by trying every pair.
        constexpr int small_group = 4;
        tree_.optimizeTopDown(small_group);
        inserted_ = 0;
    }

    /// Appends the items whose leaves meet the bounds, in no particular order.
    void find(const Bounds& bounds, std::vector<Item*>& found) const {
        Collector collector(found);
        tree_.collideTV(tree_.m_root, volume_for(bounds), collector);
    }

private:
    struct Collector : btDbvt::ICollide {
        explicit Collector(std::vector<Item*>& into) : found(into) {}
        using ICollide::Process;
        void Process(const btDbvtNode* leaf) override { found.push_back(static_cast<Item*>(leaf->data)); }

        std::vector<Item*>& found;
    };

    [[nodiscard]] static btDbvtVolume volume_for(const Bounds& bounds) {
        return btDbvtVolume::FromMM(to_bullet(bounds.min), to_bullet(bounds.max));
    }

    btDbvt tree_;
    int inserted_ = 0;  // Since the tree was last balanced.
};

}  // namespace karst::physics
