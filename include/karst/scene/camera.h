// Any number of threads may call these at once. Nothing keeps a reference to an argument.
#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <optional>

#include "karst/core/result.h"
#include "karst/voxel/ray.h"
#include "karst/voxel/volume.h"

namespace karst {

enum class Projection : std::uint8_t { perspective, orthographic };

/// +Y is up in the picture; looking straight down, -Z is. Lengths are in voxels.
struct Camera {
    glm::dvec3 eye{0, 0, 10}, target{0};
    /// Vertical. An orthographic camera shows as much as this angle would at the target.
    double fov_deg = 30;
    Projection projection = Projection::perspective;
    double aperture = 0;        ///< The width of the lens. Above 0, what is out of focus blurs.
    double focus_distance = 0;  ///< Along the view. 0 focuses on the target.

    /// Unit vectors of the picture.
    struct Axes {
        glm::dvec3 right, up, forward;
    };
    [[nodiscard]] Axes axes() const;

    /// The ray, of unit length, through the middle of the lens and a point of a picture of `size` pixels.
    /// Points count from the top left corner, so the middle of the first pixel is (0.5, 0.5).
    [[nodiscard]] Ray ray_through(glm::dvec2 point, glm::dvec2 size) const;

    /// Fails if no picture can be taken, as when the eye is at the target.
    [[nodiscard]] Result<> check() const;

    friend bool operator==(const Camera&, const Camera&) = default;
};

/// A direction as seen from a model. Yaw 0 is +Z and 90 is +X. Pitch 90 is overhead.
struct Orbit {
    double yaw_deg = 35, pitch_deg = 25;

    /// The three axes look equally long from here.
    static constexpr Orbit isometric() { return {45, 35.264389682754654}; }
    /// `direction` need not be of unit length.
    [[nodiscard]] static Orbit towards(glm::dvec3 direction);
    [[nodiscard]] glm::dvec3 direction() const;
};

struct Framing {
    double aspect = 16.0 / 9;  ///< The picture's width over its height.
    Orbit orbit{};
    /// Also leaves room for the shadow that a sun from here casts on a floor under the volume. A shadow
    /// more than twice as long as the volume is high runs out of the picture.
    std::optional<Orbit> shadow_from{};
    double fill = 0.88;  ///< Above 0: the share of the picture's width or height that the volume takes.
};

/// Moves `camera` so that the volume is centred and fills the picture, but for a margin. The target ends
/// up at the volume's middle depth.
[[nodiscard]] Camera frame_volume(Camera camera, const Volume& volume, const Framing& framing = {});

}  // namespace karst
