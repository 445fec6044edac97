// How Bullet learns of contacts. All of its objects have a `VoxelShape`, so it finds none by itself.
#pragma once

#include <BulletCollision/CollisionDispatch/btCollisionCreateFunc.h>
#include <BulletCollision/CollisionShapes/btConcaveShape.h>
#include <BulletCollision/NarrowPhaseCollision/btManifoldPoint.h>

#include "physics/bodies/rigid_body.h"

namespace karst::physics {

inline btVector3 to_bullet(Vec v) {
    return {v.x, v.y, v.z};
}

inline Vec from_bullet(const btVector3& v) {
    return {v.x(), v.y(), v.z()};
}

/// Points nearer than this are contacts, which the solver lets close but not pass.
inline constexpr double contact_margin = 0.05;

/// A body, or with none the terrain.
class VoxelShape : public btConcaveShape {
public:
    /// `CUSTOM_CONCAVE_SHAPE_TYPE` would be taken for a distance field, whose number it shares.
    static constexpr int type = FAST_CONCAVE_MESH_PROXYTYPE;

    explicit VoxelShape(RigidBody* of) : body(of) { m_shapeType = type; }

    void getAabb(const btTransform& /*place*/, btVector3& min, btVector3& max) const override {
        const Bounds bounds = body != nullptr ? body->placed().bounds() : Bounds::of(Box::world());
        min = to_bullet(bounds.min - contact_margin);
        max = to_bullet(bounds.max + contact_margin);
    }
    void processAllTriangles(btTriangleCallback* /*visit*/, const btVector3& /*min*/,
                             const btVector3& /*max*/) const override {}
    void setLocalScaling(const btVector3& /*scale*/) override {}
    [[nodiscard]] const btVector3& getLocalScaling() const override { return scale_; }
    void calculateLocalInertia(btScalar /*mass*/, btVector3& inertia) const override { inertia.setZero(); }
    [[nodiscard]] const char* getName() const override { return "voxels"; }

    RigidBody* body;

private:
    btVector3 scale_{1, 1, 1};
};

/// Makes the algorithm for each pair of objects, and holds what those share.
struct VoxelAlgorithms : btCollisionAlgorithmCreateFunc {
    [[nodiscard]] static int algorithm_bytes();
    btCollisionAlgorithm* CreateCollisionAlgorithm(btCollisionAlgorithmConstructionInfo& info,
                                                   const btCollisionObjectWrapper* first,
                                                   const btCollisionObjectWrapper* second) override;

    Voxels* voxels = nullptr;  ///< During a step.
    double least_bounce = 0;   ///< What closes more slowly does not bounce.
    std::vector<ContactEvent> events;
    std::vector<Contact> contacts;  ///< Scratch, as is the next.
    std::vector<btManifoldPoint> old_points;
};

}  // namespace karst::physics
