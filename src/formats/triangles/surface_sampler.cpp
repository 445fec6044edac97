// Samples a material's textures, and converts what they give to Karst's model of a surface: a share that is
// glass, a share of the rest that is metal, and a glow.
#include "formats/triangles/surface_sampler.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace karst::triangles {
namespace {

struct LinearSurface {
    glm::vec3 color;
    Finish finish;
};

/// From 0 to 1, even for a NaN.
float saturated(float value) {
    return value > 0 ? std::min(value, 1.0f) : 0;
}

glm::vec3 linear_of_texel(glm::u8vec4 pixel) {
    return to_linear({pixel.r, pixel.g, pixel.b});
}

template <class Value>
Value between_corners(Value a, Value b, Value c, glm::vec2 weights) {
    return a + (b - a) * weights.x + (c - a) * weights.y;
}

/// Finds the metal whose diffuse and specular reflectances are nearest to those given. The method is that of
/// the converter that Khronos publishes with KHR_materials_pbrSpecularGlossiness.
void convert_specular(glm::vec3 specular, float glossiness, LinearSurface& surface) {
    constexpr float dielectric = 0.04f;  // What a surface that is not metal reflects.
    const auto brightness = [](glm::vec3 c) { return std::sqrt(glm::dot(c * c, {0.299f, 0.587f, 0.114f})); };
    const glm::vec3 diffuse = surface.color * std::min((1 - brightest(specular)) / (1 - dielectric), 1.0f);
    surface.finish.rough = 1 - glossiness;
    const float excess = brightness(specular) - dielectric;
    if (excess < 1e-4f) return;
    // The positive root of dielectric * m^2 + linear * m = excess.
    const float linear = brightness(diffuse) + excess - dielectric;
    const float metal =
        saturated((std::sqrt(linear * linear + 4 * dielectric * excess) - linear) / (2 * dielectric));
    const glm::vec3 as_dielectric = diffuse / std::max(1 - metal, 1e-4f);
    const glm::vec3 as_metal = (specular - dielectric * (1 - metal)) / std::max(metal, 1e-4f);
    surface.color = glm::clamp(glm::mix(as_dielectric, as_metal, metal * metal), 0.0f, 1.0f);
    surface.finish.metal = metal;
}

/// In glTF the glass is a share of what is not metal. In Karst the metal is a share of what is not glass.
void put_glass_first(Finish& finish) {
    finish.glass *= 1 - finish.metal;
    if (finish.glass < 1) finish.metal = saturated(finish.metal / (1 - finish.glass));
}

/// A voxel glows in its own colour, so it takes that of the light unless the two are alike.
void add_light(glm::vec3 emission, LinearSurface& surface) {
    constexpr float dim = 0.05f;
    constexpr float alike = 0.98f;
    if (brightest(emission) < dim) return;
    if (glm::dot(emission, surface.color) <= alike * glm::length(emission) * glm::length(surface.color) ||
        brightest(surface.color) < dim / 10)
        surface.color = glm::min(surface.color + emission / std::max(brightest(emission), 1.0f), 1.0f);
    surface.finish.emit = brightest(emission) / brightest(to_linear(to_srgb8(surface.color)));
}

/// Steps from 0 to 1, or for `octave`, to each doubling.
struct FinishSteps {
    float metal, glass, rough, ior, octave;
};

FinishSteps steps_for(const MeshMaterial& material, FinishRounding rounding) {
    const bool varies = material.metal_map.picture || material.glass_map.picture || material.specular ||
                        material.blends || brightest(material.emission) > 0;
    if (rounding == FinishRounding::coarse) return {1, 5, 4, 4, 0.5f};
    if (rounding == FinishRounding::all || (rounding == FinishRounding::varying && varies))
        return {4, 20, 10, 100, 2};
    return {1000, 1000, 1000, 1000, 0};
}

/// Values that have no effect become the defaults, so that they make no finishes of their own.
Finish rounded_finish(Finish finish, const FinishSteps& steps) {
    const auto step = [](float value, float count) { return std::round(value * count) / count; };
    const auto log_step = [&](float value) {
        return value > 0 && steps.octave > 0 ? std::exp2(step(std::log2(value), steps.octave)) : value;
    };
    finish.metal = step(finish.metal, steps.metal);
    finish.glass = step(finish.glass, steps.glass);
    finish.rough = finish.metal > 0 || finish.glass > 0 ? step(finish.rough, steps.rough) : 0;
    finish.ior = finish.glass > 0 ? step(finish.ior, steps.ior) : Finish().ior;
    finish.tint_depth = finish.glass > 0 ? log_step(finish.tint_depth) : Finish().tint_depth;
    finish.emit = log_step(finish.emit);
    return finish;
}

}  // namespace

