// Finds which cells in and around a chunk are solid, or liquid, as 64 bits for each brick. It works on the
// packed words of sections, without unpacking them.
#include "mesh/smooth/masks.h"

#include "mesh/liquid_masks.h"
#include "mesh/smooth/cases.h"
#include "voxel/section_masks.h"

namespace karst::smooth {
namespace {

/// The cells that have a bit.
constexpr Box masked = Box::cube({-brick_side, -brick_side, -brick_side}, chunk_side + 2 * brick_side);

/// Calls `visit(section, cells)` for each section of a source that meets `masked`.
template <class Visit>
void for_each_section(const Field::Source& source, Visit visit) {
    const Box box = intersection(Box::cube(VoxelPos::from(source.origin), source.side()), masked);
    const int side = section_side << source.scale;
    const Box sections{VoxelPos::from((box.min.vec() - source.origin) / side),
                       VoxelPos::from((box.max.vec() - source.origin - 1) / side + 1)};
    for_each_voxel(sections, [&](VoxelPos s) {
        visit(source.chunk->ids.section(child_index(s.x, s.y, s.z, 0)),
              intersection(Box::cube(VoxelPos::from(source.origin + s.vec() * side), side), box));
    });
}

/// Calls `visit(chunk, index, cells)` for each section that meets `masked` and has levels of liquid.
template <class Visit>
void for_each_with_levels(const Field& field, Visit visit) {
    for (const Field::Source& source : field.sources()) {
        if (source.scale != 0 || !source.chunk->has_liquid_levels()) continue;
        for_each_section(source, [&](const Section&, const Box& cells) {
            const LocalPos p = source.holder(cells.min.vec());
            const int index = child_index(p.x, p.y, p.z, 4);
            if (has_liquid_levels(*source.chunk, index)) visit(*source.chunk, index, cells);
        });
    }
}

unsigned states_in(const Field& field, const Section& section) {
    unsigned states = 0;
    for_each_value(section, [&](MaterialId id) { states |= bit_of(field.state_of(id)); });
    return states;
}

/// Reads one state out of a section's packed bricks.
class StateReader {
public:
    StateReader(const Field& field, const Section& section, MatterState state)
        : field_(field), packed_(packed_of(section)), state_(state) {
        if (packed_.palette.size() > short_palette) return;
        for (std::size_t i = 0; i < packed_.palette.size(); ++i)
            entries_ |= (matches(packed_.palette[i]) ? 1u : 0u) << i;
        inverted_ = 2 * static_cast<std::size_t>(std::popcount(entries_)) > packed_.palette.size();
        if (inverted_) entries_ ^= (1u << packed_.palette.size()) - 1;
    }

    [[nodiscard]] std::uint64_t mask(int brick) const {
        const std::size_t slot = packed_.slots[brick];
        if (slot >= uniform_slot) return matches(packed_.palette[slot - uniform_slot]) ? all_bits : 0;
        std::uint64_t bits = 0;
        if (packed_.palette.size() > short_palette) {
            for (int i = 0; i < 64; ++i)
                bits |= std::uint64_t{matches(packed_.get(64 * brick + i)) ? 1u : 0u} << i;
            return bits;
        }
        with_width(packed_.width_log2, [&]<unsigned Width>() {
            for_each_bit(entries_, [&](int entry) {
                bits |= ~voxels_unlike<Width>(&packed_.bricks[slot * Width], entry);
            });
        });
        return inverted_ ? ~bits : bits;
    }

private:
    static constexpr std::size_t short_palette = 16;

    [[nodiscard]] bool matches(MaterialId id) const { return field_.state_of(id) == state_; }

    const Field& field_;
    PackedSection packed_;
    MatterState state_;
    unsigned entries_ = 0;  // Of a short palette: those that match, or the others if they are fewer.
    bool inverted_ = false;
};

/// The eighth of a brick from its cell `first`, at twice the size.
std::uint64_t doubled(std::uint64_t mask, glm::ivec3 first) {
    constexpr std::uint64_t block = 0x330033;
    std::uint64_t bits = 0;
    for (int i = 0; i < 8; ++i) {
        const glm::ivec3 from = first + corner_offset(i);
        const glm::ivec3 to = 2 * corner_offset(i);
        bits |= (mask >> child_index(from.x, from.y, from.z, 0) & 1) * block
                << child_index(to.x, to.y, to.z, 0);
    }
    return bits;
}

}  // namespace

unsigned states_near(const Field& field) {
    unsigned states = 0;
    int covered = 0;
    for (const Field::Source& source : field.sources()) {
        const auto size =
            intersection(Box::cube(VoxelPos::from(source.origin), source.side()), masked).size();
        covered += static_cast<int>(size.x * size.y * size.z);
        if (source.scale < 0) continue;
        if (source.chunk->ids.uniform()) {
            states |= states_in(field, source.chunk->ids.section(0));
        } else {
            for_each_section(
                source, [&](const Section& section, const Box&) { states |= states_in(field, section); });
        }
    }
    const bool has_gap = covered != masked.size().x * masked.size().y * masked.size().z;
    return states | (has_gap ? bit_of(MatterState::passable) : 0);
}

Masks cells_in_state(const Field& field, MatterState state) {
    Masks masks;
    for (const Field::Source& source : field.sources()) {
        if (source.scale < 0) continue;
        for_each_section(source, [&](const Section& section, const Box& cells) {
            const Box bricks{VoxelPos::from(cells.min.vec() >> 2), VoxelPos::from(cells.max.vec() >> 2)};
            const unsigned states = states_in(field, section);
            if (states == bit_of(state)) {
                for_each_voxel(bricks,
                               [&](VoxelPos brick) { masks[Masks::index_of(brick.vec())] = all_bits; });
            } else if ((states & bit_of(state)) != 0) {
                const StateReader reader(field, section, state);
                for_each_voxel(bricks, [&](VoxelPos brick) {
                    const LocalPos p = source.holder(brick.vec() * brick_side);
                    const std::uint64_t mask = reader.mask(child_index(p.x, p.y, p.z, 2));
                    masks[Masks::index_of(brick.vec())] = source.scale == 0 ? mask : doubled(mask, p.vec());
                });
            }
        });
    }
    return masks;
}

bool has_levels_near(const Field& field) {
    bool any = false;
    for_each_with_levels(field, [&](const Chunk&, int, const Box&) { any = true; });
    return any;
}

Masks add_levels(const Field& field, Masks& liquid) {
    Masks low;
    for_each_with_levels(field, [&](const Chunk& chunk, int index, const Box& cells) {
        const auto in_state = [&](const Channel& channel, MatterState state) {
            return mask_where(channel.section(index),
                              [&](MaterialId id) { return field.state_of(id) == state; });
        };
        const VoxelMask passable = in_state(chunk.ids, MatterState::passable);
        const VoxelMask shared = in_state(chunk.liquid, MatterState::liquid);
        const VoxelMask lowered = low_cells(chunk.fill.section(index));
        const Box bricks{VoxelPos::from(cells.min.vec() >> 2), VoxelPos::from(cells.max.vec() >> 2)};
        for_each_voxel(bricks, [&](VoxelPos brick) {
            const int from = child_index(brick.x, brick.y, brick.z, 0);
            const int to = Masks::index_of(brick.vec());
            liquid[to] |= passable[from] & shared[from];
            low[to] = liquid[to] & lowered[from];
        });
    });
    return low;
}

}  // namespace karst::smooth
