// The light of the sky and the sun in a direction, the shadows of clouds, and the fog along a ray.
#include "render/shading/fog.h"
#include "render/shading/sky.h"

Sky this_sky() {
    return Sky(frame.sun_direction, frame.sun_heading, frame.sun_irradiance, frame.sky_ambient,
               with_sky_detail ? frame.overcast : vec4(0), with_sky_detail ? frame.cloud_cover : 0.0,
               with_sky_detail ? frame.stars : 0.0);
}

vec3 in_cloud_space(vec3 point) {
    return frame.cloud_origin + frame.cloud_scale * point;
}

/// The sky's radiance, without the sun. Alpha is the density with which the panorama is sampled in that
/// direction.
vec4 sky_towards(vec3 direction) {
    if (has_panorama()) {
        const float across = direction.x == 0.0 && direction.z == 0.0 ? 0.0 : atan(direction.x, direction.z);
        const float down = atan(length(direction.xz), direction.y);
        return textureLod(panorama, vec2(frame.panorama_turn - across / (2.0 * pi), down / pi), 0.0);
    }
    return vec4(sky_light(air_table, this_sky(), direction), 0);
}

vec3 sun_towards(vec3 direction) {
    const vec3 chord = direction - frame.sun_direction;
    return dot(chord, chord) > 2.0 * frame.sun_depth ? vec3(0) : frame.sun_radiance;
}

/// The radiance of a white surface that faces the sun.
vec3 full_sunlight() {
    return frame.sun_radiance * (2.0 * frame.sun_depth);
}

/// The share of that which the clouds let through to a point.
float cloud_shade_at(vec3 point) {
    if (!with_sky_detail || frame.cloud_cover == 0.0) return 1.0;
    return cloud_shade(noise_table, frame.cloud_cover, in_cloud_space(point), frame.sun_direction);
}

bool has_fog() {
    return with_fog && frame.fog_distance > 0.0;
}

/// Of a ray whose origin is `travelled` from the eye.
FogSpan fog_span(vec3 origin, vec3 direction, float travelled, float distance) {
    return FogSpan(frame.fog_distance, frame.fog_falloff, origin.y - frame.fog_height, direction.y,
                   max(frame.fog_start - travelled, 0.0), distance);
}

/// The optical depth along such a ray.
float fog_before(vec3 origin, vec3 direction, float travelled, float distance) {
    return has_fog() ? fog_depth(fog_span(origin, direction, travelled, distance)) : 0.0;
}

vec3 kept_by_fog(float depth) {
    return with_fog ? fog_kept(depth, frame.fog_blueness) : vec3(1);
}

/// The sunlight that fog scatters back along a ray, under the mean shade of the clouds.
vec3 sunlight_in_fog(vec3 direction) {
    return frame.sun_irradiance *
           (fog_phase(dot(direction, frame.sun_direction)) * mean_cloud_shade(this_sky().cover));
}

vec3 skylight_in_fog(vec3 direction) {
    return fog_skylight(sky_towards(fog_lookup(direction)).rgb, sunlight_in_fog(direction));
}

/// The radiance of fog that nothing shades.
vec3 fog_color(vec3 direction) {
    return skylight_in_fog(direction) + sunlight_in_fog(direction);
}

/// The sky and the sun's `disc` as the camera sees them, with no fog. `u` is a random number.
vec3 sky_beyond_fog(vec3 origin, vec3 direction, vec3 disc, float u) {
    if (has_panorama()) return sky_towards(direction).rgb + disc;
    return sky_in_sight(air_table, noise_table, this_sky(), in_cloud_space(origin), direction, disc, u);
}

/// Puts that behind fog that nothing shades.
vec3 behind_fog(vec3 beyond, vec3 origin, vec3 direction, float travelled) {
    if (!has_fog()) return beyond;
    return veiled_sky(beyond, sky_towards(fog_lookup(direction)).rgb, sunlight_in_fog(direction),
                      fog_span(origin, direction, travelled, fog_to_sky), frame.fog_blueness);
}
