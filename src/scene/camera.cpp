#include "karst/scene/camera.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/fail.h"

namespace karst {

Camera::Axes Camera::axes() const {
    const glm::dvec3 forward = glm::normalize(target - eye);
    const glm::dvec3 across(-forward.z, 0, forward.x);
    const glm::dvec3 right = glm::dot(across, across) > 0 ? glm::normalize(across) : glm::dvec3(1, 0, 0);
    return {right, glm::cross(right, forward), forward};
}

Ray Camera::ray_through(glm::dvec2 point, glm::dvec2 size) const {
    const auto [right, up, forward] = axes();
    const glm::dvec2 slope = (2.0 * point - size) * (std::tan(glm::radians(fov_deg) / 2) / size.y);
    const glm::dvec3 across = slope.x * right - slope.y * up;
    if (projection == Projection::orthographic) return {eye + across * glm::distance(eye, target), forward};
    return {eye, glm::normalize(forward + across)};
}

Result<> Camera::check() const {
    constexpr double far = 1e13;
    const auto within = [](double value, double low, double high) { return value >= low && value <= high; };
    if (!within(glm::length(eye) + glm::length(target), 0, far)) {
        return fail("the camera's eye and target must be within {} of the origin", far);
    }
    if (glm::distance(eye, target) < 1e-9) return fail("the camera's eye and target are the same point");
    if (!within(fov_deg, 1e-6, 179))
        return fail("the field of view is {}, but must be above 0 and at most 179", fov_deg);
    if (!within(aperture, 0, far)) return fail("the aperture is {}, but must be 0 or more", aperture);
    if (!within(focus_distance, 0, far))
        return fail("the focus distance is {}, but must be 0 or more", focus_distance);
    return {};
}

Orbit Orbit::towards(glm::dvec3 direction) {
    return {glm::degrees(std::atan2(direction.x, direction.z)),
            glm::degrees(std::atan2(direction.y, std::hypot(direction.x, direction.z)))};
}

glm::dvec3 Orbit::direction() const {
    const double yaw = glm::radians(yaw_deg);
    const double pitch = glm::radians(pitch_deg);
    // Never quite vertical, so that the yaw still turns a view from overhead.
    const double level = std::copysign(std::max(std::abs(std::cos(pitch)), 1e-6), std::cos(pitch));
    return {std::sin(yaw) * level, std::sin(pitch), std::cos(yaw) * level};
}

}  // namespace karst