SurfaceSampler::SurfaceSampler(const TriangleMesh& mesh) : mesh_(mesh) {
    std::set<const BytePicture*> seen{nullptr};
    for (const MeshMaterial& material : mesh.materials) {
        const BytePicture* const mask = material.mask.picture.get();
        if (seen.insert(mask).second &&
            std::ranges::any_of(mask->pixels, [](glm::u8vec4 p) { return p.a < 255; }))
            masks_with_alpha_.insert(mask);
    }
}

glm::u8vec4 SurfaceSampler::texel(const Texture& texture, const Triangle& triangle, glm::vec2 weights) const {
    if (!texture.picture) return glm::u8vec4(255);
    const auto uv_of = [&](const Corner& corner) {
        return texture.uv_set == 0 ? corner.uv : mesh_.more_uvs[corner.more_uvs + texture.uv_set - 1];
    };
    const auto& [a, b, c] = triangle.corners;
    return texture.at(between_corners(uv_of(a), uv_of(b), uv_of(c), weights));
}

/// The mean of a few places, since a voxel may cover many pixels.
SurfaceSampler::Coverage SurfaceSampler::coverage_of(const MeshMaterial& material, const Triangle& triangle,
                                                     const ClippedPolygon& piece, glm::dvec2 middle) const {
    if (!material.color_map.picture) return {};
    const bool has_alpha = material.cutoff > 0 || material.blends;
    glm::vec3 colors(0);
    float alphas = 0;
    float squares = 0;
    for (const ClippedPolygon::Point& point : piece.points()) {
        const glm::u8vec4 pixel = texel(material.color_map, triangle, (middle + point.weights) / 2.0);
        const float alpha = has_alpha ? static_cast<float>(pixel.a) / 255 : 1;
        colors += linear_of_texel(pixel) * alpha;
        alphas += alpha;
        squares += alpha * alpha;
    }
    if (alphas == 0) return {glm::vec3(0), 0, 0};
    // Lossy pictures leave what is meant to be solid a little clear.
    const float solid = squares / alphas;
    return {colors / alphas, alphas / static_cast<float>(piece.points().size()), solid > 0.975f ? 1 : solid};
}

bool SurfaceSampler::is_masked(const MeshMaterial& material, const Triangle& triangle,
                               glm::vec2 weights) const {
    // The colour map's own alpha is tested against the cutoff, and its colours are no mask.
    if (material.mask.picture == material.color_map.picture) return false;
    const glm::u8vec4 pixel = texel(material.mask, triangle, weights);
    return (masks_with_alpha_.contains(material.mask.picture.get()) ? pixel.a : pixel.g) < 128;
}

std::optional<SurfaceSample> SurfaceSampler::sample(const Triangle& triangle, const ClippedPolygon& piece,
                                                    FinishRounding rounding) const {
    const MeshMaterial& material = mesh_.materials[triangle.material];
    glm::dvec2 middle(0);
    for (const ClippedPolygon::Point& point : piece.points())
        middle += point.weights / static_cast<double>(piece.points().size());
    const auto& [a, b, c] = triangle.corners;
    const Coverage coverage = coverage_of(material, triangle, piece, middle);
    const float alpha = material.color.a * saturated(between_corners(a.alpha, b.alpha, c.alpha, middle));
    if (alpha * coverage.mean_alpha < material.cutoff || is_masked(material, triangle, middle))
        return std::nullopt;

    const glm::vec3 color =
        coverage.color * glm::vec3(material.color) * between_corners(a.color, b.color, c.color, middle);
    LinearSurface made{{saturated(color.r), saturated(color.g), saturated(color.b)}, material.finish};
    const glm::vec4 metal = glm::vec4(texel(material.metal_map, triangle, middle)) / 255.0f;
    made.finish.metal *= metal.b;
    made.finish.rough *= metal.g;
    made.finish.glass *= static_cast<float>(texel(material.glass_map, triangle, middle).r) / 255;
    if (material.specular) {
        const glm::u8vec4 pixel = texel(material.specular_map, triangle, middle);
        convert_specular(glm::vec3(*material.specular) * linear_of_texel(pixel),
                         material.specular->a * static_cast<float>(pixel.a) / 255, made);
    }
    if (material.metal_hides_glass) put_glass_first(made.finish);
    made.color *= glm::mix(glm::vec3(1), material.absorption.color, made.finish.glass);
    if (material.blends) made.finish.glass = 1 - alpha * coverage.solid_alpha * (1 - made.finish.glass);

    const glm::vec3 emission =
        material.emission * linear_of_texel(texel(material.emission_map, triangle, middle));
    if (material.keeps_color && rounding == FinishRounding::none) {
        made.finish.glow = emission;
    } else {
        add_light(emission, made);
    }
    return SurfaceSample{to_srgb8(made.color), rounded_finish(made.finish, steps_for(material, rounding))};
}

}  // namespace karst::triangles
