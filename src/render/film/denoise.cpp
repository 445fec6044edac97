// The path tracer's denoiser. It blurs in several passes with taps ever further apart (Dammertz et al.,
// "Edge-avoiding a-trous wavelet transform", 2010). A tap counts less if its normal or its plane differs, or
// if its value differs by more than the measured noise (Schied et al., "Spatiotemporal variance-guided
// filtering", 2017). Light is divided by albedo first, so that a voxel's colour never blurs. Sunlight, other
// light and the shadow on the ground are filtered apart.
#include "render/film/film.h"

#include <vector>

#include "render/shading/prelude.h"

namespace karst {
namespace {

using shading::luminance;

constexpr float darkest_albedo = 0.01f;
// How many standard deviations of difference still count as noise.
constexpr float noise_tolerance = 4;
constexpr float normal_sharpness = 12;

struct NoisyValue {
    glm::vec4 mean{0};
    float variance = 0;  // Of the mean's luminance and alpha.
};

struct Guide {
    glm::vec3 normal{0}, position{0};  // The position is from the first pixel's ray origin.
    float inverse_thickness = 0;       // Of the slab around its plane in which neighbours count.
    float trust = 0;                   // Zero where the pixel holds none of the layer.
};

/// Close to exp(-x), and zero from 8 on.
float falloff(float x) {
    float y = std::max(1 - x / 8, 0.0f);
    y *= y;
    y *= y;
    return y * y;
}

float size_of(glm::vec4 value) {
    return luminance(glm::abs(value)) + std::abs(value.a);
}

class Filter {
public:
    Filter(ImageSize size, const std::vector<Guide>& guides, JobSystem* jobs)
        : size_(size), guides_(guides), jobs_(jobs) {}

    void smooth(std::vector<NoisyValue>& values, int passes) const {
        std::vector<NoisyValue> next(values.size());
        // A few runs give a very rough variance, so it is pooled before it is trusted.
        for_each_pixel(
            [&](int x, int y, int i) { next[i] = {values[i].mean, pooled_variance(values, x, y)}; });
        for (int pass = 0; pass < passes; ++pass) {
            values.swap(next);
            for_each_pixel([&](int x, int y, int i) { next[i] = blend(values, x, y, 1 << pass); });
        }
        values.swap(next);
    }

private:
    template <class Visit>
    void for_each_pixel(Visit visit) const {
        parallel_for(jobs_, size_.height, [&](std::size_t row) {
            const auto y = static_cast<int>(row);
            for (int x = 0; x < size_.width; ++x) visit(x, y, y * size_.width + x);
        });
    }

    /// Visits 5x5 pixels `step` apart, with a bell's weight and how unlike the centre's surface theirs is.
    template <class Visit>
    void for_each_tap(int x, int y, int step, Visit visit) const {
        constexpr std::array bell{1.0f, 4.0f, 6.0f, 4.0f, 1.0f};
        const Guide& center = guides_[y * size_.width + x];
        for (int row = 0; row < 5; ++row) {
            const int tap_y = y + (row - 2) * step;
            if (tap_y < 0 || tap_y >= size_.height) continue;
            for (int column = 0; column < 5; ++column) {
                const int tap_x = x + (column - 2) * step;
                if (tap_x < 0 || tap_x >= size_.width) continue;
                const int i = tap_y * size_.width + tap_x;
                const glm::vec3 turn = guides_[i].normal - center.normal;
                const float rise =
                    glm::dot(guides_[i].position - center.position, center.normal) * center.inverse_thickness;
                visit(i, bell[row] * bell[column] * guides_[i].trust,
                      normal_sharpness * glm::dot(turn, turn) + rise * rise);
            }
        }
    }

    [[nodiscard]] float pooled_variance(const std::vector<NoisyValue>& values, int x, int y) const {
        if (guides_[y * size_.width + x].trust == 0) return 0;
        float sum = 0;
        float total = 0;
        for_each_tap(x, y, 1, [&](int i, float bell, float unlike) {
            const float weight = bell * falloff(unlike / normal_sharpness);
            sum += weight * values[i].variance;
            total += weight;
        });
        return sum / total;
    }

