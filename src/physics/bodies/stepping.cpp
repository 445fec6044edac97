// Holds, limits and floats a body before the solver's step, and afterwards keeps a fast one from passing
// through things.
#include "physics/bodies/stepping.h"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <utility>

#include "physics/joints/mounting.h"
#include "physics/liquids/buoyancy.h"

namespace karst::physics {
namespace {

constexpr double longest_way = 32;    // Voxels a step.
constexpr double widest_turn = 0.75;  // Radians a step.
constexpr double rolling_loss = 1;    // The share of a round body's spin, each second.

Vec limited(Vec v, double longest) {
    const double square = glm::dot(v, v);
    return square > longest * longest ? v * (longest / std::sqrt(square)) : v;
}

/// Turns it from its last axes to these, but not so far into the ground that it could come out of the far
/// side of a thin wall.
void turn_to(const glm::dmat3& axes, RigidBody& body, Voxels& voxels) {
    constexpr double stride = 0.15;
    const glm::dquat from = glm::quat_cast(body.before.axes);
    const glm::dquat to = glm::quat_cast(axes);
    const int strides = static_cast<int>(std::min(arc_to(axes, body, body.geometry.radius()) / stride, 64.0));
    std::vector<Contact> contacts;
    const auto depth = [&] {
        contacts.clear();
        body.ground.cover(voxels, body.placed().bounds(), 1);
        body.ground.find_contacts(voxels, body.placed(), 0, contacts);
        return contacts.empty() ? 0 : -std::ranges::min(contacts, {}, &Contact::distance).distance;
    };
    const double limit = strides > 0 ? std::max(depth() + 0.02, 0.1) : 0;
    for (int i = 1; i <= strides; ++i) {
        body.frame.axes = glm::mat3_cast(glm::slerp(from, to, i / (strides + 1.0)));
        if (depth() > limit) return;
    }
    body.frame.axes = axes;
}

void stop_on_its_way(RigidBody& body, const Dynamics& all, Voxels& voxels, bool with_ground) {
    const auto way_of = [](const RigidBody& each) { return each.frame.origin - each.before.origin; };
    const double safe = std::min(0.3, 0.5 * body.geometry.core);
    const double length = glm::length(way_of(body));
    if (length <= safe) return;
    const double depth = 0.3 * safe;
    // Only a body that goes further than it is thick can pass another. The faster of two gives way.
    if (length > body.geometry.core) {
        for (const RigidBody* other :
             all.bodies_meeting(body.placed().moved(-way_of(body)).bounds().grown(length))) {
            const Vec way = way_of(body) - way_of(*other);
            if (other == &body || glm::length(way) <= safe || glm::length(way_of(*other)) > length) continue;
            if (!collide(body, *other)) continue;
            if (const Impact impact = find_impact(body.placed().moved(-way), other->placed(), {way, depth}))
                body.frame.origin -= (1 - impact.share) * way;
        }
    }
    if (!with_ground) return;
    const Vec way = way_of(body);
    const Placed start = body.placed().moved(-way);
    body.ground.cover(voxels, start.bounds().swept(way), 0.5);
    if (const Impact impact = body.ground.find_impact(voxels, start, {way, depth}))
        body.frame.origin = body.before.origin + impact.share * way;
}

}  // namespace

Motion within_limits(const Motion& motion, double seconds) {
    return {limited(motion.velocity, longest_way / seconds), limited(motion.spin, widest_turn / seconds)};
}

double arc_to(const glm::dmat3& axes, const RigidBody& body, double arm) {
    const double cosine = std::abs(glm::dot(glm::quat_cast(body.before.axes), glm::quat_cast(axes)));
    return 2 * std::acos(std::min(cosine, 1.0)) * arm;
}

void prepare(RigidBody& body, Voxels& voxels, Vec gravity, const Step& step,
             std::vector<ContactEvent>& events) {
    body.before = body.frame;
    body.was_jolted = std::exchange(body.jolted, false);
    if (body.asleep && !body.needs_waking) return;
    Motion& motion = body.motion;
    motion = within_limits(motion, step.seconds);
    if (body.options.fixed) return;
    body.look_ahead = swing_in_a_step(body, step.seconds);
    const Bounds reach =
        body.placed().bounds().swept(motion.velocity * step.seconds).grown(0.1 + body.look_ahead.value_or(0));
    if (std::exchange(body.held, !voxels.loaded(reach.voxels()))) body.needs_waking = true;
    if (body.held) return;
    body.ground.cover(voxels, reach, 0.5 + 0.1 * body.geometry.radius());
    if (body.wet || body.ground.wet()) float_in_liquid(body, voxels, gravity, step, events);
    if (std::exchange(body.touching, false) && body.geometry.collider.round() && body.geometry.friction > 0)
        motion.spin *= 1 - rolling_loss * step.seconds;
}

void stop_at_impact(RigidBody& body, const Dynamics& all, Voxels& voxels) {
    // Blocks push back what has sunk less than half way through them.
    constexpr double safe_arc = 0.4;
    if (body.options.fixed) return;
    if (body.look_ahead || body.frame.axes == body.before.axes ||
        (!voxels.smooth() && arc_to(body.frame.axes, body, body.geometry.radius()) < safe_arc)) {
        stop_on_its_way(body, all, voxels, !body.look_ahead);
        return;
    }
    const glm::dmat3 axes = std::exchange(body.frame.axes, body.before.axes);
    stop_on_its_way(body, all, voxels, true);
    turn_to(axes, body, voxels);
}

}  // namespace karst::physics
