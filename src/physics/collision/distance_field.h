// The signed distance to smooth terrain, interpolated between voxels as `World::sample_surface` does it.
#pragma once

#include <array>
#include <cstddef>
#include <glm/vec4.hpp>
#include <glm/vector_relational.hpp>

#include "physics/collision/geometry.h"

namespace karst::physics {

class Voxels;

/// The cube between the centres of 2x2x2 voxels.
struct FieldCell {
    VoxelPos first{};                  ///< The lowest of those voxels.
    std::array<float, 8> distances{};  ///< The bits of an index are its X, Y and Z.
    int nearest =
        -1;  ///< The solid voxel nearest to the surface, or else the open one. It gives the material.

    /// The `first` of the cell that holds a point.
    [[nodiscard]] static VoxelPos holding(Vec point) {
        constexpr double limit = world_limit + chunk_side;
        const Vec place = glm::clamp(point - 0.5, -limit, limit);
        // This rounds down faster than `floor` does without SSE4.
        const glm::ivec3 whole(place);
        return VoxelPos::from(whole - glm::ivec3(glm::lessThan(place, Vec(whole))));
    }

    [[nodiscard]] bool has_solid() const { return distances[nearest] < 0; }

    /// Whether the contact of a point in the cell may be nearer than `distance`, which is not negative. It is
    /// cheaper than `contact`.
    [[nodiscard]] bool may_be_within(Vec point, double distance) const {
        // No gradient is longer than this.
        constexpr double steepest = 14;
        if (distances[nearest] > steepest * distance) return false;
        const Vec share = share_of(point);
        const glm::dvec4 edges = low_ends() + share.x * (high_ends() - low_ends());
        const double near = edges[0] + share.y * (edges[1] - edges[0]);
        const double far = edges[2] + share.y * (edges[3] - edges[2]);
        return near + share.z * (far - near) <= steepest * distance;
    }

    /// The contact for a point in the cell. Deep in the ground, where the field is flat, it is `buried` and
    /// points up. Far from the ground it has only a distance.
    [[nodiscard]] Contact contact(Vec point) const;

private:
    [[nodiscard]] Vec share_of(Vec point) const { return point - 0.5 - Vec(first.vec()); }
    // Of the four edges along X.
    [[nodiscard]] glm::dvec4 low_ends() const {
        return {distances[0], distances[2], distances[4], distances[6]};
    }
    [[nodiscard]] glm::dvec4 high_ends() const {
        return {distances[1], distances[3], distances[5], distances[7]};
    }
};

/// Keeps the cells and the voxels that were read last, since a query asks about the same few many times.
class FieldCache {
public:
    /// It is valid until the next call, which must be about the same voxels.
    [[nodiscard]] const FieldCell& cell(VoxelPos first, Voxels& voxels) {
        FieldCell& known = cells_[slot_of(first)];
        if (known.nearest < 0 || known.first != first) read(known, first, voxels);
        return known;
    }

private:
    /// A block of 4x8x4 places has a slot for each, which suits an upright character.
    static constexpr std::size_t slot_count = 128;
    [[nodiscard]] static int slot_of(VoxelPos p) { return (p.x & 3) | (p.z & 3) << 2 | (p.y & 7) << 4; }

    struct KnownVoxel {
        VoxelPos position{};
        float distance = 0;  ///< 0 until it has been read.
    };

    void read(FieldCell& cell, VoxelPos first, Voxels& voxels);

    std::array<FieldCell, slot_count> cells_;
    std::array<KnownVoxel, slot_count> voxels_;
};

}  // namespace karst::physics
