// The two stages of Karst's own denoiser. Neither changes the sum of the light in a picture.
#pragma once

#include <glm/vec2.hpp>

#include "render/camera_rays.h"
#include "render/film/film.h"

namespace karst {

/// The film's picture with the noise in its lighting smoothed, and its edges and colours as they are.
[[nodiscard]] Image filter_lighting(const Film& film, const PathOptions& options, const CameraRays& camera);

/// Smooths what is left: the noise in what is seen, through a lens or through glass.
void filter_view(Image& picture, const Film& film, const PathOptions& options, const CameraRays& camera);

/// In pixels, of the disc into which the lens blurs what is at a distance along a pixel's ray.
[[nodiscard]] float blur_radius(const CameraRays& camera, glm::ivec2 pixel, float distance);

}  // namespace karst
