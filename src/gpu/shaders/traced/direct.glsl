// Direct light, by shadow rays to the sun, the panorama and glowing voxels. For the last, it walks down the
// light tree to choose a box by its likely light, aims a ray through that box, and counts the emitter that it
// hits there.
#include "gpu/shaders/traced/paths.glsl"

/// A box of voxels, of the world or of a model. See "gpu/scene/lamp_tree.h".
struct Lamp {
    ivec3 low, high;
    int model;
};

const Lamp no_lamp = Lamp(ivec3(0), ivec3(0), -1);

struct Shadow {
    vec3 light;     ///< A lamp's radiance, or the share of the sky's that arrives.
    float blocker;  ///< The distance to what stopped the ray, or 0.
    bool moved;
};

/// A shadow ray crosses glass tinted but unbent.
Shadow cast_shadow(Ray ray, float limit, const bool to_lamp, Lamp lamp) {
    Shadow shadow = Shadow(vec3(0), 0.0, false);
    vec3 passed = vec3(1);
    int crossings = 0;
    do {
        const Hit hit = trace(frame.light_tree, ray, limit - shadow.blocker, frame.light_steps);
        if (hit.material == missed) return Shadow(to_lamp ? shadow.light : passed, 0.0, shadow.moved);
        const Optics from = optics_of(ray.medium, ray.model);
        const Optics into = optics_of(hit.material, hit.model);
        const Contact contact = contact_of(frame.light_tree, ray, hit);
        shadow.blocker += hit.distance;
        shadow.moved = shadow.moved || has_moved(hit);
        if (with_glass && ray.medium != 0) passed *= exp(-(from.absorption + from.cloudiness) * hit.distance);
        const bool in_lamp = hit.model == lamp.model && all(greaterThanEqual(contact.voxel, lamp.low)) &&
                             all(lessThan(contact.voxel, lamp.high));
        if (to_lamp && in_lamp && among_lamps(hit) && hit.face != no_face)
            shadow.light += passed * into.emission;
        if (!with_glass) break;
        passed *= hit.material == blocked ? 0.0 : into.transmission;
        if (hit.face != no_face) {
            passed *= unbent_crossing(-dot(ray.direction, contact.normal), into.ior / from.ior);
            ray.origin = contact.beyond;
        }
        enter(ray, hit);
    } while (largest(passed) > 1e-4 && ++crossings < max_crossings);
    return shadow;
}

Ray ray_from(Surface surface, vec3 direction) {
    return Ray(surface.point, direction, surface.medium, surface.model);
}

/// What a surface sends back of the sun, as a share of `full_sunlight`.
Shadow sun_on(Surface surface, vec2 u) {
    const vec3 direction = frame_of(frame.sun_direction) * cap_direction(u, frame.sun_depth);
    const vec3 share = pi * evaluate_bsdf(surface, direction).value;
    if (share == vec3(0) || frame.sun_radiance == vec3(0)) return Shadow(vec3(0), 0.0, false);
    Shadow shadow = cast_shadow(ray_from(surface, direction), no_limit, false, no_lamp);
    shadow.light *= share;
    return shadow;
}

/// What a surface sends back of the part of a panorama that paths do not count.
vec3 panorama_on(Surface surface) {
    const vec4 chosen = sky_samples[int(draw().x * float(sky_sample_count))];
    const BsdfValue response = evaluate_bsdf(surface, chosen.xyz);
    if (chosen.w <= 0.0 || response.density == 0.0) return vec3(0);
    const vec4 sky = sky_towards(chosen.xyz);
    return response.value * sky.rgb * ((1.0 - mis_weight(response.density, sky.a)) / chosen.w) *
           cast_shadow(ray_from(surface, chosen.xyz), no_limit, false, no_lamp).light;
}

struct LampNode {
    int index;
    vec3 low, high;  ///< From the surface.
    int below;
    float importance;
};

LampNode lamp_node(int index, Surface surface) {
    const vec4 low = intBitsToFloat(texelFetch(lamps, index * node_texels));
    const ivec4 high = texelFetch(lamps, index * node_texels + 1);
    LampNode node =
        LampNode(index, low.xyz - surface.point, intBitsToFloat(high.xyz) - surface.point, high.w, 0.0);
    const vec3 middle = 0.5 * (node.high + node.low);
    const vec3 reach = 0.5 * (node.high - node.low);
    const float squared = dot(middle, middle) + 0.3 * dot(reach, reach);
    const float above = dot(surface.normal, middle) + dot(abs(surface.normal), reach);
    const float cosine = surface.normal == vec3(0) ? 1.0 : clamp(above * inversesqrt(squared), 0.0, 1.0);
    node.importance = low.w * cosine / squared;
    return node;
}

