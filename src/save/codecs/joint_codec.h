// The record of a joint. A field's position in its list is its tag in the file, so new fields go at the end.
#pragma once

#include "karst/scene/joint.h"
#include "save/codecs/model_codec.h"

namespace karst::save {

constexpr JointKind last_of(const auto& /*archive*/, JointKind /*unused*/) {
    return JointKind::spring;
}

void describe(auto& archive, JointId& id) {
    archive(id.number);
}

void describe(auto& archive, JointLimits& limits) {
    archive(limits.min, limits.max);
}

void describe(auto& archive, Motor& motor) {
    archive.fields(motor.speed, motor.force, motor.target);
}

void describe(auto& archive, Spring& spring) {
    archive.fields(spring.frequency, spring.damping, spring.stiffness, spring.rest);
}

void describe(auto& archive, JointEnd& end) {
    archive.fields(end.body, end.anchor, end.axis, end.normal, end.voxel);
}

void describe(auto& archive, Joint& joint) {
    JointOptions& o = joint.options;
    archive.fields(joint.kind, joint.ends, joint.length, o.limits, o.motor, o.spring, o.swing_deg,
                   o.breaking_force, o.breaking_torque, o.collide);
}

struct JointRecord {
    Joint joint;
    GlobalId global_id{};
};

void describe(auto& archive, JointRecord& record) {
    archive.fields(record.joint, record.global_id);
}

}  // namespace karst::save
