// Unpacks signed distances for marching, only in the bricks near the surface. Each magnitude comes from the
// chunk's distance channel, and each sign from whether the cell is solid.
#include "mesh/smooth/steps.h"
#include "voxel/packed_fields.h"

namespace karst::smooth {
namespace {

using BrickValues = std::array<std::uint16_t, 64>;

void unpack_brick(const Section& section, int brick, BrickValues& values) {
    if (section.uniform() || packed_of(section).slots[brick] >= uniform_slot) {
        values.fill(section.get(64 * brick));
        return;
    }
    const PackedSection packed = packed_of(section);
    with_width(packed.width_log2, [&]<unsigned Width>() {
        constexpr unsigned per_word = 64 / Width;
        for (unsigned w = 0; w < Width; ++w) {
            const std::uint64_t word = packed.bricks[packed.slots[brick] * Width + w];
            for (unsigned i = 0; i < per_word; ++i)
                values[w * per_word + i] = packed.palette[word >> i * Width & runs(Width, 64)];
        }
    });
}

/// For each byte of a mask, -1 where it has a bit and 1 where not.
constexpr auto signs = [] {
    std::array<std::array<std::int16_t, 8>, 256> table{};
    for (int byte = 0; byte < 256; ++byte) {
        for (int i = 0; i < 8; ++i) table[byte][i] = static_cast<std::int16_t>(1 - 2 * (byte >> i & 1));
    }
    return table;
}();

}  // namespace

std::vector<glm::ivec3> bricks_to_read(const Plan& plan) {
    constexpr int side = chunk_bricks + 2;
    std::array<std::array<std::uint32_t, side>, side> rows{};  // Bit x of [y][z], each from brick -1.
    for (const PlannedBrick& planned : plan.bricks) {
        const std::uint64_t cells = planned.edges[0] | planned.edges[1] | planned.edges[2];
        glm::ivec3 low = planned.brick + 1;
        glm::ivec3 high = low;
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] -=
                ((cells & layer_mask(axis, 0)) | (planned.edges[axis] & layer_mask(axis, 1))) != 0 ? 1 : 0;
            high[axis] += (cells & layer_mask(axis, 3)) != 0 ? 1 : 0;
        }
        for (int y = low.y; y <= high.y; ++y) {
            for (int z = low.z; z <= high.z; ++z) rows[y][z] |= (2u << high.x) - (1u << low.x);
        }
    }
    std::vector<glm::ivec3> bricks;
    for (int y = 0; y < side; ++y) {
        for (int z = 0; z < side; ++z)
            for_each_bit(rows[y][z], [&](int x) { bricks.emplace_back(x - 1, y - 1, z - 1); });
    }
    return bricks;
}

BrickDistances read_distances(const Field& field, const Masks& solid, glm::ivec3 brick) {
    const glm::ivec3 first = brick * brick_side;
    const Field::Source& source = field.source_at(first);
    BrickDistances distances;
    if (source.chunk == nullptr) {
        distances.fill(far_distance);
        return distances;
    }
    if (source.scale != 0) {
        for (int i = 0; i < 64; ++i)
            distances[i] = static_cast<std::int16_t>(field.distance({first + child_offset(i)}));
        return distances;
    }
    BrickValues nearness;
    unpack_brick(source.chunk->nearness.section(child_index(first.x, first.y, first.z, 4)),
                 child_index(first.x, first.y, first.z, 2), nearness);
    const std::uint64_t mask = solid[Masks::index_of(brick)];
    for (std::size_t i = 0; i < 64; i += 8) std::ranges::copy(signs[mask >> i & 255], &distances[i]);
    for (int i = 0; i < 64; ++i)
        distances[i] = static_cast<std::int16_t>(distances[i] * magnitude_of(nearness[i]));
    return distances;
}

}  // namespace karst::smooth
