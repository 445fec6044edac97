// Labels connected components by runs: each run of voxels along X is joined to those that it touches in the
// rows before its own.
#include "physics/bodies/section_islands.h"

#include <algorithm>
#include <bit>

#include "core/disjoint_sets.h"
#include "physics/collision/section_rows.h"
#include "voxel/packed_fields.h"

namespace karst::physics {
namespace {

/// The voxels of a row, in a section `offset` further along X, that lie at most one step from `bits`.
std::uint32_t bits_beside(std::uint32_t bits, int offset) {
    constexpr int last = section_side - 1;
    if (offset == 0) return bits | bits << 1 | bits >> 1;
    return offset > 0 ? bits >> last : (bits & 1) << last;
}

/// The first and the last layer of a section that can touch one `offset` further along.
std::pair<int, int> layers_facing(int offset) {
    return {offset > 0 ? section_side - 1 : 0, offset < 0 ? 0 : section_side - 1};
}

}  // namespace

SectionIslands::SectionIslands(const Section& section) {
    find_runs(section);
    label_runs();
}

std::span<const SectionIslands::Run> SectionIslands::row(int y, int z) const {
    if (y < 0 || y >= section_side || z < 0 || z >= section_side) return {};
    const int index = y + section_side * z;
    return {runs_.begin() + row_starts_[index], runs_.begin() + row_starts_[index + 1]};
}

void SectionIslands::find_runs(const Section& section) {
    const VoxelMask voxels = section.nonzero_masks();
    for (int index = 0; index < row_count; ++index) {
        for (std::uint32_t left = row_of(voxels, index % section_side, index / section_side); left != 0;) {
            const int begin = std::countr_zero(left);
            const std::uint32_t run = bit_range(begin, begin + std::countr_one(left >> begin));
            runs_.push_back({static_cast<std::uint16_t>(run), 0});
            left ^= run;
        }
        row_starts_[index + 1] = static_cast<std::uint16_t>(runs_.size());
    }
}

void SectionIslands::label_runs() {
    DisjointSets sets(runs_.size());
    const auto join = [&](const Run& run, std::span<const Run> others) {
        for (const Run& other : others) {
            if ((bits_beside(run.bits, 0) & other.bits) != 0)
                sets.unite(&run - runs_.data(), &other - runs_.data());
        }
    };
    for (int z = 0; z < section_side; ++z) {
        for (int y = 0; y < section_side; ++y) {
            for (const Run& run : row(y, z)) {
                join(run, row(y - 1, z));
                for (int step = -1; step <= 1; ++step) join(run, row(y + step, z - 1));
            }
        }
    }
    const DisjointSets::Labels labels = sets.labels();
    sizes_.resize(labels.count);
    for (std::size_t i = 0; i < runs_.size(); ++i) {
        runs_[i].island = static_cast<std::uint16_t>(labels.of[i]);
        sizes_[labels.of[i]] += count_bits(runs_[i].bits);
    }
}

void SectionIslands::mark(std::size_t island, VoxelMask& mask) const {
    for (int z = 0; z < section_side; ++z) {
        for (int y = 0; y < section_side; ++y) {
            std::uint64_t bits = 0;
            for (const Run& run : row(y, z)) bits |= run.island == island ? run.bits : 0u;
            for (int brick = child_index(0, y, z, 2); bits != 0; ++brick, bits >>= brick_side)
                mask[brick] |= (bits & 15) << child_index(0, y, z, 0);
        }
    }
}

void SectionIslands::add_contacts(std::uint16_t island, std::uint32_t bits, int y, int z,
                                  Contacts& found) const {
    for (int around = 0; around < 9; ++around) {
        for (const Run& run : row(y + around % 3 - 1, z + around / 3 - 1)) {
            const std::pair contact(island, run.island);
            if ((run.bits & bits) != 0 && (found.empty() || found.back() != contact))
                found.push_back(contact);
        }
    }
}

void SectionIslands::find_contacts(const SectionIslands& other, glm::ivec3 offset, Contacts& found) const {
    found.clear();
    const auto [first_y, last_y] = layers_facing(offset.y);
    const auto [first_z, last_z] = layers_facing(offset.z);
    for (int z = first_z; z <= last_z; ++z) {
        for (int y = first_y; y <= last_y; ++y) {
            for (const Run& run : row(y, z)) {
                if (const std::uint32_t bits = bits_beside(run.bits, offset.x); bits != 0)
                    other.add_contacts(run.island, bits, y - section_side * offset.y,
                                       z - section_side * offset.z, found);
            }
            if (!found.empty() && count() == 1 && other.count() == 1) return;
        }
    }
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
}

}  // namespace karst::physics
