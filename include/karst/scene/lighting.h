// Plain values, for any thread.
#pragma once

#include <glm/vec3.hpp>
#include <memory>
#include <variant>

#include "karst/core/image.h"
#include "karst/core/result.h"

namespace karst {

struct Sun {
    glm::vec3 direction{-0.3f, 0.75f, 0.6f};  ///< Towards the sun, at any length.
    glm::vec3 irradiance{3};                  ///< On a surface that faces it. Zero switches it off.
    float radius_deg = 1.5f;                  ///< From 0.05 to 45. A larger sun casts softer shadows.

    /// The sun of a clear day: nearly white when high, red and dim when low, off once it has set.
    [[nodiscard]] static Sun daylight(glm::vec3 direction);

    friend bool operator==(const Sun&, const Sun&) = default;
};

/// A clear sky whose colours follow the direction of the sun, over a plain grey land.
struct DaylightSky {
    float strength = 1;  ///< A factor of its radiance.

    friend bool operator==(const DaylightSky&, const DaylightSky&) = default;
};

struct UniformSky {
    glm::vec3 radiance{1};

    friend bool operator==(const UniformSky&, const UniformSky&) = default;
};

/// A panorama by latitude and longitude. Its top row is +Y and its middle is -Z.
struct EnvironmentSky {
    std::shared_ptr<const Image> radiance;
    float strength = 1;
    float rotation_deg = 0;  ///< Added to the yaw of all that it shows.

    friend bool operator==(const EnvironmentSky&, const EnvironmentSky&) = default;
};

/// Far things fade into the colour of the horizon, or into black where the sky is not overhead. It veils the
/// view, and casts no shadow.
struct Fog {
    float distance = 0;  ///< Over this many voxels, 63% of a thing is lost. 0 is no fog.
    float start = 0;     ///< Nothing nearer fades.
    float height = 0;    ///< Above this y it thins...
    float falloff = 0;   ///< ...by 63% over this many voxels, and veils the sky too. 0: it never thins.

    friend bool operator==(const Fog&, const Fog&) = default;
};

/// The light from outside the voxels.
struct Lighting {
    Sun sun = Sun::daylight(Sun{}.direction);
    std::variant<DaylightSky, UniformSky, EnvironmentSky> sky{};
    Fog fog{};

    /// Fails on a value that is out of range or not a number.
    [[nodiscard]] Result<> check() const;

    friend bool operator==(const Lighting&, const Lighting&) = default;
};

}  // namespace karst
