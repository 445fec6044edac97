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

/// What `Snapshot::for_light` holds where a chunk is still awaited.
inline constexpr MaterialId not_loaded = 65535;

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
    /// A box that holds all that is not air. It is tight for a volume.
    [[nodiscard]] Box bounds() const;
    [[nodiscard]] std::size_t memory_bytes() const;

    /// The same, but solid where a world has yet to load what could keep light out. Coarse levels lose thin
    /// walls, so shadow and bounce rays should use this.
    [[nodiscard]] Snapshot for_light() const;

    /// For Karst's own use.
    explicit Snapshot(std::shared_ptr<const Forest> forest) : forest_(std::move(forest)) {}
    [[nodiscard]] const Forest& forest() const { return *forest_; }

private:
    std::shared_ptr<const Forest> forest_;
};

}  // namespace karst
