// Chooses the side from which to show a model. It traces a small picture from each of four sides, and counts
// the edges in it. Another side wins only if it shows over twice the detail of the preferred one.
#include "karst/render/best_view.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <vector>

#include "render/camera_rays.h"

namespace karst {
namespace {

constexpr int probe_side = 160;
// Most models have a front, and the back of a figure can be as busy as its face.
constexpr int required_gain = 2;

/// In a small picture, the number of neighbouring pixels that differ in material or in face.
int detail_from(const Snapshot& voxels, Orbit orbit) {
    const Box bounds = voxels.bounds();
    const glm::dvec3 half = glm::dvec3(bounds.size()) / 2.0;
    const glm::dvec3 center = glm::dvec3(bounds.min.vec()) + half;
    const Camera camera{center + orbit.direction() * (glm::length(half) + 1), center, 90,
                        Projection::orthographic};
    const CameraRays lens(camera, {probe_side, probe_side});
    std::vector<Ray> rays;
    for (int y = 0; y < probe_side; ++y) {
        for (int x = 0; x < probe_side; ++x) rays.push_back(lens.through({x + 0.5, y + 0.5}));
    }
    std::vector<Hit> hits(rays.size());
    voxels.trace(rays, hits);
    const auto differ = [](const Hit& a, const Hit& b) {
        return a && b && (a.material != b.material || a.face != b.face) ? 1 : 0;
    };
    int detail = 0;
    for (int i = probe_side; i < probe_side * probe_side; ++i)
        detail += differ(hits[i], hits[i - 1]) + differ(hits[i], hits[i - probe_side]);
    return detail;
}

}  // namespace

Orbit best_orbit(const Snapshot& voxels, Orbit preferred) {
    Orbit best = preferred;
    int to_beat = required_gain * detail_from(voxels, preferred);
    for (const double turn : {-90, 90, 180}) {
        const Orbit orbit{preferred.yaw_deg + turn, preferred.pitch_deg};
        const int detail = detail_from(voxels, orbit);
        if (detail <= to_beat) continue;
        best = orbit;
        to_beat = detail;
    }
    return best;
}

}  // namespace karst
