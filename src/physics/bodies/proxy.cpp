// Carries a body's state to Bullet and back, and decides when the body is ready to sleep.
#include "physics/bodies/proxy.h"

#include <glm/exponential.hpp>
#include <utility>

#include "physics/bodies/bullet_vectors.h"
#include "physics/bodies/stepping.h"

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
    inertia_ = {inertia[0][0], inertia[1][1], inertia[2][2]};
    if (!body.options.fixed) rigid.setMassProps(body.geometry.mass, to_bullet(inertia_));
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
    if (std::exchange(added_mass_, body.added_mass) != body.added_mass)
        rigid.setMassProps(body.geometry.mass + added_mass_, to_bullet(glm::max(inertia_, least_inertia_)));
    rigid.setCenterOfMassTransform(
        btTransform(matrix_of(body.frame.axes) * principal_, to_bullet(body.frame.origin)));
    rigid.setLinearVelocity(to_bullet(body.held ? Vec(0) : body.motion.velocity));
    rigid.setAngularVelocity(to_bullet(body.held ? Vec(0) : body.motion.spin));
    rigid.clearForces();
    if (!body.held) rigid.applyGravity();
    rigid.applyTorque(to_bullet(std::exchange(body.load_torque, Vec(0))));
}

void Proxy::set_least_inertia(double inertia) {
    if (inertia == least_inertia_) return;
    const Vec before = glm::max(inertia_, std::exchange(least_inertia_, inertia));
    const Vec after = glm::max(inertia_, inertia);
    if (after == before) return;
    rigid.setInvInertiaDiagLocal(to_bullet(1.0 / after));
    rigid.updateInertiaTensor();
    // More inertia at the same spin would be more energy.
    const btMatrix3x3& axes = rigid.getCenterOfMassTransform().getBasis();
    const btVector3 kept = to_bullet(glm::sqrt(glm::min(before / after, 1.0)));
    rigid.setAngularVelocity(axes * (kept * (rigid.getAngularVelocity() * axes)));
}

void Proxy::integrate(double seconds) {
    // Unlike a contact, a motor or a spring can give it any speed.
    if (!body.joints.empty()) {
        const Motion motion = within_limits(
            {from_bullet(rigid.getLinearVelocity()), from_bullet(rigid.getAngularVelocity())}, seconds);
        rigid.setLinearVelocity(to_bullet(motion.velocity));
        rigid.setAngularVelocity(to_bullet(motion.spin));
    }
    btTransform place;
    rigid.predictIntegratedTransform(seconds, place);
    const btMatrix3x3 axes = place.getBasis().timesTranspose(principal_);
    for (int i = 0; i < 3; ++i) body.frame.axes[i] = from_bullet(axes.getColumn(i));
    body.frame.origin = from_bullet(place.getOrigin());
    body.motion = {from_bullet(rigid.getLinearVelocity()), from_bullet(rigid.getAngularVelocity())};
}

bool Proxy::has_only_trembled(double seconds, double voxel_size) {
    // A tremble may be this many times as fast as rest, but gets no further than rest would in this time.
    constexpr double briskness = 4;
    constexpr double leeway_seconds = 1;
    const double speed = sleep_speed / voxel_size;
    bool stays = stay_seconds_ > 0 && body.touching && body.joints.empty() &&
                 glm::length(body.motion.velocity) < briskness * speed &&
                 glm::length(body.motion.spin) < briskness * sleep_spin &&
                 glm::distance(body.frame.origin, stayed_at_.origin) < leeway_seconds * speed;
    for (int i = 0; i < 3; ++i)
        stays = stays && glm::distance(body.frame.axes[i], stayed_at_.axes[i]) < leeway_seconds * sleep_spin;
    if (!stays) {
        stayed_at_ = body.frame;
        stay_seconds_ = 0;
    }
    stay_seconds_ += seconds;
    return stay_seconds_ > seconds_before_sleep;
}

void Proxy::note_rest(double seconds, double voxel_size) {
    // Nothing stops a floating body, so it bobs and drifts more slowly than one on the ground creeps.
    const double strictness = body.wet && !body.touching ? 10 : 1;
    const bool is_slow = glm::length(body.motion.velocity) * strictness < sleep_speed / voxel_size &&
                         glm::length(body.motion.spin) * strictness < sleep_spin;
    rest_seconds_ = is_slow ? rest_seconds_ + seconds : 0;
    drowsy =
        has_only_trembled(seconds, voxel_size) || (drowsy && is_slow) || rest_seconds_ > seconds_before_sleep;
}

/// A rigid, slender body loses next to nothing as it tips from edge to edge, and less than the solver's
/// errors give it. It is slowed only once it has turned back, and only while it climbs, so it still topples
/// freely.
void Proxy::damp_rocking(double seconds, double voxel_size) {
    constexpr double loss = 8;  // The share of its spin, each second.
    Motion& motion = body.motion;
    if (!body.touching || !body.joints.empty()) {
        heading_ = Vec(0);
        has_turned_back_ = false;
        return;
    }
    if (glm::length(motion.velocity) * voxel_size >= sleep_speed) {
        if (heading_ == Vec(0)) heading_ = motion.velocity;
        has_turned_back_ = has_turned_back_ || glm::dot(motion.velocity, heading_) < 0;
    }
    const bool climbs = glm::dot(motion.velocity, from_bullet(rigid.getGravity())) < 0;
    if (has_turned_back_ && climbs && glm::length(motion.spin) < sleep_spin)
        motion.spin *= 1 - loss * seconds;
}

void Proxy::rouse() {
    rest_seconds_ = stay_seconds_ = 0;
    heading_ = Vec(0);
    has_turned_back_ = false;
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
    rest_seconds_ = stay_seconds_ = 0;
}

}  // namespace karst::physics
