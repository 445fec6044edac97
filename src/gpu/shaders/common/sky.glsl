// The light of the sky and the sun in a direction, and the fog along a ray.
#include "render/shading/atmosphere.h"

/// The sky's radiance, without the sun. Alpha is the density with which the panorama is sampled in that
/// direction.
vec4 sky_towards(vec3 direction) {
    if (has_panorama()) {
        const float across = direction.x == 0.0 && direction.z == 0.0 ? 0.0 : atan(direction.x, direction.z);
        const float down = atan(length(direction.xz), direction.y);
        return textureLod(panorama, vec2(frame.panorama_turn - across / (2.0 * pi), down / pi), 0.0);
    }
    const Daylight sky = Daylight(frame.sun_direction, frame.zenith, frame.horizon, frame.land, frame.glow);
    return vec4(daylight_radiance(sky, direction), 0);
}

vec3 sun_towards(vec3 direction) {
    const vec3 chord = direction - frame.sun_direction;
    return dot(chord, chord) > 2.0 * frame.sun_depth ? vec3(0) : frame.sun_radiance;
}

/// The radiance of a white surface that faces the sun.
vec3 full_sunlight() {
    return frame.sun_radiance * (2.0 * frame.sun_depth);
}

vec3 fog_color(vec3 direction) {
    return sky_towards(fog_lookup(direction)).rgb;
}

/// The optical depth along a ray whose origin is `travelled` from the eye.
float fog_before(vec3 origin, vec3 direction, float travelled, float distance) {
    if (!with_fog || frame.fog_distance == 0.0) return 0.0;
    return fog_depth(frame.fog_distance, frame.fog_falloff, origin.y - frame.fog_height, direction.y,
                     max(frame.fog_start - travelled, 0.0), distance);
}

/// A distance along such a ray at which to look up for the sky.
float fog_probe_distance(float depth, float travelled, float distance, float u) {
    return mix(min(max(frame.fog_start - travelled, 0.0), distance), distance, 0.999 * fog_probe(depth, u));
}

/// The sky and the sun as the camera sees them.
vec3 sky_in_view(vec3 origin, vec3 direction, float travelled) {
    const vec3 beyond = sky_towards(direction).rgb + sun_towards(direction);
    if (!with_fog || frame.fog_falloff == 0.0) return beyond;
    return mix(fog_color(direction), beyond, exp(-fog_before(origin, direction, travelled, fog_to_sky)));
}
