// The smooth trees of a model's volume, which can be made in small steps.
#pragma once

#include <atomic>
#include <mutex>

#include "karst/mesh/block_types.h"
#include "karst/voxel/model.h"
#include "trace/smooth/smooth_tree.h"

namespace karst {

/// The making of one volume's smooth trees, for one set of materials. Any number of threads may work on it.
/// None waits for another, so two may make the same chunk.
class SmoothBuild {
public:
    SmoothBuild(std::shared_ptr<const Volume> volume, std::shared_ptr<const BlockTypes> types);

    [[nodiscard]] const BlockTypes& types() const { return *types_; }
    [[nodiscard]] bool is_done() const { return is_done_; }
    /// Null until it is done, and also if the volume is too wide to have smooth trees.
    [[nodiscard]] std::shared_ptr<const Accel> accel() const;

    /// About how long all of it takes, in sections of the surface.
    [[nodiscard]] int cost() const { return cost_; }
    /// Makes some more sections, or else joins the chunks. Returns the cost of that.
    int step();
    void finish(JobSystem* jobs);

    /// Says that a world sees to it over the coming frames, so that nothing else need wait for it.
    void defer() { is_deferred_ = true; }
    [[nodiscard]] bool is_deferred() const { return is_deferred_; }
    /// Set while a worker has been given it.
    std::atomic<bool> has_worker = false;

private:
    struct ChunkDraft {
        std::vector<std::int32_t> words;
        SectionMask missing = all_sections;
    };

    /// Those that the surface is likely to pass through.
    [[nodiscard]] SectionMask sections_near_surface(std::size_t index) const;
    /// The indices of the chunks that are not whole yet.
    [[nodiscard]] std::vector<std::size_t> missing() const;
    /// Makes the missing sections of a chunk, but only `most` of those near the surface. Returns the cost.
    int make(std::size_t index, int most);
    void join();

    std::shared_ptr<const Volume> volume_;
    std::shared_ptr<const BlockTypes> types_;
    std::vector<ChunkPos> positions_;
    int cost_ = 0;
    std::atomic<bool> is_done_ = false, is_deferred_ = false;

    mutable std::mutex mutex_;
    std::vector<ChunkDraft> drafts_;  // For each position. It is emptied when they are joined.
    std::shared_ptr<const Accel> accel_;
};

/// The builds of one volume, whose instances may differ in their materials. Any thread may use it.
class SmoothBuilds {
public:
    /// The one for a placed volume, which is begun if there is none. `world_types` are for a volume that has
    /// no materials of its own. Materials that differ only in their looks share a build.
    [[nodiscard]] std::shared_ptr<SmoothBuild> of(const PlacedVolume& placed,
                                                  const std::shared_ptr<const BlockTypes>& world_types);

private:
    struct Entry {
        std::weak_ptr<const void> materials;
        std::shared_ptr<SmoothBuild> build;
    };

    std::mutex mutex_;
    std::vector<Entry> entries_;
};

}  // namespace karst
