#include "karst/scene/lighting.h"

#include <algorithm>
#include <cmath>
#include <glm/exponential.hpp>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "core/ranges.h"
#include "karst/core/coords.h"

namespace karst {
namespace {

constexpr float brightest = 1e9f;

Result<> check_light(const char* name, glm::vec3 light) {
    for (const float value : {light.r, light.g, light.b}) {
        if (value >= 0 && value <= brightest) continue;
        return fail("{} is {}, but must be from 0 to {}", name, value, brightest);
    }
    return {};
}

Result<> check_sky(const DaylightSky& sky) {
    return check_light("the sky's strength", glm::vec3(sky.strength));
}

Result<> check_sky(const NightSky& sky) {
    return check_light("the sky's strength", glm::vec3(sky.strength));
}

Result<> check_sky(const UniformSky& sky) {
    return check_light("the sky's radiance", sky.radiance);
}

Result<> check_sky(const EnvironmentSky& sky) {
    if (!sky.radiance || sky.radiance->pixels().empty()) return fail("the environment has no picture");
    if (!std::isfinite(sky.rotation_deg)) return fail("the environment's rotation is not a number");
    for (const glm::vec4& pixel : sky.radiance->pixels()) {
        if (auto checked = check_light("a pixel of the environment", pixel); !checked) return checked;
    }
    return check_light("the sky's strength", glm::vec3(sky.strength));
}

}  // namespace

Sun Sun::daylight(glm::vec3 direction) {
    // Beer's law through a thickness of air that grows towards the horizon. The constants are by eye.
    constexpr glm::vec3 optical_depth(0.04f, 0.09f, 0.19f);
    const float height = glm::normalize(direction).y;
    const float air_mass = 1.06f / (std::max(height, 0.0f) + 0.06f);
    const float risen = std::clamp(height * 30 + 1, 0.0f, 1.0f);
    return {direction, 3.9f * risen * glm::exp(-optical_depth * air_mass)};
}

Result<> Lighting::check() const {
    if (!std::isnormal(glm::dot(sun.direction, sun.direction))) return fail("the sun has no direction");
    if (std::isnan(sun.radius_deg) || sun.radius_deg < 0.05f || sun.radius_deg > 45) {
        return fail("the sun's radius is {} degrees, but must be from 0.05 to 45", sun.radius_deg);
    }
    if (auto checked = check_light("the sun's irradiance", sun.irradiance); !checked) return checked;
    if (auto checked = check_light("a distance of the fog", {fog.distance, fog.start, fog.falloff}); !checked)
        return checked;
    if (!std::isfinite(fog.height)) return fail("the fog's height is not a number");
    Ranges ranges;
    ranges("the fog's blueness", fog.blueness, 0, 1)("the clouds' cover", clouds.cover, 0, 1);
    ranges("the clouds' size", clouds.size, 1, world_limit);
    ranges("the clouds' height", clouds.height, -world_limit, world_limit);
    ranges("the clouds' offset", glm::dvec3(clouds.offset, 0), world_limit);
    ranges("the clouds' wind", glm::dvec3(clouds.wind, 0), world_limit);
    if (auto checked = ranges.result(); !checked) return checked;
    return std::visit([](const auto& kind) { return check_sky(kind); }, sky);
}

}  // namespace karst
