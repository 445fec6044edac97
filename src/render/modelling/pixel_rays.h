// A camera's rays as affine functions of the pixel, which they stay in the space of any model.
#pragma once

#include <utility>
#include <vector>

#include "karst/render/image_size.h"
#include "karst/scene/camera.h"
#include "karst/voxel/model.h"

namespace karst::modelling {

/// Directions are not of unit length. The point at `origin + depth * direction` is `depth` ahead of the
/// camera in the world, whichever space the rays are in.
struct PixelRays {
    glm::dvec3 origin, origin_dx, origin_dy;  ///< At the middle of the first pixel, and from one to the next.
    glm::vec3 direction, direction_dx, direction_dy;

    [[nodiscard]] static PixelRays of(const Camera& camera, ImageSize size);
    /// The same rays in a model's own space. `inverse_axes` is the inverse of `placed.axes`.
    [[nodiscard]] PixelRays in_model(const PlacedVolume& placed, const glm::dmat3& inverse_axes) const;

    [[nodiscard]] glm::dvec3 origin_at(glm::ivec2 pixel) const {
        return origin + origin_dy * static_cast<double>(pixel.y) + origin_dx * static_cast<double>(pixel.x);
    }
    [[nodiscard]] glm::vec3 direction_at(glm::ivec2 pixel) const {
        return direction + direction_dy * static_cast<float>(pixel.y) +
               direction_dx * static_cast<float>(pixel.x);
    }
};

/// The pixels from `low` up to but not including `high`, and the least depth of what shows in them.
struct ScreenBox {
    glm::ivec2 low{0}, high{0};
    float depth = 0;
    /// In pixels. All that shows is within their convex hull.
    std::vector<glm::dvec2> corners{};

    /// Holds all that the camera can see of a box of voxels, which `placement` takes into the world.
    [[nodiscard]] static ScreenBox of(const Box& box, const Placement& placement, const Camera& camera,
                                      ImageSize size);
    [[nodiscard]] bool empty() const { return low.x >= high.x || low.y >= high.y; }
    /// The first column in which it may show between two rows, and the one after the last.
    [[nodiscard]] std::pair<int, int> columns_in(int top, int bottom) const;
};

/// Two surfaces whose depths differ by less than this count as one.
[[nodiscard]] inline float depth_tolerance(float depth) {
    return 1e-3f + 1e-5f * depth;
}

}  // namespace karst::modelling
