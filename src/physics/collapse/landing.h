// Finds a place in the terrain's grid for each voxel of a piece that lies at any angle.
#pragma once

#include "physics/collapse/context.h"
#include "physics/collapse/task.h"

namespace karst::physics::collapse {

/// A piece as it lies.
struct RestingPiece {
    InstanceId id{};
    Volume voxels{};
    Frame frame{};  ///< From its model to the world.
    std::shared_ptr<const VoxelData> data{};
};

struct Rubble {
    SparseBits voxels;                  ///< Where the piece's voxels go. Each was air or liquid.
    std::map<SectionPos, Section> ids;  ///< Air elsewhere.
    VoxelData data;
    bool is_complete = false;  ///< Whether each voxel has found a place, where the world is loaded.
    bool is_grounded = false;  ///< Whether it touches the terrain.
};

Task land(const Context& context, FrozenGround& ground, const RestingPiece& piece, Rubble& rubble);

/// The terrain's distances with the rubble in it, for the sections in which they change. Its surface follows
/// that of the piece.
Task blend_distances(const Context& context, const RestingPiece& piece, const Rubble& rubble,
                     std::map<SectionPos, Section>& nearness);

}  // namespace karst::physics::collapse
