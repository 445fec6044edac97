// The grass and flowers that the path tracer's camera sees. They are the billboards of the real-time
// renderers, so they cast no shadow and are lit as the ground at their roots.
#pragma once

#include <optional>
#include <vector>

#include "karst/render/path_tracer.h"
#include "render/optics.h"
#include "trace/models/bvh.h"

namespace karst {

class Meadow {
public:
    struct Blade {
        float distance;
        glm::dvec3 root;
        glm::vec3 color;
    };

    Meadow() = default;
    /// Plants the open top faces of the terrain that are in view, as far as a tuft is a pixel tall.
    Meadow(const Snapshot& voxels, const OpticsTable& optics, const Camera& camera,
           const PathOptions& options);

    [[nodiscard]] bool empty() const { return tufts_.empty(); }
    /// The nearest blade or flower before `limit`.
    [[nodiscard]] std::optional<Blade> trace(const Ray& ray, float limit) const;

    struct Tuft {
        glm::dvec3 root;
        glm::vec3 stem;  ///< From the root to the top.
        float half_width;
        glm::vec3 ground;  ///< Its colour.
        std::uint32_t bits;
    };

private:
    glm::vec3 across_{1, 0, 0};  // The level direction along which all billboards stand.
    std::vector<Tuft> tufts_;
    std::vector<std::uint32_t>
        patch_starts_;  // The first tuft of each item of the hierarchy, and then their number.
    Bvh patches_;
};

}  // namespace karst
