#include "render/path_wave.h"

#include "render/shading/sampling.h"

namespace karst {

void PathWave::start(const Tile& tile, int first, int count) {
    const std::uint32_t picture_seed = shading::mix_bits(stage_.options.seed + 1);
    for (int i = 0; i < tile.pixels(); ++i) {
        const glm::ivec2 pixel = tile.pixel(i);
        Path path{
            .seed = shading::mix_bits(picture_seed ^ static_cast<std::uint32_t>(pixel.y << 16 | pixel.x)),
            .sums = static_cast<std::uint16_t>(i)};
        for (int sample = first; sample < first + count; ++sample) {
            path.sample = sample;
            const glm::vec2 lens =
                stage_.camera.has_lens() ? shading::in_disc(path.draw(Use::lens)) : glm::vec2(0);
            rays_.push_back(
                stage_.camera.through(glm::dvec2(pixel) + glm::dvec2(path.draw(Use::pixel)), lens));
            paths_.push_back(path);
        }
    }
}

void PathWave::run(const Tile& tile, int first, int count, std::span<PixelSums> sums) {
    start(tile, first, count);
    for (const Snapshot* voxels = &stage_.voxels; !paths_.empty(); voxels = &stage_.voxels_for_light) {
        hits_.resize(rays_.size());
        voxels->trace(rays_, hits_);
        std::size_t kept = 0;
        for (std::size_t i = 0; i < paths_.size(); ++i) {
            if (!advance(stage_, paths_[i], rays_[i], hits_[i], sums.data(), shadows_)) continue;
            paths_[kept] = paths_[i];
            rays_[kept++] = rays_[i];
        }
        paths_.resize(kept);
        rays_.resize(kept);
        shadows_.sun.resolve(stage_, sums.data());
        shadows_.other.resolve(stage_, sums.data());
    }
}

}  // namespace karst
