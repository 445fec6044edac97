// A fast path for the ball brush. The squared distance to the centre is a sum of one term for each axis, so
// three small tables give it for any voxel. Bricks that are wholly inside or outside are settled by their
// nearest and furthest voxels, and the rest are compared with SIMD. The result equals that of `sphere`, bit
// for bit.
#include "field/ball_masks.h"

#include <algorithm>
#include <cmath>

#include "field/ops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "field/ball_masks.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace karst::field::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// The voxels of a brick for which `levels[4 * z + x] + heights[y]` is below `limit`.
HWY_INLINE std::uint64_t bits_below(const double* levels, const double* heights, double limit) {
    const hn::CappedTag<double, 8> tag;
    std::uint64_t bits = 0;
    for (int y = 0; y < brick_side; ++y) {
        for (int i = 0; i < 16; i += static_cast<int>(hn::Lanes(tag))) {
            std::array<std::uint8_t, 8> inside{};
            hn::StoreMaskBits(tag,
                              hn::LoadU(tag, levels + i) + hn::Set(tag, heights[y]) < hn::Set(tag, limit),
                              inside.data());
            bits |= std::uint64_t{inside[0]} << (16 * y + i);
        }
    }
    return bits;
}

/// Fills a section's mask, from the squared distances of its 16 layers along each axis. Rounding never
/// reverses the order of two sums, so a brick's nearest and furthest voxels bound all its others.
void mask_ball(const double* xs, const double* ys, const double* zs, double limit, VoxelMask& mask) {
    const auto least = [](const double* four) { return std::min({four[0], four[1], four[2], four[3]}); };
    const auto most = [](const double* four) { return std::max(four[0], four[3]); };
    for (int z = 0; z < section_side; z += brick_side) {
        for (int x = 0; x < section_side; x += brick_side) {
            std::array<double, 16> levels;
            for (int i = 0; i < 16; ++i) levels[i] = xs[x + i % 4] + zs[z + i / 4];
            const double nearest = least(xs + x) + least(zs + z);
            const double furthest = most(xs + x) + most(zs + z);
            for (int y = 0; y < section_side; y += brick_side) {
                std::uint64_t& bits = mask[child_index(x, y, z, 2)];
                if (nearest + least(ys + y) >= limit) {
                    bits = 0;
                } else if (furthest + most(ys + y) < limit) {
                    bits = ~std::uint64_t{0};
                } else {
                    bits = bits_below(levels.data(), ys + y, limit);
                }
            }
        }
    }
}

}  // namespace
}  // namespace karst::field::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst::field {
namespace {

/// The least number whose root is not below `radius`, so that squares can be compared in place of roots.
/// The radius must not be negative.
double squared_limit(double radius) {
    double limit = radius * radius;
    while (limit > 0 && std::sqrt(std::nextafter(limit, 0.0)) >= radius) limit = std::nextafter(limit, 0.0);
    while (std::sqrt(limit) < radius) limit = std::nextafter(limit, far * far);
    return limit;
}

}  // namespace

HWY_EXPORT(mask_ball);

// The same operations, in the same order, as `sphere` and `translate` make: x and z are summed first.
BallMasks::BallMasks(const Ball& ball, ChunkPos position) : limit_(squared_limit(ball.radius)) {
    const glm::dvec3 corner(voxel_at(position).vec());
    for (int a = 0; a < 3; ++a) {
        for (int i = 0; i < chunk_side; ++i)
            squares_[a][i] = apply<Op::square>(corner[a] + (i + 0.5) - ball.center[a], 0, 0, 0);
    }
}

std::uint64_t BallMasks::sections() const {
    std::array<std::array<double, 4>, 3> least;
    for (int a = 0; a < 3; ++a) {
        for (std::size_t i = 0; i < 4; ++i)
            least[a][i] = std::ranges::min(std::span(squares_[a]).subspan(i * section_side, section_side));
    }
    std::uint64_t bits = 0;
    for (int s = 0; s < 64; ++s) {
        const glm::ivec3 p = child_offset(s);
        bits |= std::uint64_t{least[0][p.x] + least[2][p.z] + least[1][p.y] < limit_ ? 1u : 0u} << s;
    }
    return bits;
}

VoxelMask BallMasks::mask(int section) const {
    const glm::ivec3 p = child_offset(section) * section_side;
    VoxelMask mask;
    HWY_DYNAMIC_DISPATCH(mask_ball)(&squares_[0][p.x], &squares_[1][p.y], &squares_[2][p.z], limit_, mask);
    return mask;
}

}  // namespace karst::field
#endif
