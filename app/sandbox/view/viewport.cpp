#include "sandbox/view/viewport.h"

#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/trigonometric.hpp>

namespace karst::app::sandbox {
namespace {

/// The width of a pixel at a depth.
double width_at(const Viewport& view, double depth) {
    const Camera& camera = view.camera;
    const double slope = 2 * std::tan(glm::radians(camera.fov_deg) / 2) / view.size.y;
    return slope *
           (camera.projection == Projection::orthographic ? glm::distance(camera.eye, camera.target) : depth);
}

}  // namespace

Ray Viewport::ray_through(glm::dvec2 point) const {
    return camera.ray_through(point + 0.5, size);
}

std::optional<std::array<glm::vec2, 2>> Viewport::project(glm::dvec3 from, glm::dvec3 to) const {
    constexpr double near_plane = 0.2;
    const Camera::Axes axes = camera.axes();
    const glm::dmat3 turn(axes.right, -axes.up, axes.forward);
    glm::dvec3 a = (from - camera.eye) * turn;
    glm::dvec3 b = (to - camera.eye) * turn;
    if (a.z > b.z) std::swap(a, b);
    if (b.z <= near_plane) return std::nullopt;
    if (a.z < near_plane) a += (b - a) * ((near_plane - a.z) / (b.z - a.z));
    const auto on_screen = [&](glm::dvec3 p) {
        return glm::vec2(glm::dvec2(p) / width_at(*this, p.z) + size / 2.0);
    };
    return {{on_screen(a), on_screen(b)}};
}

std::optional<glm::vec2> Viewport::project(glm::dvec3 point) const {
    const auto ends = project(point, point);
    return ends ? std::optional((*ends)[0]) : std::nullopt;
}

double Viewport::pixel_width(glm::dvec3 point) const {
    return width_at(*this, std::max(glm::dot(point - camera.eye, camera.axes().forward), 1e-3));
}

double Viewport::steps_dragged(glm::dvec3 point, glm::dvec3 step, glm::dvec2 from, glm::dvec2 to) const {
    constexpr double least_sine_squared = 0.02;
    constexpr double pixels_a_step = 12;
    constexpr double most = 4096;
    const glm::dvec3 along = glm::normalize(step);
    // How far along the line a pixel's ray comes nearest to it.
    const auto nearest = [&](glm::dvec2 pixel) -> std::optional<double> {
        const Ray ray = ray_through(pixel);
        const glm::dvec3 way(ray.direction);
        const glm::dvec3 across = along - way * glm::dot(along, way);
        if (glm::dot(across, across) < least_sine_squared) return std::nullopt;
        return glm::dot(ray.origin - point, across) / glm::dot(across, across);
    };
    const std::optional<double> start = nearest(from);
    const std::optional<double> end = nearest(to);
    const double steps =
        start && end ? (*end - *start) / glm::length(step) : (from.y - to.y) / (pixels_a_step * zoom);
    return std::clamp(steps, -most, most);
}

std::optional<glm::dvec3> meet_plane(const Ray& ray, int axis, double level) {
    constexpr double plane_reach = 5000;
    if (ray.direction[axis] == 0) return std::nullopt;
    const double distance = (level - ray.origin[axis]) / ray.direction[axis];
    if (distance <= 0 || distance > plane_reach) return std::nullopt;
    glm::dvec3 point = ray.origin + distance * glm::dvec3(ray.direction);
    point[axis] = level;
    return point;
}

}  // namespace karst::app::sandbox
