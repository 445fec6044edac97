#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "karst/core/jobs.h"
#include "karst/core/result.h"
#include "karst/trace/ray.h"
#include "karst/voxel/volume.h"

namespace karst {

struct Forest;

/// Voxels as they were at one moment, arranged for rays. It holds material ids only, so a new colour
/// needs no new snapshot. It never changes: copies are cheap and any number of threads may use it.
class Snapshot {
public:
    /// An empty world.
    Snapshot();

    /// Fails if the voxels span more than 2^24 on an axis.
    [[nodiscard]] static Result<Snapshot> build(const Volume& volume, JobSystem* jobs = nullptr);

    /// The closest hit.
    [[nodiscard]] Hit trace(const Ray& ray) const;
    /// Whether there is any hit.
    [[nodiscard]] bool occluded(const Ray& ray) const;

    /// Answers many rays, several times faster than one by one. The output must be as long as `rays`.
    /// Camera rays are fastest in tiles of 8x8 pixels. Results do not depend on `jobs`.
    void trace(std::span<const Ray> rays, std::span<Hit> hits, JobSystem* jobs = nullptr) const;
    void occluded(std::span<const Ray> rays, std::span<std::uint8_t> blocked,
                  JobSystem* jobs = nullptr) const;

    [[nodiscard]] MaterialId get(VoxelPos p) const;
    /// The tight box of all that is not air.
    [[nodiscard]] Box bounds() const;
    [[nodiscard]] std::size_t memory_bytes() const;

    /// For Karst's own renderers.
    [[nodiscard]] const Forest& forest() const { return *forest_; }

private:
    std::shared_ptr<const Forest> forest_;
};

}  // namespace karst
