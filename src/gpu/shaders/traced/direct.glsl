// Direct light, by shadow rays to the sun, the panorama and glowing voxels. For the last, it walks down the
// light tree to choose a box by its likely light, aims a ray through that box, and counts the emitter that it
// hits there.
#include "gpu/shaders/traced/paths.glsl"

const int sun_source = 0, lamp_source = 1, panorama_source = 2;

/// A direction in which a surface looks for a source of light.
struct Aim {
    vec3 direction;
    float distance;
    vec3 weight;  ///< What the surface sends back for each unit that the shadow ray finds. It may be zero.
    int lamp;     ///< A leaf of the light tree, or -1 for the sky.
};

struct Shadow {
    vec3 light;     ///< The aim's weight, times a lamp's radiance or the share of the sky's that arrives.
    float blocker;  ///< The distance to what stopped the ray, or 0.
    bool moved;
    bool deferred;  ///< It met glass, in a pass that leaves glass to the queue.
};

const Shadow no_light = Shadow(vec3(0), 0.0, false, false);

/// Whether a voxel is in the box of a leaf of the light tree. See "gpu/scene/lamp_tree.h".
bool is_in_lamp(int lamp, ivec3 voxel, int model) {
    const ivec4 low = texelFetch(lamps, lamp * node_texels + 2);
    const ivec3 high = texelFetch(lamps, lamp * node_texels + 3).xyz;
    return all(bvec3(model == low.w, all(greaterThanEqual(voxel, low.xyz)), all(lessThan(voxel, high))));
}

/// A shadow ray crosses glass tinted but unbent.
Shadow cast_shadow(vec3 origin, int medium, int model, Aim aim) {
    Shadow shadow = no_light;
    Ray ray = Ray(origin, aim.direction, medium, model);
    vec3 passed = aim.weight;
    for (int crossings = 0; largest(passed) > 0.0 && crossings < max_crossings; ++crossings) {
        const Hit hit = trace(frame.light_tree, ray, aim.distance - shadow.blocker, frame.light_steps);
        if (hit.material == missed) {
            shadow.blocker = 0.0;
            if (aim.lamp < 0) shadow.light = passed;
            break;
        }
        const Optics from = optics_of(ray.medium, ray.model);
        const Optics into = optics_of(hit.material, hit.model);
        const Contact contact = contact_of(frame.light_tree, ray, hit);
        shadow.blocker += hit.distance;
        shadow.moved = shadow.moved || has_moved(hit);
        shadow.deferred = defers_glass && into.translucent;
        if (with_glass && ray.medium != 0) passed *= exp(-(from.absorption + from.cloudiness) * hit.distance);
        if (aim.lamp >= 0 && among_lamps(hit) && hit.face != no_face &&
            is_in_lamp(aim.lamp, contact.voxel, hit.model))
            shadow.light += passed * into.emission;
        if (!with_glass) break;
        passed *= hit.material == blocked ? 0.0 : into.transmission;
        if (is_on_face(hit)) {
            passed *= exp(-into.absorption);
            ray.origin = contact.beyond;
            continue;
        }
        if (hit.face != no_face) {
            passed *= unbent_crossing(abs(dot(ray.direction, contact.normal)), into.ior / from.ior);
            ray.origin = contact.beyond;
        }
        enter(ray, hit);
    }
    return shadow;
}

Shadow cast_shadow(Surface surface, Aim aim) {
    return cast_shadow(surface.point, surface.medium, surface.model, aim);
}

// The next three leave the surface's response out of the weight, for `aim_at` to put in.

/// Its weight is a share of `full_sunlight`.
Aim aim_at_sun(vec2 u) {
    return Aim(frame_of(frame.sun_direction) * cap_direction(u, frame.sun_depth), no_limit,
               vec3(frame.sun_radiance == vec3(0) ? 0.0 : pi), -1);
}

/// `density` is that with which the panorama is sampled in that direction.
Aim aim_at_panorama(float u, out float density) {
    const vec4 chosen = sky_samples[int(u * float(sky_sample_count))];
    const vec4 sky = sky_towards(chosen.xyz);
    density = sky.a;
    return Aim(chosen.xyz, no_limit, chosen.w > 0.0 ? sky.rgb / chosen.w : vec3(0), -1);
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

Aim aim_at_lamps(Surface surface, vec2 choice, vec2 u) {
    float chance;
    const LampNode node = choose_lamp(surface, choice.x, chance);
    const vec4 target = point_beyond(node.low, node.high, choice.y, u);
    const bool found = chance > 0.0 && node.importance > 0.0 && target.w > 0.0;
    return Aim(normalize(target.xyz), length(target.xyz) + 0.01, vec3(found ? target.w / chance : 0.0),
               node.index);
}

bool shines(int source) {
    return source == sun_source || (source == lamp_source ? has_lamps() : has_panorama());
}

/// A shadow ray to a source that `shines`. For a panorama it stands for the part that paths do not count.
/// Callers loop over the sources, so that the walk stands in their code once.
Aim aim_at(int source, Surface surface, const bool evenly, const int user) {
    const vec2 u = evenly ? draw_evenly() : draw();
    float sky_density = 0.0;
    Aim aim = aim_at_sun(u);
    if (source == sun_source) aim.weight *= cloud_shade_at(surface.point);
    if (with_lamps && source == lamp_source) aim = aim_at_lamps(surface, u, evenly ? draw_evenly() : draw());
    if (with_panorama && source == panorama_source) aim = aim_at_panorama(u.x, sky_density);
    const BsdfValue response = evaluate_bsdf(surface, aim.direction);
    aim.weight = response.density > 0.0 && aim.weight != vec3(0) ? aim.weight * response.value : vec3(0);
    if (with_panorama && source == panorama_source)
        aim.weight *= 1.0 - mis_weight(max(response.density, 1e-20), sky_density);
    // A surface that saw nothing but this lamp would have 1. Far more is rare, and would show as a spark.
    if (source == lamp_source && user != for_reference) aim.weight = min(aim.weight, 4.0);
    return aim;
}
