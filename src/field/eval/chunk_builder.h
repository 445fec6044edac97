// Turns a compiled tape into chunks: `ChunkBuilder` for generators, and `Raster` over it for brushes.
#pragma once

#include <functional>
#include <map>

#include "field/eval/machine.h"
#include "field/shape_data.h"
#include "karst/voxel/chunk_source.h"
#include "voxel/section_masks.h"

namespace karst::field {

/// Takes the index of a section, a value, and the voxels of that section that have it.
using MaskVisitor = std::function<void(int, std::uint16_t, const VoxelMask&)>;

/// Bounds and shortens a tape over a chunk, its pillars, their sections and their bricks, and computes only
/// the bricks that are left unsettled. It keeps its memory from chunk to chunk.
class ChunkBuilder {
public:
    explicit ChunkBuilder(bool prune) : prune_(prune) {}

    [[nodiscard]] Chunk build(const Tape& tape, ChunkKey key);
    /// The chunk that fills a cube of `chunks` a side, if the bounds show that it is all of one value.
    [[nodiscard]] std::optional<Chunk> build_if_uniform(const Tape& tape, ChunkKey first, int chunks);
    /// Visits each id of each section but 0, which spares packing them. The tape's distance must be constant.
    void for_each_mask(const Tape& tape, ChunkKey key, const MaskVisitor& visit);

private:
    /// Shortens `from` for `count` cells. Returns whether that settles them; `to` then has only the results'
    /// ranges.
    bool narrow(Tape& from, const Cells& cells, glm::ivec3 count, Tape& to);
    /// The same from a whole tape to `chunk_`, for a cube of `chunks` a side.
    bool narrow_to_chunks(const Tape& tape, ChunkKey first, int chunks);
    /// Narrows `chunk_` to each section. Calls `settled(const Tape&, int section)` if that settles it, and
    /// otherwise `open(const Cells&, int section)`, with its tape in `section_`.
    template <class Settled, class Open>
    void for_each_section(const Cells& chunk, Settled settled, Open open);
    /// Calls `settled(std::size_t brick, double material, double distance)` for the bricks that the bounds of
    /// `section_` settle, and `computed(bricks, const Machine::Values&)` for groups of the others.
    template <class Settled, class Computed>
    void for_each_brick(const Cells& cells, Settled settled, Computed computed);
    void build_section(const Cells& cells, int section);
    /// Where `section_` has each id but 0.
    [[nodiscard]] std::map<std::uint16_t, VoxelMask> section_masks(const Cells& cells);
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
    /// The same as masks, for each value but 0.
    void for_each_mask(ChunkPos position, const MaskVisitor& visit) {
        builder_->for_each_mask(tape_, {position}, visit);
    }

private:
    explicit Raster(Tape tape) : tape_(std::move(tape)) {}

    Tape tape_;
    std::unique_ptr<ChunkBuilder> builder_ = std::make_unique<ChunkBuilder>(true);
};

}  // namespace karst::field
