#pragma once

#include "karst/voxel/summary.h"

namespace karst {

/// Works out `colors` and `mean_rgb` from `voxels_by_id`.
void sum_up_colors(VolumeSummary& summary, const MaterialTable& materials);

}  // namespace karst
