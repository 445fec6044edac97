// Renders depth, normals or albedo with one ray through the centre of each pixel, and maps them to colours
// for viewing. The caller supplies the tracer, which may be the GPU's.
#include "karst/render/passes.h"

#include <algorithm>
#include <glm/glm.hpp>
#include <glm/gtc/color_space.hpp>
#include <limits>

#include "core/fail.h"
#include "render/camera_rays.h"
#include "render/smooth_color.h"

namespace karst {
namespace {

// Bounds the memory for rays, and still fills a GPU.
constexpr int tiles_per_batch = 4096;

glm::vec3 value_of(SurfacePass pass, const Ray& ray, const Hit& hit, const Snapshot& voxels,
                   const OpticsTable& optics) {
    if (pass == SurfacePass::depth) return glm::vec3(hit.distance);
    if (pass == SurfacePass::normal) return voxels.shading_normal(ray, hit);
    return color_of_hit(optics, voxels, ray, hit);
}

}  // namespace

Result<Image> render_pass(SurfacePass pass, const Snapshot& voxels, const TraceRays& trace,
                          const MaterialTable& materials, const Camera& camera, ImageSize size,
                          const Textures& textures) {
    if (const Result<> checked = size.check(); !checked) return pass_on(checked);
    if (const Result<> checked = camera.check(); !checked) return pass_on(checked);
    const CameraRays lens(camera, size);
    const OpticsTable optics(materials, textures, voxels);
    Image image(size.width, size.height);
    std::vector<glm::ivec2> pixels;
    std::vector<Ray> rays;
    std::vector<Hit> hits;
    for (int first = 0; first < PixelTile::count(size); first += tiles_per_batch) {
        pixels.clear();
        rays.clear();
        for (int t = first; t < std::min(first + tiles_per_batch, PixelTile::count(size)); ++t) {
            const PixelTile tile = PixelTile::number(t, size);
            for (int i = 0; i < tile.pixels(); ++i) {
                pixels.push_back(tile.pixel(i));
                rays.push_back(lens.through(glm::dvec2(pixels.back()) + 0.5));
            }
        }
        hits.resize(rays.size());
        if (const Result<> traced = trace(rays, hits); !traced) return pass_on(traced);
        for (std::size_t i = 0; i < hits.size(); ++i) {
            if (hits[i])
                image.at(pixels[i].x, pixels[i].y) = {value_of(pass, rays[i], hits[i], voxels, optics), 1};
        }
    }
    return image;
}

Image display_pass(SurfacePass pass, Image values) {
    if (pass == SurfacePass::albedo) return values;
    float nearest = std::numeric_limits<float>::max();
    float furthest = 0;
    for (const glm::vec4& pixel : values.pixels()) {
        if (pixel.a == 0) continue;
        nearest = std::min(nearest, pixel.x);
        furthest = std::max(furthest, pixel.x);
    }
    const float darkening = 0.9f / std::max(furthest - nearest, 1e-3f);
    for (glm::vec4& pixel : values.pixels()) {
        if (pixel.a == 0) continue;
        const glm::vec3 value(pixel);
        const glm::vec3 stored =
            pass == SurfacePass::depth ? 1.0f - (value - nearest) * darkening : (value + 1.0f) / 2.0f;
        pixel = {glm::convertSRGBToLinear(stored), 1};
    }
    return values;
}

}  // namespace karst
