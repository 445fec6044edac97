// Turns a compiled tape into chunks: `ChunkBuilder` for generators, and `Raster` over it for brushes.
#pragma once

#include "field/eval/machine.h"
#include "field/shape_data.h"
#include "karst/voxel/chunk_source.h"

namespace karst::field {

/// Bounds and shortens a tape over a chunk, its pillars, their sections and their bricks, and computes only
/// the bricks that are left unsettled. It keeps its memory from chunk to chunk.
class ChunkBuilder {
public:
    explicit ChunkBuilder(bool prune) : prune_(prune) {}

    [[nodiscard]] Chunk build(const Tape& tape, ChunkKey key);
    /// The chunk that fills a cube of `chunks` a side, if the bounds show that it is all of one value.
    [[nodiscard]] std::optional<Chunk> build_if_uniform(const Tape& tape, ChunkKey first, int chunks);

private:
    /// Shortens `from` for `count` cells. Returns whether that settles them; `to` then has only the results'
    /// ranges.
    bool narrow(Tape& from, const Cells& cells, glm::ivec3 count, Tape& to);
    void build_pillar(const Cells& chunk, int pillar);
    void build_section(const Cells& cells, int section);
    void fill_section(const Tape& settled, int section);

    bool prune_;
    Simplifier simplifier_;
    Machine machine_;
    Tape whole_, chunk_, pillar_, section_;
    Channel::Sections ids_, nearness_;
    Section::Values id_values_{}, nearness_values_{};
};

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
