// Plain loops over the shared shading functions, which Highway compiles once for each SIMD target.
#include "render/path/bounce_lanes.h"

#include <algorithm>

#include "render/path/face_frame.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/path/bounce_lanes.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {
namespace {

HWY_FLATTEN void sun_lanes(const SunDisc& shared, const Vec2Column& HWY_RESTRICT pairs, int count,
                           LightSamples& HWY_RESTRICT lights) {
    const SunDisc sun = shared;  // A copy that the stores cannot alias.
    for (int i = 0; i < in_whole_vectors(count); ++i) lights.set(i, sun.sample(sun.direction(pairs[i])));
}

HWY_FLATTEN void evaluate_lanes(const BounceSurfaces& HWY_RESTRICT surfaces,
                                const LightSamples& HWY_RESTRICT lights, int count,
                                BsdfValues& HWY_RESTRICT values) {
    for (int i = 0; i < in_whole_vectors(count); ++i) {
        const float cosine = glm::dot(surfaces.normal[i], lights.direction[i]);
        const float density = std::max(cosine, 0.0f) * (1 / shading::pi);
        values.value.set(i, surfaces.color[i] * density);
        values.density[i] = density;
    }
}

HWY_FLATTEN void credit_lanes(const BounceSurfaces& HWY_RESTRICT surfaces,
                              const LightSamples& HWY_RESTRICT lights, const BsdfValues& HWY_RESTRICT values,
                              int count, LightCredits& HWY_RESTRICT credits) {
    for (int i = 0; i < in_whole_vectors(count); ++i) {
        // `mis_weight` over the light's density, in one division.
        const float density = lights.density[i];
        const float weight = density / (density * density + values.density[i] * values.density[i] + 1e-30f);
        const glm::vec3 light = surfaces.throughput[i] * values.value[i] * (lights.radiance[i] * weight);
        credits.light.set(i, light);
        credits.chance[i] = std::min((light.r + light.g + light.b) * surfaces.importance[i], 1.0f);
    }
}

HWY_FLATTEN void scatter_lanes(const BounceSurfaces& HWY_RESTRICT surfaces,
                               const Vec2Column& HWY_RESTRICT pairs, int count,
                               BsdfSamples& HWY_RESTRICT samples) {
    for (int i = 0; i < in_whole_vectors(count); ++i) {
        const glm::vec3 local = shading::cosine_direction(pairs[i]);
        samples.direction.set(i, FaceFrame(surfaces.normal[i]).to_world(local));
        samples.weight.set(i, surfaces.color[i]);
        samples.density[i] = local.z * (1 / shading::pi);
    }
}

}  // namespace
}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst {

HWY_EXPORT(sun_lanes);
HWY_EXPORT(evaluate_lanes);
HWY_EXPORT(credit_lanes);
HWY_EXPORT(scatter_lanes);

void sample_sun(const SunDisc& sun, const Vec2Column& pairs, int count, LightSamples& lights) {
    HWY_DYNAMIC_DISPATCH(sun_lanes)(sun, pairs, count, lights);
}

void evaluate_matt(const BounceSurfaces& surfaces, const LightSamples& lights, int count,
                   BsdfValues& values) {
    HWY_DYNAMIC_DISPATCH(evaluate_lanes)(surfaces, lights, count, values);
}

void credit_lights(const BounceSurfaces& surfaces, const LightSamples& lights, const BsdfValues& values,
                   int count, LightCredits& credits) {
    HWY_DYNAMIC_DISPATCH(credit_lanes)(surfaces, lights, values, count, credits);
}

void scatter_matt(const BounceSurfaces& surfaces, const Vec2Column& pairs, int count, BsdfSamples& samples) {
    HWY_DYNAMIC_DISPATCH(scatter_lanes)(surfaces, pairs, count, samples);
}

}  // namespace karst
#endif
