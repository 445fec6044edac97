#pragma once

#include "field/chunk_builder.h"
#include "field/shape_data.h"
#include "voxel/section_masks.h"

namespace karst::field {

/// A field of whole numbers from 0 to 65535, read at the centres of the finest voxels. Unlike a `Generator`
/// it is quick to make, as a brush needs. It must not outlive the field.
class Raster {
public:
    [[nodiscard]] static Result<Raster> create(const Field& value, const Lowering& lowering);

    [[nodiscard]] Channel operator()(ChunkPos position) { return builder_->build(tape_, {position}).ids; }

private:
    explicit Raster(Tape tape) : tape_(std::move(tape)) {}

    Tape tape_;
    std::unique_ptr<ChunkBuilder> builder_ = std::make_unique<ChunkBuilder>(true);
};

/// The voxels of a ball in a chunk, exactly those of its shape. Only the ends of each column are sought.
class BallMasks {
public:
    BallMasks(const Ball& ball, ChunkPos position);

    /// Returns false if the section has none.
    bool section(int index, VoxelMask& mask) const;

private:
    // For each column of bricks at one height: a bit for each of its 4x4 columns that is inside.
    using Layer = std::array<std::uint16_t, std::size_t{16} * 16>;

    std::array<Layer, chunk_side + 1> layers_;  // Set only in the sections that meet `box_`.
    Box box_;                                   // Of local positions that may be inside.
};

}  // namespace karst::field
