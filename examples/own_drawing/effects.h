// Debris from the shaft, and smoke and sparks from the brazier.
#pragma once

#include <karst/gpu/particles.h>

#include <vector>

/// The particles that are alive at a time in seconds.
std::vector<karst::Particle> effects_at(float time);
