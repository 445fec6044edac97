// The light of one section, in the form that the block mesher shades faces with.
#pragma once

#include <span>

#include "mesh/light/light_planes.h"

namespace karst {

/// A channel whose level varies, in a section and the cells that touch it.
struct UnevenChannel {
    /// A row of each plane, in the halves of two words, so that one shift serves two planes.
    using RowPlanes = std::array<std::uint64_t, level_bits / 2>;

    int channel;
    std::array<PaddedRows, level_bits> planes;
    /// The same, by row and then by plane.
    std::array<RowPlanes, std::size_t{PaddedRows::side} * PaddedRows::side> rows;
};

/// The light in a section and the cells that touch it. Most sections lie wholly under the sky or in the dark,
/// and have no lamp near. So a channel that is even, with one level in all open cells and none in occluders,
/// is kept as that level alone, and costs the mesher nothing.
class SectionLight {
public:
    /// `occluders` are those of the same cells. If the light was flooded through the voxels that are being
    /// meshed, pass them as `flooded`: most channels are then known to be even without a look at any cell.
    void read(const ChunkLight& light, glm::ivec3 place, const PaddedRows& occluders, Occluders* flooded);

    /// The levels of the even channels, as `LightLevels::bytes`.
    [[nodiscard]] std::uint32_t even_bytes() const { return even_bytes_; }
    [[nodiscard]] std::span<const UnevenChannel> uneven() const { return {uneven_.data(), uneven_count_}; }

    /// The light in an open cell, as `LightLevels::bytes`. Each coordinate is from -1 to 16.
    [[nodiscard]] std::uint32_t bytes_at(glm::ivec3 cell) const;

    /// While the occluders stay the same, this changes when the light does.
    [[nodiscard]] std::uint64_t fingerprint() const;

private:
    std::uint32_t even_bytes_ = open_sky.bytes();
    std::size_t uneven_count_ = 0;
    std::array<UnevenChannel, light_channels> uneven_;
};

}  // namespace karst
