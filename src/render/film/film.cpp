// Keeps the means of each pixel's samples, which arrive in runs. How much the runs differ estimates the noise
// for the denoiser. Means and spreads are updated as in West, "Updating mean and variance estimates" (1979).
#include "render/film/film.h"

#include <cassert>

#include "render/shading/prelude.h"

namespace karst {

using shading::luminance;

FilmPixel FilmPixel::of(const PixelSums& run, int samples) {
    assert(samples > 0);
    const auto count = static_cast<float>(samples);
    const float each = 1 / count;
    return {.light = (run[FilmLayer::emission] + run[FilmLayer::sun] + run[FilmLayer::rest]) * each,
            .backdrop = run.backdrop * each,
            .clear = run.clear / count,  // A division keeps a wholly clear pixel at exactly 1.
            .ground = luminance(run[FilmLayer::ground]) * each,
            .open_ground = luminance(run.open_ground) * each,
            .samples = samples};
}

glm::vec4 FilmPixel::color(glm::vec3 with_light, float with_shadow, bool transparent) const {
    if (samples == 0) return glm::vec4(0);
    const float unshadowed = std::clamp(1 - with_shadow, 0.0f, 1.0f);
    if (transparent) return {with_light, std::clamp(1 - clear * unshadowed, 0.0f, 1.0f)};
    return {with_light + backdrop * unshadowed, 1};
}

Film::Film(const PathOptions& options)
    : pixels_(static_cast<std::size_t>(options.size.width) * options.size.height),
      layers_(options.denoise ? pixels_.size() : 0),
      transparent_(options.transparent) {}

void Film::add(std::size_t pixel, const PixelSums& run, int samples) {
    const FilmPixel added = FilmPixel::of(run, samples);
    if (!layers_.empty()) add_layers(pixel, run, added);
    FilmPixel& mean = pixels_[pixel];
    mean.samples += samples;
    const float share = static_cast<float>(samples) / static_cast<float>(mean.samples);
    mean.light += (added.light - mean.light) * share;
    mean.backdrop += (added.backdrop - mean.backdrop) * share;
    mean.clear += (added.clear - mean.clear) * share;
    mean.ground += (added.ground - mean.ground) * share;
    mean.open_ground += (added.open_ground - mean.open_ground) * share;
}

void Film::add_layers(std::size_t pixel, const PixelSums& run, const FilmPixel& added) {
    const FilmPixel& before = pixels_[pixel];
    PixelLayers& mean = layers_[pixel];
    const auto count = static_cast<float>(added.samples);
    const float each = 1 / count;
    const float share = count / (count + static_cast<float>(before.samples));
    // Moves a mean towards the run's, and returns how far apart they were.
    const auto take = [&](auto& value, auto sum) {
        const auto deviation = sum * each - value;
        value += deviation * share;
        return deviation;
    };
    const auto spread = [&](float deviation) { return deviation * deviation * count * (1 - share); };
    mean.sun_spread += spread(luminance(take(mean.sun, run[FilmLayer::sun])));
    mean.rest_spread += spread(luminance(take(mean.rest, run[FilmLayer::rest])));
    take(mean.normal, run.normal);
    take(mean.distance, run.distance);
    take(mean.surfaces, run.surfaces);
    take(mean.veiled, run.veiled);
    ++mean.runs;

    // The noise in what is seen, as if all of it were lit alike.
    const glm::vec3 albedo = take(mean.albedo, run.albedo);
    const glm::vec3 irradiance = (mean.sun + mean.rest) / glm::max(mean.albedo, 1e-3f);
    const float behind = transparent_ ? added.clear - before.clear : luminance(added.backdrop - before.backdrop);
    mean.veil_spread +=
        spread(luminance(take(mean.emission, run[FilmLayer::emission]) + albedo * irradiance) + behind);

    const float open = glm::mix(before.open_ground, added.open_ground, share);
    if (open > 0)
        mean.shadow_spread += spread((added.ground - (1 - before.shadow()) * added.open_ground) / open);
}

float Film::variance(std::size_t pixel, float spread, float value) const {
    const int runs = layers_[pixel].runs;
    if (runs < 2) return value * value;
    return spread / (static_cast<float>(runs - 1) * static_cast<float>(pixels_[pixel].samples));
}

}  // namespace karst
