// Deferred lighting for meshes: the sun through the shadow map, and the sky and lamps from the flood light of
// the vertices. Layers of glass are composited from front to back. Between them, `emission` holds the light
// so far; `through` holds the transmittance, and the level of sky light where the view entered a medium; and
// `medium` holds that medium's absorption and the layer's distance.
#include "gpu/shaders/rays/rays.glsl"
#include "gpu/shaders/common/sampler.glsl"
#include "gpu/shaders/common/lens.glsl"
#include "gpu/shaders/common/eye_ray.glsl"
#include "gpu/shaders/common/optics.glsl"
#include "gpu/shaders/common/surface_point.glsl"
#include "gpu/shaders/common/screen.glsl"
#include "gpu/shaders/common/sky.glsl"
#include "gpu/shaders/raster/common.glsl"
#include "mesh/shading/flood.h"
#include "render/shading/sampling.h"
#include "render/shading/surface.h"

layout(binding = solid_attributes_slot, rgba32ui) uniform uimage2D solid_attributes;
layout(binding = solid_distances_slot, rgba32ui) uniform uimage2D solid_distances;
layout(binding = through_slot, rgba16f) uniform image2D through;
layout(binding = medium_slot, rgba32f) uniform image2D medium;
layout(binding = ambient_slot, rgba32f) uniform image2D ambient;
layout(binding = shadows_slot) uniform sampler2D shadows;

Fragment fragment_in(uvec4 attributes, uvec4 position) {
    const vec4 color = unpackUnorm4x8(attributes.x);
    return Fragment(uintBitsToFloat(position.x), color.rgb * color.rgb,
                    normalize(unpack_direction(attributes.y)), unpackUnorm4x8(attributes.z), color.a,
                    int(attributes.w & 0xFFFFu), int(position.y), int(attributes.w >> 16 & 255u),
                    attributes.w >> 24 != 0);
}

/// The brightness of flood light, whose levels are given over 15: from 0 at level 0 to 1 at level 15.
vec3 flood_share(vec3 levels) {
    const float floor_share = pow(shown_decay, 15.0);
    return max(pow(vec3(shown_decay), 15.0 - 15.0 * levels) - floor_share, 0.0) / (1.0 - floor_share) *
           step(1e-3, levels);
}

float sky_share(float level) {
    return flood_share(vec3(level)).x;
}

/// The share of the sun that the voxels let through to a fragment. Beyond the shadow map, the sky light
/// tells.
float unshadowed(vec3 point, Fragment f) {
    int index = 0;
    vec3 p = vec3(0);
    [[unroll]] for (int i = cascade_count - 1; i >= 0; --i) {
        const vec3 here = in_cascade(i, point);
        const bool holds =
            cascades[i].w > 0.0 && max(abs(here.x), abs(here.y)) < 0.96 && abs(here.z - 0.5) < 0.48;
        index = holds ? i + 1 : index;
    }
    if (index-- == 0) return smoothstep(0.8, 1.0, f.light.x);
    const float side = float(textureSize(shadows, 0).x / cascades_across);
    const float texel = 2.0 * cascades[index].w / side;
    // A smooth surface's normal is not that of its triangles, which would shade each other at dusk.
    const float bend = largest(abs(f.normal)) < 0.999 && f.model == 0 ? 0.3 * float(1 << f.level) : 0.0;
    p = in_cascade(index, point + f.normal * (2.0 * texel + bend) + frame.sun_direction * (0.5 * texel));
    const vec2 middle =
        (vec2(index % cascades_across, index / cascades_across) + 0.5 + vec2(0.5, -0.5) * p.xy) * side;
    const vec2 u = draw_evenly();
    vec2 spoke = on_circle(u.x);
    float lit = 0.0;
    [[unroll]] for (int i = 0; i < 4; ++i) {
        lit += texelFetch(shadows, ivec2(middle + spoke * (1.3 * sqrt((float(i) + u.y) / 4.0))), 0).x <= p.z
                   ? 0.25
                   : 0.0;
        spoke = vec2(-spoke.y, spoke.x);
    }
    return lit;
}

float sunlit(vec3 point, Fragment f) {
    return unshadowed(point, f) * cloud_shade_at(point);
}

