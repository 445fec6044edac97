// Metal and glass. Directions are unit vectors that point away from a surface whose normal is +Z.
// The facets follow Walter et al., "Microfacet models for refraction through rough surfaces" (2007).
#ifndef KARST_RENDER_SHADING_SURFACE_H
#define KARST_RENDER_SHADING_SURFACE_H

#include "render/shading/random.h"
#include "render/shading/sampling.h"

KARST_SHADING_BEGIN

/// Surfaces smoother than this show a sharp picture of others.
const float sharp_roughness = 0.12f;

/// A direction sampled from a BSDF, in which a path goes on.
struct BsdfSample {
    vec3 direction;
    vec3 weight;    ///< Reflectance times cosine over density; zero if the path ends.
    float density;  ///< Zero where lights are not sampled.
};

/// A BSDF evaluated for light from one direction.
struct BsdfValue {
    vec3 value;     ///< Reflectance times cosine.
    float density;  ///< With which the surface itself would choose that direction.
};

/// The width of the GGX distribution of microfacet normals, for a perceptual roughness.
inline float ggx_alpha(float roughness) {
    return max(roughness * roughness, 0.001f);
}

inline float ggx_distribution(vec3 facet, float alpha) {
    const float spread = (facet.x * facet.x + facet.y * facet.y) / alpha + facet.z * facet.z * alpha;
    return 1.0f / (pi * spread * spread);
}

/// Smith's share of facets that are not hidden from a direction.
inline float smith_masking(vec3 v, float alpha) {
    return 2.0f * abs(v.z) / (abs(v.z) + length(vec3(alpha * v.x, alpha * v.y, v.z)));
}

/// After Dupuy and Benyoub, "Sampling visible GGX normals with spherical caps" (2023).
inline vec3 sample_visible_normal(vec3 view, float alpha, vec2 u) {
    const vec3 stretch = vec3(alpha, alpha, 1.0f);
    const vec3 stretched = normalize(view * stretch);
    const vec3 facet = (cap_direction(u, 1.0f + stretched.z) + stretched) * stretch;
    return normalize(vec3(facet.x, facet.y, max(facet.z, 1e-9f)));
}

/// Schlick's approximation.
inline vec3 metal_fresnel(vec3 color, float cosine) {
    const float m = clamp(1.0f - cosine, 0.0f, 1.0f);
    return mix(color, vec3(1.0f), m * m * m * m * m);
}

/// The share of light that goes on from one facet to another. 1 over the rest is a polynomial, fitted to that
/// integral to within 0.6%, in alpha and in the cosine of the view where alpha is 1.
inline float rescattered_share(vec3 view, float alpha) {
    const float x = view.z / length(vec3(alpha * view.x, alpha * view.y, view.z));
    vec4 terms = vec4(-1.5362f, -1.7963f, 9.0304f, -5.5477f);
    terms = terms * x + vec4(2.3600f, 2.9019f, -14.0361f, 8.6096f);
    terms = terms * x + vec4(-1.1927f, -1.4500f, 6.6601f, -3.9667f);
    terms = terms * x + vec4(0.3123f, 0.3060f, -1.0321f, 2.0315f);
    terms = terms * x + vec4(1.0615f, 0.0007f, 0.7726f, -0.2140f);
    const float gain = terms.x + alpha * (terms.y + alpha * (terms.z + alpha * terms.w));
    // The fit's error would show in a mirror, which loses next to nothing.
    return max(1.0f - 1.0f / gain, 0.0f) * min(50.0f * alpha, 1.0f);
}

/// Both directions are above the surface. Light that meets a second facet is tinted twice, and leaves as from
/// a matt surface, so none is lost. That idea is from Kulla and Conty, "Revisiting physically based shading
/// at Imageworks" (2017).
inline BsdfValue evaluate_metal(vec3 color, float alpha, vec3 view, vec3 light) {
    const vec3 facet = normalize(view + light);
    const float once = ggx_distribution(facet, alpha) * smith_masking(view, alpha) *
                       smith_masking(light, alpha) / (4.0f * view.z);
    const float again = rescattered_share(view, alpha) * light.z * (1.0f / pi);
    BsdfValue response;
    response.value = metal_fresnel(color, dot(view, facet)) * once + color * color * again;
    response.density = once + again;
    return response;
}

/// Its weight is never above 1, so that a hollow of metal makes no fireflies.
inline BsdfSample scatter_metal(vec3 color, float alpha, vec3 view, vec2 u) {
    const vec3 facet = sample_visible_normal(view, alpha, u);
    BsdfSample scatter;
    scatter.direction = reflect(-view, facet);
    scatter.weight = metal_fresnel(color, dot(view, facet));
    const uint bits = mix_bits(mix_bits(uint(u.x * 16777216.0f)) + uint(u.y * 16777216.0f));
    if (scatter.direction.z <= 0.0f || unit_float(bits) >= smith_masking(scatter.direction, alpha)) {
        scatter.direction = cosine_direction(random_pair(1u, bits));
        scatter.weight = color * color;
    }
    scatter.density = evaluate_metal(color, alpha, view, scatter.direction).density;
    return scatter;
}

/// The reflected share of unpolarised light. `eta` is the far side's index over the near side's.
inline float glass_fresnel(float cosine, float eta) {
    const float far_squared = 1.0f - (1.0f - cosine * cosine) / (eta * eta);
    if (far_squared <= 0.0f) return 1.0f;
    const float far_cosine = sqrt(far_squared);
    const float across = (cosine - eta * far_cosine) / (cosine + eta * far_cosine);
    const float along = (eta * cosine - far_cosine) / (eta * cosine + far_cosine);
    return 0.5f * (across * across + along * along);
}

/// The share of a ray to a light that enters glass. It goes on unbent, is taken to meet the boundary at the
/// angle that it has in the thinner material, and so is never reflected whole.
inline float unbent_crossing(float cosine, float eta) {
    return eta == 1.0f ? 1.0f : 1.0f - glass_fresnel(cosine, max(eta, 1.0f / eta));
}

/// Reflects or refracts, as `choice` falls, and gives the direction. No light is lost: what a facet would
/// send to the wrong side of the surface is mirrored back, as if by another facet.
inline vec3 scatter_glass(float eta, float roughness, vec3 view, vec2 u, float choice) {
    const vec3 facet =
        roughness > 0.0f ? sample_visible_normal(view, ggx_alpha(roughness), u) : vec3(0.0f, 0.0f, 1.0f);
    const bool reflects = choice < glass_fresnel(max(dot(view, facet), 0.0f), eta);
    const vec3 direction = reflects ? reflect(-view, facet) : refract(-view, facet, 1.0f / eta);
    // At the critical angle, rounding can leave `refract` with no direction.
    const float height = max(abs(direction.z), 1e-4f);
    return normalize(vec3(direction.x, direction.y, reflects ? height : -height));
}

KARST_SHADING_END
#endif
