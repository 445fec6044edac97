#pragma once

#include <cstdint>
#include <memory>

#include "karst/core/jobs.h"
#include "karst/field/shape.h"
#include "karst/voxel/chunk_source.h"
#include "karst/voxel/material.h"

namespace karst {

struct GeneratorOptions {
    bool smooth = false;     ///< Also keep the distance to the surface of solid materials.
    std::uint32_t seed = 0;  ///< Varies all noise and scattering.
};

/// Turns a shape into chunks: the same bits on every processor. It is a `ChunkSource`. Copies are cheap,
/// and any number of threads may use it.
class Generator {
public:
    /// Fails if the shape has an error, could overflow, or unfolds to more than 2^17 operations.
    [[nodiscard]] static Result<Generator> create(const field::Shape& shape, const MaterialTable& materials,
                                                  const GeneratorOptions& options = {});

    /// Each cell is the shape at its centre. The key must lie in the world, at a level up to `max_level`.
    [[nodiscard]] Chunk operator()(ChunkKey key) const;

    /// The voxels of a region. Fails if it touches more than 2^18 chunks, or needs more than a quarter of
    /// the memory that the process may use or than 1.5 GiB. `jobs` is borrowed.
    [[nodiscard]] Result<Volume> volume(const Box& region, JobSystem* jobs = nullptr) const;

private:
    friend Generator unpruned(const Generator& generator);
    struct State;
    explicit Generator(std::shared_ptr<State> state) : state_(std::move(state)) {}

    std::shared_ptr<State> state_;
};

}  // namespace karst
