// Turns the sums of a pixel's samples into means and variances. The samples are summed in two independent
// halves, and the difference between those estimates the noise for the denoiser. The last steps to a picture
// are here too: exposure with a filmic tone curve, and compositing over a background. Colours are
// premultiplied by alpha.
#include "render/film/film.h"

#include <cassert>

#include "karst/render/display.h"
#include "render/shading/prelude.h"
#include "render/shading/tone.h"

namespace karst {
namespace {

using shading::luminance;

float shadow_of(const PixelSums& sums) {
    const float open = luminance(sums.open_ground);
    return open > 0 ? 1 - luminance(sums[FilmLayer::ground]) / open : 0;
}

}  // namespace

void accumulate(PixelSums& total, const PixelSums& part) {
    for (std::size_t i = 0; i < total.light.size(); ++i) total.light[i] += part.light[i];
    total.open_ground += part.open_ground;
    total.backdrop += part.backdrop;
    total.clear += part.clear;
    total.veiled += part.veiled;
    total.albedo += part.albedo;
    total.normal += part.normal;
    total.distance += part.distance;
    total.surfaces += part.surfaces;
}

FilmPixel resolve_pixel(const std::array<PixelSums, 2>& halves, std::array<int, 2> samples,
                        bool transparent) {
    assert(samples[0] > 0);
    PixelSums sums = halves[0];
    accumulate(sums, halves[1]);
    const glm::vec2 counts(samples[0], samples[1]);
    const float count = counts.x + counts.y;
    // One sample says nothing of its noise, which is then taken to be as large as the value.
    const auto variance = [&](float first, float second) {
        const float error = samples[1] > 0 ? (first - second) / 2 : first;
        return error * error;
    };
    const auto noisy = [&](FilmLayer layer) {
        return NoisyValue{{sums[layer] / count, 0},
                          variance(luminance(halves[0][layer]) / counts.x,
                                   luminance(halves[1][layer]) / std::max(counts.y, 1.0f))};
    };
    const glm::vec3 irradiance =
        (sums[FilmLayer::sun] + sums[FilmLayer::rest]) / glm::max(sums.albedo, 1e-3f);
    const auto chosen = [&](int half) {
        const PixelSums& part = halves[half];
        const float behind = transparent ? part.clear : luminance(part.backdrop);
        return (luminance(part[FilmLayer::emission] + part.albedo * irradiance) + behind) /
               std::max(counts[half], 1.0f);
    };
    return {.emission = sums[FilmLayer::emission] / count,
            .backdrop = sums.backdrop / count,
            .sun = noisy(FilmLayer::sun),
            .rest = noisy(FilmLayer::rest),
            .shadow = {{0, 0, 0, shadow_of(sums)}, variance(shadow_of(halves[0]), shadow_of(halves[1]))},
            .veiled = sums.veiled / count,
            .veil_variance = variance(chosen(0), chosen(1)),
            .clear = sums.clear / count,
            .albedo = sums.albedo / count,
            .normal = sums.normal / count,
            .distance = sums.distance / std::max(sums.surfaces, 1.0f)};
}

glm::vec4 FilmPixel::color(bool transparent) const {
    const glm::vec3 light = emission + glm::vec3(sun.mean + rest.mean);
    const float unshadowed = std::clamp(1 - shadow.mean.a, 0.0f, 1.0f);
    if (transparent) return {light, std::clamp(1 - clear * unshadowed, 0.0f, 1.0f)};
    return {light + backdrop * unshadowed, 1};
}

Image tone_map(Image radiance, float exposure) {
    constexpr float brightest = 1e9f;
    const float scale = std::exp2(exposure);
    for (glm::vec4& pixel : radiance.pixels()) {
        if (pixel.a <= 0) continue;
        const glm::vec3 exposed = glm::clamp(glm::vec3(pixel) * (scale / pixel.a), 0.0f, brightest);
        pixel = {shading::filmic(exposed) * pixel.a, pixel.a};
    }
    return radiance;
}

Image over_background(Image picture, glm::vec3 color) {
    for (glm::vec4& pixel : picture.pixels()) pixel = {glm::vec3(pixel) + (1 - pixel.a) * color, 1};
    return picture;
}

}  // namespace karst
