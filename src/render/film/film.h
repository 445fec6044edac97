// What paths add up in a pixel, and how that becomes its colour.
#pragma once

#include <array>
#include <cstdint>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <vector>

#include "karst/render/path_tracer.h"

namespace karst {

/// Light is kept apart by how it came, since each kind has its own amount of noise.
enum class FilmLayer : std::uint8_t {
    emission,  ///< Emitters and sky, in plain view or through clear glass and mirrors.
    sun,       ///< Sunlight on the first matt surface.
    rest,      ///< All other light on it.
    haze,      ///< The fog's own light.
    ground,    ///< Light on the ground, which is shown only as a share of `PixelSums::open_ground`.
};

/// Sums over a run of a pixel's samples.
struct PixelSums {
    std::array<glm::vec3, 5> light{};  ///< By `FilmLayer`.
    glm::vec3 open_ground{0};          ///< What the ground would get with no voxels.
    glm::vec3 backdrop{0};             ///< The sky behind the `clear` share.
    float fog_share = 0;               ///< How much of the view the fog takes.
    float clear = 0;                   ///< How much of the view passed all voxels.
    float veiled = 0;                  ///< How many paths met glass or cloud first.
    float vertices = 0;                ///< Of all the paths, which tells what they cost.
    // Of the first matt surface:
    glm::vec3 albedo{0}, normal{0};
    float distance = 0, surfaces = 0;

    glm::vec3& operator[](FilmLayer layer) { return light[static_cast<int>(layer)]; }
    const glm::vec3& operator[](FilmLayer layer) const { return light[static_cast<int>(layer)]; }
};

/// Which pixel's sums, and which layer of them, a path's light is added to.
struct FilmTarget {
    std::uint16_t sums;  ///< An index into the wave's `PixelSums`.
    FilmLayer layer;
};

inline void add_light(PixelSums* sums, FilmTarget target, glm::vec3 light) {
    sums[target.sums][target.layer] += light;
}

/// The means of a pixel's samples that its colour needs.
struct FilmPixel {
    glm::vec3 light{0}, backdrop{0};
    float clear = 0, ground = 0, open_ground = 0;  ///< The last two are luminances.
    int samples = 0;

    [[nodiscard]] static FilmPixel of(const PixelSums& run, int samples);

    /// The share of the ground's light that is missing.
    [[nodiscard]] float shadow() const { return open_ground > 0 ? 1 - ground / open_ground : 0; }
    /// With other light and another shadow, such as the denoiser's.
    [[nodiscard]] glm::vec4 color(glm::vec3 with_light, float with_shadow, bool transparent) const;
    [[nodiscard]] glm::vec4 color(bool transparent) const { return color(light, shadow(), transparent); }
};

/// A spread sums the squared deviations of a pixel's runs, over the channels too. That of a light leaves out
/// what the runs' albedos explain, so the edge between two colours is not taken for noise.
struct NoisyLight {
    glm::vec3 mean{0};
    float spread = 0;
};

/// The means and spreads that only the denoiser needs.
struct PixelLayers {
    NoisyLight sun, rest, haze;
    glm::vec3 albedo{0}, normal{0};
    float distance = 0, surfaces = 0, fog_share = 0;
    /// Glass and cloud choose at random what is seen, so behind them even the guides are noisy.
    float veiled = 0;
    float ground_spread = 0;
    float view_spread = 0;  ///< Of what is seen, as if all of it were lit alike.
    int runs = 0;
};

/// The picture so far. Pixels are in rows, and threads may add to different ones at once.
class Film {
public:
    explicit Film(const PathOptions& options);

    /// Takes in a run of `samples` more samples.
    void add(std::size_t pixel, const PixelSums& run, int samples);

    [[nodiscard]] const FilmPixel& operator[](std::size_t pixel) const { return pixels_[pixel]; }
    /// Only with `PathOptions::denoise`.
    [[nodiscard]] const PixelLayers& layers(std::size_t pixel) const { return layers_[pixel]; }
    /// The light that is in none of the `layers`.
    [[nodiscard]] glm::vec3 emission(std::size_t pixel) const;
    /// The variance of a pixel's mean, from one of its spreads. It is zero until there are two runs.
    [[nodiscard]] float variance(std::size_t pixel, float spread) const;

private:
    void add_layers(std::size_t pixel, const PixelSums& run, const FilmPixel& added);

    std::vector<FilmPixel> pixels_;
    std::vector<PixelLayers> layers_;
    bool transparent_;
};

}  // namespace karst
