#include "world/view/view.h"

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
    clipmap_ = next;
    snapshot_ = {};
    snapshot_version_ = 0;
}

void View::note_arrival(const ChunkWork& work, const BlockTypes& types) {
    if (clipmap_.wants(work.key)) estimate_.put(work.key, work.chunk.ids, types);
}

Result<Snapshot> View::snapshot(const Residents& residents, TreePool& pool) {
    if (snapshot_version_ == residents.version()) return snapshot_;
    std::vector<const PooledTree*> trees;
    std::vector<ChunkKey> awaited;
    clipmap_.for_each_beyond({}, [&](ChunkKey key) {
        const ChunkWork* const work = residents.shown(key);
        if (work != nullptr && work->source && work->tree.stored) {
            trees.push_back(&work->tree);
        } else if (clipmap_.blocks_light(key)) {
            awaited.push_back(key);
        }
    });
    return pool.snapshot(std::move(trees), awaited).map([&](const Snapshot& made) {
        snapshot_version_ = residents.version();
        return snapshot_ = made;
    });
}

}  // namespace karst
