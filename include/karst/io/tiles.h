// Posters and maps whose tiles are drawn one by one, in any order or on many machines, and are joined
// afterwards. docs/clusters.md is the guide.
#pragma once

#include <memory>

#include "karst/formats/image_file.h"
#include "karst/io/map.h"
#include "karst/render/path_tracer.h"

namespace karst::io {

/// Divides a picture into square tiles, which are numbered along rows from the top left.
struct TileGrid {
    ImageSize size{};  ///< Of the whole picture, with up to `max_map_side` pixels on a side.
    int side = 512;    ///< From 32 to 4096 pixels. Tiles at the right and bottom edges may be smaller.

    /// Fails if a value is out of range.
    [[nodiscard]] Result<> check() const;
    /// The number of tiles. The grid must pass `check`.
    [[nodiscard]] int count() const;
};

/// What a tile adds to the picture. It reaches a little into the tiles around, and fades out as they fade in.
struct TilePatch {
    glm::ivec2 corner{0};  ///< In the picture's pixels.
    Image pixels{};
};

/// One tile of the picture that `path_trace` would make with a size of `grid.size`, which replaces the size
/// and the window in `options`. Fails as `path_trace` does. Any number of threads may call it at once.
[[nodiscard]] Result<TilePatch> draw_poster_tile(const Snapshot& voxels, const MaterialTable& materials,
                                                 const Lighting& lighting, const Camera& camera,
                                                 PathOptions options, const TileGrid& grid, int tile);

/// The outcome of framing a map. With it, other machines draw tiles of the same map and need not frame it.
struct MapLayout {
    TileGrid grid{};
    glm::dvec2 corner{0};  ///< The top left one, in voxels to the right of the origin and below it.
    double pixels_per_voxel = 1;
    int level = 0;  ///< As in `MapReport`.
};

/// Draws the tiles that `write_map` would. A tile's pixels depend on the world's memory budget, but not on
/// the tiles that were drawn before it. One thread at a time may use it.
class MapTiles {
public:
    /// Frames the map, unless it is given the layout of one with the same world and options. The world and
    /// `options.jobs` must outlive it. `options.progress` is told of the framing, and then of each tile from
    /// 0 to 1. Fails as `write_map` does.
    [[nodiscard]] static Result<MapTiles> create(World& world, MapOptions options, ImageFormat format,
                                                 const std::optional<MapLayout>& layout = {});
    MapTiles(MapTiles&&) noexcept;
    MapTiles& operator=(MapTiles&&) noexcept;
    ~MapTiles();

    [[nodiscard]] MapLayout layout() const;
    /// The numbers of the tiles that may show something, in ascending order. It reads no chunk.
    [[nodiscard]] std::vector<int> tiles_to_draw();
    /// An empty tile has no patch, and one that was divided to fit the memory budget has several.
    [[nodiscard]] Result<std::vector<TilePatch>> draw(int tile);
    /// A line for each damaged chunk that it has met and left out.
    [[nodiscard]] std::vector<std::string> damage() const;

private:
    struct State;
    explicit MapTiles(std::unique_ptr<State> state);
    std::unique_ptr<State> state_;
};

struct TileWriterOptions {
    /// Its exposure and finish are applied to a PNG as a whole. A pass has none.
    std::optional<LightSetup> light{};
    std::optional<glm::vec3> background{};  ///< Linear. With none, the picture keeps its alpha.
    JobSystem* jobs = nullptr;              ///< Borrowed. The picture does not depend on it.
};

/// Joins tiles into a `.png`, `.exr` or `.pfm`, with the limits and the memory of `write_map`. The file
/// appears only with `commit`. After a failure it takes no more calls. One thread at a time may use it.
class TileWriter {
public:
    /// Fails now if the picture is too large, or if the rule does not allow the file.
    [[nodiscard]] static Result<TileWriter> create(const std::filesystem::path& path, const TileGrid& grid,
                                                   const TileWriterOptions& options, OutputRule rule);
    TileWriter(TileWriter&&) noexcept;
    TileWriter& operator=(TileWriter&&) noexcept;
    ~TileWriter();

    /// Tiles must come in ascending order, and those that are left out stay clear. Fails on a patch that is
    /// not that tile's.
    [[nodiscard]] Result<> add(int tile, std::span<const TilePatch> patches);
    [[nodiscard]] Result<> commit();

private:
    struct State;
    explicit TileWriter(std::unique_ptr<State> state);
    std::unique_ptr<State> state_;
};

}  // namespace karst::io
