// The sky in a direction: the clear air from a table, and the stars and clouds in front of the eye.
// "render/sky/sky_model.h" makes the tables.
#ifndef KARST_RENDER_SHADING_SKY_H
#define KARST_RENDER_SHADING_SKY_H

#include "render/shading/clouds.h"
#include "render/shading/random.h"

KARST_SHADING_BEGIN

/// The table of the clear sky goes from the sun's side to the far one, and from nadir to zenith. Its texels
/// are closest towards the sun and at the horizon.
const int sky_columns = 32, sky_rows = 64;

struct Sky {
    vec3 sun;         ///< A unit direction...
    vec2 heading;     ///< ...and one along the ground.
    vec3 irradiance;  ///< The sun's.
    vec3 ambient;     ///< The mean radiance of the clear sky.
    vec4 overcast;    ///< The mean of `cloud_light`, where clouds are wholly present.
    float cover;
    float stars;  ///< A factor of their radiance.
};

inline vec3 clear_sky(TableRef air, vec2 heading, vec3 direction) {
    const float level = sqrt(direction.x * direction.x + direction.z * direction.z);
    const float towards = (direction.x * heading.x + direction.z * heading.y) / max(level, 1e-6f);
    const float across = sqrt(clamp(0.5f - 0.5f * towards, 0.0f, 1.0f));
    const float up = 0.5f + (direction.y < 0.0f ? -0.5f : 0.5f) * sqrt(abs(direction.y) / (1.0f + level));
    const vec2 size = vec2(float(sky_columns), float(sky_rows));
    return vec3(look_up(air, (0.5f + vec2(across, up) * (size - 1.0f)) / size));
}

/// The sky that lights things, without the sun. Its clouds are spread evenly, and it has no stars.
inline vec3 sky_light(TableRef air, Sky sky, vec3 direction) {
    const vec4 clouds = sky.overcast * cloud_presence(direction.y);
    return clear_sky(air, sky.heading, direction) * (1.0f - clouds.w) + vec3(clouds);
}

/// A star in each cell of a grid, most of them faint, and the glow of the Milky Way.
inline vec3 starlight(TableRef noise, vec3 direction) {
    if (direction.y <= 0.0f) return vec3(0.0f);
    const float cells = 120.0f;
    const float star_radius = 6e-4f;  // In radians: about a pixel of a usual picture.
    // The stereographic projection keeps a star round.
    const vec2 spot = vec2(direction.x, direction.z) / (1.0f + direction.y);
    const vec2 cell = vec2(floor(spot.x * cells), floor(spot.y * cells));
    const uint bits = mix_bits(uint(int(cell.x + cells) + 512 * int(cell.y + cells)) + 1u);
    const vec2 apart =
        (spot - (cell + 0.2f + 0.6f * random_pair(0u, bits)) / cells) * ((1.0f + direction.y) / star_radius);
    const vec2 kind = random_pair(1u, bits);

    const float latitude = 5.5f * dot(direction, vec3(0.766f, 0.5f, 0.404f));
    const float band = exp(-latitude * latitude);
    const vec4 dust = look_up(noise, 0.6f * spot);
    const float glow =
        band * (0.25f + dust.x * (1.5f - dust.y)) * (1.0f - 0.8f * band * band * band * (1.0f - dust.x));
    const float brightness = (1.0f + 2.0f * band) * 0.0035f * kind.x * kind.x / (1.003f - kind.x);
    const vec3 star = mix(vec3(0.7f, 0.85f, 1.25f), vec3(1.2f, 0.95f, 0.7f), kind.y * kind.y) *
                      (brightness * exp(-min(dot(apart, apart), 50.0f)));
    return (star + vec3(0.011f, 0.0105f, 0.013f) * glow) * smoothstep(0.0f, 0.25f, direction.y);
}

/// The sky that the eye sees from a point of cloud space. `disc` is the sun's radiance in that direction.
inline vec3 sky_in_sight(TableRef air, TableRef noise, Sky sky, vec3 origin, vec3 direction, vec3 disc,
                         float u) {
    vec3 radiance = clear_sky(air, sky.heading, direction) + disc;
    if (sky.stars > 0.0f) radiance += sky.stars * starlight(noise, direction);
    if (sky.cover == 0.0f) return radiance;
    const vec4 clouds =
        cloud_light(noise, sky.cover, origin, direction, u, sky.sun, sky.irradiance, sky.ambient);
    return radiance * (1.0f - clouds.w) + vec3(clouds);
}

KARST_SHADING_END
#endif
