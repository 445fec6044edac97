// A poster's tile is a window on the whole picture, so its pixels get the random numbers that they would get
// there. Only the sharing out of samples and the denoiser depend on the tile, and the fade hides both.
#include "core/fail.h"
#include "io/map/tiling.h"

namespace karst::io {

Result<TilePatch> draw_poster_tile(const Snapshot& voxels, const MaterialTable& materials,
                                   const Lighting& lighting, const Camera& camera, PathOptions options,
                                   const TileGrid& grid, int tile) {
    // The denoiser needs neighbours beyond the pixels that are kept.
    constexpr int denoised_border = 32;
    return guarded([&] {
        must(grid.check());
        const PixelRect own = pixels_of(grid, tile);
        const PixelRect whole = pixels_of(grid);
        const PixelRect traced = own.grown(options.denoise ? denoised_border : faded_border).within(whole);
        options.size = {traced.size().x, traced.size().y};
        options.window = {.whole = grid.size, .corner = traced.low};
        const Image light = must(path_trace(voxels, materials, lighting, camera, options));
        return faded_patch(light, traced, own, whole.size());
    });
}

}  // namespace karst::io
