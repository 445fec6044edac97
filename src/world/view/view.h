#pragma once

#include "trace/live/live_terrain.h"
#include "world/view/mesh_estimate.h"
#include "world/view/mesh_stage.h"
#include "world/view/smooth_terrain.h"

namespace karst {

/// What one loader sees: the chunks that it gets, a snapshot of their trees, and their meshes.
class View {
public:
    [[nodiscard]] const Loader& loader() const { return loader_; }
    /// What it gets, which the memory budget may make less than the loader asks for.
    [[nodiscard]] const Clipmap& clipmap() const { return clipmap_; }

    /// Takes new settings and chunks. `types` is needed only if the loader has a mesher.
    void follow(const Loader& loader, const Clipmap& next, const Residents& residents,
                const BlockTypes* types);
    /// For a view with a mesher: a chunk is about to be shown.
    void note_arrival(const ChunkWork& work, const BlockTypes& types);

    /// Null without a mesher.
    [[nodiscard]] MeshStage* mesh_stage() const { return mesh_stage_.get(); }
    /// What its meshes may take.
    [[nodiscard]] std::size_t mesh_bytes() const { return estimate_.bytes(); }
    /// The terrain for rays. It is brought up to date with the chunks that have arrived since the last call.
    [[nodiscard]] Result<std::shared_ptr<const Accel>> terrain(const Residents& residents, TreePool& pool);

    /// Starts to keep smooth trees in `pool`, or stops if that is null.
    void keep_smooth_trees(TreePool* pool, const Residents& residents);
    /// Null unless it does.
    [[nodiscard]] SmoothTerrain* smooth_terrain() const { return smooth_.get(); }

    /// The top level that it will have once a change of detail takes effect. That is loaded ahead.
    Clipmap prefetched;

private:
    /// Gives `terrain_` a chunk as it is on show, if the clipmap wants it.
    void take_chunk(ChunkKey key, const Residents& residents);
    /// Has `terrain_` follow the clipmap. It does so at once, so that the trees left behind can be freed.
    void move_terrain(const Clipmap& before, const Residents& residents);

    Loader loader_;
    Clipmap clipmap_;
    MeshEstimate estimate_;
    std::unique_ptr<MeshStage> mesh_stage_;
    std::unique_ptr<SmoothTerrain> smooth_;
    std::unique_ptr<LiveTerrain> terrain_;  // Null until it is asked for.
    std::uint64_t arrivals_seen_ = 0;       // The version of the residents' log that it has.
};

}  // namespace karst
