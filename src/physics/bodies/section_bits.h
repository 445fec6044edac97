// Sets of voxels as bits, laid out so that growing a set by one voxel takes a few shifts.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>

#include "karst/voxel/material.h"
#include "karst/voxel/volume.h"
#include "voxel/cells.h"
#include "voxel/section_masks.h"

namespace karst::physics {

/// A section of the world, or of a model.
using SectionPos = GridPos<struct SectionSpace>;

[[nodiscard]] constexpr SectionPos section_of(VoxelPos p) {
    return {p.x >> 4, p.y >> 4, p.z >> 4};
}

[[nodiscard]] constexpr VoxelPos corner_of(SectionPos s) {
    return {s.x * section_side, s.y * section_side, s.z * section_side};
}

[[nodiscard]] constexpr Box box_of(SectionPos s) {
    return Box::cube(corner_of(s), section_side);
}

[[nodiscard]] constexpr ChunkPos chunk_holding(SectionPos s) {
    return {s.x >> 2, s.y >> 2, s.z >> 2};
}

/// As for `Channel::section`.
[[nodiscard]] constexpr int index_in_chunk(SectionPos s) {
    return child_index(s.x, s.y, s.z, 0);
}

[[nodiscard]] constexpr bool meet(const Box& a, const Box& b) {
    return !intersection(a, b).empty();
}

/// Whether a cube of that side has room for the box.
[[nodiscard]] constexpr bool fits_in(const Box& box, int side) {
    return box.size().x <= side && box.size().y <= side && box.size().z <= side;
}

/// Calls `visit(SectionPos)` for each section that meets the box.
template <class Visit>
void for_each_section_in(const Box& box, Visit visit) {
    for_each_cell(box, section_side, [&](VoxelPos corner) { visit(section_of(corner)); });
}

/// Some of one section's voxels. Of a voxel's position, only the low four bits of each coordinate count.
class SectionBits {
public:
    /// Four for each layer along Y. Each holds four rows along X, in the order of Z.
    using Words = std::array<std::uint64_t, 64>;

    SectionBits() = default;
    explicit SectionBits(const Words& words) : words_(words) {}
    [[nodiscard]] static SectionBits of(const VoxelMask& mask);
    /// The voxels of a section that lie in a box.
    [[nodiscard]] static SectionBits of(const Box& box, SectionPos section);
    [[nodiscard]] static const SectionBits& none();
    [[nodiscard]] static const SectionBits& all();

    [[nodiscard]] const Words& words() const { return words_; }
    [[nodiscard]] VoxelMask mask() const;
    [[nodiscard]] bool any() const;
    [[nodiscard]] int count() const;
    [[nodiscard]] bool has(VoxelPos p) const { return (words_[word_of(p)] >> bit_of(p) & 1) != 0; }
    void set(VoxelPos p) { words_[word_of(p)] |= std::uint64_t{1} << bit_of(p); }
    /// One of the lowest voxels, alone.
    [[nodiscard]] SectionBits first() const;
    /// The tight box, if these are voxels of that section.
    [[nodiscard]] Box bounds(SectionPos section) const;
    /// The sum of the voxels' offsets from the section's corner.
    [[nodiscard]] glm::ivec3 offset_sum() const;

    /// The voxels that are these or share a corner with them, in the section `offset` further on.
    [[nodiscard]] SectionBits dilated(glm::ivec3 offset = glm::ivec3(0)) const;
    /// The voxels of `open` that these lead to, from corner to corner and within `open`.
    [[nodiscard]] SectionBits flooded(const SectionBits& open) const;
    /// The voxels that lie directly on top of these, or of those in the section `below`.
    [[nodiscard]] SectionBits raised(const SectionBits& below) const;

    /// Calls `visit(VoxelPos)` for each, if these are voxels of that section.
    template <class Visit>
    void for_each(SectionPos section, Visit visit) const {
        for (int i = 0; i < 64; ++i) {
            for (std::uint64_t left = words_[i]; left != 0; left &= left - 1) {
                const int bit = std::countr_zero(left);
                visit(corner_of(section) + glm::ivec3(bit & 15, i >> 2, (i & 3) << 2 | bit >> 4));
            }
        }
    }

    SectionBits& operator|=(const SectionBits& other);
    SectionBits& operator&=(const SectionBits& other);
    SectionBits& operator-=(const SectionBits& other);
    friend SectionBits operator|(SectionBits a, const SectionBits& b) { return a |= b; }
    friend SectionBits operator&(SectionBits a, const SectionBits& b) { return a &= b; }
    friend SectionBits operator-(SectionBits a, const SectionBits& b) { return a -= b; }
    friend bool operator==(const SectionBits&, const SectionBits&) = default;

private:
    static constexpr int word_of(VoxelPos p) { return (p.y & 15) << 2 | (p.z & 15) >> 2; }
    static constexpr int bit_of(VoxelPos p) { return (p.z & 3) << 4 | (p.x & 15); }

    Words words_{};
};

/// The voxels of a section whose material is in that state. An id that the table lacks is solid.
[[nodiscard]] SectionBits voxels_in_state(const Section& ids, MatterState state,
                                          const MaterialTable& materials);

/// Voxels anywhere. No entry is empty, as long as it is changed only through `add` and `subtract`.
using SparseBits = std::map<SectionPos, SectionBits>;

[[nodiscard]] inline const SectionBits& bits_at(const SparseBits& set, SectionPos section) {
    const auto found = set.find(section);
    return found != set.end() ? found->second : SectionBits::none();
}

void add(SparseBits& set, SectionPos section, const SectionBits& bits);
void subtract(SparseBits& set, SectionPos section, const SectionBits& bits);
/// Adds some voxels and all that share a corner with them.
void add_dilated(SparseBits& set, SectionPos section, const SectionBits& bits);
[[nodiscard]] bool meet(const SparseBits& a, const SparseBits& b);
[[nodiscard]] Box bounds_of_all(const SparseBits& set);

[[nodiscard]] inline const Section& ids_at(const Volume& volume, SectionPos section) {
    return volume.chunk(chunk_holding(section)).ids.section(index_in_chunk(section));
}

/// Replaces one section of one of a volume's channels.
void set_section(Volume& volume, Channel Chunk::* channel, SectionPos section, Section values);

}  // namespace karst::physics
