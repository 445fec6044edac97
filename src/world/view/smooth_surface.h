#pragma once

#include "karst/world/world.h"

namespace karst {

/// The surface where the trilinear blend of the voxels' distances is zero.
class SmoothSurface {
public:
    /// Null where nothing is loaded.
    using Find = std::function<const Chunk*(ChunkPos)>;

    SmoothSurface(Find find, const MaterialTable& materials)
        : find_(std::move(find)), materials_(materials) {}

    [[nodiscard]] std::optional<SurfaceSample> sample(glm::dvec3 point);
    [[nodiscard]] std::optional<SurfaceHit> trace(const Ray& ray);

private:
    Find find_;
    const MaterialTable& materials_;
    ChunkPos last_position_;
    const Chunk* last_ = nullptr;
};

}  // namespace karst
