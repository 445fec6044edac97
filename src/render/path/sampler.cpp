// Draws the random numbers of many paths at once. These are plain loops over the shared shading functions,
// which Highway compiles once for each SIMD target.
#include "render/path/sampler.h"

#include "render/shading/sampling.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/path/sampler.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {
namespace {

/// Both kinds of point are made, and one is weighted by 0: a branch would stop the loop vectorising.
HWY_NOINLINE HWY_FLATTEN void draw_pairs(const BatchSampler& sampler, Use use, int count,
                                         float* HWY_RESTRICT x, float* HWY_RESTRICT y) {
    for (int i = 0; i < count; ++i) {
        const std::uint32_t sequence = sequence_for(sampler.seed[i], sampler.vertex[i], use);
        const glm::vec2 even = shading::sobol_pair(sampler.sample[i], sequence);
        const glm::vec2 loose = shading::random_pair(sampler.sample[i], sequence);
        const auto share = static_cast<float>(static_cast<int>(sampler.evenly[i]));
        x[i] = share * even.x + (1 - share) * loose.x;
        y[i] = share * even.y + (1 - share) * loose.y;
    }
}

HWY_FLATTEN void generate_samples(BatchSampler& sampler, int count, const SunDisc& shared_disc) {
    draw_pairs(sampler, Use::lobe, count, sampler.lobe[0].data(), sampler.lobe[1].data());
    draw_pairs(sampler, Use::direction, count, sampler.direction[0].data(), sampler.direction[1].data());
    for (int i = 0; i < count; ++i) {
        const glm::vec3 direction =
            shading::cosine_direction({sampler.direction[0][i], sampler.direction[1][i]});
        sampler.cosine[0][i] = direction.x;
        sampler.cosine[1][i] = direction.y;
        sampler.cosine[2][i] = direction.z;
    }
    if (!shared_disc.shines()) return;
    const SunDisc disc = shared_disc;  // A copy that the stores cannot alias.
    draw_pairs(sampler, Use::sun, count, sampler.sun[0].data(), sampler.sun[1].data());
    for (int i = 0; i < count; ++i) {
        const glm::vec3 direction = disc.direction({sampler.sun[0][i], sampler.sun[1][i]});
        sampler.sun[0][i] = direction.x;
        sampler.sun[1][i] = direction.y;
        sampler.sun[2][i] = direction.z;
    }
}

HWY_FLATTEN void sobol_pairs(std::uint32_t sequence, std::uint32_t first, int count, glm::vec2* pairs) {
    for (int i = 0; i < count; ++i) {
        const glm::vec2 pair = shading::sobol_pair(first + i, sequence);
        pairs[i].x = pair.x;
        pairs[i].y = pair.y;
    }
}

}  // namespace
}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst {

HWY_EXPORT(generate_samples);
HWY_EXPORT(sobol_pairs);

void BatchSampler::generate(int count, const SunDisc& disc) {
    constexpr int widest_vector = 16;
    for (; count % widest_vector != 0; ++count)
        seed[count] = sample[count] = vertex[count] = evenly[count] = 0;
    HWY_DYNAMIC_DISPATCH(generate_samples)(*this, count, disc);
}

void draw_sobol_pairs(std::uint32_t sequence, std::uint32_t first, std::span<glm::vec2> pairs) {
    HWY_DYNAMIC_DISPATCH(sobol_pairs)(sequence, first, static_cast<int>(pairs.size()), pairs.data());
}

}  // namespace karst
#endif
