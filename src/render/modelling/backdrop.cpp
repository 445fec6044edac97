// The grid is worked out for each pixel from its distance to the nearest line, in pixels. Lines fade before
// they come close enough together to make moire. The loop over a run has no branch, so that it vectorises.
#include "render/modelling/backdrop.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

namespace karst::modelling {
namespace {

constexpr std::array<glm::vec3, 3> colors_of_axes{{{226, 86, 86}, {118, 200, 88}, {82, 140, 240}}};
constexpr float line_grey = 170;
constexpr double widest_spacing = 64;

inline float unit_clamp(float value) {
    const float above = value > 0 ? value : 0;
    return above < 1 ? above : 1;
}

inline float larger(float a, float b) {
    return a > b ? a : b;
}

/// The length of (a, b), to within 6%.
inline float rough_length(float a, float b) {
    return larger(larger(std::abs(a), std::abs(b)), 0.73f * (std::abs(a) + std::abs(b)));
}

/// The alpha of the lines at multiples of `spacing`. `pixels` is how many of those a voxel spans.
inline float lines_at(float place, float pixels, float spacing, float alpha) {
    constexpr float rounder = 0x1.8p23f;  // Adding it leaves no bits for a fraction.
    const float cells = place * (1 / spacing);
    const float apart = pixels * spacing;
    const float distance = std::abs(cells - ((cells + rounder) - rounder)) * apart;
    return larger(1 - distance, 0) * unit_clamp((apart - 4) * (1.0f / 14)) * alpha;
}

inline float all_lines_at(float place, float pixels) {
    return larger(larger(lines_at(place, pixels, 1, 0.12f), lines_at(place, pixels, 8, 0.27f)),
                  lines_at(place, pixels, widest_spacing, 0.32f));
}

}  // namespace

glm::vec3 background_color(int y, int height) {
    return glm::mix(glm::vec3(58, 62, 69), glm::vec3(38, 41, 46),
                    static_cast<float>(y) / static_cast<float>(height));
}

Grid::Grid(GridPlane plane, const Camera& camera, const PixelRays& rays)
    : parallel_(camera.projection == Projection::orthographic) {
    const int u = (plane.axis + 1) % 3;
    const int v = (plane.axis + 2) % 3;
    const auto turn = [&](glm::dvec3 p) { return glm::dvec3(p[u], p[v], p[plane.axis]); };
    const glm::dvec3 target = turn(camera.target);
    const glm::dvec3 base(glm::round(glm::dvec2(target) / widest_spacing) * widest_spacing, plane.level);
    rays_ = {turn(rays.origin) - base, turn(rays.origin_dx),    turn(rays.origin_dy),
             turn(rays.direction),     turn(rays.direction_dx), turn(rays.direction_dy)};
    zero_ = -base;
    target_ = target - base;
    axis_colors_ = {colors_of_axes[v], colors_of_axes[u]};
    const double height = camera.eye[plane.axis] - plane.level;
    strength_ = plane.axis == 1 && height < 0 ? 0.5f : 1;
    const double radius =
        std::max({1.5 * glm::distance(camera.eye, camera.target), 3 * std::abs(height), 48.0});
    inverse_radius_squared_ = static_cast<float>(1 / (radius * radius));
}

bool Grid::draw(glm::ivec2 first, Run& run) const {
    const glm::vec3 origin = rays_.origin_at(first);
    const glm::vec3 direction = rays_.direction_at(first);
    const glm::vec3 origin_dx = rays_.origin_dx;
    const glm::vec3 origin_dy = rays_.origin_dy;
    const glm::vec3 dx = rays_.direction_dx;
    const glm::vec3 dy = rays_.direction_dy;
    const bool looks_away = origin.z * direction.z >= 0 && origin.z * (direction.z + dx.z * run_length) >= 0;
    if (parallel_ ? std::abs(direction.z) < 1e-4f : looks_away) return false;
    // Parallel rays see the plane behind the camera too, or it would end at a line across the picture.
    const float least_depth = parallel_ ? -1e12f : 0;
    const Grid grid = *this;  // A copy cannot overlap `run`.
    for (int i = 0; i < run_length; ++i) {
        const auto x = static_cast<float>(i);
        const float inverse = 1 / (direction.z + x * dx.z);
        const float depth = -(origin.z + x * origin_dx.z) * inverse;
        const float du = direction.x + x * dx.x;
        const float dv = direction.y + x * dx.y;
        const float u = origin.x + x * origin_dx.x + depth * du;
        const float v = origin.y + x * origin_dx.y + depth * dv;
        const float slide_x = (origin_dx.z + depth * dx.z) * inverse;
        const float slide_y = (origin_dy.z + depth * dy.z) * inverse;
        const float u_pixels = 1 / rough_length(origin_dx.x + depth * dx.x - du * slide_x,
                                                origin_dy.x + depth * dy.x - du * slide_y);
        const float v_pixels = 1 / rough_length(origin_dx.y + depth * dx.y - dv * slide_x,
                                                origin_dy.y + depth * dy.y - dv * slide_y);
        const float away =
            (u - grid.target_.x) * (u - grid.target_.x) + (v - grid.target_.y) * (v - grid.target_.y);
        const float near = unit_clamp(1 - away * grid.inverse_radius_squared_);
        // `unit_clamp` also turns what is not a number into 0, as at the horizon.
        const float fade = depth > least_depth ? near * near * grid.strength_ : 0;
        const float on_u = unit_clamp(1.2f - std::abs(u - grid.zero_.x) * u_pixels) * 0.85f * fade;
        const float on_v =
            unit_clamp(1.2f - std::abs(v - grid.zero_.y) * v_pixels) * 0.85f * fade * (1 - on_u);
        const float grey = unit_clamp(larger(all_lines_at(u, u_pixels), all_lines_at(v, v_pixels))) * fade *
                           (1 - on_u - on_v);
        run.red[i] = grey * line_grey + on_u * grid.axis_colors_[0].r + on_v * grid.axis_colors_[1].r;
        run.green[i] = grey * line_grey + on_u * grid.axis_colors_[0].g + on_v * grid.axis_colors_[1].g;
        run.blue[i] = grey * line_grey + on_u * grid.axis_colors_[0].b + on_v * grid.axis_colors_[1].b;
        run.alpha[i] = grey + on_u + on_v;
        run.depth[i] = depth + depth_tolerance(std::abs(depth)) * std::abs(inverse);
    }
    return true;
}

}  // namespace karst::modelling
