// The first pass of marching cubes. With operations on 64 cells at a time, it finds the cubes that have both
// solid and open corners, the edges that need a vertex, and each cube's case. It also gives each brick its
// range of vertices and indices, which lets the GPU fill the bricks in any order.
#include "mesh/smooth/steps.h"

#include <glm/common.hpp>

#include "mesh/smooth/cases.h"

namespace karst::smooth {
namespace {

/// A word for each corner of a cube.
using Octants = std::array<std::uint64_t, 8>;

constexpr Box all_corners = Box::cube({}, chunk_side + 1);

/// The brick and the seven before it.
Octants bricks_up_to(const Masks& masks, int index) {
    Octants bricks;
    for (int i = 0; i < 8; ++i)
        bricks[i] = masks[index + Masks::index_of(corner_offset(i)) - Masks::index_of({1, 1, 1})];
    return bricks;
}

/// From `bricks_up_to`, the bits of the eight cells round each corner in the brick.
Octants round_corners(Octants bits) {
    for (int axis = 0; axis < 3; ++axis) {
        for (int i = 0; i < 8; ++i) {
            if ((i >> axis & 1) == 0) bits[i] = bits_before(bits[i | 1 << axis], bits[i], axis);
        }
    }
    return bits;
}

std::uint64_t in_any(const Octants& words) {
    return words[0] | words[1] | words[2] | words[3] | words[4] | words[5] | words[6] | words[7];
}

std::uint64_t in_all(const Octants& words) {
    return words[0] & words[1] & words[2] & words[3] & words[4] & words[5] & words[6] & words[7];
}

template <int Step>
void swap_quarters(Octants& words) {
    for (int i = 0; i < 8; ++i) {
        if ((i & Step) == 0) swap_bits<Step>(words[i], words[i + Step], runs(Step, 2 * Step));
    }
}

/// Transposes eight words of 64 bits into 64 bytes.
std::array<std::uint8_t, 64> cases_of(Octants words) {
    swap_quarters<1>(words);
    swap_quarters<2>(words);
    swap_quarters<4>(words);
    std::array<std::uint8_t, 64> cases;
    for (int i = 0; i < 64; ++i) cases[i] = static_cast<std::uint8_t>(words[i & 7] >> (i & 56));
    return cases;
}

std::uint64_t bits_within(const Box& box, glm::ivec3 brick) {
    const glm::ivec3 low = glm::clamp(box.min.vec() - brick * brick_side, 0, brick_side);
    const glm::ivec3 high = glm::clamp(box.max.vec() - brick * brick_side, 0, brick_side);
    return slab_mask(0, low.x, high.x) & slab_mask(1, low.y, high.y) & slab_mask(2, low.z, high.z);
}

/// Clears the corners that a source touches, and calls `taken(brick, bits)` with those that were set.
template <class Taken>
void take_corners(Masks& corners, const Field::Source& source, Taken taken) {
    const Box box = intersection(Box::cube(VoxelPos::from(source.origin), source.side() + 1), all_corners);
    if (box.empty()) return;
    for_each_voxel({VoxelPos::from(box.min.vec() >> 2), VoxelPos::from((box.max.vec() + 3) >> 2)},
                   [&](VoxelPos brick) {
                       std::uint64_t& word = corners[Masks::index_of(brick.vec())];
                       if (word == 0) return;
                       const std::uint64_t bits = word & bits_within(box, brick.vec());
                       word ^= bits;
                       taken(brick.vec(), bits);
                   });
}

/// The corners, from 0 to 64, that touch both a cell of `some` and a cell that is not of `not_all`.
Masks all_corners_between(const Masks& some, const Masks& not_all) {
    Masks corners;
    for_each_voxel(Box::cube({}, chunk_bricks + 1), [&](VoxelPos brick) {
        const int index = Masks::index_of(brick.vec());
        if (in_any(bricks_up_to(some, index)) == 0 || in_all(bricks_up_to(not_all, index)) == all_bits)
            return;
        corners[index] = in_any(round_corners(bricks_up_to(some, index))) &
                         ~in_all(round_corners(bricks_up_to(not_all, index)));
        if (std::max({brick.x, brick.y, brick.z}) == chunk_bricks)
            corners[index] &= bits_within(all_corners, brick.vec());
    });
    return corners;
}

/// Those of them that are the chunk's own.
Masks corners_between(const Field& field, const Masks& some, const Masks& not_all) {
    Masks corners = all_corners_between(some, not_all);
    for (const Field::Source& source : field.sources()) {
        if (source.scale < 0 || (source.scale == 0 && VoxelPos::from(source.origin) > VoxelPos{}))
            take_corners(corners, source, [](glm::ivec3, std::uint64_t) {});
    }
    return corners;
}

void append_corners(glm::ivec3 brick, std::uint64_t bits, std::vector<glm::ivec3>& corners) {
    for_each_bit(bits, [&](int bit) { corners.push_back(brick * brick_side + child_offset(bit)); });
}

/// The edges along an axis that the surface crosses and one of the cubes has.
template <int Axis>
std::uint64_t edges_of(const Masks& cubes, const Masks& solid, int index) {
    constexpr int u = (Axis + 1) % 3;
    constexpr int v = (Axis + 2) % 3;
    const auto pairs = [&](int i) {
        return cubes[i] | bits_after(cubes[i], cubes[i + Masks::strides[u]], u);
    };
    const std::uint64_t near = pairs(index);
    const std::uint64_t used = near | bits_after(near, pairs(index + Masks::strides[v]), v);
    if (used == 0) return 0;
    return used & (solid[index] ^ bits_before(solid[index], solid[index - Masks::strides[Axis]], Axis));
}

void plan_brick(const Masks& cubes, glm::ivec3 brick, Plan& plan) {
    const int index = Masks::index_of(brick);
    const std::array edges{edges_of<0>(cubes, plan.solid, index), edges_of<1>(cubes, plan.solid, index),
                           edges_of<2>(cubes, plan.solid, index)};
    if ((cubes[index] | edges[0] | edges[1] | edges[2]) == 0) return;
    PlannedBrick& planned = plan.bricks.emplace_back(
        PlannedBrick{brick, cubes[index], edges, {}, plan.vertex_count, plan.index_count});
    for (const std::uint64_t bits : edges) plan.vertex_count += static_cast<std::uint32_t>(count_bits(bits));
    if (planned.cubes == 0) return;
    planned.cases = cases_of(round_corners(bricks_up_to(plan.solid, index)));
    for_each_bit(planned.cubes,
                 [&](int bit) { plan.index_count += case_triangles[planned.cases[bit]].index_count; });
}

void plan_bricks(const Masks& cubes, Plan& plan) {
    for (int y = -1; y <= chunk_bricks; ++y) {
        for (int z = -1; z <= chunk_bricks; ++z) {
            for (int x = -1; x <= chunk_bricks; ++x) {
                if (in_any(bricks_up_to(cubes, Masks::index_of({x + 1, y + 1, z + 1}))) != 0)
                    plan_brick(cubes, {x, y, z}, plan);
            }
        }
    }
}

}  // namespace

Plan plan_solid(const Field& field, Masks solid) {
    Plan plan{std::move(solid)};
    Masks cubes = corners_between(field, plan.solid, plan.solid);
    for (const Field::Source& source : field.sources()) {
        if (source.scale <= 0) continue;
        take_corners(cubes, source, [&](glm::ivec3 brick, std::uint64_t bits) {
            append_corners(brick, bits, plan.seam_corners);
        });
    }
    plan_bricks(cubes, plan);
    return plan;
}

Plan plan_all_corners(Masks solid, const std::function<bool(glm::ivec3)>& wants_brick) {
    Plan plan{std::move(solid)};
    Masks cubes = all_corners_between(plan.solid, plan.solid);
    for_each_voxel(Box::cube({}, chunk_bricks + 1), [&](VoxelPos brick) {
        std::uint64_t& corners = cubes[Masks::index_of(brick.vec())];
        if (corners != 0 && !wants_brick(brick.vec())) corners = 0;
    });
    plan_bricks(cubes, plan);
    return plan;
}

std::vector<glm::ivec3> liquid_corners(const Field& field, const Masks& solid, const Masks& liquid,
                                       const Masks* low) {
    Masks filled = solid;
    for (int i = 0; i < Masks::side * Masks::side * Masks::side; ++i)
        filled[i] |= liquid[i] & ~(low != nullptr ? (*low)[i] : 0);
    const Masks found = corners_between(field, liquid, filled);
    std::vector<glm::ivec3> corners;
    for_each_voxel(Box::cube({}, chunk_bricks + 1), [&](VoxelPos brick) {
        append_corners(brick.vec(), found[Masks::index_of(brick.vec())], corners);
    });
    return corners;
}

}  // namespace karst::smooth
