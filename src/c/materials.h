#pragma once

#include "karst/c/karst.h"
#include "karst/voxel/material.h"

namespace karst::c {

/// The materials of the options' array, with the ids from 1 on. Throws if one is not valid.
[[nodiscard]] MaterialTable materials_of(const karst_world_options& options);

}  // namespace karst::c
