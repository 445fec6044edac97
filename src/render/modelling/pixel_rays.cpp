// Goes between pixels and space for the modelling view: from a pixel to its ray, and from a box to its
// pixels.
#include "render/modelling/pixel_rays.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/common.hpp>
#include <glm/trigonometric.hpp>

namespace karst::modelling {
namespace {

/// The width of a pixel: at a depth of 1 in perspective, and else at any.
double pixel_width(const Camera& camera, ImageSize size) {
    const double slope = 2 * std::tan(glm::radians(camera.fov_deg) / 2) / size.height;
    return camera.projection == Projection::perspective ? slope
                                                        : slope * glm::distance(camera.eye, camera.target);
}

/// To the right, down and ahead of the eye. Bit a of the index chooses the high side along axis a.
std::array<glm::dvec3, 8> corners_in_view(const Box& box, const Placement& placement, const Camera& camera) {
    const Camera::Axes axes = camera.axes();
    std::array<glm::dvec3, 8> corners{};
    for (int i = 0; i < 8; ++i) {
        const glm::dvec3 corner((i & 1) != 0 ? box.max.x : box.min.x, (i & 2) != 0 ? box.max.y : box.min.y,
                                (i & 4) != 0 ? box.max.z : box.min.z);
        const glm::dvec3 p = placement(corner) - camera.eye;
        corners[i] = {glm::dot(p, axes.right), -glm::dot(p, axes.up), glm::dot(p, axes.forward)};
    }
    return corners;
}

}  // namespace

PixelRays PixelRays::of(const Camera& camera, ImageSize size) {
    const Camera::Axes axes = camera.axes();
    const glm::dvec3 dx = axes.right * pixel_width(camera, size);
    const glm::dvec3 dy = -axes.up * pixel_width(camera, size);
    const glm::dvec3 first = dx * (0.5 - size.width / 2.0) + dy * (0.5 - size.height / 2.0);
    if (camera.projection == Projection::orthographic)
        return {camera.eye + first, dx, dy, axes.forward, glm::vec3(0), glm::vec3(0)};
    return {camera.eye, glm::dvec3(0), glm::dvec3(0), axes.forward + first, dx, dy};
}

PixelRays PixelRays::in_model(const PlacedVolume& placed, const glm::dmat3& inverse_axes) const {
    const auto turn = [&](glm::dvec3 v) { return inverse_axes * v; };
    return {turn(origin - placed.origin), turn(origin_dx),   turn(origin_dy), turn(direction),
            turn(direction_dx),           turn(direction_dy)};
}

ScreenBox ScreenBox::of(const Box& box, const Placement& placement, const Camera& camera, ImageSize size) {
    if (box.empty()) return {};
    constexpr double nearest = 1e-6;
    const std::array<glm::dvec3, 8> corners = corners_in_view(box, placement, camera);
    const double width = pixel_width(camera, size);
    glm::dvec3 low(std::numeric_limits<double>::infinity());
    glm::dvec3 high = -low;
    const glm::dvec2 whole(size.width, size.height);
    std::vector<glm::dvec2> seen;
    const auto include = [&](glm::dvec2 across, double depth) {
        const glm::dvec3 p(across / (camera.projection == Projection::perspective ? width * depth : width),
                           depth);
        low = glm::min(low, p);
        high = glm::max(high, p);
        seen.push_back(glm::dvec2(p) + whole / 2.0);
    };
    // What is ahead of the eye is the hull of the corners there, and of the points where edges get there.
    for (int i = 0; i < 8; ++i) {
        const glm::dvec3 corner = corners[i];
        if (corner.z < nearest) continue;
        include(corner, corner.z);
        for (const int axis_bit : {1, 2, 4}) {
            const glm::dvec3 other = corners[i ^ axis_bit];
            if (other.z < nearest)
                include(glm::mix(corner, other, (corner.z - nearest) / (corner.z - other.z)), nearest);
        }
    }
    const auto pixel = [&](glm::dvec2 p) {
        return glm::ivec2(glm::clamp(p + whole / 2.0, glm::dvec2(0), whole));
    };
    return {pixel(low), pixel(glm::dvec2(high) + 1.0), static_cast<float>(std::min(low.z, 1e30)),
            std::move(seen)};
}

std::pair<int, int> ScreenBox::columns_in(int top, int bottom) const {
    double left = high.x;
    double right = low.x;
    // The hull's edges are among the lines between any two corners.
    for (const glm::dvec2 a : corners) {
        for (const glm::dvec2 b : corners) {
            if (a.y >= b.y || a.y > bottom || b.y < top) continue;
            const double slope = (b.x - a.x) / (b.y - a.y);
            for (const double y : {std::max<double>(a.y, top), std::min<double>(b.y, bottom)}) {
                left = std::min(left, a.x + slope * (y - a.y));
                right = std::max(right, a.x + slope * (y - a.y));
            }
        }
    }
    return {static_cast<int>(std::max<double>(left, low.x)),
            static_cast<int>(std::min<double>(right + 1, high.x))};
}

}  // namespace karst::modelling
