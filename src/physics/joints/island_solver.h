// Bullet's solver for the contacts of an island, with its joints solved between the rounds.
#pragma once

#include <BulletDynamics/ConstraintSolver/btSequentialImpulseConstraintSolver.h>

#include "physics/joints/joint_system.h"

namespace karst::physics {

class IslandSolver : public btSequentialImpulseConstraintSolver {
public:
    /// The island has no fixed body, and has every other that its joints lead to.
    void solve(std::span<Proxy* const> island, std::span<btPersistentManifold*> manifolds,
               btContactSolverInfo settings);

    std::vector<JointId> overloaded;  ///< It only ever appends to them.

protected:
    btScalar solveGroupCacheFriendlyIterations(btCollisionObject** bodies, int body_count,
                                               btPersistentManifold** manifolds, int manifold_count,
                                               btTypedConstraint** constraints, int constraint_count,
                                               const btContactSolverInfo& settings,
                                               btIDebugDraw* drawer) override;

private:
    void gather_joints(const RigidBody& seed);

    std::uint64_t islands_ = 0;  // Ever.
    std::vector<btCollisionObject*> objects_;
    std::vector<Constraint*> joints_;
    JointSystem system_;
};

}  // namespace karst::physics
