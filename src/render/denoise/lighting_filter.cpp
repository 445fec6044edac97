// Smooths each layer of light on its own, since each has its own amount of noise. A layer is divided by its
// albedo first, so that a voxel's colour never blurs. Then its fireflies are dimmed, the rest is smoothed,
// and all the light that this took is put back.
#include "render/denoise/film_filter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "render/denoise/filter_lanes.h"
#include "render/denoise/light_balance.h"
#include "render/shading/prelude.h"

namespace karst {
namespace {

float channel_sum(glm::vec3 color) {
    return color.r + color.g + color.b;
}

/// One layer in one pixel.
struct LayerPixel {
    glm::vec3 light;
    glm::vec3 albedo;  // The factor of the light that is known without noise, and is not to be blurred.
    float spread;
    float coverage;  // The share of the samples that could have brought this light.
};

LayerPixel on_surface(const PixelLayers& pixel, const NoisyLight& light) {
    // Black metal still reflects at a slant.
    const glm::vec3 least = glm::sign(light.mean) * (1e-3f * pixel.surfaces);
    return {light.mean, glm::max(pixel.albedo, least), light.spread, pixel.surfaces};
}

class LightingFilter {
public:
    LightingFilter(const Film& film, const PathOptions& options)
        : film_(film),
          options_(options),
          guides_(options.size, GuideChannel::count),
          values_(options.size, ValueChannel::variance + 1),
          spare_(values_) {}

    void guide_by_surfaces(const CameraRays& camera) {
        const glm::dvec3 origin = camera.through({0, 0}).origin;
        for_all_pixels(options_.size, options_.jobs, [&](int x, int y, std::size_t i) {
            const PixelLayers& pixel = film_.layers(i);
            if (pixel.surfaces <= 0) return;
            const Ray ray = camera.through(glm::dvec2(x, y) + 0.5);
            const float distance = pixel.distance / pixel.surfaces;
            // In a blur the guides are noisy themselves. A shorter normal loosens both of their tests.
            const float slack = 1 + blur_slack * blur_radius(camera, {x, y}, distance);
            const PlaneRow<float> row = guides_.row(y);
            row.set_triple(GuideChannel::normal, x, pixel.normal / (pixel.surfaces * slack));
            row.set_triple(GuideChannel::position, x,
                           glm::vec3(ray.origin - origin) + ray.direction * distance);
            row(GuideChannel::thinness, x) = 1 / (0.3f + camera.footprint(distance));
        });
    }

    /// Adds the filtered light of the layer `at(index)` to a picture.
    template <class At>
    void add_layer(const At& at, const LayerFilter& filter, Image& picture) {
        if (is_empty(at)) return;
        smooth(at, filter);
        const auto filtered = [&](int x, int y, const LayerPixel& pixel) {
            return values_.row(y).triple(ValueChannel::color, x) * pixel.albedo;
        };
        const LightBalance balance(
            options_.size,
            [&](int x, int y) {
                const LayerPixel pixel = at(static_cast<std::size_t>(y) * options_.size.width + x);
                return LightBalance::Pixel{pixel.light, filtered(x, y, pixel)};
            },
            options_.jobs);
        const std::span<glm::vec4> sums = picture.pixels();
        for_all_pixels(options_.size, options_.jobs, [&](int x, int y, std::size_t i) {
            sums[i] += glm::vec4(filtered(x, y, at(i)) * balance.factor(x, y), 0);
        });
    }

    /// Writes the shadow on the ground into a picture's alpha. The guides must still be blank, which is flat.
    void find_shadow(Image& picture) {
        const auto at = [&](std::size_t i) {
            const FilmPixel& pixel = film_[i];
            return LayerPixel{glm::vec3(pixel.ground), glm::vec3(pixel.open_ground),
                              3 * film_.layers(i).ground_spread, pixel.open_ground > 0 ? pixel.clear : 0};
        };
        smooth(at, rest_filter);
        const std::span<glm::vec4> pixels = picture.pixels();
        for_all_pixels(options_.size, options_.jobs, [&](int x, int y, std::size_t i) {
            const float shadow = film_[i].open_ground > 0 ? 1 - values_.row(y)(ValueChannel::color, x) : 0;
            // The faintest shadow reaches the picture's edges, where it would show as a box on a plain page.
            pixels[i].a = shadow * glm::smoothstep(0.02f, 0.15f, shadow);
        });
    }

private:
    template <class At>
    [[nodiscard]] bool is_empty(const At& at) const {
        const std::size_t count = static_cast<std::size_t>(options_.size.width) * options_.size.height;
        for (std::size_t i = 0; i < count; ++i) {
            if (at(i).light != glm::vec3(0)) return false;
        }
        return true;
    }

