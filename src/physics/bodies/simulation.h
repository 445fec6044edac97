#pragma once

#include "karst/physics/physics.h"
#include "karst/world/change.h"
#include "physics/bodies/dynamics.h"

namespace karst::physics {

/// Steps a world's bodies. The world has the truth about which bodies there are: this learns of all changes
/// from the world's feed, and writes back only poses and motions.
class Simulation {
public:
    Simulation(World& of, const PhysicsOptions& with);

    /// Reads the feed.
    void catch_up();
    /// Commits a body to the world. Fails if the instance cannot be one.
    [[nodiscard]] Result<> add(InstanceId id, const Body& body);
    /// Returns what happened.
    [[nodiscard]] std::span<const ContactEvent> advance(double seconds);
    /// Moves the instances to a share of the way through the last step.
    void show(double share);
    /// Gives the world a body's motion, so that a save has it.
    void show_motion(RigidBody& body);

    [[nodiscard]] double voxel_size() const;
    /// In voxels.
    [[nodiscard]] Vec gravity_on(const BodyOptions& body) const {
        return body.gravity.value_or(options.gravity) / voxel_size();
    }
    /// Of a body that is made of voxels.
    [[nodiscard]] Result<Volume> voxels_of(InstanceId id) const;

    World& world;
    const PhysicsOptions options;
    RigidBodies bodies;

private:
    [[nodiscard]] ShapeKey shape_key_of(const Instance& instance) const;
    [[nodiscard]] Result<BodyShape> geometry_for(InstanceId id, const BodyOptions& body_options) const;
    [[nodiscard]] Result<RigidBody> make(InstanceId id, const Body& body) const;
    /// In place of any with its id.
    void put(RigidBody made);
    void remove(InstanceId id);
    /// Brings one body in line with the world. One whose instance cannot be a body as it is now is not
    /// simulated.
    void follow(InstanceId id);
    void follow_ground(const Change& change, bool all);
    void wake(const Bounds& bounds);
    void step(Voxels& voxels);

    Dynamics dynamics_;
    ChangeCursor changes_;
    double owed_ = 0;  // Seconds.
    std::vector<ContactEvent> events_;
};

[[nodiscard]] Frame frame_of(const Pose& pose);
/// Of its instance, at a share of the way through the last step.
[[nodiscard]] Pose pose_of(const RigidBody& body, double share = 1);

}  // namespace karst::physics
