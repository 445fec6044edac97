#pragma once

#include <glm/vec2.hpp>

#include "karst/scene/camera.h"

namespace karst::app::sandbox {

/// The camera. It flies, or it orbits the point that it looks at.
class Navigator {
public:
    void place(const Camera& camera);
    [[nodiscard]] Camera camera() const;
    /// What the world should be loaded around.
    [[nodiscard]] glm::dvec3 focus() const { return orbits ? target() : eye_; }

    /// Without turning.
    void go_to(glm::dvec3 eye) { shift(eye - eye_); }
    void turn(glm::dvec2 degrees);
    /// By shares of the picture's height.
    void pan(glm::dvec2 shares);
    /// By notches of the wheel: towards the target, or forwards.
    void zoom(double notches);
    /// `wish` is rightwards, upwards and forwards.
    void move(glm::dvec3 wish, double seconds);
    /// Orbits this point, from where it is.
    void look_at(glm::dvec3 point);

    bool orbits = false;
    float fov_deg = 60;
    float speed = 30;  ///< Voxels a second.

private:
    [[nodiscard]] glm::dvec3 target() const { return eye_ - from_.direction() * distance_; }
    void shift(glm::dvec3 offset);

    glm::dvec3 eye_{0};
    Orbit from_;
    double distance_ = 10;
};

}  // namespace karst::app::sandbox
