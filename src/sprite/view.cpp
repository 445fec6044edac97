// The three cameras for sprites: orthographic, the 2:1 isometric view of pixel art, and perspective.
#include "karst/sprite/view.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <numbers>

namespace karst {

SpriteView SpriteView::orthographic(glm::dvec3 forward, double scale) {
    forward = glm::normalize(forward);
    const glm::dvec3 across(-forward.z, 0, forward.x);
    const glm::dvec3 right = glm::dot(across, across) > 0 ? glm::normalize(across) : glm::dvec3(1, 0, 0);
    return {right * scale, glm::cross(right, forward) * scale, forward};
}

SpriteView SpriteView::isometric(double yaw_deg, double scale) {
    const double yaw = glm::radians(yaw_deg);
    const glm::dvec3 to_eye(std::sin(yaw), 1 / std::numbers::sqrt2, std::cos(yaw));
    SpriteView view = orthographic(-to_eye, scale * std::numbers::sqrt2);
    // A true isometric view, flattened until an upright edge is `scale` high.
    view.up *= scale / view.up.y;
    return view;
}

SpriteView SpriteView::perspective(glm::dvec3 eye, glm::dvec3 target, double scale) {
    SpriteView view = orthographic(target - eye, scale);
    view.target = target;
    view.eye_distance = glm::distance(eye, target);
    return view;
}

glm::dvec2 SpriteView::project(glm::dvec3 point) const {
    const glm::dvec3 offset = point - target;
    const double zoom = eye_distance > 0 ? eye_distance / (eye_distance + glm::dot(offset, forward)) : 1;
    return pivot + zoom * glm::dvec2(glm::dot(offset, right), -glm::dot(offset, up));
}

}  // namespace karst
