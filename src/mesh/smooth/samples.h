#pragma once

#include "karst/mesh/smooth.h"
#include "mesh/smooth/plan.h"

namespace karst::smooth {

/// Lays out a plan as shading/smooth_words.h says. `patches` is the rest of the mesh, indexed as in the
/// whole.
[[nodiscard]] std::vector<std::uint32_t> write_words(const Field& field, const Plan& plan,
                                                     const ChunkLight* light, const SmoothMesh& patches);

}  // namespace karst::smooth
