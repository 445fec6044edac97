// Flood-fill light, in four channels: sky, red, green and blue. Sky light falls straight down at level 15,
// lamps start at their own level, and each step to a neighbouring cell loses one level, or two in water and
// leaves. The fill is a breadth-first search from the brightest level down, which moves the 64 cells of a
// brick at once as the bits of a word. Light dies within 15 cells, so that of a section follows from the 26
// around it and from where the sky shines in. It never depends on earlier light, or on the order of edits.
#include "karst/mesh/light.h"

#include <cstring>

#include "mesh/brick_masks.h"
#include "mesh/light/light_bricks.h"
#include "mesh/vicinity.h"
#include "voxel/section_masks.h"

namespace karst {
namespace {

// The cells of a brick that have the least x, z and y.
constexpr std::uint64_t first_x = runs(1, 4), first_z = runs(4, 16), first_y = runs(16, 64);

/// A bit for each column of a brick, at x + 4z; and those of a section's 16 columns of bricks, likewise.
using BrickColumns = std::uint16_t;
using SectionColumns = std::array<BrickColumns, 16>;

VoxelMask clear_cells(const Section& section, const BlockTypes& types) {
    return mask_where(section, [&](MaterialId id) { return !types[id].occludes && !types[id].dims; });
}

/// The cells of a brick that the sky shines straight into. `columns` goes from its top to its bottom.
std::uint64_t shine_through(std::uint64_t clear, BrickColumns& columns) {
    std::uint64_t lit = 0;
    for (int y = brick_side - 1; y >= 0; --y) {
        columns &= static_cast<BrickColumns>(clear >> 16 * y);
        lit |= std::uint64_t{columns} << 16 * y;
    }
    return lit;
}

void shine_through(const Section& section, const BlockTypes& types, SectionColumns& columns) {
    if (section.is(air) || columns == SectionColumns{}) return;
    const VoxelMask clear = clear_cells(section, types);
    for (int brick = 0; brick < 64; ++brick) shine_through(clear[brick], columns[brick % 16]);
}

/// Calls `visit(brick column, bit in it, z, x)` for each run of four columns of the section at (x, z).
template <class Visit>
void for_each_column_run(int x, int z, Visit visit) {
    for (int brick = 0; brick < 16; ++brick) {
        for (int row = 0; row < brick_side; ++row)
            visit(brick, 4 * row, section_side * (z & 3) + brick / 4 * 4 + row,
                  section_side * (x & 3) + brick % 4 * 4);
    }
}

/// A box of sections as bricks, in a shell of solid ones.
class Flood {
public:
    /// Four bits for each cell of a brick.
    using Planes = std::array<std::uint64_t, 4>;

    Flood(const Vicinity& vicinity, const BlockTypes& types, const Box& sections)
        : sections_(sections),
          size_(4 * (sections.max - sections.min) + 2),
          open_(static_cast<std::size_t>(size_.x * size_.y * size_.z)),
          dims_(open_.size()) {
        for_each_voxel(sections, [&](VoxelPos p) { take(vicinity.section(p.vec()), types, p.vec()); });
    }

    /// The index of a brick in this box's arrays. `brick` counts from the chunk's first.
    [[nodiscard]] int index_of(glm::ivec3 brick) const {
        const glm::ivec3 p = brick - 4 * sections_.min.vec() + 1;
        return p.x + size_.x * (p.z + size_.z * p.y);
    }

    void let_sky_in(const Vicinity& vicinity, const BlockTypes& types, const SkyAbove& sky, int x, int z) {
        const Columns& above = sky[3 * (z >> 2) + (x >> 2) + 4];
        SectionColumns columns{};
        for_each_column_run(x, z, [&](int brick, int bit, int row, int first) {
            columns[brick] |= static_cast<BrickColumns>((above[row] >> first & 15) << bit);
        });
        for (int y = 7; y >= sections_.max.y; --y) shine_through(vicinity.section({x, y, z}), types, columns);
        for (int i = 0; i < 16; ++i) {
            for (int y = 4 * sections_.max.y - 1; y >= 4 * sections_.min.y && columns[i] != 0; --y) {
                const int brick = index_of({4 * x + i % 4, y, 4 * z + i / 4});
                sources_[LightLevels::sky].push_back(
                    {brick, max_light, shine_through(open_[brick] & ~dims_[brick], columns[i])});
            }
        }
    }

    /// Floods one channel, and returns the levels of each brick in the order of `index_of`. It returns none
    /// if the channel has no source.
    [[nodiscard]] std::vector<Planes> spread(int channel) {
        if (sources_[channel].empty()) return {};
        std::vector<Planes> levels(open_.size());
        unlit_ = open_;
        for (Front& front : fronts_) front.cells.resize(open_.size());
        for (int level = max_light; level > 0; --level) {
            Front& front = fronts_[level % 3];
            for (const Source& source : sources_[channel]) {
                if (source.level == level)
                    front.add(source.brick, source.cells & (unlit_[source.brick] | ~open_[source.brick]));
            }
            for (const int brick : front.bricks) {
                front.cells[brick] &= unlit_[brick] | ~open_[brick];
                unlit_[brick] &= ~front.cells[brick];
            }
            for (const int brick : front.bricks) {
                const std::uint64_t cells = std::exchange(front.cells[brick], 0);
                for (int bit = 0; bit < 4; ++bit) levels[brick][bit] |= (level >> bit & 1) != 0 ? cells : 0;
                if (level > 1) pass_on(brick, cells, level);
            }
            front.bricks.clear();
        }
        return levels;
    }

private:
    struct Source {
        int brick, level;
        std::uint64_t cells;
    };

    /// The cells that a level of light has reached.
    struct Front {
        std::vector<std::uint64_t> cells;
        std::vector<int> bricks;  // Those with any.

