// The rows of each kind of joint, and of limits, motors and springs. A spring is a soft constraint (Catto,
// "Soft Constraints", 2011), but on Newmark's average acceleration, which unlike an implicit Euler step adds
// no damping.
#include <algorithm>
#include <cassert>
#include <glm/gtc/quaternion.hpp>
#include <numbers>

#include "physics/joints/constraint.h"

namespace karst::physics {

class Constraint::RowWriter {
public:
    RowWriter(Constraint& of, std::vector<JointRow>& rows)
        : c_(of),
          o_(of.joint_.options),
          rows_(rows),
          a_(of.end(0)),
          b_(of.end(1)),
          unit_(of.joint_.angular() ? glm::radians(1.0) : 1),
          per_newton_(1 / (of.joint_.angular() ? of.voxel_size_ * of.voxel_size_ : of.voxel_size_)) {
        std::tie(position_, free_) = of.measure();
    }

    void write() {
        const JointKind kind = c_.joint_.kind;
        if (c_.joint_.angular()) c_.angle_ = position_;
        if (kind != JointKind::spring) hold_anchor(kind == JointKind::slider ? 1 : 0);
        if (kind == JointKind::fixed || kind == JointKind::slider) hold_rotation();
        if (kind == JointKind::hinge) hold_axis();
        if (o_.swing_deg) limit_swing(glm::radians(*o_.swing_deg));
        if (o_.limits) limit(o_.limits->min * unit_, o_.limits->max * unit_);
        c_.motor_runs_ = false;
        if (o_.motor) drive(*o_.motor);
        if (o_.spring || kind == JointKind::spring) add_spring(o_.spring.value_or(Spring()));
    }

private:
    static JointRow angular_row(Vec about) { return {.angular = {about, -about}}; }

    void add(int slot, JointRow row) {
        row.impulse = &c_.impulses_[slot];
        rows_.push_back(row);
    }

    /// A step moves a swinging body along a straight line, which ends by leading away from the joint. Just to
    /// stop that would take energy in every step, so it is mostly turned back, as in a bounce.
    void hold(int slot, JointRow row, double error) {
        constexpr double turned_back = 0.8;
        row.error = error;
        if (c_.last_motions_) row.target = -turned_back * row.speed(*c_.last_motions_);
        add(slot, row);
    }

    void hold_anchor(int first_axis) {
        for (int i = first_axis; i < 3; ++i)
            hold(shift + i, c_.linear_row(b_.axes[i]), glm::dot(a_.origin - b_.origin, b_.axes[i]));
    }

    void hold_rotation() {
        const glm::dquat q = glm::quat_cast(a_.seen_from(b_).axes);
        const Vec error = std::copysign(2.0, q.w) * Vec(q.x, q.y, q.z);
        for (int i = 0; i < 3; ++i) hold(turn + i, angular_row(b_.axes[i]), error[i]);
    }

    void hold_axis() {
        const Vec error = glm::cross(b_.axes[0], a_.axes[0]);
        for (int i = 1; i < 3; ++i) hold(turn + i, angular_row(a_.axes[i]), glm::dot(error, a_.axes[i]));
    }

    /// The row may close a gap within the step, but not pass it. `sign` is the way in which it pushes.
    void stop(int slot, JointRow row, double gap, double sign) {
        row.target = -sign * std::max(gap, 0.0) / c_.seconds_;
        row.error = sign * std::min(gap, 0.0);
        (sign > 0 ? row.low : row.high) = 0;
        add(slot, row);
    }

    void limit(double min, double max) {
        if (min == max) {
            hold(lower, free_, position_ - min);
            return;
        }
        // No distance is under 0, and a row for that would stop ends that only pass each other.
        if (c_.joint_.kind != JointKind::spring || min > 0) stop(lower, free_, position_ - min, 1);
        stop(upper, free_, max - position_, -1);
    }

