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

/// The voxels of a ball in a chunk, exactly those of its shape. Each column takes one square root.
class BallMasks {
public:
    BallMasks(const Ball& ball, ChunkPos position);

    /// Returns false if the section has none.
    bool section(int index, VoxelMask& mask) const;

private:
    // For each column of bricks and each height: a bit for each of its 4x4 columns that is inside.
    std::array<std::array<std::uint16_t, chunk_side + 1>, std::size_t{16} * 16> layers_{};
    Box box_;  // Of local positions that may be inside.
};

}  // namespace karst::field
