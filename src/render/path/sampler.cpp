// Plain loops over the shared shading functions, which Highway has compiled once for each SIMD target.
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
HWY_NOINLINE HWY_FLATTEN void draw_pairs(const Dice& dice, Use use, int count, float* HWY_RESTRICT x,
                                         float* HWY_RESTRICT y) {
    for (int i = 0; i < count; ++i) {
        const std::uint32_t sequence = sequence_for(dice.seed[i], dice.vertex[i], use);
        const glm::vec2 even = shading::sobol_pair(dice.sample[i], sequence);
        const glm::vec2 loose = shading::random_pair(dice.sample[i], sequence);
        const auto share = static_cast<float>(static_cast<int>(dice.evenly[i]));
        x[i] = share * even.x + (1 - share) * loose.x;
        y[i] = share * even.y + (1 - share) * loose.y;
    }
}

HWY_FLATTEN void roll_dice(Dice& dice, int count, const SunDisc& shared_disc) {
    draw_pairs(dice, Use::lobe, count, dice.lobe[0].data(), dice.lobe[1].data());
    draw_pairs(dice, Use::direction, count, dice.direction[0].data(), dice.direction[1].data());
    for (int i = 0; i < count; ++i) {
        const glm::vec3 direction = shading::cosine_direction({dice.direction[0][i], dice.direction[1][i]});
        dice.cosine[0][i] = direction.x;
        dice.cosine[1][i] = direction.y;
        dice.cosine[2][i] = direction.z;
    }
    if (!shared_disc.shines()) return;
    const SunDisc disc = shared_disc;  // A copy that the stores cannot alias.
    draw_pairs(dice, Use::sun, count, dice.sun[0].data(), dice.sun[1].data());
    for (int i = 0; i < count; ++i) {
        const glm::vec3 direction = disc.direction({dice.sun[0][i], dice.sun[1][i]});
        dice.sun[0][i] = direction.x;
        dice.sun[1][i] = direction.y;
        dice.sun[2][i] = direction.z;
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

HWY_EXPORT(roll_dice);
HWY_EXPORT(sobol_pairs);

void Dice::roll(int count, const SunDisc& disc) {
    constexpr int widest_vector = 16;
    for (; count % widest_vector != 0; ++count)
        seed[count] = sample[count] = vertex[count] = evenly[count] = 0;
    HWY_DYNAMIC_DISPATCH(roll_dice)(*this, count, disc);
}

void draw_sobol_pairs(std::uint32_t sequence, std::uint32_t first, std::span<glm::vec2> pairs) {
    HWY_DYNAMIC_DISPATCH(sobol_pairs)(sequence, first, static_cast<int>(pairs.size()), pairs.data());
}

}  // namespace karst
#endif
