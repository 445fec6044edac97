// Keeps the means of each pixel's samples, which arrive in runs. How much the runs differ estimates the noise
// for the denoiser. Means and spreads are updated as in West, "Updating mean and variance estimates" (1979).
#include "render/film/film.h"

#include <algorithm>
#include <cassert>

#include "render/shading/prelude.h"

namespace karst {

using shading::luminance;

FilmPixel FilmPixel::of(const PixelSums& run, int samples) {
    assert(samples > 0);
    const auto count = static_cast<float>(samples);
    const float each = 1 / count;
    return {.light = (run[FilmLayer::emission] + run[FilmLayer::sun] + run[FilmLayer::rest] +
                      run[FilmLayer::haze]) *
                     each,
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
    const auto spread = [&](auto deviation) { return glm::dot(deviation, deviation) * count * (1 - share); };
    // Returns the part of the deviation that is due to the albedo's.
    const auto take_light = [&](NoisyLight& light, FilmLayer layer, glm::vec3 albedo,
                                glm::vec3 albedo_deviation) {
        const glm::vec3 deviation = take(light.mean, run[layer]);
        const glm::vec3 explained = light.mean * (albedo_deviation / glm::max(albedo, 1e-20f));
        light.spread += spread(deviation - explained);
        return explained;
    };

    glm::vec3 view = run[FilmLayer::emission] * each - emission(pixel);
    const glm::vec3 albedo = take(mean.albedo, run.albedo);
    view += take_light(mean.sun, FilmLayer::sun, mean.albedo, albedo);
    view += take_light(mean.rest, FilmLayer::rest, mean.albedo, albedo);
    if (const float haze = take(mean.fog_share, run.fog_share); mean.fog_share > 0)
        view += take_light(mean.haze, FilmLayer::haze, glm::vec3(mean.fog_share), glm::vec3(haze));
    mean.view_spread += transparent_ ? spread(view) + spread(added.clear - before.clear)
                                     : spread(view + added.backdrop - before.backdrop);

    if (const float open = glm::mix(before.open_ground, added.open_ground, share); open > 0) {
        const float lit = glm::mix(before.ground, added.ground, share) / open;
        mean.ground_spread +=
            spread(added.ground - before.ground - lit * (added.open_ground - before.open_ground));
    }
    take(mean.normal, run.normal);
    take(mean.distance, run.distance);
    take(mean.surfaces, run.surfaces);
    take(mean.veiled, run.veiled);
    ++mean.runs;
}

glm::vec3 Film::emission(std::size_t pixel) const {
    const PixelLayers& mean = layers_[pixel];
    return glm::max(pixels_[pixel].light - (mean.sun.mean + mean.rest.mean + mean.haze.mean), 0.0f);
}

float Film::variance(std::size_t pixel, float spread) const {
    const int runs = layers_[pixel].runs;
    if (runs < 2) return 0;
    return spread / (static_cast<float>(runs - 1) * static_cast<float>(pixels_[pixel].samples));
}

}  // namespace karst