/// Whether `u` falls in the first `share` of its range. It is then stretched, to be used again.
bool choose(inout float u, float share) {
    const bool first = u < share;
    u = min(first ? u / share : (u - share) / (1.0 - share), 0.9999999);
    return first;
}

/// Picks a direction through a box, as a point on one of its far faces. Every ray through the box leaves by
/// exactly one of those, even from inside. The result's w is 1 over the density of that direction.
vec4 point_beyond(vec3 low, vec3 high, float choice, vec2 u) {
    const vec3 size = high - low;
    const vec3 areas = size.yzx * size.zxy;
    const vec3 middle = 0.5 * (low + high);
    const vec3 aside = middle.yzx * middle.yzx + middle.zxy * middle.zxy + 0.3 * areas;
    // Roughly their solid angles.
    const vec3 low_faces = areas * max(-low, 0.0) * pow(aside + low * low, vec3(-1.5));
    const vec3 high_faces = areas * max(high, 0.0) * pow(aside + high * high, vec3(-1.5));
    const float total = dot(low_faces + high_faces, vec3(1));
    const bool is_low = choose(choice, dot(low_faces, vec3(1)) / total);
    const vec3 faces = is_low ? low_faces : high_faces;
    choice *= dot(faces, vec3(1));
    const vec3 axis = choice < faces.x             ? vec3(1, 0, 0)
                      : choice < faces.x + faces.y ? vec3(0, 1, 0)
                                                   : vec3(0, 0, 1);
    const vec3 point = low + size * (axis * (is_low ? 0.0 : 1.0) + axis.yzx * u.x + axis.zxy * u.y);
    const float distance = length(point);
    const float solid_angle = dot(axis, areas) * abs(dot(axis, point)) / (distance * distance * distance);
    return vec4(point, dot(axis, faces) > 0.0 ? solid_angle * total / dot(axis, faces) : 0.0);
}

/// A leaf, by its likely light. Nodes around the surface say little about that, so they are all opened, and
/// the choice is among the rest (Conty Estevez and Kulla's adaptive splitting, with a reservoir).
LampNode choose_lamp(Surface surface, float u, out float chance) {
    const int most_opened = 192;
    LampNode node = LampNode(0, vec3(0), vec3(1), 0, 0.0);
    float total = 0.0;
    for (int index = 0, visited = 0; index < 2 * frame.lamp_count - 1; ++visited) {
        const LampNode next = lamp_node(index, surface);
        const bool near = largest(max(next.low, -next.high)) < 0.2 * largest(next.high - next.low);
        const bool opens = near && next.below > 0 && next.importance > 0.0 && visited < most_opened;
        const float weight = opens ? 0.0 : next.importance;
        total += weight;
        if (choose(u, weight / max(total, 1e-30))) node = next;
        index += opens ? 1 : next.below + 1;
    }
    chance = node.importance / max(total, 1e-30);
    while (node.below > 0 && chance > 0.0) {
        const LampNode first = lamp_node(node.index + 1, surface);
        const LampNode second = lamp_node(first.index + first.below + 1, surface);
        const float share = first.importance / max(first.importance + second.importance, 1e-30);
        const bool takes_first = choose(u, share);
        chance *= takes_first ? share : 1.0 - share;
        node = takes_first ? first : second;
    }
    return node;
}

/// What a surface sends back of the emitters, from one shadow ray.
Shadow lamps_on(Surface surface, vec2 choice, vec2 u, const int user) {
    float chance;
    const LampNode node = choose_lamp(surface, choice.x, chance);
    const vec4 target = point_beyond(node.low, node.high, choice.y, u);
    const vec3 direction = normalize(target.xyz);
    vec3 weight = evaluate_bsdf(surface, direction).value * (target.w / chance);
    // A surface that saw nothing but this lamp would have 1. Far more is rare, and would show as a spark.
    if (user != for_reference) weight = min(weight, 4.0);
    if (!(chance > 0.0 && node.importance > 0.0 && largest(weight) > 0.0)) return Shadow(vec3(0), 0.0, false);
    const ivec4 low = texelFetch(lamps, node.index * node_texels + 2);
    const Lamp lamp = Lamp(low.xyz, texelFetch(lamps, node.index * node_texels + 3).xyz, low.w);
    Shadow shadow = cast_shadow(ray_from(surface, direction), length(target.xyz) + 0.01, true, lamp);
    shadow.light *= weight;
    return shadow;
}
