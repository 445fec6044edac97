// The loop of wavefront path tracing. Each round traces the paths' rays as one batch, shades the hits and
// drops the paths that have ended. New paths from the camera take their places, so that batches stay full
// while a few long paths bounce on.
#include "render/path/path_wave.h"

#include <cassert>

namespace karst {
namespace {

// Enough paths for full vectors in the tracer, and few enough to stay in the second-level cache.
constexpr std::size_t wave_size = 1024;
constexpr std::size_t camera_batch = wave_size / 2;
constexpr std::size_t shadow_batch = wave_size / 2;

}  // namespace

PathWave::PathWave() : paths_(wave_size + batch_capacity), rays_(paths_.size()), hits_(paths_.size()) {}

std::size_t PathWave::start(const PathScene& scene, std::span<const SampleRun> runs, std::size_t first) {
    const std::uint32_t picture_seed = shading::mix_bits(scene.options.seed + 1);
    int count = 0;
    std::size_t end = first;
    for (; end < runs.size() && count + runs[end].count <= batch_capacity; ++end) {
        const SampleRun& run = runs[end];
        const glm::uvec2 in_whole(run.pixel + scene.window.corner);
        const std::uint32_t seed = shading::mix_bits(picture_seed ^ (in_whole.y << 16 | in_whole.x));
        for (int n = 0; n < run.count; ++n, ++count) {
            Path& path = paths_[size_ + count] = {};
            path.seed = sampler_.seed[count] = seed;
            path.sample = sampler_.sample[count] = run.first + n;
            path.sums = static_cast<std::uint16_t>(end);
            path.importance = run.importance;
            sampler_.evenly[count] = 1;
        }
    }
    assert(end > first);
    sampler_.draw(Use::pixel, count, in_pixel_);
    const bool has_lens = scene.camera.has_lens();
    if (has_lens) sampler_.draw(Use::lens, count, on_lens_);
    for (int lane = 0; lane < count; ++lane, ++size_) {
        const glm::dvec2 point = glm::dvec2(runs[paths_[size_].sums].pixel) + glm::dvec2(in_pixel_[lane]);
        const Ray ray =
            scene.camera.through(point, has_lens ? shading::in_disc(on_lens_[lane]) : glm::vec2(0));
        // Field by field, since a copy of the whole would wait for the stores that made it.
        rays_[size_].origin = ray.origin;
        rays_[size_].direction = ray.direction;
        rays_[size_].medium = air;
        rays_[size_].model = 0;
    }
    return end;
}

void PathWave::step(const PathScene& scene, const Snapshot& voxels, std::size_t first) {
    const std::size_t count = size_ - first;
    const std::span rays = std::span(rays_).subspan(first, count);
    const std::span hits = std::span(hits_).first(count);
    voxels.trace(rays, hits);
    const std::span paths = std::span(paths_).subspan(first, count);
    size_ = first + advance(scene, paths, rays, hits, sums_.data(), batches_);
    batches_.shadows.sun.resolve(scene, sums_.data(), shadow_batch);
    batches_.shadows.other.resolve(scene, sums_.data(), shadow_batch);
}

std::span<const PixelSums> PathWave::trace(const PathScene& scene, std::span<const SampleRun> runs) {
    assert(size_ == 0 && runs.size() <= 1 << 16);
    sums_.assign(runs.size(), {});
    for (std::size_t next = 0; next < runs.size() || size_ > 0;) {
        const std::size_t old = size_;
        if (next == runs.size() || old + camera_batch > wave_size) {
            step(scene, scene.voxels_for_light, 0);
            continue;
        }
        // Camera rays are a batch of their own: they travel as beams, and see past chunks that are loading.
        while (next < runs.size() && size_ < old + camera_batch) next = start(scene, runs, next);
        step(scene, scene.voxels, old);
    }
    batches_.shadows.sun.resolve(scene, sums_.data(), 1);
    batches_.shadows.other.resolve(scene, sums_.data(), 1);
    return sums_;
}

}  // namespace karst
