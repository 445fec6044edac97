// A plain value, for any thread. Cameras make rays, and `Snapshot::trace` answers them.
#pragma once

#include <cstdint>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <limits>

#include "karst/voxel/material_id.h"

namespace karst {

/// A ray stops at the first voxel whose material is not its `medium`. Every ray has an answer:
/// - One that starts in such a voxel hits it at distance 0, with `Face::none`.
/// - One that starts exactly on a face starts in the voxel it points into. If it runs along the face, it
///   is in the voxel on the positive side.
/// - One that passes exactly through an edge or a corner visits a voxel beside it, so it cannot slip
///   between voxels that touch only there. Which one may depend on the other rays of its batch.
/// - It misses if its origin or direction is NaN or infinite, if its direction is shorter than 1e-15 or
///   longer than 1e15, or if `max_distance` is NaN or not above 0.
struct Ray {
    glm::dvec3 origin{0};
    glm::vec3 direction{0};                                       ///< Need not be of unit length.
    float max_distance = std::numeric_limits<float>::infinity();  ///< In voxels, with the error of a hit.
    MaterialId medium = air;                                      ///< The glass or water the ray is in...
    /// ...and the `Hit::model` that it belongs to. A model's medium displaces all else that the ray starts
    /// in.
    std::uint32_t model = 0;

    /// The point this many voxels along it, such as that of a `Hit::distance`.
    [[nodiscard]] glm::dvec3 at(double distance) const {
        return origin + distance * glm::normalize(glm::dvec3(direction));
    }
};

}  // namespace karst
