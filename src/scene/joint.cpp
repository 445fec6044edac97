// The ranges of a joint's values.
#include "karst/scene/joint.h"

#include <glm/geometric.hpp>

#include "core/ranges.h"
#include "karst/scene/body.h"

namespace karst {
namespace {

constexpr double furthest_position = 2.0 * world_limit, strongest_joint = 1e18;

Result<> check_end(const JointEnd& end) {
    constexpr double slack = 1e-3;
    Ranges ranges;
    ranges("a joint's anchor", end.anchor, furthest_position);
    ranges("the length of a joint's axis", glm::length(end.axis), 1 - slack, 1 + slack);
    ranges("the length of a joint's normal", glm::length(end.normal), 1 - slack, 1 + slack);
    ranges("the cosine between a joint's axis and its normal", glm::dot(end.axis, end.normal), -slack, slack);
    return ranges("the voxel that holds a joint", end.voxel.value_or(VoxelPos()).vec(), world_limit).result();
}

Result<> check_limits(const Joint& joint) {
    const JointLimits limits = joint.options.limits.value_or(JointLimits());
    const double widest = joint.angular() ? 360 : furthest_position;
    Ranges ranges;
    ranges("a joint's lower limit", limits.min, joint.kind == JointKind::spring ? 0 : -widest, widest);
    ranges("a joint's upper limit", limits.max, limits.min, std::min(limits.min, 0.0) + widest);
    return ranges("a joint's swing", joint.options.swing_deg.value_or(0), 0, 180).result();
}

Result<> check_forces(const JointOptions& options) {
    const Motor motor = options.motor.value_or(Motor());
    const Spring spring = options.spring.value_or(Spring());
    Ranges ranges;
    ranges("a motor's speed", motor.speed, -Body::max_speed, Body::max_speed);
    ranges("a motor's force", motor.force.value_or(0), 0, strongest_joint);
    ranges("a motor's target", motor.target.value_or(0), -furthest_position, furthest_position);
    ranges("a spring's frequency", spring.frequency, 0, 1e4);
    ranges("a spring's damping", spring.damping, 0, 1e4);
    ranges("a spring's stiffness", spring.stiffness.value_or(0), 0, strongest_joint);
    ranges("a spring's rest", spring.rest.value_or(0), -furthest_position, furthest_position);
    ranges("a joint's breaking force", options.breaking_force.value_or(0), 0, strongest_joint);
    return ranges("a joint's breaking torque", options.breaking_torque.value_or(0), 0, strongest_joint)
        .result();
}

}  // namespace

Result<> Joint::check() const {
    if (kind > JointKind::spring) return fail("a joint is of an unknown kind");
    if (ends[0].body == InstanceId()) return fail("a joint needs a body");
    if (ends[0].body == ends[1].body)
        return fail("instance {} cannot be jointed to itself", ends[0].body.number);
    if (kind == JointKind::fixed && (options.limits || options.motor || options.spring))
        return fail("a fixed joint can have no limits, motor or spring");
    if (kind != JointKind::ball && options.swing_deg) return fail("only a ball joint can have a swing");
    return first_failure({check_end(ends[0]), check_end(ends[1]),
                          check_range("a joint's length", length, 0, 2 * furthest_position),
                          check_limits(*this), check_forces(options)});
}

}  // namespace karst
