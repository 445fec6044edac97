// A world as the one asset that a `.vox` file holds: models on the grid, with one palette.
#pragma once

#include <string>
#include <vector>

#include "karst/scene/scene.h"

namespace karst::io {

/// The terrain, and the scene's models as they stand at `frame` within `region`. Adds a warning for each
/// thing that is lost. Throws if the models are too large to put on the grid.
[[nodiscard]] ModelSet gather_for_vox(Volume terrain, const Scene& scene, const Box& region, int frame,
                                      std::vector<std::string>& warnings);

/// MagicaVoxel shows only what lies within 1000 voxels of the origin. If the set reaches further, this moves
/// it inside where that is possible and allowed. Returns a warning about either outcome.
[[nodiscard]] std::vector<std::string> fit_into_editor(ModelSet& set, bool may_move);

}  // namespace karst::io
