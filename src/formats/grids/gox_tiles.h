// Works out the voxels of a Goxel project's layers as the editor does, in its axes and with its colours.
#pragma once

#include <array>
#include <map>
#include <memory>

#include "formats/grids/gox_project.h"
#include "karst/formats/voxel_file.h"

namespace karst::gox {

inline constexpr int tile_side = 16;

/// A cube of voxels: x fastest, then y, then z. Each is 0xAABBGGRR.
using Tile = std::array<std::uint32_t, std::size_t{tile_side} * tile_side * tile_side>;
/// Tiles by their lowest corner, which is a multiple of `tile_side`. Equal ones may be shared.
using Tiles = std::map<VoxelPos, std::shared_ptr<const Tile>>;

/// Goxel's smooth brushes leave voxels that are partly there, and it shows those with at least half.
[[nodiscard]] constexpr bool is_shown(std::uint32_t voxel) {
    return voxel >> 24 >= 127;
}

[[nodiscard]] constexpr glm::ivec3 offset_in_tile(int index) {
    return {index % tile_side, index / tile_side % tile_side, index / (tile_side * tile_side)};
}

/// Makes the tiles of layers when they are first asked for. Its calls throw on bad input, and once the work
/// of all of them together passes a limit.
class LayerTiles {
public:
    /// Both must outlive it.
    LayerTiles(const Project& project, const ReadOptions& options);

    /// The index of the layer that this one is a clone of, if the file has it.
    [[nodiscard]] std::optional<std::size_t> base_of(std::size_t layer) const;
    /// A layer's own voxels, before any layer above acts on them.
    [[nodiscard]] const Tiles& of(std::size_t layer, int depth = 0);
    /// Subtracts, paints or intersects.
    void apply(LayerMode mode, const Tiles& above, Tiles& below);

private:
    void spend_on_sampling(std::uint64_t tiles);
    [[nodiscard]] Tiles from_blocks(const ProjectLayer& layer);
    [[nodiscard]] Tiles from_shape(const ProjectLayer& layer);
    [[nodiscard]] Tiles from_base(const ProjectLayer& layer, const Tiles& base);
    [[nodiscard]] std::shared_ptr<const Tile> block(std::uint32_t index);
    /// Counts tiles against the limit, and requests the memory of those that are not shared.
    void spend(std::uint64_t tiles, bool shared = false);

    const Project& project_;
    const ReadOptions& options_;
    std::map<int, std::size_t> by_id_;
    std::vector<std::shared_ptr<const Tile>> blocks_;
    std::map<std::size_t, Tiles> layers_;
    std::uint64_t spent_ = 0, probed_ = 0, sampled_ = 0;
};

}  // namespace karst::gox
