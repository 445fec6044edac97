// Carries a body's state to Bullet and back, and decides when the body is ready to sleep.
#include "physics/bodies/proxy.h"

#include <utility>

#include "physics/bodies/bullet_vectors.h"

namespace karst::physics {
namespace {

// In metres and radians a second.
constexpr double sleep_speed = 0.08, sleep_spin = 0.15;
constexpr double seconds_before_sleep = 2;

btMatrix3x3 matrix_of(const glm::dmat3& m) {
    return {m[0].x, m[1].x, m[2].x, m[0].y, m[1].y, m[2].y, m[0].z, m[1].z, m[2].z};
}

btCollisionObject& owned_by(btCollisionObject& object, RigidBody& body) {
    object.setUserPointer(&body);
    return object;
}

}  // namespace

Proxy::Proxy(RigidBody& of, Vec gravity, NarrowPhase& narrow_phase, const btCollisionObject& terrain)
    : body(of), rigid(0, nullptr, nullptr), ground(narrow_phase, owned_by(rigid, of), terrain) {
    btMatrix3x3 inertia = matrix_of(body.geometry.inertia);
    inertia.diagonalize(principal_, 1e-9, 40);
    if (!body.options.fixed)
        rigid.setMassProps(body.geometry.mass, {inertia[0][0], inertia[1][1], inertia[2][2]});
    rigid.setGravity(to_bullet(gravity));
}

void Proxy::before_step() {
    const bool needs_waking = std::exchange(body.needs_waking, false);
    if (body.options.fixed) {
        rigid.setCollisionFlags(btCollisionObject::CF_STATIC_OBJECT |
                                (body.driven() ? btCollisionObject::CF_KINEMATIC_OBJECT : 0));
        body.asleep = !body.driven();
    } else if (needs_waking || body.held) {
        body.asleep = false;
        rouse();
    } else if (body.asleep) {
        return;
    }
    rigid.setCenterOfMassTransform(
        btTransform(matrix_of(body.frame.axes) * principal_, to_bullet(body.frame.origin)));
    rigid.setLinearVelocity(to_bullet(body.held ? Vec(0) : body.motion.velocity));
    rigid.setAngularVelocity(to_bullet(body.held ? Vec(0) : body.motion.spin));
    rigid.clearForces();
    if (!body.held) rigid.applyGravity();
}

void Proxy::integrate(double seconds) {
    btTransform place;
    rigid.predictIntegratedTransform(seconds, place);
    const btMatrix3x3 axes = place.getBasis().timesTranspose(principal_);
    for (int i = 0; i < 3; ++i) body.frame.axes[i] = from_bullet(axes.getColumn(i));
    body.frame.origin = from_bullet(place.getOrigin());
    body.motion = {from_bullet(rigid.getLinearVelocity()), from_bullet(rigid.getAngularVelocity())};
}

void Proxy::note_rest(double seconds, double voxel_size) {
    if (glm::length(body.motion.velocity) >= sleep_speed / voxel_size ||
        glm::length(body.motion.spin) >= sleep_spin) {
        rouse();
        return;
    }
    rest_seconds_ += seconds;
    drowsy = drowsy || rest_seconds_ > seconds_before_sleep;
}

void Proxy::rouse() {
    rest_seconds_ = 0;
    drowsy = false;
}

void Proxy::fall_asleep() {
    body.asleep = true;
    body.motion = {};
    rigid.setLinearVelocity({0, 0, 0});
    rigid.setAngularVelocity({0, 0, 0});
    rigid.clearForces();
}

void Proxy::stir() {
    body.asleep = false;
    rest_seconds_ = 0;
}

}  // namespace karst::physics
