// The bridge to Bullet. Each body has a proxy there, which gets its pose and motion before a step and gives
// them back after it.
#include "physics/bodies/dynamics.h"

#include <BulletCollision/BroadphaseCollision/btDbvtBroadphase.h>
#include <BulletCollision/CollisionDispatch/btDefaultCollisionConfiguration.h>
#include <BulletDynamics/ConstraintSolver/btSequentialImpulseConstraintSolver.h>
#include <BulletDynamics/Dynamics/btDiscreteDynamicsWorld.h>
#include <BulletDynamics/Dynamics/btRigidBody.h>

#include "physics/bodies/voxel_algorithm.h"

namespace karst::physics {
namespace {

// In metres and radians a second.
constexpr double sleep_speed = 0.08, sleep_spin = 0.15, least_bounce = 0.5;
// An island is solved once a round changes no body's acceleration by more than this. It is in metres a second
// squared, or in voxels where those are smaller.
constexpr double settled_acceleration = 0.6;

btMatrix3x3 matrix_of(const glm::dmat3& m) {
    return {m[0].x, m[1].x, m[2].x, m[0].y, m[1].y, m[2].y, m[0].z, m[1].z, m[2].z};
}

btDefaultCollisionConstructionInfo pool_sizes() {
    btDefaultCollisionConstructionInfo info;
    info.m_defaultMaxPersistentManifoldPoolSize = 1024;
    info.m_customCollisionAlgorithmMaxElementSize = VoxelAlgorithms::algorithm_bytes();
    return info;
}

}  // namespace

/// A body in Bullet, which wants it turned to the principal axes of its inertia.
struct Proxy {
    Proxy(RigidBody& of, Vec gravity, double voxel_size) : body(of), shape(&of), rigid(0, nullptr, &shape) {
        btMatrix3x3 inertia = matrix_of(body.geometry.inertia);
        inertia.diagonalize(principal, 1e-9, 40);
        if (!body.options.fixed)
            rigid.setMassProps(body.geometry.mass, {inertia[0][0], inertia[1][1], inertia[2][2]});
        rigid.setFlags(rigid.getFlags() | BT_DISABLE_WORLD_GRAVITY);
        rigid.setGravity(to_bullet(gravity));
        rigid.setSleepingThresholds(sleep_speed / voxel_size, sleep_spin);
        rigid.setUserPointer(&body);
        place();
    }

    void place() {
        rigid.setCenterOfMassTransform(
            btTransform(matrix_of(body.frame.axes) * principal, to_bullet(body.frame.origin)));
    }

    void before_step(btCollisionWorld& world) {
        const bool needs_waking = std::exchange(body.needs_waking, false);
        if (needs_waking && body.options.fixed) {
            rigid.setCollisionFlags(btCollisionObject::CF_STATIC_OBJECT |
                                    (body.driven() ? btCollisionObject::CF_KINEMATIC_OBJECT : 0));
            rigid.forceActivationState(body.driven() ? DISABLE_DEACTIVATION : DISABLE_SIMULATION);
        } else if (needs_waking || body.held) {
            rigid.forceActivationState(body.held ? DISABLE_SIMULATION : ACTIVE_TAG);
            rigid.setDeactivationTime(0);
        } else if (body.asleep) {
            return;
        }
        place();
        if (needs_waking) world.updateSingleAabb(&rigid);
        rigid.setLinearVelocity(to_bullet(body.held ? Vec(0) : body.motion.velocity));
        rigid.setAngularVelocity(to_bullet(body.held ? Vec(0) : body.motion.spin));
    }

    void after_step(double seconds) {
        const bool was_asleep = std::exchange(body.asleep, !rigid.isActive() && !body.held);
        if (body.held || (body.options.fixed ? !body.driven() : was_asleep && body.asleep)) return;
        btTransform place = rigid.getWorldTransform();
        if (body.driven()) rigid.predictIntegratedTransform(seconds, place);
        const btMatrix3x3 axes = place.getBasis().timesTranspose(principal);
        for (int i = 0; i < 3; ++i) body.frame.axes[i] = from_bullet(axes.getColumn(i));
        body.frame.origin = from_bullet(place.getOrigin());
        body.motion = {from_bullet(rigid.getLinearVelocity()), from_bullet(rigid.getAngularVelocity())};
    }

