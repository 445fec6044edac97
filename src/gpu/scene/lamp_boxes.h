#pragma once

#include "render/optics.h"
#include "trace/tree/accel.h"

namespace karst::gpu {

/// Holds emitting voxels, and perhaps others.
struct LampBox {
    Box box;         ///< From the corner of its chunk.
    ShapeBox tight;  ///< Around their shapes.
    float power;     ///< The luminance of its open faces, times their area.
};

/// Boxes that do not overlap, and hold every emitting voxel of a finest chunk that a ray could hit. They are
/// as full as a small number of them can be. `optics` ends with the material for unknown ids.
[[nodiscard]] std::vector<LampBox> find_lamp_boxes(const Accel& accel, const ChunkTree& chunk,
                                                   std::span<const Optics> optics);

}  // namespace karst::gpu
