// Meters a model as a photographer would. Artists' palettes differ by over a stop, so one
// strength of light would leave many of them muddy.
#include "karst/render/metering.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "render/camera_rays.h"
#include "render/optics.h"
#include "render/shading/prelude.h"

namespace karst {

float light_headroom(const Snapshot& voxels, const Scene& scene, const Camera& camera) {
    constexpr ImageSize size{128, 96};
    constexpr float most_headroom = 2.5f;
    constexpr float side_light = 0.35f;  // Of that on a top face.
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
    // The mean is brought to that of a white cube. The brightest faces may go a little over white, into the
    // shoulder of the tone curve.
    constexpr float white_cube = 0.46f;
    const float mean = std::reduce(shades.begin(), shades.end()) / static_cast<float>(shades.size());
    const auto highlight = shades.begin() + std::ssize(shades) * 97 / 100;
    std::ranges::nth_element(shades, highlight);
    return std::clamp(std::min(white_cube / (mean + 1e-9f), 1.35f / (*highlight + 1e-9f)), 1.0f,
                      most_headroom);
}

}  // namespace karst
