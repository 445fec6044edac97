#pragma once

#include "karst/physics/physics.h"
#include "physics/chunk_watch.h"
#include "physics/dynamics.h"

namespace karst::physics {

/// A world's bodies: it steps them, and keeps them and their instances in agreement.
class Simulation {
public:
    Simulation(World& of, const PhysicsOptions& with);

    /// The values must have been checked.
    [[nodiscard]] Result<RigidBody*> add(InstanceId id, const BodyOptions& body_options,
                                         const Motion& motion);
    /// In place of any with its id.
    RigidBody& put(RigidBody made);
    void remove(InstanceId id);

    /// Takes in what the host has done to the instances.
    void follow_instances();
    /// Returns what happened.
    [[nodiscard]] std::span<const ContactEvent> advance(double seconds);
    /// Moves the instances to a share of the way through the last step.
    void show(double share);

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
    bool roster_changed = false;  ///< Since the bodies were stored.

private:
    [[nodiscard]] Likeness likeness_of(const Instance& instance) const;
    [[nodiscard]] Result<Figure> figure_for(InstanceId id, const BodyOptions& body_options) const;
    /// False if it can no longer be a body.
    bool follow(RigidBody& body);
    void follow_terrain(Voxels& voxels);
    void wake(const Bounds& bounds);
    void step(Voxels& voxels);

    Dynamics dynamics_;
    ChunkWatch watch_;
    std::shared_ptr<const void> models_version_;
    std::size_t material_count_;
    std::uint64_t matter_;
    double owed_ = 0;  // Seconds.
    std::vector<ContactEvent> events_;
};

[[nodiscard]] Frame frame_of(const Pose& pose);
/// Of its instance, at a share of the way through the last step.
[[nodiscard]] Pose pose_of(const RigidBody& body, double share = 1);

}  // namespace karst::physics
