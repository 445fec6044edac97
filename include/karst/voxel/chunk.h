// Any number of threads may read a chunk while none writes. Each copy may go to a thread of its own.
#pragma once

#include <array>
#include <memory>

#include "karst/core/coords.h"
#include "karst/voxel/section.h"

namespace karst {

/// One 16-bit value for each voxel of a chunk. A uniform channel allocates nothing. Copies share their
/// sections, and a copy never sees a later change to the original.
class Channel {
public:
    using Sections = std::array<Section, 64>;  ///< In the order of `child_index`.

    Channel() = default;
    /// With one value throughout.
    explicit Channel(std::uint16_t value) : fill_(value) {}
    explicit Channel(Sections sections);

    /// With `value_at(LocalPos)` in each cell. It is far faster than `set` for each.
    template <class ValueAt>
    [[nodiscard]] static Channel from(ValueAt value_at) {
        Sections sections;
        Section::Values values;
        for (int s = 0; s < 64; ++s) {
            const LocalPos corner = LocalPos::from(child_offset(s) * section_side);
            for (int i = 0; i < Section::voxel_count; ++i)
                values[i] = value_at(corner + Section::offset_of(i));
            sections[s] = Section(values);
        }
        return Channel(std::move(sections));
    }

    [[nodiscard]] bool uniform() const { return sections_ == nullptr; }
    /// Whether every value is `value`.
    [[nodiscard]] bool is(std::uint16_t value) const { return uniform() && fill_.is(value); }

    [[nodiscard]] const Section& section(int index) const {
        // A mask in place of a branch, which random reads would mispredict.
        const Section* const first = uniform() ? &fill_ : sections_->data();
        return first[index & -static_cast<int>(!uniform())];
    }
    [[nodiscard]] Sections sections() const;

    [[nodiscard]] std::uint16_t get(LocalPos p) const {
        const int path = digits[p.x] | digits[p.z] << 2 | digits[p.y] << 4;
        return section(path >> 12).get(path & (Section::voxel_count - 1));
    }
    void set(LocalPos p, std::uint16_t value);

    /// Heap bytes, shared ones included.
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    /// A coordinate's part in `child_index` at all three levels, six bits apart.
    static constexpr auto digits = [] {
        std::array<std::uint16_t, chunk_side> table{};
        for (int c = 0; c < chunk_side; ++c)
            table[c] = static_cast<std::uint16_t>((c | c << 4 | c << 8) & 0x30C3);
        return table;
    }();

    std::shared_ptr<const Sections> sections_;
    Section fill_;
};

/// Distances to the surface are kept up to this many voxels, in steps of 1/64.
inline constexpr float max_surface_distance = 255.0f / 64;

/// 64^3 voxels.
struct Chunk {
    Channel ids{};
    /// Steps of 1/64 voxel by which the surface is nearer than `max_surface_distance`. The distance takes
    /// its sign from the voxel's material, so the two channels cannot disagree. All zero in a block world.
    Channel nearness{};
    /// The material of a liquid that shares its voxel with a plant, a stair or the like, and otherwise 0.
    /// This and `fill` are only at the finest level. `liquid_in` reads them, and `EditView` writes them.
    Channel liquid{};
    /// How much liquid a voxel has. It is 0 for one that is full, as for one that is dry.
    Channel fill{};

    [[nodiscard]] bool empty() const { return ids.is(0) && nearness.is(0); }
    /// Whether some voxel is partly full of a liquid, or shares one.
    [[nodiscard]] bool has_liquid_levels() const { return !liquid.is(0) || !fill.is(0); }
    /// Heap bytes, shared ones included.
    [[nodiscard]] std::size_t memory_bytes() const {
        return ids.memory_bytes() + nearness.memory_bytes() + liquid.memory_bytes() + fill.memory_bytes();
    }

    /// Calls `visit(VoxelPos corner, const Section&)` for the sections of `ids` that are not all air.
    template <class Visit>
    void for_each_section(ChunkPos position, const Visit& visit) const {
        for (int s = 0; s < 64; ++s) {
            if (!ids.section(s).is(0))
                visit(voxel_at(position) + child_offset(s) * section_side, ids.section(s));
        }
    }
};

}  // namespace karst
