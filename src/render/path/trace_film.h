// The path tracer without its last step, for comparing denoisers on the same samples.
#pragma once

#include "karst/render/path_tracer.h"
#include "render/film/film.h"

namespace karst {

/// The film from which `path_trace` would make its picture. `options.progress` must not pause it.
[[nodiscard]] Result<Film> trace_film(const Snapshot& voxels, const MaterialTable& materials,
                                      const Lighting& lighting, const Camera& camera,
                                      const PathOptions& options);

}  // namespace karst
