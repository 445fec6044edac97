#pragma once

#include <span>

#include "karst/render/path_tracer.h"
#include "render/camera_rays.h"
#include "render/film/film.h"

namespace karst {

/// The picture on a film, whose pixels are in rows, with its noise smoothed and its edges and colours
/// sharp. The film is used up.
[[nodiscard]] Image denoise(std::span<FilmPixel> film, const PathOptions& options, const CameraRays& camera);

}  // namespace karst
