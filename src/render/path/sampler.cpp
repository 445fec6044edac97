// Draws the random numbers of many paths at once. These are plain loops over the shared shading functions,
// which Highway compiles once for each SIMD target.
#include "render/path/sampler.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/path/sampler.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {
namespace {

HWY_FLATTEN void draw_pairs(const BatchSampler& HWY_RESTRICT sampler, Use use, int count,
                            Vec2Column& HWY_RESTRICT pairs) {
    const int padded = in_whole_vectors(count);
    for (int i = 0; i < padded; ++i) {
        const std::uint32_t sequence = sequence_for(sampler.seed[i], sampler.vertex[i], use);
        const glm::vec2 even = shading::sobol_pair(sampler.sample[i], sequence);
        const glm::vec2 loose = shading::random_pair(sampler.sample[i], sequence);
        // Both kinds of point are made, and one is weighted by 0: a branch would stop the loop vectorising.
        const auto share = static_cast<float>(static_cast<int>(sampler.evenly[i]));
        pairs.x[i] = share * even.x + (1 - share) * loose.x;
        pairs.y[i] = share * even.y + (1 - share) * loose.y;
    }
}

}  // namespace
}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst {

HWY_EXPORT(draw_pairs);

void BatchSampler::draw(Use use, int count, Vec2Column& pairs) const {
    HWY_DYNAMIC_DISPATCH(draw_pairs)(*this, use, count, pairs);
}

}  // namespace karst
#endif
