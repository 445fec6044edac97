// Projects lines with a pinhole camera, and builds outlines from line segments.
#include "sandbox/view/viewport.h"

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <numbers>

namespace karst::app::sandbox {
namespace {

glm::dvec3 unit(int axis) {
    return glm::dmat3(1)[axis % 3];
}

double pixel_slope(const Viewport& view) {
    return 2 * std::tan(glm::radians(view.camera.fov_deg) / 2) / view.size.y;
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
        return glm::vec2(glm::dvec2(p) / (p.z * pixel_slope(*this)) + size / 2.0);
    };
    return {{on_screen(a), on_screen(b)}};
}

std::optional<glm::dvec3> meet_plane(const Ray& ray, int axis, double level) {
    constexpr double plane_reach = 2000;
    if (ray.direction[axis] == 0) return std::nullopt;
    const double distance = (level - ray.origin[axis]) / ray.direction[axis];
    if (distance <= 0 || distance > plane_reach) return std::nullopt;
    glm::dvec3 point = ray.origin + distance * glm::dvec3(ray.direction);
    point[axis] = level;
    return point;
}

void Outline::add_box(const Box& box, Pen pen, const glm::dmat3& axes, glm::dvec3 origin) {
    const glm::dvec3 size(box.size());
    for (int edge = 0; edge < 12; ++edge) {
        const int axis = edge / 4;
        const glm::dvec3 from = glm::dvec3(box.min.vec()) + size * (unit(axis + 1) * double(edge & 1) +
                                                                    unit(axis + 2) * double(edge >> 1 & 1));
        lines.push_back({axes * from + origin, axes * (from + size * unit(axis)) + origin, pen});
    }
}

void Outline::add_circle(glm::dvec3 middle, int axis, double radius, Pen pen) {
    constexpr int sides = 40;
    const auto corner = [&](int i) {
        const double angle = 2 * std::numbers::pi * i / sides;
        return middle + radius * (std::cos(angle) * unit(axis + 1) + std::sin(angle) * unit(axis + 2));
    };
    for (int i = 0; i < sides; ++i) lines.push_back({corner(i), corner(i + 1), pen});
}

void Outline::add_grid(glm::dvec3 middle, int axis, int reach) {
    for (const auto& [along, across] :
         {std::pair(unit(axis + 1), unit(axis + 2)), {unit(axis + 2), unit(axis + 1)}}) {
        for (int i = 1 - reach; i < reach; ++i) {
            const glm::dvec3 half = along * std::sqrt(reach * reach - i * i);
            lines.push_back(
                {middle + across * double(i) - half, middle + across * double(i) + half, Pen::faint});
        }
    }
}

}  // namespace karst::app::sandbox
