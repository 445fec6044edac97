// From a film that has layers to a picture with little noise, and with as much light as the film has.
#pragma once

#include "render/camera_rays.h"
#include "render/film/film.h"

namespace karst {

/// By Karst's own filter. Pixels that have no samples yet stay 0.
[[nodiscard]] Image filter_film(const Film& film, const PathOptions& options, const CameraRays& camera);

/// By Open Image Denoise where the build has it, and else as `filter_film`. Every pixel must have samples.
[[nodiscard]] Image denoise_finished(const Film& film, const PathOptions& options, const CameraRays& camera);

}  // namespace karst
