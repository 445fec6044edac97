// A joint's ends and its position, and the load that it bears.
#include "physics/joints/constraint.h"

#include <glm/gtc/quaternion.hpp>
#include <numbers>

namespace karst::physics {

void Constraint::attach(RigidBody& a, RigidBody* b) {
    bodies_ = {&a, b};
    for (int side = 0; side < 2; ++side) {
        const JointEnd& stored = joint_.ends[side];
        const RigidBody* const body = bodies_[side];
        const Vec axis = glm::normalize(stored.axis);
        const Vec third = glm::normalize(glm::cross(axis, stored.normal));
        ends_[side] = {
            {axis, glm::cross(third, axis), third},
            body != nullptr ? stored.anchor * body->shown.scale - body->geometry.center : stored.anchor};
    }
}

void Constraint::detach() {
    last_anchor_ = end(0).origin;
    bodies_ = {};
    motor_runs_ = false;
}

Frame Constraint::end(int side) const {
    const RigidBody* const body = bodies_[side];
    if (body == nullptr) return ends_[side];
    return {body->frame.axes * ends_[side].axes, body->frame(ends_[side].origin)};
}

std::array<Motion, 2> Constraint::motions() const {
    const auto motion_of = [](const RigidBody* body) {
        return body != nullptr && !body->held ? body->motion : Motion();
    };
    return {motion_of(bodies_[0]), motion_of(bodies_[1])};
}

/// Both bodies are pushed at the first one's anchor. So no gap between the anchors makes two hinges on one
/// axis disagree.
JointRow Constraint::linear_row(Vec direction) const {
    const Vec arm = bodies_[0]->frame.axes * ends_[0].origin;
    const Vec other_arm =
        bodies_[1] != nullptr ? bodies_[0]->frame.origin - bodies_[1]->frame.origin + arm : Vec(0);
    return {direction, {glm::cross(arm, direction), -glm::cross(other_arm, direction)}};
}

std::pair<double, JointRow> Constraint::measure() const {
    const Frame a = end(0);
    const Frame b = end(1);
    const Vec gap = a.origin - b.origin;
    if (joint_.kind == JointKind::slider) return {glm::dot(gap, b.axes[0]), linear_row(b.axes[0])};
    if (joint_.kind == JointKind::spring) {
        const double length = glm::length(gap);
        return {length, linear_row(length > 1e-9 ? gap / length : b.axes[0])};
    }
    if (!joint_.angular()) return {};

    // The twist that is left once one axis has been swung onto the other.
    constexpr double full_turn = 2 * std::numbers::pi;
    const glm::dquat turned = glm::quat_cast(a.seen_from(b).axes);
    const double twist = 2 * std::atan2(turned.x, turned.w);
    double angle = angle_ + std::remainder(twist - angle_, full_turn);
    if (const std::optional<JointLimits>& limits = joint_.options.limits) {
        // After a jump, as by an undo or an opened save, the count of turns may be wrong.
        const double middle = glm::radians(0.5 * (limits->min + limits->max));
        const double nearest = middle + std::remainder(angle - middle, full_turn);
        if (!last_motions_ && std::abs(angle - middle) > glm::radians(0.5 * (limits->max - limits->min) + 5))
            angle = nearest;
    }
    const Vec about = (a.axes[0] + b.axes[0]) / std::max(1 + glm::dot(a.axes[0], b.axes[0]), 0.1);
    return {angle, {.angular = {about, -about}}};
}

JointState Constraint::state() const {
    if (!attached()) return {last_anchor_};
    const auto [position, row] = measure();
    const double unit = joint_.angular() ? glm::degrees(1.0) : 1;
    return {end(0).origin, position * unit, row.speed(motions()) * unit, force_ * voxel_size_,
            torque_ * voxel_size_ * voxel_size_};
}

void Constraint::note_load(std::span<const JointRow> rows) {
    constexpr double fading = 0.9;
    Vec impulse(0);
    Vec angular_impulse(0);
    for (const JointRow& row : rows) {
        impulse += *row.impulse * row.linear;
        if (row.linear == Vec(0)) angular_impulse += *row.impulse * row.angular[0];
    }
    force_ = glm::length(impulse) / seconds_;
    torque_ = glm::length(angular_impulse) / seconds_;
    recent_force_ = std::max(force_, fading * recent_force_);
}

double Constraint::strain() const {
    const auto share = [](double load, std::optional<double> most) {
        return most ? load / std::max(*most, 1e-9) : 0;
    };
    return std::max(share(force_ * voxel_size_, joint_.options.breaking_force),
                    share(torque_ * voxel_size_ * voxel_size_, joint_.options.breaking_torque));
}

double Constraint::turning_stiffness(const RigidBody& body) const {
    return recent_force_ * glm::length(ends_[bodies_[0] == &body ? 0 : 1].origin);
}

}  // namespace karst::physics