    RigidBody& body;
    VoxelShape shape;
    btRigidBody rigid;
    btMatrix3x3 principal;
};

/// Bullet would work out a driven body's speed from its places, and so take a move by the host for one.
struct BulletWorld : btDiscreteDynamicsWorld {
    using btDiscreteDynamicsWorld::btDiscreteDynamicsWorld;
    void saveKinematicState(btScalar /*seconds*/) override {}
};

struct Dynamics::Engine {
    double voxel_size = 1;
    VoxelAlgorithms algorithms;
    btDefaultCollisionConfiguration configuration{pool_sizes()};
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broad_phase;
    btSequentialImpulseConstraintSolver solver;
    VoxelShape terrain_shape{nullptr};
    btRigidBody terrain{0, nullptr, &terrain_shape};
    std::map<InstanceId, Proxy> proxies;
    BulletWorld world{&dispatcher, &broad_phase, &solver, &configuration};  // Last, to go first.
};

Dynamics::Dynamics(double voxel_size) : engine_(std::make_unique<Engine>()) {
    Engine& e = *engine_;
    e.voxel_size = voxel_size;
    e.dispatcher.setDispatcherFlags(btCollisionDispatcher::CD_STATIC_STATIC_REPORTED);
    e.dispatcher.registerCollisionCreateFunc(VoxelShape::type, VoxelShape::type, &e.algorithms);
    e.world.setForceUpdateAllAabbs(false);
    e.world.addRigidBody(&e.terrain);
    btContactSolverInfo& solver = e.world.getSolverInfo();
    solver.m_solverMode |= SOLVER_USE_2_FRICTION_DIRECTIONS;
    solver.m_restitutionVelocityThreshold = e.algorithms.least_bounce = least_bounce / voxel_size;
    // Overlaps are undone without adding speed, and a slight one is left alone, so that piles come to rest.
    solver.m_splitImpulsePenetrationThreshold = 0;
    solver.m_linearSlop = 0.001;
    solver.m_warmstartingFactor = 1;
    solver.m_minimumSolverBatchSize = 1;  // Each island is solved alone, so that it can stop early.
}

Dynamics::~Dynamics() = default;

void Dynamics::add(RigidBody& body, Vec gravity) {
    Proxy& proxy = engine_->proxies.try_emplace(body.id, body, gravity, engine_->voxel_size).first->second;
    engine_->world.addRigidBody(&proxy.rigid);
}

void Dynamics::remove(const RigidBody& body) {
    engine_->world.removeRigidBody(&engine_->proxies.at(body.id).rigid);
    engine_->proxies.erase(body.id);
}

void Dynamics::for_each_near(const Bounds& bounds, const std::function<void(RigidBody&)>& visit) {
    struct Visitor : btBroadphaseAabbCallback {
        const std::function<void(RigidBody&)>* visit = nullptr;

        bool process(const btBroadphaseProxy* proxy) override {
            // The terrain has none.
            if (void* const body = static_cast<btCollisionObject*>(proxy->m_clientObject)->getUserPointer())
                (*visit)(*static_cast<RigidBody*>(body));
            return true;
        }
    } visitor;
    visitor.visit = &visit;
    engine_->broad_phase.aabbTest(to_bullet(bounds.min), to_bullet(bounds.max), visitor);
}

void Dynamics::step(Voxels& voxels, double seconds) {
    Engine& e = *engine_;
    e.algorithms.voxels = &voxels;
    const double settled_speed = settled_acceleration * seconds / std::max(e.voxel_size, 1.0);
    e.world.getSolverInfo().m_leastSquaresResidualThreshold = settled_speed * settled_speed;
    for (auto& [id, proxy] : e.proxies) proxy.before_step(e.world);
    e.world.stepSimulation(seconds, 0);
    for (auto& [id, proxy] : e.proxies) proxy.after_step(seconds);
    e.algorithms.voxels = nullptr;
}

std::vector<ContactEvent>& Dynamics::events() {
    return engine_->algorithms.events;
}

}  // namespace karst::physics
