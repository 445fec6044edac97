// Hands patches to a canvas, and tells it as each row of tiles ends, so that it can write those pixels.
#include "core/fail.h"
#include "io/map/canvas.h"
#include "io/map/tiling.h"

namespace karst::io {

struct TileWriter::State {
    TileGrid grid;
    OutputRule rule;
    std::unique_ptr<MapCanvas> canvas{};  // Null once the file is in place, or has been given up.
    int next_tile = 0;
    int ended = 0;  // The top of the first row of tiles that may still get patches.

    /// A failure drops the canvas, and with it the unfinished file.
    std::unique_ptr<MapCanvas> take_canvas() {
        require(canvas != nullptr, "the picture has been written, or has failed");
        return std::move(canvas);
    }

    void end_tiles_above(MapCanvas& target, int y) {
        while (ended < y) {
            ended = std::min(ended + grid.side, grid.size.height);
            target.end_rows(ended - faded_border);
        }
    }
};

Result<TileWriter> TileWriter::create(const std::filesystem::path& path, const TileGrid& grid,
                                      const TileWriterOptions& options, OutputRule rule) {
    return guarded([&] {
        const ImageFormat format = must(image_format_of(path));
        must(grid.check());
        check_tiled_size("picture", grid.size, format);
        if (options.light) must(options.light->finish.check());
        must(rule.check(path));
        auto state = std::make_unique<State>(State{grid, std::move(rule)});
        const CanvasOptions file{path, pixels_of(grid).size(), options.background, state->rule};
        state->canvas = format == ImageFormat::png ? make_png_canvas(file, options.light, options.jobs)
                                                   : make_whole_canvas(file);
        return TileWriter(std::move(state));
    });
}

TileWriter::TileWriter(std::unique_ptr<State> state) : state_(std::move(state)) {}
TileWriter::TileWriter(TileWriter&&) noexcept = default;
TileWriter& TileWriter::operator=(TileWriter&&) noexcept = default;
TileWriter::~TileWriter() = default;

Result<> TileWriter::add(int tile, std::span<const TilePatch> patches) {
    return guarded([&] {
        std::unique_ptr<MapCanvas> canvas = state_->take_canvas();
        const PixelRect own = pixels_of(state_->grid, tile);
        if (tile < state_->next_tile) {
            throw_error(ErrorCode::invalid_argument,
                        "tile {} comes after tile {}, but they must be in ascending order", tile,
                        state_->next_tile - 1);
        }
        state_->next_tile = tile + 1;
        state_->end_tiles_above(*canvas, own.low.y);
        const PixelRect reach = own.grown(faded_border).within(pixels_of(state_->grid));
        for (const TilePatch& patch : patches) {
            const glm::ivec2 last = reach.high - glm::ivec2(patch.pixels.width(), patch.pixels.height());
            if (patch.corner.x < reach.low.x || patch.corner.y < reach.low.y || patch.corner.x > last.x ||
                patch.corner.y > last.y) {
                throw_error(ErrorCode::invalid_argument,
                            "a patch of {}x{} pixels at {},{} does not belong to tile {}",
                            patch.pixels.width(), patch.pixels.height(), patch.corner.x, patch.corner.y,
                            tile);
            }
            canvas->add(patch.pixels, patch.corner);
        }
        state_->canvas = std::move(canvas);
    });
}

Result<> TileWriter::commit() {
    return guarded([&] {
        const std::unique_ptr<MapCanvas> canvas = state_->take_canvas();
        state_->end_tiles_above(*canvas, state_->grid.size.height);
        canvas->commit();
    });
}

}  // namespace karst::io
