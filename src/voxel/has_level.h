#pragma once

#include "karst/voxel/material.h"

namespace karst {

/// Whether a material is drawn up to its level, and in the voxels that it shares. Any other fills its own
/// voxels and no more, whatever their channels say, as a liquid does that has frozen or that has a shape.
[[nodiscard]] inline bool has_level(const Material& material) {
    return material.state == MatterState::liquid && material.shape == BlockShape::cube;
}

/// Liquids for which this is equal and not 0 are drawn as one body, with no face between them. It is the
/// index of refraction of a translucent liquid, so waters that differ in colour join. Its glow is added,
/// since light is given off only at faces.
[[nodiscard]] inline float joining_index(const Material& material) {
    constexpr float highest_ior = 4;
    const bool joins =
        has_level(material) && material.opacity == Opacity::translucent && material.hides_own_faces;
    return joins ? material.ior +
                       highest_ior * (material.emission.r + material.emission.g + material.emission.b)
                 : 0;
}

}  // namespace karst
