#pragma once

#include <memory>

#include "physics/bodies/rigid_body.h"

namespace karst::physics {

/// Bullet's broad phase, solver and sleeping, over bodies that it borrows. Its unit of length is the voxel.
class Dynamics {
public:
    explicit Dynamics(double voxel_size);
    Dynamics(const Dynamics&) = delete;
    Dynamics& operator=(const Dynamics&) = delete;
    ~Dynamics();

    /// It must stay where it is, with the same geometry and options, until it is removed.
    void add(RigidBody& body, Vec gravity);
    void remove(const RigidBody& body);
    /// Visits at least those whose bounds met these at the last step.
    void for_each_near(const Bounds& bounds, const std::function<void(RigidBody&)>& visit);

    /// Each body that is not fixed must have its ground covered.
    void step(Voxels& voxels, double seconds);
    /// It only ever appends to them.
    [[nodiscard]] std::vector<ContactEvent>& events();

private:
    struct Engine;
    std::unique_ptr<Engine> engine_;
};

}  // namespace karst::physics
