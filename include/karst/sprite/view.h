// Plain values, for any thread.
#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <limits>

namespace karst {

/// Where points land in a picture, whose x runs right and whose y runs down. Any parallel projection can be
/// given by its fields. In those that are built in +Y is up; looking straight down, -Z is.
struct SpriteView {
    glm::dvec3 right{1, 0, 0}, up{0, 1, 0};  ///< The pixels that a step along each axis moves a point.
    glm::dvec3 forward{0, 0, -1};            ///< Of unit length, and square to both.
    glm::dvec3 target{0};
    glm::dvec2 pivot{0};      ///< Where the target lands.
    double eye_distance = 0;  ///< From the target, in voxels. 0 for a parallel projection.
    /// A parallel projection leaves out voxels that are more than this in front of the target.
    double cut_distance = std::numeric_limits<double>::infinity();

    /// `scale` is the pixels to a voxel.
    [[nodiscard]] static SpriteView orthographic(glm::dvec3 forward, double scale = 1);
    /// The 2:1 view of pixel art. From a corner, a cube is `2 * scale` pixels wide and high.
    /// Yaw 0 looks from +Z, and 90 from +X.
    [[nodiscard]] static SpriteView isometric(double yaw_deg = 45, double scale = 2);
    /// `scale` is that at the target.
    [[nodiscard]] static SpriteView perspective(glm::dvec3 eye, glm::dvec3 target, double scale);

    /// The point must be in front of the eye.
    [[nodiscard]] glm::dvec2 project(glm::dvec3 point) const;
};

}  // namespace karst
