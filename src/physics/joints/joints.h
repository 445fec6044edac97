// Keeps the simulation's joints in line with the world's.
#pragma once

#include <set>

#include "physics/bodies/dynamics.h"
#include "physics/joints/constraint.h"

namespace karst::physics {

/// A joint acts while both of its bodies are simulated.
class Joints {
public:
    /// It borrows all of these, and appends to `breaks`.
    Joints(World& world, double step_seconds, RigidBodies& bodies, Dynamics& dynamics,
           std::vector<JointBreak>& breaks)
        : world_(world), step_seconds_(step_seconds), bodies_(bodies), dynamics_(dynamics), breaks_(breaks) {}

    /// Brings one joint in line with the world. The bodies must be in line already.
    void follow(JointId id);
    /// Must follow a body's arrival in the simulation...
    void attach_to(const RigidBody& body);
    /// ...and come before it leaves.
    void detach_from(RigidBody& body);

    /// Removes a joint from the world, with no event. One that `has_broken` comes back with an undo that puts
    /// its bodies back.
    [[nodiscard]] Result<> remove(JointId id, bool has_broken = false);
    /// Must follow each step. It takes the joints that broke in it out of the simulation and the world.
    void remove_overloaded();

    /// Null if there is no such joint.
    [[nodiscard]] const Constraint* find(JointId id) const;

private:
    void attach(Constraint& joint);
    void detach(Constraint& joint);
    void forget(JointId id);
    void report(const Constraint& joint, JointBreak::Cause cause);
    [[nodiscard]] bool is_dug_away(const JointEnd& end) const;

    World& world_;
    double step_seconds_;
    RigidBodies& bodies_;
    Dynamics& dynamics_;
    std::vector<JointBreak>& breaks_;
    std::map<JointId, Constraint> all_;
    std::set<std::pair<InstanceId, JointId>> by_body_;
};

}  // namespace karst::physics
