// What is done to a body before and after the solver's step.
#pragma once

#include "physics/bodies/dynamics.h"

namespace karst::physics {

struct Step {
    double seconds;
    double voxel_size;
    double liquid_gravity;  ///< What drives currents, in voxels a second squared.
};

/// No faster than a step of this length can follow.
[[nodiscard]] Motion within_limits(const Motion& motion, double seconds);

/// Limits its speed, reads its ground or holds it, and lets liquids and rolling act on it. Gravity is in
/// voxels.
void prepare(RigidBody& body, Voxels& voxels, Vec gravity, const Step& step,
             std::vector<ContactEvent>& events);

/// How far a point that is `arm` from the body's centre moves in turning from its last axes to these.
[[nodiscard]] double arc_to(const glm::dmat3& axes, const RigidBody& body, double arm);

/// Takes a fast body back to where it first met something on its way. It keeps its speed, so the next step
/// finds the contact and answers it.
void stop_at_impact(RigidBody& body, const Dynamics& all, Voxels& voxels);

}  // namespace karst::physics
