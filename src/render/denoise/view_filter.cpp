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

/// In pixels: how far away a pixel's light might as well have fallen.
float reach_of(const PixelLayers& pixel, const CameraRays& camera, glm::ivec2 place) {
    const float distance = pixel.surfaces > 0 ? pixel.distance / pixel.surfaces : beyond_voxels;
    return std::max(view_filter.blur_reach * blur_radius(camera, place, distance),
                    view_filter.glass_reach * pixel.veiled) +
           view_filter.sharp_reach;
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
        const glm::vec3 color = pixels[i];
        const float reach = reach_of(film.layers(i), camera, {x, y});
        // One sample says nothing of its noise, which is then taken to be as large as its colour.
        const float variance =
            film[i].samples > 1 ? film.variance(i, film.layers(i).view_spread) : glm::dot(color, color);
        reaches.row(y)(0, x) = film[i].samples > 0 ? reach : -1;
        const PlaneRow<float> row = values.row(y);
        row.set_triple(ValueChannel::color, x, color);
        row(ValueChannel::alpha, x) = pixels[i].a;
        row(ValueChannel::variance, x) =
            bounded_variance(variance * reach * reach / (reach * reach + view_filter.sharp_variance));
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
