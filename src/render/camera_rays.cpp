// The geometry of a picture: the limits on its size, its division into tiles, and the camera that turns a
// pixel into a ray.
#include "render/camera_rays.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/fail.h"
#include "karst/render/image_size.h"

namespace karst {
namespace {

int tiles_along(int pixels) {
    return (pixels + PixelTile::side - 1) / PixelTile::side;
}

}  // namespace

PixelTile PixelTile::number(int index, ImageSize size) {
    const int x = index % tiles_along(size.width) * side;
    const int y = index / tiles_along(size.width) * side;
    return {x, y, std::min(side, size.width - x), std::min(side, size.height - y)};
}

int PixelTile::count(ImageSize size) {
    return tiles_along(size.width) * tiles_along(size.height);
}

CameraRays::CameraRays(const Camera& camera, ImageSize size)
    : eye_(camera.eye),
      axes_(camera.axes()),
      center_(size.width / 2.0, size.height / 2.0),
      pixel_slope_(std::tan(glm::radians(camera.fov_deg) / 2) / center_.y),
      target_distance_(glm::distance(camera.eye, camera.target)),
      focus_distance_(camera.focus_distance > 0 ? camera.focus_distance : target_distance_),
      lens_radius_(camera.aperture / 2),
      parallel_(camera.projection == Projection::orthographic) {}

std::vector<Ray> CameraRays::through_pixels() const {
    const glm::ivec2 size(2.0 * center_);
    std::vector<Ray> rays;
    for (int y = 0; y < size.y; ++y) {
        for (int x = 0; x < size.x; ++x) rays.push_back(through({x + 0.5, y + 0.5}));
    }
    return rays;
}

float CameraRays::footprint(float distance) const {
    return static_cast<float>(pixel_slope_ * (parallel_ ? target_distance_ : distance));
}

Result<> ImageSize::check() const {
    constexpr int max_side = 1 << 15;
    constexpr int max_pixels = 1 << 26;
    if (std::min(width, height) >= 1 && std::max(width, height) <= max_side && width * height <= max_pixels)
        return {};
    const ErrorCode code = std::min(width, height) < 1 ? ErrorCode::invalid_argument : ErrorCode::too_large;
    return fail(code, "the size is {}x{}, but a side must be from 1 to {}, with at most {} pixels in all",
                width, height, max_side, max_pixels);
}

}  // namespace karst
