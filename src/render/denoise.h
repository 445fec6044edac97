#pragma once

#include <span>

#include "karst/core/jobs.h"
#include "render/camera_rays.h"
#include "render/film.h"

namespace karst {

/// Smooths the noisy layers of a film, whose pixels are in rows, and keeps edges and colours sharp.
void denoise(std::span<FilmPixel> film, ImageSize size, const CameraRays& camera, JobSystem* jobs);

}  // namespace karst
