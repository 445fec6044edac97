// Keeps the voxels of one tile of a map in memory: what it shows, and what shades that.
#pragma once

#include <map>

#include "io/map/projection.h"
#include "io/map/terrain.h"
#include "karst/io/map.h"

namespace karst::io {

/// Failures throw an `Exception`. All that it is given must outlive it.
class TileLoader {
public:
    enum class Outcome : std::uint8_t { empty, loaded, too_large };

    /// With no `sun`, as for a pass, only what is seen is loaded.
    TileLoader(World& world, MapTerrain& terrain, const MapFrame& frame, const MapOptions& options,
               std::optional<Sun> sun);

    /// Speeds up the next two calls, which must then stay within these pixels.
    void narrow_to(const PixelRect& band);
    /// False if these pixels are sure to show nothing. It reads no chunk.
    [[nodiscard]] bool may_show_any(const PixelRect& pixels) const;
    /// Keeps the chunks that the last tile shares with this one. `progress` is told the share that is done,
    /// by one thread at a time.
    [[nodiscard]] Outcome load(const PixelRect& pixels, const std::function<void(float)>& progress);

    // These two are for a tile that was `loaded`.
    [[nodiscard]] const Snapshot& voxels() const { return voxels_; }
    /// With the materials that the options ask for.
    [[nodiscard]] const Scene& scene() const { return scene_; }

    [[nodiscard]] std::size_t most_chunks() const { return most_chunks_; }
    [[nodiscard]] std::size_t budget() const { return budget_; }

private:
    using BoxTest = std::function<bool(const Box&)>;

    /// Whether a box may keep sunlight, or much light of the sky, from what a part of the plane shows.
    [[nodiscard]] bool shades(const Box& box, const PlaneRect& shown) const;
    /// The chunks of the terrain that pass the test, which any box around one must pass too. Nothing if they
    /// are too many.
    [[nodiscard]] std::optional<std::set<ChunkPos>> chunks_where(const BoxTest& test) const;
    /// False if they do not fit the budget.
    [[nodiscard]] bool read_missing(const std::set<ChunkPos>& wanted, const std::function<void()>& tick);
    [[nodiscard]] bool has_model_in(const PlaneRect& shown) const;
    void update_materials();
    [[nodiscard]] bool build_snapshot();

    World& world_;
    MapTerrain& terrain_;
    const MapFrame& frame_;
    const MapOptions& options_;
    std::optional<Sun> sun_;
    std::size_t budget_;
    std::vector<Box> parts_;  // Those that matter to the band.
    std::map<ChunkPos, Chunk> chunks_;
    Scene scene_;
    Snapshot voxels_, models_;
    std::size_t most_chunks_ = 0;
};

}  // namespace karst::io
