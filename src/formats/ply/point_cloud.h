// Turns a cloud of points into voxels.
#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "karst/core/color.h"
#include "karst/formats/voxel_file.h"

namespace karst::ply {

struct CloudPoint {
    glm::dvec3 position;  ///< Finite, with Y up.
    Srgb8 color;
    std::uint8_t weight;  ///< Above 0. It is the point's share in the colour of its voxel.
};

/// Gives `file` one model, with its lowest corner at the origin, and its materials. At the default resolution
/// a cloud that lies on a regular grid keeps that grid. `from_voxel_editor` says that each point is known to
/// be a voxel, however far apart they are. There must be a point. Throws.
void voxelize_points(const std::vector<CloudPoint>& points, bool from_voxel_editor,
                     const ReadOptions& options, VoxelFile& file);

}  // namespace karst::ply
