// The camera is kept as an eye, a yaw and pitch, and a distance to its target, so that switching between
// flying and orbiting moves nothing.
#include "sandbox/view/navigator.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <utility>

namespace karst::app::sandbox {
namespace {

constexpr double steepest_deg = 89.5, nearest = 1, furthest = 1 << 17;

}  // namespace

void Navigator::place(const Camera& camera) {
    fov_deg = static_cast<float>(std::clamp(camera.fov_deg, 5.0, 120.0));
    orthographic = camera.projection == Projection::orthographic;
    // A parallel view shows as much as before, whatever angle it is given.
    const double nearer =
        std::tan(glm::radians(camera.fov_deg) / 2) / std::tan(glm::radians(double{fov_deg}) / 2);
    eye_ = orthographic ? glm::mix(camera.target, camera.eye, nearer) : camera.eye;
    look_at(camera.target);
}

Camera Navigator::camera() const {
    if (!orthographic || !orbits) return perspective();
    const double half_height = distance_ * std::tan(glm::radians(double{fov_deg}) / 2);
    return {eye_ + from_.direction() * clearance, target(),
            glm::degrees(2 * std::atan(half_height / (distance_ + clearance))), Projection::orthographic};
}

void Navigator::look_from(Orbit side) {
    const glm::dvec3 pivot = target();
    from_ = side;
    shift(pivot - target());
}

void Navigator::frame(glm::dvec3 middle, double radius) {
    orbits = true;
    distance_ = std::clamp(radius / std::sin(glm::radians(double{fov_deg}) / 2), nearest, furthest);
    shift(middle - target());
}

void Navigator::look_at(glm::dvec3 point) {
    if (point != eye_) from_ = Orbit::towards(eye_ - point);
    if (!orthographic) from_.pitch_deg = std::clamp(from_.pitch_deg, -steepest_deg, steepest_deg);
    distance_ = std::clamp(glm::distance(eye_, point), nearest, furthest);
    shift(glm::dvec3(0));
}

/// Stays far enough inside the world for all that it can aim at to be inside too.
void Navigator::shift(glm::dvec3 offset) {
    constexpr double edge = world_limit - 2 * furthest;
    eye_ = glm::clamp(eye_ + offset, -edge, edge);
}

void Navigator::turn(glm::dvec2 degrees) {
    const glm::dvec3 pivot = target();
    from_ = {std::fmod(from_.yaw_deg - degrees.x, 360),
             std::clamp(from_.pitch_deg + degrees.y, -steepest_deg, steepest_deg)};
    if (orbits) shift(pivot - target());
}

void Navigator::pan(glm::dvec2 shares) {
    const Camera::Axes axes = camera().axes();
    const double height =
        2 * std::tan(glm::radians(double{fov_deg}) / 2) * (orbits ? distance_ : double{speed});
    shift((shares.y * axes.up - shares.x * axes.right) * height);
}

void Navigator::zoom(double notches) {
    if (!orbits) {
        move({0, 0, notches}, 0.2);
        return;
    }
    const double distance = std::clamp(distance_ * std::pow(0.87, notches), nearest, furthest);
    shift(from_.direction() * (distance - std::exchange(distance_, distance)));
}

void Navigator::move(glm::dvec3 wish, double seconds) {
    if (wish == glm::dvec3(0)) return;
    const Camera::Axes axes = camera().axes();
    const glm::dvec3 up(0, 1, 0);
    const glm::dvec3 forward = orbits ? glm::cross(up, axes.right) : axes.forward;
    shift((wish.x * axes.right + wish.y * up + wish.z * forward) *
          (seconds * (orbits ? 0.6 * distance_ : double{speed})));
}

}  // namespace karst::app::sandbox
