// What paths add up in a pixel, and how that becomes its colour.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <span>

#include "karst/render/path_tracer.h"
#include "render/camera_rays.h"

namespace karst {

/// Light is kept apart by how it came, since each kind has its own amount of noise.
enum class FilmLayer : std::uint8_t {
    emission,  ///< Emitters and sky, in plain view or through clear glass and mirrors.
    sun,       ///< Sunlight on the first matt surface.
    rest,      ///< All other light on it.
    ground,    ///< Light on the ground, which is shown only as a share of `PixelSums::open_ground`.
};

/// Sums over some of a pixel's samples.
struct PixelSums {
    std::array<glm::vec3, 4> light{};  ///< By `FilmLayer`.
    glm::vec3 open_ground{0};          ///< What the ground would get with no voxels.
    glm::vec3 backdrop{0};             ///< The sky behind the `clear` share.
    float clear = 0;                   ///< How much of the view passed all voxels.
    float veiled = 0;                  ///< How many paths met glass or cloud first.
    // Of the first matt surface:
    glm::vec3 albedo{0}, normal{0};
    float distance = 0, surfaces = 0;

    glm::vec3& operator[](FilmLayer layer) { return light[static_cast<int>(layer)]; }
    const glm::vec3& operator[](FilmLayer layer) const { return light[static_cast<int>(layer)]; }
};

/// Which pixel's sums, and which layer of them, a path's light is added to.
struct FilmTarget {
    std::uint16_t sums;  ///< An index into the tile's `PixelSums`.
    FilmLayer layer;
    bool limited;  ///< By `PathScene::firefly_limit`.
};

/// Adds light to the sums, dimmed to `limit` if the target asks for that.
inline void add_light(PixelSums* sums, FilmTarget target, glm::vec3 light, float limit) {
    const float peak = std::max({light.r, light.g, light.b});
    sums[target.sums][target.layer] += target.limited && peak > limit ? light * (limit / peak) : light;
}

struct NoisyValue {
    glm::vec4 mean{0};
    float variance = 0;  ///< Of the mean's luminance and alpha.
};

/// A pixel's means.
struct FilmPixel {
    glm::vec3 emission{0}, backdrop{0};
    NoisyValue sun, rest;
    NoisyValue shadow;  ///< Its alpha is the share of the ground's light that is missing.
    /// Glass and cloud choose at random what is seen, so behind them even the guides are noisy.
    float veiled = 0, veil_variance = 0;
    float clear = 0;
    glm::vec3 albedo{0}, normal{0};
    float distance = 0;

    [[nodiscard]] glm::vec4 color(bool transparent) const;
};

/// Adds `part` to `total`.
void accumulate(PixelSums& total, const PixelSums& part);

/// From two independent halves of the samples. The second may have none.
[[nodiscard]] FilmPixel resolve_pixel(const std::array<PixelSums, 2>& halves, std::array<int, 2> samples,
                                      bool transparent);

/// The picture on a film, whose pixels are in rows, with its noise smoothed and its edges and colours
/// sharp. The film is used up.
[[nodiscard]] Image denoise(std::span<FilmPixel> film, const PathOptions& options, const CameraRays& camera);

}  // namespace karst
