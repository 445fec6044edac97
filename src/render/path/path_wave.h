// Wavefront path tracing: many paths are followed a vertex at a time, so that their rays and their shading
// come in batches.
#pragma once

#include <span>
#include <vector>

#include "render/path/bounces.h"
#include "render/path/fog_light.h"

namespace karst {

/// Some samples of one pixel, which are summed together.
struct SampleRun {
    glm::ivec2 pixel;
    int first, count;  ///< The count is at most `batch_capacity`.
    float importance;  ///< As `SamplePlan::importance`.
};

/// What the vertices of a wave leave to be done for many paths at once.
struct PathBatches {
    Bounces bounces;
    FogLight fog;
    ShadowQueues shadows;
};

/// Takes each path through the vertex that its ray found: credits the light there, queues shadow rays, and
/// turns the ray into the next one. Those that go on are moved to the front, and their number is returned.
[[nodiscard]] std::size_t advance(const PathScene& scene, std::span<Path> paths, std::span<Ray> rays,
                                  std::span<const Hit> hits, PixelSums* sums, PathBatches& batches);

/// One thread's paths in flight. It keeps its memory from one call to the next.
class PathWave {
public:
    PathWave();

    /// Returns the sums of each run, which last until the next call. There are at most 65,536 runs.
    std::span<const PixelSums> trace(const PathScene& scene, std::span<const SampleRun> runs);

private:
    /// Adds the paths of some runs from `first` on, and returns the first run that is left.
    std::size_t start(const PathScene& scene, std::span<const SampleRun> runs, std::size_t first);
    /// Traces and shades the paths from `first` on.
    void step(const PathScene& scene, const Snapshot& voxels, std::size_t first);

    std::vector<Path> paths_;
    std::vector<Ray> rays_;
    std::vector<Hit> hits_;
    std::size_t size_ = 0;  // How many of those are in use.
    std::vector<PixelSums> sums_;
    PathBatches batches_;
    BatchSampler sampler_;
    Vec2Column in_pixel_, on_lens_;
};

}  // namespace karst
