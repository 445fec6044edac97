// Gathers the tiles of a map, and writes its file.
#pragma once

#include <memory>

#include "io/map/projection.h"
#include "karst/io/map.h"

namespace karst::io {

/// It starts clear. Failures throw an `Exception`.
class MapCanvas {
public:
    MapCanvas() = default;
    MapCanvas(const MapCanvas&) = delete;
    MapCanvas& operator=(const MapCanvas&) = delete;
    virtual ~MapCanvas() = default;

    /// Adds to the pixels, so that weighted tiles can overlap. The tile must lie in the picture.
    virtual void add(const Image& tile, glm::ivec2 corner) = 0;
    /// Promises that nothing more is added above this row.
    virtual void end_rows(int end) = 0;
    /// Puts the file in place.
    virtual void commit() = 0;
};

struct CanvasOptions {
    std::filesystem::path path;
    glm::ivec2 size;
    std::optional<glm::vec3> background;
    const OutputRule& rule;  ///< It must outlive the canvas.
};

/// Holds the whole picture, and writes it as `write_image` does.
[[nodiscard]] std::unique_ptr<MapCanvas> make_whole_canvas(CanvasOptions options);

/// Writes a PNG as its rows are ended. With a `light`, it finishes them as `finish_picture` would the whole.
[[nodiscard]] std::unique_ptr<MapCanvas> make_png_canvas(const CanvasOptions& options,
                                                         const std::optional<LightSetup>& light,
                                                         JobSystem* jobs);

}  // namespace karst::io
