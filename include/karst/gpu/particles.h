// Small things that a renderer draws among the voxels, and the light with which a host can shade its own.
// They are plain values, for any thread.
#pragma once

#include <array>
#include <cstdint>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

namespace karst {

enum class ParticleShape : std::uint8_t {
    cube,  ///< Solid, for debris.
    puff,  ///< Round and soft, for dust, smoke and sparks.
};

/// One particle in one frame. The host moves them, and lists those that are alive. They take the light at
/// their middles, but cast no shadow, light nothing, and are not seen in mirrors.
struct Particle {
    glm::dvec3 position{0};  ///< Of its middle, in voxels.
    float size = 0.25f;      ///< Its width, in voxels.
    ParticleShape shape = ParticleShape::cube;
    glm::vec3 color{0.5f};  ///< Linear, from 0 to 1.
    glm::vec3 emission{0};  ///< Radiance, as that of a `Material`.
    float opacity = 1;      ///< Of the middle of a puff, from 0 to 1.
    /// Of a cube, in voxels a second. It does not move the cube, but keeps it sharp while it moves.
    glm::vec3 velocity{0};
    glm::vec4 rotation{0, 0, 0, 1};  ///< Of a cube, as `Pose::rotation`.
};

/// The light at a point, as the radiance of a small, white, matt surface there.
struct PointLight {
    /// All but direct sunlight, for a surface that faces -X, +X, -Y, +Y, -Z and +Z: an ambient cube.
    std::array<glm::vec3, 6> faces{};
    glm::vec3 sun{0};                  ///< For a surface that faces the sun. It is zero in a shadow.
    glm::vec3 sun_direction{0, 1, 0};  ///< Towards the sun, of unit length.

    /// All the light on a surface with this unit normal. Multiply it by the surface's colour.
    [[nodiscard]] glm::vec3 on(glm::vec3 normal) const;
};

}  // namespace karst
