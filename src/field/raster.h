#pragma once

#include "field/eval/chunk_builder.h"
#include "field/shape_data.h"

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

}  // namespace karst::field
