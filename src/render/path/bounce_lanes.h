// The arithmetic of a bounce, for a batch of paths in SIMD lanes. Each call fills the first `count` lanes of
// its last argument, with the same numbers on every SIMD target.
#pragma once

#include "render/lights/sky_lights.h"

namespace karst {

/// Where the paths of a batch are.
struct BounceSurfaces {
    Vec3Column normal, color;
    Vec3Column throughput;
    BatchColumn<float> importance{};  ///< As `SamplePlan::importance`.
};

/// As `shading::BsdfValue`.
struct BsdfValues {
    Vec3Column value;
    BatchColumn<float> density{};
};

/// What shadow rays would bring to the film.
struct LightCredits {
    Vec3Column light;
    BatchColumn<float> chance{};  ///< With which each is worth tracing. Zero, or not a number, for no light.
};

/// As `shading::BsdfSample`, in the world.
struct BsdfSamples {
    Vec3Column direction, weight;
    BatchColumn<float> density{};
};

void sample_sun(const SunDisc& sun, const Vec2Column& pairs, int count, LightSamples& lights);

/// How matt surfaces answer the lights.
void evaluate_matt(const BounceSurfaces& surfaces, const LightSamples& lights, int count, BsdfValues& values);

/// Weighs each light by multiple importance sampling.
void credit_lights(const BounceSurfaces& surfaces, const LightSamples& lights, const BsdfValues& values,
                   int count, LightCredits& credits);

/// The directions in which paths leave matt surfaces.
void scatter_matt(const BounceSurfaces& surfaces, const Vec2Column& pairs, int count, BsdfSamples& samples);

}  // namespace karst
