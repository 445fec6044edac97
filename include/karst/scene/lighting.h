// Plain values, for any thread.
#pragma once

#include <glm/vec2.hpp>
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

/// The light that air scatters from a sun in the `Sun`'s direction, over a plain grey land. Stars come out
/// once the sun has set.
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

/// Stars, the Milky Way, and the dim blue of a moonlit sky. The `Sun` is its moon.
struct NightSky {
    float strength = 1;  ///< A factor of its radiance.

    friend bool operator==(const NightSky&, const NightSky&) = default;
};

/// Far things fade into the light that fog scatters from the sky, the sun and lamps. So shadows draw shafts
/// in it, and it is black where no light reaches. It veils the view, and casts no shadow.
struct Fog {
    float distance = 0;  ///< Over this many voxels, 63% of a thing is lost. 0 is no fog.
    float start = 0;     ///< Nothing nearer fades.
    float height = 0;    ///< Above this y it thins...
    float falloff = 0;   ///< ...by 63% over this many voxels, and veils the sky too. 0: it never thins.
    float blueness = 0;  ///< From 0 for mist to 1 for clear air, which scatters more blue than red.

    friend bool operator==(const Fog&, const Fog&) = default;
};

/// A layer of clouds, which drift over the sky and shade the ground. They are drawn behind all voxels. A
/// panorama shows its own clouds, and takes only the shadows of these.
struct Clouds {
    float cover = 0;      ///< About the share of the sky that they hide, from 0 to 1.
    float height = 1500;  ///< The y of their undersides.
    float size = 1000;    ///< The width of a usual cloud, from 1 voxel up.
    glm::vec2 offset{0};  ///< Moves them along x and z.
    glm::vec2 wind{0};    ///< Voxels a second along x and z, in real-time pictures.

    friend bool operator==(const Clouds&, const Clouds&) = default;
};

/// The light from outside the voxels.
struct Lighting {
    Sun sun = Sun::daylight(Sun{}.direction);
    std::variant<DaylightSky, UniformSky, EnvironmentSky, NightSky> sky{};
    Fog fog{};
    Clouds clouds{};

    /// Fails on a value that is out of range or not a number.
    [[nodiscard]] Result<> check() const;

    friend bool operator==(const Lighting&, const Lighting&) = default;
};

}  // namespace karst
