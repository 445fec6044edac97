// An endless world, loaded around the places that matter. docs/worlds.md explains the pipeline.
#pragma once

#include <any>
#include <chrono>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "karst/core/jobs.h"
#include "karst/trace/snapshot.h"
#include "karst/voxel/chunk_source.h"

namespace karst {

/// A place to keep the world loaded around, in nested grids of ever coarser chunks.
struct Loader {
    glm::dvec3 position{0};
    int view_distance = 65536;  ///< Voxels along each axis, up to 2^22. Each doubling adds a level.
    int chunks_across = 16;     ///< Of each level: an even number from 2 to 64. Costs grow as its square.
};

/// A default one is null. One whose loader was removed is refused.
struct LoaderId {
    std::uint32_t number = 0;
};

/// Work of the host's own for each chunk, such as meshing. Workers call it, many at once.
using ChunkStage = std::function<std::any(ChunkKey, const Chunk&)>;

/// A chunk passes the stages in order. The host's are numbered from `first_host_stage`.
inline constexpr int voxel_stage = 0, tree_stage = 1, first_host_stage = 2;

struct WorldOptions {
    /// Borrowed, and must outlive the world. With no workers, `update` and `wait` do the work.
    JobSystem* jobs = nullptr;
    std::size_t cache_bytes = std::size_t{64}
                              << 20;  ///< For chunks that no loader wants. Host results are not counted.
    bool trees = true;                ///< False saves time and memory, but allows no rays.
    std::vector<ChunkStage> stages{};
};

struct UpdateBudget {
    std::size_t chunks = std::numeric_limits<std::size_t>::max();  ///< The most to add or replace.
    /// How long a world with no workers may work. It always finishes the stage that it has begun.
    std::chrono::microseconds time{4000};
};

struct ChunkChange {
    enum class Kind : std::uint8_t { added, replaced, removed };
    Kind kind;
    ChunkKey key;
    /// Small, the same from `added` to `removed`, and then used again: an index into the host's own pools.
    std::uint32_t id;
};

struct WorldStats {
    std::vector<std::size_t> queued;  ///< By stage.
    std::size_t loaded = 0, awaited = 0, cached = 0;
    std::size_t loaded_bytes = 0, cached_bytes = 0;  ///< Without what the host's stages made.
    std::uint64_t stages_run = 0;                    ///< Ever.
};

/// One thread at a time may use a world; its snapshots go anywhere. What the source or a stage throws comes
/// out of `update` or `wait`, and that chunk is then air, but not in snapshots, until it is made again.
class World {
public:
    explicit World(ChunkSource source, WorldOptions options = {});
    World(World&&) noexcept;
    World& operator=(World&&) noexcept;
    /// Waits for the stages that are running, and drops the rest.
    ~World();

    // Work starts, and is cancelled, at once. These fail on a value out of range or an unknown id.
    [[nodiscard]] Result<LoaderId> add_loader(const Loader& loader);
    [[nodiscard]] Result<> set_loader(LoaderId id, const Loader& loader);
    [[nodiscard]] Result<> remove_loader(LoaderId id);

    /// Makes every chunk again. The old ones stay until they are replaced.
    void set_source(ChunkSource source);
    /// Workers serve the stage of the highest priority that has work. Each starts at its stage's number.
    [[nodiscard]] Result<> set_priority(int stage, int priority);

    /// Takes in finished chunks. Returns all changes since the last call, in order, valid until the next.
    std::span<const ChunkChange> update(const UpdateBudget& budget = {});

    /// Whether every chunk of `level` that meets the region is loaded, from the present source.
    [[nodiscard]] bool ready(const Box& region, int level = 0) const;
    /// Works until `ready`, on those chunks first. Fails if the loaders do not cover the region.
    [[nodiscard]] Result<> wait(const Box& region, int level = 0);
    /// Works until all is loaded, or until `progress`, told the share that is done, returns false.
    void wait(const std::function<bool(float)>& progress = {});

    /// Null if it is not loaded. Valid until the next call that is not const, as is the next.
    [[nodiscard]] const Chunk* chunk(ChunkKey key) const;
    /// What one of the host's stages made.
    [[nodiscard]] const std::any* result(ChunkKey key, int stage) const;
    /// Nothing unless the finest level is loaded there.
    [[nodiscard]] std::optional<MaterialId> get(VoxelPos p) const;

    /// The finest chunks that have arrived, within a loader's range. It is rebuilt only after a change.
    [[nodiscard]] Result<Snapshot> snapshot(LoaderId id);

    [[nodiscard]] WorldStats stats() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace karst