    [[nodiscard]] NoisyValue blend(const std::vector<NoisyValue>& values, int x, int y, int step) const {
        const NoisyValue& center = values[y * size_.width + x];
        constexpr float invisible = 1e-3f;
        const float deviation = std::sqrt(center.variance);
        if (deviation <= invisible * size_of(center.mean)) return center;
        NoisyValue sum;
        float total = 0;
        const float inverse_tolerance = 1 / (noise_tolerance * deviation);
        for_each_tap(x, y, step, [&](int i, float bell, float unlike) {
            const float difference = size_of(values[i].mean - center.mean) * inverse_tolerance;
            const float weight = bell * falloff(unlike + difference);
            sum.mean += weight * values[i].mean;
            sum.variance += weight * weight * values[i].variance;
            total += weight;
        });
        return {sum.mean / total, sum.variance / (total * total)};
    }

    ImageSize size_;
    const std::vector<Guide>& guides_;
    JobSystem* jobs_;
};

std::vector<Guide> surface_guides(const Film& film, ImageSize size, const CameraRays& camera) {
    const glm::dvec3 origin = camera.through({0, 0}).origin;
    std::vector<Guide> guides(static_cast<std::size_t>(size.width) * size.height);
    for (int i = 0; i < size.width * size.height; ++i) {
        const PixelLayers& pixel = film.layers(i);
        if (pixel.surfaces <= 0) continue;
        const Ray ray = camera.through(glm::dvec2(i % size.width, i / size.width) + 0.5);
        const float covered = std::clamp(1 - film[i].clear, 0.01f, 1.0f);
        const float distance = pixel.distance / pixel.surfaces;
        guides[i] = {pixel.normal / covered, glm::vec3(ray.origin - origin) + ray.direction * distance,
                     1 / (0.3f + camera.footprint(distance)), covered};
    }
    return guides;
}

}  // namespace

Image denoise(const Film& film, const PathOptions& options, const CameraRays& camera) {
    std::vector<Guide> guides = surface_guides(film, options.size, camera);
    const Filter filter(options.size, guides, options.jobs);
    std::vector<NoisyValue> values(guides.size());
    Image image(options.size.width, options.size.height);
    const std::span<glm::vec4> light = image.pixels();
    for (const auto& [layer, spread] : {std::pair(&PixelLayers::sun, &PixelLayers::sun_spread),
                                        std::pair(&PixelLayers::rest, &PixelLayers::rest_spread)}) {
        const auto albedo = [&](std::size_t i) {
            return glm::vec4(glm::max(film.layers(i).albedo, darkest_albedo), 1);
        };
        for (std::size_t i = 0; i < values.size(); ++i) {
            const glm::vec3 mean = film.layers(i).*layer;
            const float scale = luminance(albedo(i));
            values[i] = {glm::vec4(mean, 0) / albedo(i),
                         film.variance(i, film.layers(i).*spread, luminance(mean)) / (scale * scale)};
        }
        filter.smooth(values, 4);
        for (std::size_t i = 0; i < values.size(); ++i) light[i] += values[i].mean * albedo(i);
    }

    for (std::size_t i = 0; i < values.size(); ++i) {
        guides[i] = {.trust = film[i].clear > 0.01f ? film[i].clear : 0};
        const float shadow = film[i].shadow();
        values[i] = {{0, 0, 0, shadow}, film.variance(i, film.layers(i).shadow_spread, shadow)};
    }
    filter.smooth(values, 4);

    for (std::size_t i = 0; i < values.size(); ++i) {
        const PixelLayers& pixel = film.layers(i);
        // The faintest shadow reaches the picture's edges, where it would show as a box on a plain page.
        const float shadow = values[i].mean.a * glm::smoothstep(0.02f, 0.15f, values[i].mean.a);
        const glm::vec4 color = film[i].color(pixel.emission + glm::vec3(light[i]), shadow, options.transparent);
        guides[i] = {.trust = pixel.veiled > 0.9f ? 1.0f : 0.0f};
        values[i] = {color, film.variance(i, pixel.veil_spread, luminance(color))};
    }
    filter.smooth(values, 2);

    std::ranges::transform(values, image.pixels().begin(), &NoisyValue::mean);
    return image;
}

}  // namespace karst
