#include "io/map/tiling.h"

#include "core/fail.h"
#include "core/ranges.h"

namespace karst::io {
namespace {

/// The weight of a pixel in a tile, along one axis.
float weight_along(int pixel, int low, int high, int picture_side) {
    const auto past = [&](int edge) {
        return std::clamp((static_cast<float>(pixel - edge) + 0.5f) / (2 * faded_border) + 0.5f, 0.0f, 1.0f);
    };
    return (low == 0 ? 1 : past(low)) - (high == picture_side ? 0 : past(high));
}

}  // namespace

void check_tiled_size(const char* what, ImageSize size, ImageFormat format) {
    if (std::min(size.width, size.height) < 1)
        throw_error(ErrorCode::invalid_argument, "a {} must have at least one pixel", what);
    if (std::max(size.width, size.height) > max_map_side) {
        throw_error(ErrorCode::too_large, "the {} would be {}x{}, but a side may have at most {} pixels",
                    what, size.width, size.height, max_map_side);
    }
    if (format == ImageFormat::png) return;
    if (const Result<> fits = size.check(); !fits)
        throw_error(ErrorCode::too_large, "{}; only a .png may be larger", fits.error().message);
}

Result<> TileGrid::check() const {
    return guarded([&] {
        check_tiled_size("picture", size, ImageFormat::png);
        must(check_range("the side of a tile", side, smallest_tile, largest_tile));
    });
}

int TileGrid::count() const {
    return tiles_across(*this) * ((size.height + side - 1) / side);
}

int tiles_across(const TileGrid& grid) {
    return (grid.size.width + grid.side - 1) / grid.side;
}

PixelRect pixels_of(const TileGrid& grid) {
    return {{0, 0}, {grid.size.width, grid.size.height}};
}

PixelRect pixels_of(const TileGrid& grid, int tile) {
    must(check_range("the tile's number", tile, 0, grid.count() - 1));
    const glm::ivec2 low = glm::ivec2(tile % tiles_across(grid), tile / tiles_across(grid)) * grid.side;
    return PixelRect{low, low + grid.side}.within(pixels_of(grid));
}

TilePatch faded_patch(const Image& light, const PixelRect& traced, const PixelRect& tile,
                      glm::ivec2 picture_size) {
    const PixelRect faded = tile.grown(faded_border).within({{0, 0}, picture_size});
    Image part(faded.size().x, faded.size().y);
    for (int y = faded.low.y; y < faded.high.y; ++y) {
        const float down = weight_along(y, tile.low.y, tile.high.y, picture_size.y);
        for (int x = faded.low.x; x < faded.high.x; ++x) {
            part.at(x - faded.low.x, y - faded.low.y) =
                light.at(x - traced.low.x, y - traced.low.y) *
                (down * weight_along(x, tile.low.x, tile.high.x, picture_size.x));
        }
    }
    return {faded.low, std::move(part)};
}

}  // namespace karst::io
