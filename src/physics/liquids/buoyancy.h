// What a liquid does to a body.
#pragma once

#include "physics/bodies/stepping.h"

namespace karst::physics {

/// Lifts it, drags it towards the liquid's own velocity, and reports a splash. Gravity is in voxels.
void float_in_liquid(RigidBody& body, Voxels& voxels, Vec gravity, const Step& step,
                     std::vector<ContactEvent>& events);

}  // namespace karst::physics
