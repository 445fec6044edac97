// Prepares the sun and an equirectangular panorama for sampling. In the panorama, one cumulative distribution
// chooses a row and another a pixel in it, both by luminance. Rows are weighted by their solid angle.
#include "render/lights/sky_lights.h"

#include <algorithm>
#include <glm/trigonometric.hpp>
#include <numeric>
#include <span>

#include "render/shading/prelude.h"

namespace karst {
namespace {

using shading::pi;

/// Appends 0 and the running totals of `weights`, scaled to end at 1. Returns their sum.
double append_totals(const std::vector<double>& weights, std::vector<float>& totals) {
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    double running = 0;
    totals.push_back(0);
    for (const double weight : weights) {
        running += weight;
        totals.push_back(static_cast<float>(running / sum));
    }
    return sum;
}

struct Choice {
    int index;
    float within;  // From 0 to 1.
};

Choice choose(std::span<const float> totals, float u) {
    const auto index = static_cast<int>(std::ranges::upper_bound(totals, u) - totals.begin() - 1);
    return {index, (u - totals[index]) / (totals[index + 1] - totals[index])};
}

}  // namespace

SunDisc::SunDisc(const Sun& sun)
    : axis_(glm::normalize(sun.direction)),
      tangent_(glm::normalize(
          glm::cross(axis_, std::abs(axis_.y) < 0.9f ? glm::vec3(0, 1, 0) : glm::vec3(1, 0, 0)))),
      bitangent_(glm::cross(axis_, tangent_)),
      radiance_(sun.irradiance / (pi * std::pow(std::sin(glm::radians(sun.radius_deg)), 2.0f))),
      depth_(2 * std::pow(std::sin(glm::radians(sun.radius_deg) / 2), 2.0f)),
      density_(1 / (2 * pi * depth_)) {}

Environment::Environment(EnvironmentSky sky)
    : sky_(std::move(sky)),
      width_(sky_.radiance->width()),
      height_(sky_.radiance->height()),
      turn_(glm::fract(sky_.rotation_deg / 360)) {
    std::vector<double> row_weights;
    std::vector<double> weights(width_);
    for (int y = 0; y < height_; ++y) {
        for (int x = 0; x < width_; ++x) {
            // Interpolation spreads a bright pixel into its neighbours, so they must be sampled too.
            weights[x] = 1e-20;
            for (int i = 0; i < 9; ++i) {
                const double share = (i % 3 == 1 ? 6 : 1) * (i / 3 == 1 ? 6 : 1);
                weights[x] += share * shading::luminance(pixel(x + i % 3 - 1, y + i / 3 - 1));
            }
        }
        row_weights.push_back(append_totals(weights, columns_) * std::sin(pi * (y + 0.5) / height_));
    }
    append_totals(row_weights, rows_);
}

glm::vec3 Environment::pixel(int x, int y) const {
    return sky_.radiance->at((x + width_) % width_, std::clamp(y, 0, height_ - 1));
}

glm::vec3 Environment::radiance_at(glm::vec2 point) const {
    const glm::ivec2 p(glm::floor(point - 0.5f));
    const glm::vec2 blend = point - 0.5f - glm::vec2(p);
    const auto row = [&](int y) { return glm::mix(pixel(p.x, y), pixel(p.x + 1, y), blend.x); };
    return sky_.strength * glm::mix(row(p.y), row(p.y + 1), blend.y);
}

float Environment::density_at(int x, int y, float sine) const {
    const std::size_t column = static_cast<std::size_t>(y) * (width_ + 1) + x;
    const float chance = (rows_[y + 1] - rows_[y]) * (columns_[column + 1] - columns_[column]);
    return chance * static_cast<float>(width_) * static_cast<float>(height_) /
           (2 * pi * pi * std::max(sine, 1e-9f));
}

LightSample Environment::towards(glm::vec3 direction) const {
    const float sine = std::sqrt(direction.x * direction.x + direction.z * direction.z);
    const float across = glm::fract(turn_ - std::atan2(direction.x, direction.z) / (2 * pi));
    const glm::vec2 point =
        glm::vec2(across, std::atan2(sine, direction.y) / pi) * glm::vec2(width_, height_);
    const glm::ivec2 p = glm::min(glm::ivec2(point), glm::ivec2(width_, height_) - 1);
    return {direction, radiance_at(point), density_at(p.x, p.y, sine)};
}

LightSample Environment::sample(glm::vec2 u) const {
    const Choice row = choose(rows_, u.y);
    const std::size_t stride = width_ + 1;
    const Choice column = choose(std::span(columns_).subspan(row.index * stride, stride), u.x);
    const glm::vec2 point = glm::vec2(column.index, row.index) + glm::vec2(column.within, row.within);
    const float yaw = 2 * pi * (turn_ - point.x / static_cast<float>(width_));
    const float polar = pi * point.y / static_cast<float>(height_);
    const float sine = std::sin(polar);
    return {{sine * std::sin(yaw), std::cos(polar), sine * std::cos(yaw)},
            radiance_at(point),
            density_at(column.index, row.index, sine)};
}

}  // namespace karst
