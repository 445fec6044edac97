// The terrain of a map: where it may be, and its chunks at any level, cut to the region.
#pragma once

#include <array>
#include <mutex>
#include <set>

#include "karst/world/world.h"

namespace karst::io {

/// Failures throw an `Exception`.
class MapTerrain {
public:
    MapTerrain(World& world, const std::optional<Box>& region, int frame, JobSystem* jobs);

    /// Boxes that hold all the terrain, not tightly. They leave out the space between outposts.
    [[nodiscard]] const std::vector<Box>& parts() const { return parts_; }
    /// A box around each of the models.
    [[nodiscard]] const std::vector<Box>& models() const { return models_; }
    [[nodiscard]] const Box& region() const { return region_; }
    /// Around the parts and the models.
    [[nodiscard]] const Box& bounds() const { return bounds_; }

    /// Reads chunks in parallel, and calls `take(position, chunk)` for each on the thread that read it. The
    /// rest are skipped once that returns false. A damaged chunk is air.
    void read(std::vector<ChunkPos> positions, int level, const std::function<bool(ChunkPos, Chunk)>& take);
    /// How many chunks it has been asked for.
    [[nodiscard]] std::size_t reads() const { return reads_; }
    /// A line for each chunk that was damaged.
    [[nodiscard]] const std::set<std::string>& damage() const { return damage_; }

private:
    [[nodiscard]] Chunk read_one(ChunkKey key);

    ChunkReader reader_;
    std::shared_ptr<Terrain> edited_;
    Box region_, bounds_;
    JobSystem* jobs_;
    std::vector<Box> parts_, models_;
    std::size_t reads_ = 0;
    std::mutex damage_mutex_;
    std::set<std::string> damage_;
};

/// The smallest box of whole cells of a level that holds this one.
[[nodiscard]] Box in_whole_cells(const Box& box, int level);

/// A box in two, cut between chunks of a level. Nothing if it lies in one chunk.
[[nodiscard]] std::optional<std::array<Box, 2>> halves_of(const Box& box, int level);

}  // namespace karst::io