        void add(int brick, std::uint64_t more) {
            if (more == 0) return;
            if (cells[brick] == 0) bricks.push_back(brick);
            cells[brick] |= more;
        }
    };

    void take(const Section& section, const BlockTypes& types, glm::ivec3 place) {
        const VoxelMask open = mask_where(section, [&](MaterialId id) { return !types[id].occludes; });
        const VoxelMask dims = mask_where(section, [&](MaterialId id) { return types[id].dims; });
        for (int row = 0; row < 64; row += 4) {
            const int first = index_of(4 * place + child_offset(row));
            std::copy_n(&open[row], 4, &open_[first]);
            std::copy_n(&dims[row], 4, &dims_[first]);
        }
        for_each_value(section, [&](MaterialId id) {
            if (types[id].glow != LightLevels()) add_lamps(mask_of(section, id), types[id].glow, place);
        });
    }

    void add_lamps(const VoxelMask& cells, LightLevels glow, glm::ivec3 place) {
        for (int channel = LightLevels::red; channel <= LightLevels::blue; ++channel) {
            for (int brick = 0; brick < 64 && glow[channel] > 0; ++brick) {
                if (cells[brick] != 0)
                    sources_[channel].push_back(
                        {index_of(4 * place + child_offset(brick)), glow[channel], cells[brick]});
            }
        }
    }

    void pass_on(int brick, std::uint64_t cells, int level) {
        const auto reach = [&](int to, std::uint64_t next) {
            next &= unlit_[to];
            if (next == 0) return;
            fronts_[(level - 1) % 3].add(to, next & ~dims_[to]);
            if (level > 2) fronts_[(level - 2) % 3].add(to, next & dims_[to]);
        };
        reach(brick, (cells << 1 & ~first_x) | (cells & ~first_x) >> 1 | (cells << 4 & ~first_z) |
                         (cells & ~first_z) >> 4 | cells << 16 | cells >> 16);
        reach(brick - 1, (cells & first_x) << 3);
        reach(brick + 1, cells >> 3 & first_x);
        reach(brick - size_.x, (cells & first_z) << 12);
        reach(brick + size_.x, cells >> 12 & first_z);
        reach(brick - size_.x * size_.z, (cells & first_y) << 48);
        reach(brick + size_.x * size_.z, cells >> 48);
    }

    Box sections_;
    glm::ivec3 size_;
    std::vector<std::uint64_t> open_, dims_, unlit_;
    std::array<std::vector<Source>, 4> sources_;
    std::array<Front, 3> fronts_;  // For a level and the two below it.
};

/// Sets a bit in the value of each cell of a mask.
void add_plane(std::uint64_t cells, int bit, std::array<std::uint16_t, 64>& values) {
    // For each four cells, a word with a one in the 16 bits of each that is set.
    constexpr std::uint64_t apart = 0x0000200040008001;
    for (std::size_t i = 0; i < values.size(); i += 4, cells >>= 4) {
        std::uint64_t four = 0;
        std::memcpy(&four, &values[i], sizeof four);
        four |= ((cells & 15) * apart & runs(1, 16)) << bit;
        std::memcpy(&values[i], &four, sizeof four);
    }
}

}  // namespace

Columns clear_columns(const Chunk& chunk, const BlockTypes& types, int lowest_section) {
    Columns clear{};
    for (int i = 0; i < 16; ++i) {
        SectionColumns columns;
        columns.fill(0xFFFF);
        for (int y = 3; y >= lowest_section; --y)
            shine_through(chunk.ids.section(i + 16 * y), types, columns);
        for_each_column_run(i % 4, i / 4, [&](int brick, int bit, int row, int first) {
            clear[row] |= (std::uint64_t{columns[brick]} >> bit & 15) << first;
        });
    }
    return clear;
}

ChunkLight::ChunkLight(const Surroundings& surroundings, const SkyAbove& sky, const BlockTypes& types,
                       SectionMask sections)
    : slots_(std::size_t{side} * side * side) {
    if (sections == 0) return;
    const Vicinity vicinity(surroundings, types, sections);
    const Box wanted = bounds_of(sections);
    const Box flooded{wanted.min - glm::ivec3(1), wanted.max + glm::ivec3(1)};
    Flood flood(vicinity, types, flooded);
    for (int z = flooded.min.z; z < flooded.max.z; ++z) {
        for (int x = flooded.min.x; x < flooded.max.x; ++x) flood.let_sky_in(vicinity, types, sky, x, z);
    }
    const std::array channels{flood.spread(0), flood.spread(1), flood.spread(2), flood.spread(3)};
    const Box bricks{VoxelPos::from(4 * wanted.min.vec() - 1), VoxelPos::from(4 * wanted.max.vec() + 1)};
    for_each_voxel(bricks, [&](VoxelPos brick) {
        const int index = flood.index_of(brick.vec());
        std::array<std::uint64_t, 16> planes{};
        std::uint32_t first = 0;
        bool uniform = true;
        for (int bit = 0; bit < 16; bit += 4) {
            if (channels[bit / 4].empty()) continue;
            for (int i = bit; i < bit + 4; ++i) {
                planes[i] = channels[i / 4][index][i % 4];
                first |= static_cast<std::uint32_t>(planes[i] & 1) << i;
                uniform = uniform && planes[i] + 1 <= 1;
            }
        }
        slots_[LightBricks::index_of(brick.vec())] =
            uniform ? first : first_mixed + static_cast<std::uint32_t>(mixed_.size());
        if (uniform) return;
        mixed_.emplace_back();
        for (int bit = 0; bit < 16; ++bit) {
            if (planes[bit] != 0) add_plane(planes[bit], bit, mixed_.back());
        }
    });
}

}  // namespace karst
