// Which chunks a loader wants, and how urgently.
#pragma once

#include "karst/world/world.h"
#include "trace/live/beyond.h"
#include "voxel/cells.h"

namespace karst {

class Clipmap {
public:
    static constexpr int least_across = 2, most_across = 64, max_view_log2 = 22;
    /// With fewer, the finest level might be nowhere a whole chunk away from the next but one.
    static constexpr int least_across_for_meshes = 6;
    [[nodiscard]] static int furthest_view(int chunks_across);

    /// One that wants nothing.
    Clipmap() = default;
    [[nodiscard]] static Result<Clipmap> around(const Loader& loader);

    /// One that wants only the coarsest level, which covers the whole view.
    [[nodiscard]] Clipmap top_only() const;

    [[nodiscard]] int top_level() const { return top_level_; }
    /// The positions of those that it wants.
    [[nodiscard]] const Box& chunks(int level) const { return levels_[level]; }
    [[nodiscard]] const std::array<Box, max_level + 1>& levels() const { return levels_; }
    /// The positions of the chunks of the finest level that block light, wanted or not.
    [[nodiscard]] const Box& nearby() const { return nearby_; }
    [[nodiscard]] std::size_t chunk_count() const {
        double count = 0;
        for (const Box& level : levels_) count += voxel_count(level);
        return static_cast<std::size_t>(count);
    }
    [[nodiscard]] bool wants(ChunkKey key) const {
        return levels_[key.level].contains(VoxelPos::from(key.position.vec()));
    }
    [[nodiscard]] bool wants_the_same_as(const Clipmap& other) const { return levels_ == other.levels_; }

    /// Whether light must count it as solid until it arrives: the top level, and the finest nearby.
    [[nodiscard]] bool blocks_light(ChunkKey key) const {
        return key.level == top_level_ ||
               (key.level == 0 && nearby_.contains(VoxelPos::from(key.position.vec())));
    }

    /// Lower goes first: the top level, so that there is always something to see; then what is nearby, so
    /// that there is light; and otherwise the nearest, counting each chunk's distance in its own widths. That
    /// puts every chunk after the coarser one around it.
    [[nodiscard]] float rank(ChunkKey key) const;
    /// A rank is a distance less a whole number of these.
    static constexpr float head_start = 1000;

    /// Calls `visit(ChunkKey)` for each chunk that this wants and `other` does not.
    template <class Visit>
    void for_each_beyond(const Clipmap& other, Visit visit) const {
        for (int level = top_level_; level >= 0; --level) {
            if (levels_[level] == other.levels_[level]) continue;
            for_each_voxel_beyond(levels_[level], other.levels_[level],
                                  [&](VoxelPos p) { visit(ChunkKey{ChunkPos::from(p.vec()), level}); });
        }
    }

private:
    glm::dvec3 position_{0};
    int top_level_ = 0;
    Box nearby_;                               // Of chunk positions.
    std::array<Box, max_level + 1> levels_{};  // Of chunk positions.
};

}  // namespace karst
