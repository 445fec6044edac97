// The contacts between a body and one thing near it, in the form that Bullet's solver takes.
#pragma once

#include <BulletCollision/CollisionDispatch/btCollisionObject.h>
#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>

#include <span>
#include <vector>

#include "physics/bodies/rigid_body.h"

namespace karst::physics {

/// Points nearer than this are contacts, which the solver lets close but not pass.
inline constexpr double contact_margin = 0.05;

/// What all pairs share.
struct NarrowPhase {
    Voxels* voxels = nullptr;  ///< During a step.
    double least_bounce = 0;   ///< What closes more slowly does not bounce.
    std::vector<ContactEvent> events;
    std::vector<Contact> contacts;  ///< Scratch, as is the next.
    std::vector<btManifoldPoint> old_points;
};

/// Finds a pair's contacts afresh in each step, and keeps them in manifolds of four with their impulses.
class ContactPair {
public:
    /// The user pointer of each is its `RigidBody`. A is not fixed. B may be the terrain, which has none.
    ContactPair(NarrowPhase& shared, const btCollisionObject& a, const btCollisionObject& b);

    void update();
    /// Reports the end of the touch, if there is one.
    void part() { report({}); }
    /// Appends the manifolds that have points. They are valid until the next `update`.
    void gather(std::vector<btPersistentManifold*>& all);

    [[nodiscard]] const RigidBody& first() const { return a_; }
    [[nodiscard]] bool touching() const { return touching_; }
    [[nodiscard]] bool has_touched() const { return !manifolds_.empty(); }

private:
    [[nodiscard]] MaterialId material_at(const Contact& contact) const;
    [[nodiscard]] double closing_speed(const Contact& contact) const;
    void report(std::span<const Contact> contacts);
    double inherited_impulse(const btManifoldPoint& point);
    btManifoldPoint point_for(const Contact& contact);
    void fill_manifolds(std::span<const Contact> contacts);

    NarrowPhase& shared_;
    const btCollisionObject *object_a_, *object_b_;
    RigidBody& a_;
    RigidBody* b_;
    std::vector<btPersistentManifold> manifolds_;
    bool touching_ = false;
};

}  // namespace karst::physics
