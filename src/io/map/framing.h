// Chooses a map's scale, size and place.
#pragma once

#include "io/map/projection.h"
#include "io/map/terrain.h"
#include "karst/io/map.h"

namespace karst::io {

/// Frames the voxels tightly, and reads only chunks at their outline. The size may be past every limit, but
/// each side fits an int. `progress` is told the share that is done. Failures throw an `Exception`.
[[nodiscard]] MapFrame frame_map(MapTerrain& terrain, const MapOptions& options,
                                 const std::function<void(float)>& progress);

}  // namespace karst::io
