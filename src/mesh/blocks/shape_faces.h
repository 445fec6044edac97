#pragma once

#include "karst/mesh/block_types.h"

namespace karst {

/// The outside of a cross, or of the union of a material's boxes. The quads have no material and no light.
[[nodiscard]] std::vector<BlockQuad> shape_faces(const Material& material);

}  // namespace karst
