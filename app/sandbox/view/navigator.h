// The sandbox's camera controller.
#pragma once

#include <glm/vec2.hpp>

#include "karst/scene/camera.h"

namespace karst::app::sandbox {

/// The camera. It flies, or it orbits the point that it looks at.
class Navigator {
public:
    void place(const Camera& camera);
    [[nodiscard]] Camera camera() const;
    /// The same, as it would be in perspective.
    [[nodiscard]] Camera perspective() const { return {eye_, target(), fov_deg}; }
    /// What the world should be loaded around.
    [[nodiscard]] glm::dvec3 focus() const { return orbits ? target() : eye_; }

    /// Moves the eye without turning.
    void go_to(glm::dvec3 eye) { shift(eye - eye_); }
    void turn(glm::dvec2 degrees);
    /// Moves sideways and up, by fractions of the picture's height.
    void pan(glm::dvec2 shares);
    /// Moves by notches of the wheel: towards the target in orbit, and otherwise forwards.
    void zoom(double notches);
    /// Moves for so many seconds. The parts of `wish` are rightwards, upwards and forwards.
    void move(glm::dvec3 wish, double seconds);
    /// Turns to face a point without moving, and makes it the centre of any orbit.
    void look_at(glm::dvec3 point);
    /// Looks at the same point from another side.
    void look_from(Orbit side);
    /// Orbits a ball, from where all of it is in view.
    void frame(glm::dvec3 middle, double radius);

    bool orbits = false;
    bool orthographic = false;  ///< It applies only in orbit.
    /// An orthographic eye stands this much further back, so that zooming in cuts nothing off.
    double clearance = 0;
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
