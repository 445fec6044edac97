#pragma once

#include "karst/physics/physics.h"
#include "karst/world/change.h"
#include "physics/bodies/dynamics.h"
#include "physics/bodies/voxel_shape.h"
#include "physics/joints/joints.h"
#include "physics/triggers.h"

namespace karst::physics {

/// Steps a world's bodies. The world has the truth about which bodies and joints there are: this learns of
/// all changes from the world's feed, and writes back only poses and motions.
class Simulation {
public:
    Simulation(World& of, const PhysicsOptions& with);

    /// Shapes that bodies are likely to have, by their ids. A wrong one only saves less time.
    using ShapeHints = std::map<InstanceId, std::shared_ptr<const VoxelShape>>;

    /// Reads the feed.
    void catch_up(const ShapeHints& hints = {});
    /// Commits a body to the world. Fails if the instance cannot be one.
    [[nodiscard]] Result<> add(InstanceId id, const Body& body);
    /// Returns what happened.
    [[nodiscard]] std::span<const ContactEvent> advance(double seconds);
    /// Moves the instances to a share of the way through the last step.
    void show(double share);
    /// The same for one body.
    void show(RigidBody& body, double share);
    /// Gives the world a body's motion, so that a save has it.
    void show_motion(RigidBody& body);
    /// Gives a body a new motion, and wakes it.
    void set_motion(RigidBody& body, const Motion& motion);
    /// The same for an impulse at a point. A fixed body does not feel it.
    void push(RigidBody& body, Vec impulse, Vec at);

    /// Must follow each change to a body's frame within a step.
    void note_moved(RigidBody& body) { dynamics_.note_moved(body); }

    /// As `Dynamics::awake`.
    [[nodiscard]] const std::map<InstanceId, RigidBody*>& awake() const { return dynamics_.awake(); }
    /// The bodies whose bounds meet these, in the order of their ids. Triggers are left out.
    [[nodiscard]] std::vector<RigidBody*> bodies_meeting(const Bounds& bounds) const {
        return dynamics_.bodies_meeting(bounds);
    }

    [[nodiscard]] double voxel_size() const;
    /// In voxels.
    [[nodiscard]] Vec gravity_on(const BodyOptions& body) const {
        return body.gravity.value_or(options.gravity) / voxel_size();
    }

    World& world;
    const PhysicsOptions options;
    RigidBodies bodies;
    PhysicsEvents pending_events;  ///< Since the last `advance` ended...
    PhysicsEvents last_events;     ///< ...and before that.
    Joints joints;
    Characters characters;
    Triggers triggers;

private:
    [[nodiscard]] ShapeKey shape_key_of(const Instance& instance) const;
    [[nodiscard]] Result<Volume> voxels_of(const Instance& instance) const;
    /// Gives a body its `shape_key`, `voxels` and `geometry`.
    [[nodiscard]] Result<> give_shape(RigidBody& body, const Instance& instance,
                                      const ShapeHints& hints) const;
    [[nodiscard]] Result<RigidBody> make(InstanceId id, const Body& body, const ShapeHints& hints) const;
    /// In place of any with its id.
    void put(RigidBody made);
    void remove(InstanceId id);
    /// Brings one body in line with the world. One whose instance cannot be a body as it is now is not
    /// simulated.
    void follow(InstanceId id, const ShapeHints& hints = {});
    /// For a change to the materials.
    void forget_all_matter();
    void wake_around(const RigidBody& body);
    void step();

    Dynamics dynamics_;
    ChangeCursor changes_;
    double owed_ = 0;  // Seconds.
    std::vector<ContactEvent> events_;
};

[[nodiscard]] Frame frame_of(const Pose& pose);
/// Of its instance, at a share of the way through the last step.
[[nodiscard]] Pose pose_of(const RigidBody& body, double share = 1);

}  // namespace karst::physics
