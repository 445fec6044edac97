// A `Lighting`'s sky and clouds, as the shading code of both the CPU and the GPU reads them.
#pragma once

#include "karst/scene/lighting.h"
#include "render/shading/sky.h"

namespace karst {

struct SkyModel {
    /// A panorama counts as an even sky of `panorama_mean`, with no clouds in it.
    explicit SkyModel(const Lighting& lighting, glm::vec3 panorama_mean = glm::vec3(0));

    /// Whether the eye sees more than `shading::sky_light`.
    [[nodiscard]] bool has_detail() const { return sky.cover > 0 || sky.stars > 0; }

    shading::Table air;
    shading::Sky sky;
};

/// Looks the same, but has no length so small or so large that floats would overflow with it.
[[nodiscard]] Fog bounded_fog(Fog fog);

/// A point of the world in cloud space, within one period of its origin along x and z.
[[nodiscard]] glm::vec3 in_cloud_space(const Clouds& clouds, glm::dvec3 point);

}  // namespace karst
