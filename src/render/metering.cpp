// Meters a model as a photographer would, for its highlights. Artists' palettes differ by over a stop, so one
// strength of light would leave many of them muddy.
#include "karst/render/metering.h"

#include <algorithm>
#include <vector>

#include "render/camera_rays.h"
#include "render/optics.h"
#include "render/shading/prelude.h"

namespace karst {

float light_headroom(const Snapshot& voxels, const Scene& scene, const Camera& camera) {
    constexpr ImageSize size{128, 96};
    constexpr float most_headroom = 2.5f;
    constexpr float side_light = 0.45f;  // Of that on a top face.
    const Snapshot shaped = voxels.with_shapes(scene.materials, scene.textures);
    const OpticsTable optics(scene.materials, scene.textures, shaped);
    const std::vector<Ray> rays = CameraRays(camera, size).through_pixels();
    std::vector<Hit> hits(rays.size());
    shaped.trace(rays, hits);

    std::vector<float> shades;
    for (std::size_t i = 0; i < hits.size(); ++i) {
        if (!hits[i]) continue;
        const float light = glm::mix(side_light, 1.0f, std::max(shaped.normal(hits[i]).y, 0.0f));
        shades.push_back(light * shading::largest(color_at(optics[hits[i]], shaped, rays[i], hits[i])));
    }
    if (shades.empty()) return 1;
    // The brightest twentieth may go over.
    const auto highlight = shades.begin() + std::ssize(shades) * 19 / 20;
    std::ranges::nth_element(shades, highlight);
    return 1 / std::clamp(*highlight, 1 / most_headroom, 1.0f);
}

}  // namespace karst
