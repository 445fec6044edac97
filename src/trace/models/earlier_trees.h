#pragma once

#include <map>

#include "trace/models/model_layer.h"
#include "voxel/volume_copies.h"

namespace karst {

/// Finds what a new layer can take from the trees of the last. A model that has been replaced has copies of
/// its volumes at new addresses, and the volume that was edited still has copies of most of its chunks.
class EarlierTrees {
public:
    /// `known` must outlive this.
    explicit EarlierTrees(const ModelLayer::TreesByVolume& known) : known_(known) {}

    /// Those of the volume, or of one that it is a copy of. Null if there are none.
    [[nodiscard]] std::shared_ptr<const ModelLayer::Trees> of(const Volume& volume);
    /// As `build_accel`. It takes the trees of chunks from the volumes that `of` has not been asked for.
    [[nodiscard]] Result<Accel> build(const Volume& volume, JobSystem* jobs);

private:
    const ModelLayer::TreesByVolume& known_;
    std::vector<const ModelLayer::Trees*> taken_;
    // These are listed when they are first needed.
    std::optional<std::map<VolumeCopyKey, std::shared_ptr<const ModelLayer::Trees>>> volumes_;
    std::optional<std::map<ChunkCopyKey, std::span<const std::int32_t>>> chunks_;
};

}  // namespace karst
