// Intel's Open Image Denoise, where the build found it.
#pragma once

#include "render/film/film.h"

namespace karst {

[[nodiscard]] bool has_oidn();

/// Denoises the colours of a picture in place, guided by the film's albedo and normals. It runs on threads of
/// its own, as many as `options.jobs` has. If the library is missing or fails, as on a processor that it does
/// not support, this returns false and the colours are not to be used.
[[nodiscard]] bool run_oidn(Image& picture, const Film& film, const PathOptions& options);

}  // namespace karst
