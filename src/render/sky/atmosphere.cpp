// Integrates sunlight along rays through a round atmosphere, in which molecules scatter by Rayleigh's law,
// haze scatters forwards, and ozone absorbs. The coefficients are those of Bruneton and Neyret, "Precomputed
// atmospheric scattering" (2008). Light that scatters again is taken to come evenly from all sides, as in
// Hillaire, "A scalable and production ready sky and atmosphere rendering technique" (2020). Lengths are in
// kilometres.
#include "render/sky/atmosphere.h"

#include <algorithm>
#include <array>

#include "render/shading/sky.h"

namespace karst {
namespace {

using shading::pi, shading::sky_columns, shading::sky_rows;

constexpr float earth_radius = 6360, eye_altitude = 0.5f, air_top = 60;
constexpr float air_scale = 8, haze_scale = 1.2f;  // Over these heights, each thins by 63%.
constexpr glm::vec3 air_scattering(5.8e-3f, 13.5e-3f, 33.1e-3f);
/// Keeps the horizon from turning green, as it would with only three wavelengths.
constexpr glm::vec3 low_absorption(0, 0.7e-3f, 0);
constexpr float ozone_altitude = 25;
constexpr glm::vec3 ozone_depth(0.024f, 0.03f, 0.0015f);  // Straight up through its layer.
constexpr float haze_scattering = 6e-3f;
constexpr glm::vec3 land_albedo(0.2f);

/// The sun's irradiance above the air, as in `Sun::daylight`.
constexpr float solar_irradiance = 3.9f;
/// A screen shows far less contrast than a clear day has, so the sky is this much brighter than it would be.
constexpr float sky_gain = 2.4f;
/// What is left at night, from stars and airglow.
constexpr glm::vec3 night_glow(0.004f, 0.006f, 0.014f);

/// The thickness, at the density of sea level, of a gas on the way to space. It is Chapman's function, as
/// Schueler approximates it in GPU Pro 3 (2012), and is huge where the Earth is in the way.
float column_towards(float scale, float altitude, float cosine) {
    const float radius = (earth_radius + altitude) / scale;
    const float level = std::sqrt(pi / 2 * radius);
    const float rising = level / ((level - 1) * std::abs(cosine) + 1) * std::exp(-altitude / scale);
    if (cosine >= 0) return scale * rising;
    const float lowest = radius * std::sqrt(std::max(1 - cosine * cosine, 0.0f));
    return scale * (2 * level * std::exp(std::min(earth_radius / scale - lowest, 20.0f)) - rising);
}

glm::vec3 sunlight_at(float altitude, float cosine) {
    const float under =
        (earth_radius + std::min(altitude, ozone_altitude - 8)) / (earth_radius + ozone_altitude);
    const float ozone = 1 / std::sqrt(1 - under * under * std::max(1 - cosine * cosine, 0.0f));
    const glm::vec3 depth = ozone_depth * ozone +
                            air_scattering * column_towards(air_scale, altitude, cosine) +
                            haze_scattering * column_towards(haze_scale, altitude, cosine);
    return solar_irradiance * glm::exp(-glm::min(depth, 40.0f));
}

/// The y of the directions in a row of the table.
float rise_of_row(float row) {
    const float signed_root = std::clamp(2 * row / (sky_rows - 1) - 1, -1.0f, 1.0f);
    const float tangent = signed_root * std::abs(signed_root);
    return 2 * tangent / (1 + tangent * tangent);
}

/// A piece of a ray from the eye.
struct AirStep {
    float distance, altitude;
    glm::vec3 by_air, by_haze;  // The shares of the light there that each scatters, and the eye gets.
};
using AirRay = std::array<AirStep, 12>;

AirRay ray_through_air(float rise) {
    const float eye = earth_radius + eye_altitude;
    const float length = std::sqrt(eye * rise * eye * rise + air_top * (2 * eye + air_top)) - eye * rise;
    AirRay ray{};
    // The steps are shortest in the dense air near the eye.
    const auto end_of = [&](std::size_t steps) {
        return length * std::pow(static_cast<float>(steps) / static_cast<float>(ray.size()), 2.5f);
    };
    glm::vec3 kept(1);
    for (std::size_t i = 0; i < ray.size(); ++i) {
        const float distance = (end_of(i) + end_of(i + 1)) / 2;
        const float altitude = std::sqrt(eye * eye + distance * (distance + 2 * eye * rise)) - earth_radius;
        const float air = std::exp(-altitude / air_scale);
        const float haze = std::exp(-altitude / haze_scale) * haze_scattering;
        const glm::vec3 extinction = (air_scattering + low_absorption) * air + haze;
        const glm::vec3 lost = kept * (1.0f - glm::exp(-extinction * (end_of(i + 1) - end_of(i))));
        ray[i] = {distance, altitude, lost * air_scattering * air / extinction, lost * haze / extinction};
        kept -= lost;
    }
    return ray;
}

/// `cosine` is that of the angle between the ray and the sun.
glm::vec3 scattered_once(const AirRay& ray, float sun_height, float cosine) {
    constexpr float g = 0.7f;
    const float spread = 1 + g * g - 2 * g * cosine;
    const float air_phase = 3 / (16 * pi) * (1 + cosine * cosine);
    const float haze_phase = (1 - g * g) / (4 * pi * spread * std::sqrt(spread));
    glm::vec3 sum(0);
    for (const AirStep& step : ray) {
        const float sun_there = ((earth_radius + eye_altitude) * sun_height + step.distance * cosine) /
                                (earth_radius + step.altitude);
        sum += sunlight_at(step.altitude, sun_there) * (step.by_air * air_phase + step.by_haze * haze_phase);
    }
    return sum;
}

}  // namespace

glm::vec3 mean_overhead(const shading::Table& sky) {
    constexpr int around = 8;
    glm::vec3 sum(0);
    for (int row = sky_rows / 2; row < sky_rows; ++row) {
        const float low = rise_of_row(static_cast<float>(row) - 0.5f);
        const float high = rise_of_row(static_cast<float>(row) + 0.5f);
        for (int i = 0; i < around; ++i) {
            const float across = std::sin((static_cast<float>(i) + 0.5f) / around * pi / 2);
            sum += glm::vec3(sky.at(static_cast<int>(across * sky_columns), row)) * (high * high - low * low);
        }
    }
    return sum / static_cast<float>(around);
}

shading::Table scatter_sunlight(float sun_height) {
    shading::Table table{sky_columns, sky_rows, std::vector<glm::vec4>(std::size_t{sky_columns} * sky_rows)};
    const auto texel = [&](int column, int row) -> glm::vec4& {
        return table.texels[row * sky_columns + column];
    };
    const float sun_level = std::sqrt(std::max(1 - sun_height * sun_height, 0.0f));
    std::array<glm::vec3, sky_rows> of_even_light{};
    for (int row = sky_rows / 2; row < sky_rows; ++row) {
        const float rise = rise_of_row(static_cast<float>(row));
        const AirRay ray = ray_through_air(rise);
        for (const AirStep& step : ray) of_even_light[row] += step.by_air + step.by_haze;
        for (int column = 0; column < sky_columns; ++column) {
            const float across = static_cast<float>(column) / (sky_columns - 1);
            const float cosine =
                rise * sun_height + std::sqrt(1 - rise * rise) * sun_level * (1 - 2 * across * across);
            texel(column, row) = {scattered_once(ray, sun_height, cosine), 0};
        }
    }

    // Half of the light around a point of the air comes from the sky, and half from the land.
    const glm::vec3 overhead = mean_overhead(table);
    const glm::vec3 sunlit = sunlight_at(eye_altitude, sun_height) * std::max(sun_height, 0.0f) / pi;
    const glm::vec3 even_light = 1.4f * overhead + 0.25f * land_albedo * sunlit;
    const glm::vec3 land = land_albedo * (sunlit + 1.5f * sky_gain * overhead) + 0.5f * night_glow;
    for (int row = sky_rows - 1; row >= 0; --row) {
        const float low = 1 - std::abs(rise_of_row(static_cast<float>(row)));
        const float haze = low * low * low;
        for (int column = 0; column < sky_columns; ++column) {
            glm::vec4& here = texel(column, row);
            here = row >= sky_rows / 2
                       ? glm::vec4(sky_gain * (glm::vec3(here) + of_even_light[row] * even_light) +
                                       night_glow * (1 + haze),
                                   0)
                       : glm::mix(glm::vec4(land, 0), texel(column, sky_rows / 2), haze);
        }
    }
    return table;
}

}  // namespace karst
