// The loop of wavefront path tracing. All paths of a tile start at the camera. Each round traces their rays
// as one batch, shades the hits, drops the paths that have ended, and traces the shadow rays that shading
// queued.
#include "render/path/paths.h"

#include <cassert>

#include "render/shading/sampling.h"

namespace karst {

void PathWave::start(const PixelTile& tile, int first, int count) {
    const std::uint32_t picture_seed = shading::mix_bits(scene_.options.seed + 1);
    std::vector<glm::vec2> in_pixel(count);
    std::vector<glm::vec2> on_lens(count);
    rays_.resize(std::size_t{1} * tile.pixels() * count);
    paths_.clear();
    paths_.resize(rays_.size());
    for (int i = 0; i < tile.pixels(); ++i) {
        const glm::ivec2 pixel = tile.pixel(i);
        const std::uint32_t seed =
            shading::mix_bits(picture_seed ^ static_cast<std::uint32_t>(pixel.y << 16 | pixel.x));
        draw_sobol_pairs(sequence_for(seed, 0, Use::pixel), first, in_pixel);
        if (scene_.camera.has_lens()) draw_sobol_pairs(sequence_for(seed, 0, Use::lens), first, on_lens);
        for (int n = 0; n < count; ++n) {
            const glm::vec2 lens = scene_.camera.has_lens() ? shading::in_disc(on_lens[n]) : glm::vec2(0);
            // Field by field, since a copy of the whole would wait for the stores that made it.
            const Ray ray = scene_.camera.through(glm::dvec2(pixel) + glm::dvec2(in_pixel[n]), lens);
            rays_[i * count + n].origin = ray.origin;
            rays_[i * count + n].direction = ray.direction;
            Path& path = paths_[i * count + n];
            path.seed = seed;
            path.sample = first + n;
            path.sums = static_cast<std::uint16_t>(i);
        }
    }
}

void PathWave::end_awaited(const Snapshot& voxels) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < hits_.size(); ++i) {
        if (voxels.is_awaited(hits_[i])) continue;
        paths_[kept] = paths_[i];
        rays_[kept] = rays_[i];
        hits_[kept++] = hits_[i];
    }
    paths_.resize(kept);
    rays_.resize(kept);
    hits_.resize(kept);
}

void PathWave::run(const PixelTile& tile, int first, int count, std::span<PixelSums> sums) {
    assert(std::ssize(sums) == tile.pixels());
    start(tile, first, count);
    for (const Snapshot* voxels = &scene_.voxels; !paths_.empty(); voxels = &scene_.voxels_for_light) {
        hits_.resize(rays_.size());
        voxels->trace(rays_, hits_);
        if (&accel_of(*voxels) != &accel_of(scene_.voxels)) end_awaited(*voxels);
        const std::size_t kept = advance(scene_, paths_, rays_, hits_, sums.data(), shadows_);
        paths_.resize(kept);
        rays_.resize(kept);
        shadows_.sun.resolve(scene_, sums.data());
        shadows_.other.resolve(scene_, sums.data());
    }
}

}  // namespace karst
