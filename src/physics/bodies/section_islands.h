// Which voxels of one section hold together, and which of those groups touch those of the next section.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "voxel/section_masks.h"

namespace karst::physics {

/// The groups of voxels that are not air, numbered from 0. Two voxels hold together if they share a corner.
class SectionIslands {
public:
    explicit SectionIslands(const Section& section);

    [[nodiscard]] std::size_t count() const { return sizes_.size(); }
    /// In voxels.
    [[nodiscard]] int size_of(std::size_t island) const { return sizes_[island]; }
    /// Sets the bits of an island's voxels.
    void mark(std::size_t island, VoxelMask& mask) const;

    /// An island of this section, and one of the other that it touches.
    using Contacts = std::vector<std::pair<std::uint16_t, std::uint16_t>>;
    /// Replaces `found` with each such pair once. The other lies `offset` sections away, each from -1 to 1.
    void find_contacts(const SectionIslands& other, glm::ivec3 offset, Contacts& found) const;

private:
    /// Voxels in a line along X, with a bit for each.
    struct Run {
        std::uint16_t bits, island;
    };
    static constexpr int row_count = section_side * section_side;

    /// Empty outside the section.
    [[nodiscard]] std::span<const Run> row(int y, int z) const;
    void find_runs(const Section& section);
    void label_runs();
    /// Adds the contacts of an island with this section's runs under `bits`, in a row and the eight around
    /// it.
    void add_contacts(std::uint16_t island, std::uint32_t bits, int y, int z, Contacts& found) const;

    std::vector<Run> runs_;  // Row after row, with Y fastest.
    std::array<std::uint16_t, row_count + 1> row_starts_{};
    std::vector<int> sizes_;
};

}  // namespace karst::physics
