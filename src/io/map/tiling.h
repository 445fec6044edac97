// What the tiles of maps and of posters share: their places, and how they fade into each other.
// Failures throw an `Exception`.
#pragma once

#include "io/map/projection.h"
#include "karst/io/tiles.h"

namespace karst::io {

/// In pixels, to each side of a tile's edge.
inline constexpr int faded_border = 8;
inline constexpr int smallest_tile = 32, largest_tile = 4096;

/// `what` names the picture in an error, such as "map".
void check_tiled_size(const char* what, ImageSize size, ImageFormat format);

[[nodiscard]] PixelRect pixels_of(const TileGrid& grid);
[[nodiscard]] PixelRect pixels_of(const TileGrid& grid, int tile);
[[nodiscard]] int tiles_across(const TileGrid& grid);

/// Cuts a tile's patch from `light`, which shows the pixels of `traced`. The weights of all patches add up to
/// exactly 1 at each pixel.
[[nodiscard]] TilePatch faded_patch(const Image& light, const PixelRect& traced, const PixelRect& tile,
                                    glm::ivec2 picture_size);

}  // namespace karst::io
