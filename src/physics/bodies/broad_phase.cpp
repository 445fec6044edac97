// Keeps the tree of bodies, and balances it as it grows.
#include "physics/bodies/broad_phase.h"

#include "physics/bodies/bullet_vectors.h"

namespace karst::physics {
namespace {

btDbvtVolume leaf_volume(const Bounds& bounds) {
    return btDbvtVolume::FromMM(to_bullet(bounds.min), to_bullet(bounds.max));
}

struct LeafCollector : btDbvt::ICollide {
    explicit LeafCollector(std::vector<RigidBody*>& into) : found(into) {}
    using ICollide::Process;
    void Process(const btDbvtNode* leaf) override { found.push_back(static_cast<RigidBody*>(leaf->data)); }

    std::vector<RigidBody*>& found;
};

}  // namespace

BroadPhase::Leaf BroadPhase::insert(RigidBody& body, const Bounds& bounds) {
    // Bullet pairs off groups of at most this many leaves by trying every pair.
    constexpr int small_group = 4;
    // Bodies that are placed in rows would make the tree a list. The cost of building it again is spread over
    // the insertions since the last time.
    if (++inserted_ > tree_.m_leaves / 4 + 8) {
        tree_.optimizeTopDown(small_group);
        inserted_ = 0;
    }
    return tree_.insert(leaf_volume(bounds), &body);
}

void BroadPhase::update(Leaf leaf, const Bounds& bounds) {
    btDbvtVolume volume = leaf_volume(bounds);
    tree_.update(leaf, volume);
}

void BroadPhase::find(const Bounds& bounds, std::vector<RigidBody*>& found) const {
    LeafCollector collector(found);
    tree_.collideTV(tree_.m_root, leaf_volume(bounds), collector);
}

}  // namespace karst::physics
