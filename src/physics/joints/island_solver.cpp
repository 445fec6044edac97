// A light link under great tension would swing to and fro faster than a step can follow, and the chain would
// shake itself apart. So a body's inertia is raised until its joints' geometric stiffness is stable, after
// Andrews, Teichmann and Kry, "Geometric Stiffness for Real-time Constrained Multibody Dynamics" (2017), who
// add damping there.
#include "physics/joints/island_solver.h"

#include <algorithm>
#include <utility>

#include "physics/bodies/proxy.h"

namespace karst::physics {

/// Breadth first, so that joints which share a body are close together.
void IslandSolver::gather_joints(const RigidBody& seed) {
    const auto add_those_of = [&](const RigidBody* body) {
        if (body == nullptr || body->options.fixed || body->held) return;
        for (Constraint* const joint : body->joints) {
            if (std::exchange(joint->gathered_in, islands_) != islands_) joints_.push_back(joint);
        }
    };
    std::size_t next = joints_.size();
    for (add_those_of(&seed); next < joints_.size(); ++next) {
        for (const RigidBody* const body : joints_[next]->bodies()) add_those_of(body);
    }
}

void IslandSolver::solve(std::span<Proxy* const> island, std::span<btPersistentManifold*> manifolds,
                         btContactSolverInfo settings) {
    // A wheel's contacts see only the wheel's own mass, so they take more rounds to carry a cart.
    constexpr int jointed_rounds = 30;
    ++islands_;
    objects_.clear();
    joints_.clear();
    for (Proxy* const proxy : island) {
        objects_.push_back(&proxy->rigid);
        gather_joints(proxy->body);
        double stiffness = 0;
        for (const Constraint* const joint : proxy->body.joints)
            stiffness += joint->turning_stiffness(proxy->body);
        proxy->set_least_inertia(stiffness * settings.m_timeStep * settings.m_timeStep);
    }
    if (!joints_.empty()) {
        settings.m_numIterations = jointed_rounds;
        settings.m_splitImpulseTurnErp = 1;
    }
    solveGroup(objects_.data(), static_cast<int>(objects_.size()), manifolds.data(),
               static_cast<int>(manifolds.size()), nullptr, 0, settings, nullptr, nullptr);
}

btScalar IslandSolver::solveGroupCacheFriendlyIterations(btCollisionObject** bodies, int body_count,
                                                         btPersistentManifold** manifolds, int manifold_count,
                                                         btTypedConstraint** constraints,
                                                         int constraint_count,
                                                         const btContactSolverInfo& settings,
                                                         btIDebugDraw* drawer) {
    constexpr int overlap_rounds = 6;
    if (joints_.empty()) {
        return btSequentialImpulseConstraintSolver::solveGroupCacheFriendlyIterations(
            bodies, body_count, manifolds, manifold_count, constraints, constraint_count, settings, drawer);
    }
    system_.set_up(joints_, {&m_tmpSolverBodyPool[0], static_cast<std::size_t>(m_tmpSolverBodyPool.size())},
                   settings.m_timeStep);
    btContactSolverInfo one_round = settings;
    one_round.m_numIterations = 1;
    for (int round = 0; round < (manifold_count > 0 ? overlap_rounds : 1); ++round) {
        solveGroupCacheFriendlySplitImpulseIterations(bodies, body_count, manifolds, manifold_count, nullptr,
                                                      0, one_round, nullptr);
        system_.solve_positions();
    }
    for (;;) {
        system_.solve_velocities();
        for (int round = 0; round < settings.m_numIterations; ++round) {
            const double of_contacts = solveSingleIteration(round, bodies, body_count, manifolds,
                                                            manifold_count, nullptr, 0, settings, nullptr);
            if (std::max(of_contacts, system_.solve_velocities()) <= settings.m_leastSquaresResidualThreshold)
                break;
        }
        const Constraint* const broken = system_.break_worst();
        if (broken == nullptr) break;
        overloaded.push_back(broken->id());
    }
    system_.finish();
    return 0;
}

}  // namespace karst::physics
