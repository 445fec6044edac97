// The device's table of placed models, which is the top level of its acceleration structure.
#pragma once

#include "gpu/scene/tree_store.h"
#include "render/optics.h"

namespace karst::gpu {

/// The models' transforms and the hierarchy over them, on the device.
class PartTable {
public:
    /// `before` is the last frame's snapshot. `stale` says that the trees, the materials or the anchor have
    /// changed.
    void update(Commands& commands, const Snapshot& voxels, const Snapshot& before, const TreeStore& trees,
                const OpticsTable& optics, VoxelPos anchor, bool stale);

    [[nodiscard]] const SharedBuffer& buffer() const { return buffer_; }
    /// As `FrameData::first_part`.
    [[nodiscard]] int first_part() const { return first_part_; }
    /// Whether any differs from the last frame.
    [[nodiscard]] bool changed() const { return changed_; }

private:
    SharedBuffer buffer_;
    int first_part_ = 0;
    bool changed_ = false;
};

}  // namespace karst::gpu
