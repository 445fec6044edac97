// Divides a picture into tiles, and makes the camera's ray for a point of it, through a thin lens.
#pragma once

#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <vector>

#include "karst/render/image_size.h"
#include "karst/scene/camera.h"
#include "karst/trace/ray.h"

namespace karst {

/// The pixels whose rays travel together.
struct PixelTile {
    static constexpr int side = 8;
    int x, y, width, height;

    /// Tiles are numbered along rows.
    static PixelTile number(int index, ImageSize size);
    static int count(ImageSize size);

    [[nodiscard]] int pixels() const { return width * height; }
    [[nodiscard]] glm::ivec2 pixel(int index) const { return {x + index % width, y + index / width}; }
};

class CameraRays {
public:
    CameraRays(const Camera& camera, ImageSize size);

    /// The same rays, for points that count from another corner than the picture's.
    [[nodiscard]] CameraRays from_corner(glm::ivec2 corner) const {
        CameraRays rays = *this;
        rays.center_ -= glm::dvec2(corner);
        return rays;
    }

    /// The ray, of unit length, through a point in pixels from the top left and a point of the unit disc
    /// on the lens.
    [[nodiscard]] Ray through(glm::dvec2 point, glm::vec2 lens = glm::vec2(0)) const;

    /// The rays through the centres of all the pixels, in rows. It is for small, whole pictures.
    [[nodiscard]] std::vector<Ray> through_pixels() const;

    [[nodiscard]] bool has_lens() const { return lens_radius_ > 0; }
    /// The width of a pixel at a distance.
    [[nodiscard]] float footprint(float distance) const;

private:
    glm::dvec3 eye_;
    Camera::Axes axes_;
    glm::dvec2 center_;
    double pixel_slope_, target_distance_, focus_distance_, lens_radius_;
    bool parallel_;
};

inline Ray CameraRays::through(glm::dvec2 point, glm::vec2 lens) const {
    const glm::dvec2 slope = (point - center_) * pixel_slope_;
    const glm::dvec3 across = slope.x * axes_.right - slope.y * axes_.up;
    glm::dvec3 origin = parallel_ ? eye_ + across * target_distance_ : eye_;
    glm::dvec3 direction = parallel_ ? axes_.forward : axes_.forward + across;
    if (has_lens()) {
        const glm::dvec3 offset = lens_radius_ * (double{lens.x} * axes_.right + double{lens.y} * axes_.up);
        origin += offset;
        direction -= offset / focus_distance_;
    }
    return {origin, glm::normalize(direction)};
}

}  // namespace karst
