#pragma once

#include "world/view/mesh_estimate.h"
#include "world/view/mesh_stage.h"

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
    /// The terrain for rays. It is built again only after its chunks have changed.
    [[nodiscard]] Result<Snapshot> snapshot(const Residents& residents, TreePool& pool);

    /// The top level that it will have once a change of detail takes effect. That is loaded ahead.
    Clipmap prefetched;

private:
    Loader loader_;
    Clipmap clipmap_;
    MeshEstimate estimate_;
    std::unique_ptr<MeshStage> mesh_stage_;
    Snapshot snapshot_;
    std::uint64_t snapshot_version_ = 0;  // Of the residents; 0 if it is out of date.
};

}  // namespace karst
