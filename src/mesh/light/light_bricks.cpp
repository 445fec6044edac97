// Copies flooded light out of its bricks: into a dense array with a border of one cell, for the block mesher,
// or into a packed `Section`, for keeping.
#include "mesh/light/light_bricks.h"

#include <cstring>

namespace karst {

std::uint64_t SectionLight::fingerprint() const {
    std::uint64_t hash = 1;
    for (std::size_t i = 0; i < cells.size(); i += 4) {
        std::uint64_t word = 0;
        std::memcpy(&word, &cells[i], sizeof word);
        hash = (hash + word) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 29;
    }
    return hash;
}

void LightBricks::read(const ChunkLight& light, int section, SectionLight& into) {
    const glm::ivec3 first = 4 * child_offset(section);
    std::array<std::uint16_t, section_side + 2 * brick_side> row;
    for (int z = -1; z <= section_side; ++z) {
        for (int y = -1; y <= section_side; ++y) {
            const std::uint32_t* const slots =
                &light.slots_[index_of(first + glm::ivec3(-1, y >> 2, z >> 2))];
            const int within = child_index(0, y, z, 0);
            for (std::size_t i = 0; i < row.size() / brick_side; ++i) {
                if (slots[i] < ChunkLight::first_mixed) {
                    std::fill_n(&row[brick_side * i], brick_side, static_cast<std::uint16_t>(slots[i]));
                } else {
                    std::memcpy(&row[brick_side * i],
                                &light.mixed_[slots[i] - ChunkLight::first_mixed][within],
                                brick_side * sizeof row[0]);
                }
            }
            std::memcpy(&into.cells[SectionLight::index_of({-1, y, z})], &row[brick_side - 1],
                        SectionLight::side * sizeof row[0]);
        }
    }
}

Section LightBricks::pack(const ChunkLight& light, int section) {
    std::array<std::uint32_t, 64> slots{};
    for (int brick = 0; brick < 64; ++brick)
        slots[brick] = light.slots_[index_of(4 * child_offset(section) + child_offset(brick))];
    if (std::ranges::count(slots, slots[0]) == 64) return Section(static_cast<std::uint16_t>(slots[0]));
    Section::Values values;
    for (std::size_t brick = 0; brick < 64; ++brick) {
        if (slots[brick] < ChunkLight::first_mixed) {
            std::fill_n(&values[64 * brick], 64, static_cast<std::uint16_t>(slots[brick]));
        } else {
            std::ranges::copy(light.mixed_[slots[brick] - ChunkLight::first_mixed], &values[64 * brick]);
        }
    }
    return Section(values);
}

}  // namespace karst