/// What a white, matt surface gives back of all but the sun's direct light.
vec3 flood_light(Fragment f) {
    const float shade = direction_shade(f.normal.x, f.normal.y, f.normal.z);
    // The ground throws some of the sun onto what does not face upwards.
    const vec3 thrown = 0.07 * (1.3 - f.normal.y) * max(frame.sun_direction.y, 0.0) * full_sunlight() *
                        mean_cloud_shade(this_sky().cover);
    const vec3 sky = (shade * imageLoad(ambient, ivec2(0)).rgb + thrown) * sky_share(f.light.x);
    // The side of a block of the brightest kind fills about a seventh of the view of a wall beside it.
    const vec3 lamps = 0.14 * brightest_lamp * shade * flood_share(f.light.yzw);
    return f.open * (frame.bounce_gain * sky + frame.lamp_gain * lamps);
}

/// The sun's glint on a surface that reflects all light, and is at least a little rough.
vec3 glint(vec3 normal, vec3 view, float roughness) {
    const vec3 x =
        normalize(abs(normal.y) < 0.9 ? vec3(-normal.z, 0, normal.x) : vec3(0, normal.z, -normal.y));
    const mat3 axes = mat3(x, cross(normal, x), normal);
    if (dot(normal, frame.sun_direction) <= 0.0 || dot(normal, view) <= 0.0) return vec3(0);
    return pi * full_sunlight() *
           evaluate_metal(vec3(1), ggx_alpha(max(roughness, 0.15)), view * axes, frame.sun_direction * axes)
               .value;
}

/// What a fragment that is not clear sends to the eye. `open` is the occlusion from the screen.
vec3 radiance_of(Fragment f, Optics optics, vec3 point, vec3 view, float open, float sun) {
    const vec3 flood = open * flood_light(f);
    vec3 light =
        flood + frame.sun_gain * sun * max(dot(f.normal, frame.sun_direction), 0.0) * full_sunlight();
    if (with_metal && optics.metallic > 0.0) {
        const vec3 sky = sky_towards(reflect(-view, f.normal)).rgb * (sky_share(f.light.x) * f.open);
        const vec3 mirrored =
            mix(sky, flood, max(optics.roughness, 0.3)) + sun * glint(f.normal, view, optics.roughness);
        light = mix(light, frame.mirror_gain * mirrored, optics.metallic);
    }
    return f.color * light;
}

/// The share of the fog along a ray that the voxels leave in the sun.
float sunlit_fog(vec3 origin, vec3 direction, FogSpan span, float depth) {
    const int probes = 4;
    const Fragment air = Fragment(0.0, vec3(0), vec3(0, 1, 0), vec4(1), 1.0, 0, 0, 0, false);
    const float u = draw_evenly().x;
    float sum = 0.0;
    [[dont_unroll]] for (int i = 0; i < probes; ++i)
        sum += unshadowed(origin + direction * fog_probe(span, depth, (float(i) + u) / float(probes)), air);
    return sum / float(probes);
}

/// The light that has gathered on the way to a layer, and the share of that layer's that arrives.
struct Transport {
    vec3 light, through;
};

/// From the last layer on to a fragment, through what is between them.
Transport transport_to(ivec2 pixel, Ray eye, float distance, float sky_level, float stretch) {
    Transport transport = Transport(imageLoad(emission, pixel).rgb, imageLoad(through, pixel).rgb);
    const vec4 last = imageLoad(medium, pixel);
    const float length = max(distance - last.a, 0.0);
    if (with_glass) transport.through *= exp(-last.rgb * (length * stretch));
    if (has_fog() && last.rgb == vec3(0) && frame.view == 0) {
        const vec3 origin = eye.origin + last.a * eye.direction;
        const FogSpan span = fog_span(origin, eye.direction, last.a, length);
        const float depth = fog_depth(span);
        const vec3 kept = kept_by_fog(depth);
        const vec3 sun = sunlight_in_fog(eye.direction);
        // Shafts too faint to see are not looked for.
        const bool has_shafts = (1.0 - kept.g) * sun.g > 0.003 * frame.sun_irradiance.g;
        const float sunny = has_shafts ? sunlit_fog(origin, eye.direction, span, depth) : 1.0;
        // Fog shines only where the sky does. From indoors, most of a short way to an open spot is indoors
        // too.
        const float open = max(sky_share(frame.eye_sky),
                               sky_share(sky_level) * mix(0.1, 1.0, smoothstep(100.0, 800.0, distance)));
        transport.light +=
            transport.through * (1.0 - kept) * open * (skylight_in_fog(eye.direction) + sunny * sun);
        transport.through *= kept;
    }
    return transport;
}