    /// Leaves the layer's light over its albedo in `values_`.
    template <class At>
    void smooth(const At& at, const LayerFilter& filter) {
        for_all_pixels(options_.size, options_.jobs,
                       [&](int x, int y, std::size_t i) { load(x, y, i, at(i), filter); });
        // Twice, since two fireflies side by side partly hide each other.
        firefly_pass(guides_, values_, filter.outlier, 0, spare_, options_.jobs);
        firefly_pass(guides_, spare_, filter.outlier, filter.pooling, values_, options_.jobs);
        for (int pass = 0; pass < filter.passes; ++pass) {
            smoothing_pass(guides_, values_, filter, pass, spare_, options_.jobs);
            std::swap(values_, spare_);
        }
        // A pixel on an edge has few taps like itself, so it may still stand out.
        firefly_pass(guides_, values_, filter.last_outlier, 0, spare_, options_.jobs);
        std::swap(values_, spare_);
    }

    void load(int x, int y, std::size_t i, const LayerPixel& pixel, const LayerFilter& filter) {
        const auto samples = static_cast<float>(film_[i].samples);
        const float hits = pixel.coverage * samples;
        const float albedo = channel_sum(pixel.albedo) / 3;
        glm::vec3 value(0);
        float variance = 0;
        float trust = 0;
        if (hits > 0 && albedo > 1e-15f) {
            const float lean = grey_samples / hits;
            value = (pixel.light + lean * channel_sum(pixel.light) / 3) / (pixel.albedo + lean * albedo);
            // The spread of one or two samples says little of their noise.
            const float unknown = filter.lone_variance * std::clamp((3 - hits) / 2, 0.0f, 1.0f);
            variance = film_.variance(i, pixel.spread) * 3 / glm::dot(pixel.albedo, pixel.albedo) +
                       unknown * glm::dot(value, value);
            trust = std::sqrt(hits / static_cast<float>(options_.samples));
        }
        values_.row(y).set_triple(ValueChannel::color, x, value);
        values_.row(y)(ValueChannel::variance, x) = bounded_variance(variance);
        guides_.row(y)(GuideChannel::trust, x) = trust;
    }

    const Film& film_;
    const PathOptions& options_;
    Planes guides_, values_, spare_;
};

}  // namespace

Image filter_lighting(const Film& film, const PathOptions& options, const CameraRays& camera) {
    Image picture(options.size.width, options.size.height);
    LightingFilter filter(film, options);
    if (options.ground) filter.find_shadow(picture);
    filter.guide_by_surfaces(camera);
    const auto add_surface_layer = [&](NoisyLight PixelLayers::* light, const LayerFilter& settings) {
        filter.add_layer([&](std::size_t i) { return on_surface(film.layers(i), film.layers(i).*light); },
                         settings, picture);
    };
    add_surface_layer(&PixelLayers::sun, sun_filter);
    add_surface_layer(&PixelLayers::rest, rest_filter);
    filter.add_layer(
        [&](std::size_t i) {
            const PixelLayers& pixel = film.layers(i);
            return LayerPixel{pixel.haze.mean, glm::vec3(pixel.fog_share), pixel.haze.spread, 1};
        },
        rest_filter, picture);

    const std::span<glm::vec4> pixels = picture.pixels();
    for_all_pixels(options.size, options.jobs, [&](int, int, std::size_t i) {
        pixels[i] = film[i].color(film.emission(i) + glm::vec3(pixels[i]), pixels[i].a, options.transparent);
    });
    return picture;
}

}  // namespace karst
