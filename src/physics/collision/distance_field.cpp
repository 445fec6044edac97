// Reads the cells of the distance field, and interpolates in them.
#include "physics/collision/distance_field.h"

#include <algorithm>
#include <glm/vec2.hpp>

#include "physics/collision/voxels.h"
#include "voxel/nearness.h"

namespace karst::physics {
namespace {

constexpr glm::ivec3 corner_offset(int corner) {
    return {corner & 1, corner >> 1 & 1, corner >> 2};
}

float distance_at(VoxelPos p, Voxels& voxels) {
    const Chunk* const chunk = voxels.chunk(chunk_of(p));
    if (chunk == nullptr) return max_surface_distance;
    return signed_distance(chunk->nearness.get(local_of(p)), chunk->ids.get(local_of(p)), voxels.materials());
}

}  // namespace

Contact FieldCell::contact(Vec point) const {
    constexpr double far_from_surface = 0.3;
    if (distances[nearest] >= far_from_surface) return {.distance = distances[nearest]};
    const Vec share = share_of(point);
    const glm::dvec4 along_x = high_ends() - low_ends();
    const glm::dvec4 edges = low_ends() + share.x * along_x;
    const glm::dvec2 along_y(edges[1] - edges[0], edges[3] - edges[2]);
    const glm::dvec2 faces = glm::dvec2(edges[0], edges[2]) + share.y * along_y;
    const Vec gradient(glm::mix(glm::mix(along_x[0], along_x[1], share.y),
                                glm::mix(along_x[2], along_x[3], share.y), share.z),
                       glm::mix(along_y[0], along_y[1], share.z), faces[1] - faces[0]);
    const double value = faces[0] + share.z * gradient.z;

    const double slope = glm::length(gradient);
    const Vec inside = Vec((first + corner_offset(nearest)).vec()) + 0.5;
    if (slope < 1e-3) return {point, up, value, inside, true};
    // Voxels that came with no distances, as from a stamp, make the field far steeper than 1.
    const double distance = value / std::max(slope, 1.0);
    const Vec normal = gradient / slope;
    return {point - distance * normal, normal, distance, inside};
}

void FieldCache::read(FieldCell& cell, VoxelPos first, Voxels& voxels) {
    cell.first = first;
    float best_rank = std::numeric_limits<float>::infinity();
    for (int i = 0; i < 8; ++i) {
        const VoxelPos p = first + corner_offset(i);
        KnownVoxel& known = voxels_[slot_of(p)];
        if (known.distance == 0 || known.position != p) known = {p, distance_at(p, voxels)};
        cell.distances[i] = known.distance;
        // Any solid voxel comes before any open one.
        const float rank = known.distance < 0 ? -known.distance : known.distance + 2 * max_surface_distance;
        cell.nearest = rank < best_rank ? i : cell.nearest;
        best_rank = std::min(best_rank, rank);
    }
}

}  // namespace karst::physics
