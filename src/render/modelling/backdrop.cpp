// The grid is worked out for each pixel from its distance to the nearest line, in pixels. Lines fade before
// they come close enough together to make moire. The loops are plain ones, which Highway compiles once for
// each SIMD target.
#include "render/modelling/backdrop.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <glm/common.hpp>

#include "render/modelling/lane_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/modelling/backdrop.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace karst::modelling::HWY_NAMESPACE {
namespace {

constexpr float line_grey = 170;

/// The length of (a, b), to within 6%.
HWY_INLINE float rough_length(float a, float b) {
    return larger(larger(std::abs(a), std::abs(b)), 0.73f * (std::abs(a) + std::abs(b)));
}

/// The alpha of the lines at multiples of `spacing`. `pixels` is how many of those a voxel spans.
HWY_INLINE float lines_at(float place, float pixels, float spacing, float alpha) {
    constexpr float rounder = 0x1.8p23f;  // Adding it leaves no bits for a fraction.
    const float cells = place * (1 / spacing);
    const float apart = pixels * spacing;
    const float distance = std::abs(cells - ((cells + rounder) - rounder)) * apart;
    return larger(1 - distance, 0) * unit_clamp((apart - 4) * (1.0f / 14)) * alpha;
}

HWY_INLINE float all_lines_at(float place, float pixels) {
    return larger(larger(lines_at(place, pixels, 1, 0.12f), lines_at(place, pixels, 8, 0.27f)),
                  lines_at(place, pixels, Grid::widest_spacing, 0.32f));
}

HWY_FLATTEN void grid_lanes(const Grid::Setup& shared, glm::ivec2 first, Grid::Run& HWY_RESTRICT run) {
    const Grid::Setup grid = shared;  // A copy that the stores cannot alias.
    const glm::vec3 origin = grid.rays.origin_at(first);
    const glm::vec3 direction = grid.rays.direction_at(first);
    const glm::vec3 origin_dx = grid.rays.origin_dx;
    const glm::vec3 origin_dy = grid.rays.origin_dy;
    const glm::vec3 dx = grid.rays.direction_dx;
    const glm::vec3 dy = grid.rays.direction_dy;
    // Parallel rays see the plane behind the camera too, or it would end at a line across the picture.
    const float least_depth = grid.parallel ? -1e12f : 0;
    for (int i = 0; i < Grid::run_length; ++i) {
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
            (u - grid.target.x) * (u - grid.target.x) + (v - grid.target.y) * (v - grid.target.y);
        const float nearness = unit_clamp(1 - away * grid.inverse_radius_squared);
        // `unit_clamp` also turns what is not a number into 0, as at the horizon.
        const float fade = depth > least_depth ? nearness * nearness * grid.strength : 0;
        const float on_u = unit_clamp(1.2f - std::abs(u - grid.zero.x) * u_pixels) * 0.85f * fade;
        const float on_v =
            unit_clamp(1.2f - std::abs(v - grid.zero.y) * v_pixels) * 0.85f * fade * (1 - on_u);
        const float grey = unit_clamp(larger(all_lines_at(u, u_pixels), all_lines_at(v, v_pixels))) * fade *
                           (1 - on_u - on_v);
        run.red[i] = grey * line_grey + on_u * grid.axis_colors[0].r + on_v * grid.axis_colors[1].r;
        run.green[i] = grey * line_grey + on_u * grid.axis_colors[0].g + on_v * grid.axis_colors[1].g;
        run.blue[i] = grey * line_grey + on_u * grid.axis_colors[0].b + on_v * grid.axis_colors[1].b;
        run.alpha[i] = grey + on_u + on_v;
        run.depth[i] = smaller(depth + depth_tolerance(std::abs(depth)) * std::abs(inverse), 1e30f);
    }
}

HWY_FLATTEN void blend_lanes(const Grid::Run& HWY_RESTRICT run, const float* HWY_RESTRICT depths, int count,
                             glm::u8vec4* HWY_RESTRICT pixels) {
    for (int i = 0; i < count; ++i) {
        const float shown = run.depth[i] < depths[i] ? 1 : 0;
        const float kept = 1 - shown * run.alpha[i];
        const int pixel = word_of(pixels[i]);
        set_bytes(pixels[i], word_of(byte_of(pixel, 0) * kept + shown * run.red[i],
                                     byte_of(pixel, 1) * kept + shown * run.green[i],
                                     byte_of(pixel, 2) * kept + shown * run.blue[i], 255));
    }
}

}  // namespace
}  // namespace karst::modelling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst::modelling {

HWY_EXPORT(grid_lanes);
HWY_EXPORT(blend_lanes);

glm::vec3 background_color(int y, int height) {
    return glm::mix(glm::vec3(58, 62, 69), glm::vec3(38, 41, 46),
                    static_cast<float>(y) / static_cast<float>(height));
}

Grid::Grid(GridPlane plane, const Camera& camera, const PixelRays& rays) {
    setup_.parallel = camera.projection == Projection::orthographic;
    constexpr std::array<glm::vec3, 3> colors_of_axes{{{226, 86, 86}, {118, 200, 88}, {82, 140, 240}}};
    const int u = (plane.axis + 1) % 3;
    const int v = (plane.axis + 2) % 3;
    const auto turn = [&](glm::dvec3 p) { return glm::dvec3(p[u], p[v], p[plane.axis]); };
    const glm::dvec3 target = turn(camera.target);
    const glm::dvec3 base(glm::round(glm::dvec2(target) / widest_spacing) * widest_spacing, plane.level);
    setup_.rays = {turn(rays.origin) - base, turn(rays.origin_dx),    turn(rays.origin_dy),
                   turn(rays.direction),     turn(rays.direction_dx), turn(rays.direction_dy)};
    setup_.zero = -base;
    setup_.target = target - base;
    setup_.axis_colors = {colors_of_axes[v], colors_of_axes[u]};
    const double height = camera.eye[plane.axis] - plane.level;
    setup_.strength = plane.axis == 1 && height < 0 ? 0.5f : 1;
    const double radius =
        std::max({1.5 * glm::distance(camera.eye, camera.target), 3 * std::abs(height), 48.0});
    setup_.inverse_radius_squared = static_cast<float>(1 / (radius * radius));
}

bool Grid::draw(glm::ivec2 first, Run& run) const {
    const double height = setup_.rays.origin.z;
    const float start = setup_.rays.direction_at(first).z;
    const float end = setup_.rays.direction_at(first + glm::ivec2(run_length, 0)).z;
    if (setup_.parallel ? std::abs(start) < 1e-4f : height * start >= 0 && height * end >= 0) return false;
    HWY_DYNAMIC_DISPATCH(grid_lanes)(setup_, first, run);
    return true;
}

void Grid::Run::blend(std::span<glm::u8vec4> pixels, std::span<const float> depths) const {
    assert(pixels.size() == depths.size() && pixels.size() <= run_length);
    HWY_DYNAMIC_DISPATCH(blend_lanes)(*this, depths.data(), static_cast<int>(pixels.size()), pixels.data());
}

}  // namespace karst::modelling
#endif