    void limit_swing(double widest) {
        const Vec about = glm::cross(b_.axes[0], a_.axes[0]);
        const double sine = glm::length(about);
        if (sine > 1e-9)
            stop(swing, angular_row(about / sine),
                 widest - std::atan2(sine, glm::dot(a_.axes[0], b_.axes[0])), -1);
    }

    /// The mass, or the moment of inertia about the axis, that the two bodies have against each other.
    [[nodiscard]] double reduced_mass() const {
        double inverse = 0;
        for (const RigidBody* const body : c_.bodies_) {
            if (body == nullptr || body->options.fixed) continue;
            const BodyShape& shape = body->geometry;
            const Vec axis = b_.axes[0] * body->frame.axes;
            const Vec lever = glm::cross(body->frame.origin - a_.origin, b_.axes[0]);
            inverse += 1 / (c_.joint_.angular()
                                ? glm::dot(axis, shape.inertia * axis) + shape.mass * glm::dot(lever, lever)
                                : shape.mass);
        }
        assert(inverse > 0);
        return 1 / inverse;
    }

    /// For an angle, the weight is that of the heavier body and the lever that of the smaller, as with a
    /// cart's wheel.
    [[nodiscard]] double usual_motor_force() const {
        constexpr double acceleration = 100;  // Metres a second squared.
        double mass = 0;
        double lever = infinity;
        for (const RigidBody* const body : c_.bodies_) {
            if (body == nullptr || body->options.fixed) continue;
            mass = std::max(mass, body->geometry.mass);
            lever =
                std::min(lever, glm::distance(body->frame.origin, a_.origin) + 0.5 * body->geometry.radius());
        }
        return mass * acceleration / c_.voxel_size_ * (c_.joint_.angular() ? lever : 1);
    }

    void drive(const Motor& given) {
        const double seconds = c_.seconds_;
        const double force = given.force ? *given.force * per_newton_ : usual_motor_force();
        double speed = given.speed * unit_;
        if (given.target) {
            const double gap = *given.target * unit_ - position_;
            // From this speed half of its force stops it in time.
            const double stoppable = std::sqrt(force / reduced_mass() * std::abs(gap));
            speed = std::copysign(std::min({std::abs(speed), stoppable, std::abs(gap) / seconds}), gap);
        }
        if (o_.limits) {
            speed = std::clamp(speed, std::min(o_.limits->min * unit_ - position_, 0.0) / seconds,
                               std::max(o_.limits->max * unit_ - position_, 0.0) / seconds);
        }
        c_.motor_runs_ = force > 0 && std::abs(speed) > 1e-4;
        JointRow row = free_;
        row.target = speed;
        row.low = -force * seconds;
        row.high = force * seconds;
        add(motor, row);
    }

    void add_spring(const Spring& given) {
        const double seconds = c_.seconds_;
        const double mass = reduced_mass();
        const double rate = 2 * std::numbers::pi * given.frequency;
        const double stiffness =
            given.stiffness ? *given.stiffness * (c_.joint_.angular() ? per_newton_ : 1) : mass * rate * rate;
        if (stiffness < 1e-12) return;
        const double at_first = c_.joint_.kind == JointKind::spring ? c_.joint_.length : 0;
        const double stretch = position_ - given.rest.value_or(at_first) * unit_;
        const double last_speed = free_.speed(c_.last_motions_.value_or(c_.motions()));
        const double lead = 0.25 * seconds * stiffness;
        const double resistance = lead + 2 * given.damping * std::sqrt(stiffness * mass);
        JointRow row = free_;
        row.target = (lead * last_speed - stiffness * stretch) / resistance;
        row.softness = 1 / (seconds * resistance);
        add(spring, row);
    }

    Constraint& c_;
    const JointOptions& o_;
    std::vector<JointRow>& rows_;
    Frame a_, b_;
    double unit_;        // One of the host's degrees or voxels.
    double per_newton_;  // One of its newton metres or newtons.
    double position_ = 0;
    JointRow free_;  // Along the position.
};

void Constraint::add_rows(std::vector<JointRow>& rows) {
    RowWriter(*this, rows).write();
}

}  // namespace karst::physics
