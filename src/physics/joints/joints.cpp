// The world decides which joints there are, and moves or breaks them when their anchors are cut. Only a load
// that is too great is found here.
#include "physics/joints/joints.h"

#include <utility>

#include "karst/world/world.h"
#include "physics/bodies/voxel_shape.h"

namespace karst::physics {

const Constraint* Joints::find(JointId id) const {
    const auto found = all_.find(id);
    return found == all_.end() ? nullptr : &found->second;
}

void Joints::attach(Constraint& joint) {
    const auto a = bodies_.find(joint.joint().ends[0].body);
    const auto b = bodies_.find(joint.joint().ends[1].body);
    const bool on_terrain = joint.joint().ends[1].body == InstanceId();
    if (joint.attached() || a == bodies_.end() || (b == bodies_.end() && !on_terrain)) return;
    joint.attach(a->second, on_terrain ? nullptr : &b->second);
    dynamics_.add(joint);
}

void Joints::detach(Constraint& joint) {
    if (!joint.attached()) return;
    dynamics_.remove(joint);
    joint.detach();
}

void Joints::attach_to(const RigidBody& body) {
    for (auto next = by_body_.lower_bound({body.id, {}}); next != by_body_.end() && next->first == body.id;
         ++next)
        attach(all_.at(next->second));
}

void Joints::detach_from(RigidBody& body) {
    while (!body.joints.empty()) detach(*body.joints.back());
}

void Joints::forget(JointId id) {
    Constraint& joint = all_.at(id);
    detach(joint);
    for (const JointEnd& end : joint.joint().ends) by_body_.erase({end.body, id});
    all_.erase(id);
}

void Joints::report(const Constraint& joint, JointBreak::Cause cause) {
    const std::array<JointEnd, 2>& ends = joint.joint().ends;
    breaks_.push_back({cause, joint.id(), ends[0].body, ends[1].body, joint.state().anchor});
}

bool Joints::is_dug_away(const JointEnd& end) const {
    if (!end.voxel) return false;
    if (end.body == InstanceId()) {
        const std::optional<MaterialId> id = world_.get(*end.voxel);
        return id && !Voxels(world_).solid(*id);
    }
    const auto body = bodies_.find(end.body);
    return body != bodies_.end() && body->second.voxels &&
           body->second.voxels->volume().get(*end.voxel) == air;
}

void Joints::follow(JointId id) {
    const auto stored = world_.joints().find(id);
    const auto known = all_.find(id);
    if (stored == world_.joints().end()) {
        if (known == all_.end()) return;
        const std::array<JointEnd, 2>& ends = known->second.joint().ends;
        report(known->second, is_dug_away(ends[0]) || is_dug_away(ends[1]) ? JointBreak::Cause::dug_away
                                                                           : JointBreak::Cause::removed);
        forget(id);
        return;
    }
    const Joint& wanted = stored->second;
    Constraint& joint =
        all_.try_emplace(id, id, wanted, step_seconds_, world_.scene().voxel_size).first->second;
    if (joint.attached() && joint.joint().ends == wanted.ends &&
        joint.joint().options.collide == wanted.options.collide) {
        joint.set(wanted);
        for (RigidBody* const body : joint.bodies()) {
            if (body != nullptr && !body->options.fixed) dynamics_.wake(*body);
        }
        return;
    }
    detach(joint);
    for (const JointEnd& end : joint.joint().ends) by_body_.erase({end.body, id});
    joint.set(wanted);
    for (const JointEnd& end : wanted.ends) by_body_.emplace(end.body, id);
    attach(joint);
}

Result<> Joints::remove(JointId id, bool has_broken) {
    Edit edit = world_.edit();
    edit.set_joint(id, std::nullopt);
    return world_.commit(edit, {.join_last = has_broken, .undoable = false}).map([&] { forget(id); });
}

void Joints::remove_overloaded() {
    for (const JointId id : std::exchange(dynamics_.overloaded(), {})) {
        report(all_.at(id), JointBreak::Cause::overloaded);
        // No commit fails that only removes a joint which is there.
        must(remove(id, true));
    }
}

}  // namespace karst::physics
