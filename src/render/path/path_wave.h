#pragma once

#include <span>
#include <vector>

#include "render/path/path_vertex.h"

namespace karst {

/// Follows many paths a vertex at a time, so that their rays go to the SIMD tracer in batches.
class PathWave {
public:
    explicit PathWave(const PathScene& scene) : scene_(scene) {}

    /// Adds `count` samples, from number `first` on, to each pixel of the tile.
    void run(const PixelTile& tile, int first, int count, std::span<PixelSums> sums);

private:
    void start(const PixelTile& tile, int first, int count);
    /// Ends the paths that have met a chunk which is not loaded yet, and so has no material to shade.
    void end_awaited(const Snapshot& voxels);

    const PathScene& scene_;
    std::vector<Path> paths_;
    std::vector<Ray> rays_;
    std::vector<Hit> hits_;
    ShadowQueues shadows_;
};

}  // namespace karst
