// Steps the bodies that are awake, and finds those near a place.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "physics/bodies/rigid_body.h"

namespace karst::physics {

/// Whether two bodies stop each other, by their layers and the joints between them.
[[nodiscard]] bool collide(const RigidBody& a, const RigidBody& b);

/// Pairs, islands and sleep, over bodies that it borrows. Its unit of length is the voxel. No call spends
/// time on the bodies that sleep, except on those near what it is asked about.
class Dynamics {
public:
    Dynamics(double step_seconds, double voxel_size);
    Dynamics(const Dynamics&) = delete;
    Dynamics& operator=(const Dynamics&) = delete;
    ~Dynamics();

    /// It must stay where it is, with the same geometry and options, until it is removed.
    void add(RigidBody& body, Vec gravity);
    /// It must have no joints by then.
    void remove(RigidBody& body);
    /// A joint whose bodies are here, and attached to it. It must stay where it is until it is removed, and
    /// both calls must be made again if it changes whether they collide.
    void add(Constraint& joint);
    void remove(Constraint& joint);
    /// Must follow each change to a body's frame outside `step`.
    void note_moved(RigidBody& body);
    /// Must follow each change to a body's frame or motion between steps.
    void wake(RigidBody& body);

    /// All bodies but those that `retire_sleepers` has left out, and that nothing has woken since.
    [[nodiscard]] const std::map<InstanceId, RigidBody*>& awake() const;
    /// Leaves out the bodies that sleep, and whose instances show that.
    void retire_sleepers();

    /// The bodies whose bounds meet these, in the order of their ids. Triggers are left out.
    [[nodiscard]] std::vector<RigidBody*> bodies_meeting(const Bounds& bounds) const;
    /// The same for triggers alone.
    [[nodiscard]] std::vector<RigidBody*> triggers_meeting(const Bounds& bounds) const;
    /// Appends at least the bodies that are not among the `awake` and whose ground meets the bounds.
    void find_retired_on(const Bounds& bounds, std::vector<RigidBody*>& found) const;

    /// Each awake body that is not fixed must have its ground covered.
    void step(Voxels& voxels);
    /// It only ever appends to them.
    [[nodiscard]] std::vector<ContactEvent>& events();
    /// The joints that have broken under their loads. It only ever appends to them, and they must be removed
    /// before the next step.
    [[nodiscard]] std::vector<JointId>& overloaded();

private:
    struct Engine;
    std::unique_ptr<Engine> engine_;
};

}  // namespace karst::physics
