// A lens and glass choose at random what a path sees, so there even colours, lamps and alpha are noisy. This
// smooths the finished colours, no further than the blur reaches. Pixels only trade light, so none is lost.
#include "render/denoise/film_filter.h"

#include <algorithm>
#include <utility>

#include "render/denoise/filter_lanes.h"

namespace karst {
namespace {

// Stands for the sky's distance.
constexpr float beyond_voxels = 1e9f;

struct ViewNoise {
    float reach = 0;  // In pixels: how far away the light might as well have fallen.
    float variance = 0;
};

ViewNoise view_noise(const Film& film, std::size_t i, const CameraRays& camera, glm::ivec2 place,
                     glm::vec3 color) {
    const PixelLayers& pixel = film.layers(i);
    const float distance = pixel.surfaces > 0 ? pixel.distance / pixel.surfaces : beyond_voxels;
    const float by_lens = view_filter.blur_reach * blur_radius(camera, place, distance);
    const float by_glass = view_filter.glass_reach * pixel.veiled;
    if (film[i].samples == 0 || by_lens + by_glass == 0) return {};
    // One sample says nothing of its noise, which is then taken to be as large as its colour.
    const float variance = film[i].samples > 1 ? film.variance(i, pixel.view_spread) : glm::dot(color, color);
    // Near the focus, runs differ mostly at true edges.
    const float blurred = by_lens * by_lens / (by_lens * by_lens + 1);
    return {std::max(by_lens, by_glass),
            bounded_variance(variance * std::max(blurred, view_filter.glass_variance * pixel.veiled))};
}

}  // namespace

float blur_radius(const CameraRays& camera, glm::ivec2 pixel, float distance) {
    // The filters reach no further.
    constexpr float widest = 32;
    if (!camera.has_lens()) return 0;
    const Ray middle = camera.through(glm::dvec2(pixel) + 0.5);
    const Ray rim = camera.through(glm::dvec2(pixel) + 0.5, {1, 0});
    const glm::vec3 apart =
        glm::vec3(rim.origin - middle.origin) + (rim.direction - middle.direction) * distance;
    const float radius = glm::length(apart) / camera.footprint(distance);
    return radius < widest ? radius : widest;
}

void filter_view(Image& picture, const Film& film, const PathOptions& options, const CameraRays& camera) {
    const std::span<glm::vec4> pixels = picture.pixels();
    Planes reaches(options.size, 1);
    Planes values(options.size, ValueChannel::alpha + 1);
    for_all_pixels(options.size, options.jobs, [&](int x, int y, std::size_t i) {
        const ViewNoise noise = view_noise(film, i, camera, {x, y}, pixels[i]);
        reaches.row(y)(0, x) = noise.reach;
        const PlaneRow<float> row = values.row(y);
        row.set_triple(ValueChannel::color, x, pixels[i]);
        row(ValueChannel::alpha, x) = pixels[i].a;
        row(ValueChannel::variance, x) = noise.variance;
    });

    Planes spare = values;
    float tolerance = view_filter.tolerance;
    for (const int step : {1, 1, 2, 4}) {
        exchange_pass(reaches, values, tolerance, step, spare, options.jobs);
        std::swap(values, spare);
        tolerance *= view_filter.growth;
    }

    for_all_pixels(options.size, options.jobs, [&](int x, int y, std::size_t i) {
        const PlaneRow<float> row = values.row(y);
        pixels[i] = {glm::max(row.triple(ValueChannel::color, x), 0.0f),
                     std::clamp(row(ValueChannel::alpha, x), 0.0f, 1.0f)};
    });
}

}  // namespace karst
