// Keeps what one loader sees in step with its clipmap and with the chunks that arrive.
#include "world/view/view.h"

#include <utility>

namespace karst {

void View::follow(const Loader& loader, const Clipmap& next, const Residents& residents,
                  const BlockTypes* types) {
    loader_ = loader;
    const bool afresh = !estimate_.is_for(loader.mesher, next.top_level());
    if (afresh) estimate_ = MeshEstimate(loader.mesher, next.top_level());
    if (loader.mesher == Mesher::none) {
        mesh_stage_.reset();
    } else {
        assert(types != nullptr);
        if (!mesh_stage_) mesh_stage_ = std::make_unique<MeshStage>();
        mesh_stage_->follow(loader.mesher, clipmap_, next);
        next.for_each_beyond(afresh ? Clipmap() : clipmap_, [&](ChunkKey key) {
            if (const ChunkWork* const work = residents.shown(key))
                estimate_.put(key, work->chunk.ids, *types);
        });
        clipmap_.for_each_beyond(next, [&](ChunkKey key) { estimate_.remove(key); });
    }
    if (clipmap_.wants_the_same_as(next)) return;
    const Clipmap before = std::exchange(clipmap_, next);
    // With another top level, other chunks block light.
    if (before.top_level() != next.top_level()) terrain_.reset();
    if (terrain_) move_terrain(before, residents);
    if (smooth_) smooth_->follow(next, residents);
}

void View::keep_smooth_trees(TreePool* pool, const Residents& residents) {
    smooth_.reset();
    if (pool == nullptr) return;
    auto smooth = std::make_unique<SmoothTerrain>(pool->shared_from_this(), residents);
    smooth->follow(clipmap_, residents);
    smooth_ = std::move(smooth);
}

void View::move_terrain(const Clipmap& before, const Residents& residents) {
    const std::uint64_t seen = std::exchange(arrivals_seen_, 0);  // After a failure it starts afresh.
    terrain_->drop_latest();
    terrain_->chunks().set_windows(clipmap_.levels());
    clipmap_.for_each_beyond(before, [&](ChunkKey key) { take_chunk(key, residents); });
    const auto check_gap = [&](VoxelPos p) {
        const ChunkKey key{ChunkPos::from(p.vec())};
        if (terrain_->chunks().word(key, false) == ChunkTable::absent) take_chunk(key, residents);
    };
    for_each_voxel_beyond(before.nearby(), clipmap_.nearby(), check_gap);
    for_each_voxel_beyond(clipmap_.nearby(), before.nearby(), check_gap);
    arrivals_seen_ = seen;
}

void View::take_chunk(ChunkKey key, const Residents& residents) {
    if (!clipmap_.wants(key)) return;
    const ChunkWork* const work = residents.shown(key);
    if (work != nullptr && work->source && work->tree.stored) {
        terrain_->chunks().put(work->tree);
    } else {
        terrain_->chunks().put_gap(key, clipmap_.blocks_light(key));
    }
}

void View::note_arrival(const ChunkWork& work, const BlockTypes& types) {
    if (clipmap_.wants(work.key)) estimate_.put(work.key, work.chunk.ids, types);
}

Result<std::shared_ptr<const Accel>> View::terrain(const Residents& residents, TreePool& pool) {
    if (!terrain_) {
        terrain_ = std::make_unique<LiveTerrain>(pool.shared_from_this());
        arrivals_seen_ = 0;
    }
    if (const auto arrived = residents.arrivals().since(arrivals_seen_)) {
        for (const ChunkKey key : *arrived) take_chunk(key, residents);
    } else {
        terrain_->chunks().set_windows(clipmap_.levels());
        clipmap_.for_each_beyond({}, [&](ChunkKey key) { take_chunk(key, residents); });
    }
    arrivals_seen_ = residents.arrivals().version();
    return terrain_->accel();
}

}  // namespace karst
