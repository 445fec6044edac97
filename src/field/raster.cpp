#include "field/raster.h"

#include <glm/common.hpp>

#include "core/fail.h"

namespace karst::field {
namespace {

/// The least number whose root is not below `radius`, so that squares can be compared in place of roots.
double squared_limit(double radius) {
    double limit = radius * radius;
    while (limit > 0 && std::sqrt(std::nextafter(limit, 0.0)) >= radius) limit = std::nextafter(limit, 0.0);
    while (std::sqrt(limit) < radius) limit = std::nextafter(limit, far * far);
    return limit;
}

}  // namespace

Result<Raster> Raster::create(const Field& value, const Lowering& lowering) {
    Result<Tape> tape = lower(value, max_surface_distance, lowering);
    if (!tape) return pass_on(tape);
    return Raster(std::move(*tape));
}

namespace {

/// Moves the ends of a range to those of the one run that is `inside`, which it overlaps.
void seek_ends(int& low, int& high, auto inside) {
    while (low > 0 && inside(low - 1)) --low;
    while (!inside(low)) ++low;
    while (high < chunk_side && inside(high)) ++high;
    while (!inside(high - 1)) --high;
}

}  // namespace

BallMasks::BallMasks(const Ball& ball, ChunkPos position) {
    const glm::dvec3 corner(voxel_at(position).vec());
    const auto local = [&](glm::dvec3 p) {
        return VoxelPos::from(glm::clamp(p - corner, 0.0, 1.0 * chunk_side));
    };
    box_ = {local(glm::floor(ball.centre - ball.radius)), local(glm::ceil(ball.centre + ball.radius))};
    if (box_.empty()) return;
    // The same operations, in the same order, as `sphere` and `translate` make.
    std::array<std::array<double, chunk_side>, 3> squares;
    for (int a = 0; a < 3; ++a) {
        for (int i = 0; i < chunk_side; ++i)
            squares[a][i] = apply<Op::square>(corner[a] + (i + 0.5) - ball.centre[a], 0, 0, 0);
    }
    const double limit = squared_limit(ball.radius);
    const auto nearest = static_cast<int>(std::ranges::min_element(squares[1]) - squares[1].begin());
    std::fill(layers_.begin() + (box_.min.y & -section_side),
              layers_.begin() + (((box_.max.y - 1) | (section_side - 1)) + 2), Layer());
    for (int z = box_.min.z; z < box_.max.z; ++z) {
        // A column's ends are sought from those of the last, which are seldom more than a step away.
        int low = nearest;
        int high = nearest + 1;
        for (int x = box_.min.x; x < box_.max.x; ++x) {
            const double level = squares[0][x] + squares[2][z];
            const auto inside = [&](int y) { return level + squares[1][y] < limit; };
            if (!inside(nearest)) continue;
            seek_ends(low, high, inside);
            const auto bit = static_cast<std::uint16_t>(1 << ((x & 3) + (z & 3) * 4));
            layers_[low][(x >> 2) + (z >> 2) * 16] ^= bit;
            layers_[high][(x >> 2) + (z >> 2) * 16] ^= bit;
        }
    }
    for (int y = box_.min.y; y < box_.max.y; ++y) {
        for (std::size_t i = 0; i < Layer().size(); ++i) layers_[y + 1][i] ^= layers_[y][i];
    }
}

bool BallMasks::section(int index, VoxelMask& mask) const {
    const glm::ivec3 corner = child_offset(index) * section_side;
    if (intersection(box_, Box::cube(VoxelPos::from(corner), section_side)).empty()) return false;
    std::uint64_t any = 0;
    for (int y = 0; y < 4; ++y) {
        const Layer* const layers = &layers_[corner.y + 4 * y];
        for (int z = 0; z < 4; ++z) {
            for (int x = 0; x < 4; ++x) {
                const int i = corner.x / 4 + x + (corner.z / 4 + z) * 16;
                any |= mask[child_index(x, y, z, 0)] = layers[0][i] | std::uint64_t{layers[1][i]} << 16 |
                                                       std::uint64_t{layers[2][i]} << 32 |
                                                       std::uint64_t{layers[3][i]} << 48;
            }
        }
    }
    return any != 0;
}

}  // namespace karst::field
