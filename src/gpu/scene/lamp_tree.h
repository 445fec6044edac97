// The GPU's light tree, and the boxes of glowing voxels that are its leaves.
#pragma once

#include <unordered_map>

#include "gpu/vulkan/commands.h"
#include "render/optics.h"
#include "trace/tree/accel.h"

namespace karst::gpu {

/// Holds emitting voxels, and perhaps others.
struct LampBox {
    Box box;         ///< From the corner of its chunk.
    ShapeBox tight;  ///< Around their shapes.
    float power;     ///< The luminance of its open faces, times their area.
};

/// Boxes that do not overlap, and hold every emitting voxel of a finest chunk that a ray could hit. They are
/// as full as a small number of them can be. `optics` ends with the material for unknown ids. `highest`
/// becomes the last id whose material they depend on.
[[nodiscard]] std::vector<LampBox> find_lamp_boxes(const Accel& accel, const ChunkTree& chunk,
                                                   std::span<const Optics> optics, MaterialId& highest);

/// The emitters of the terrain and the models, as a binary tree of boxes that shaders descend at random.
///
/// A shadow ray is aimed at a box, and counts whatever emitter it hits inside. That needs no list of faces,
/// takes in how a crystal hides parts of itself, and works the same on a turned model.
class LampTree {
public:
    struct Node {
        glm::vec3 low;  ///< From the anchor.
        float power;
        glm::vec3 high;
        int below;  ///< The number of nodes under it, which follow it.
        // A leaf's voxels:
        glm::ivec3 first;
        int model;
        glm::ivec4 end;
    };

    /// `stale` says that the materials or the anchor have changed since `before`.
    void update(Commands& commands, const Snapshot& voxels, const Snapshot& before, const OpticsTable& optics,
                VoxelPos anchor, bool stale);

    [[nodiscard]] const SharedBuffer& buffer() const { return buffer_; }
    [[nodiscard]] int lamp_count() const { return lamp_count_; }

private:
    using Nodes = std::vector<Node>;
    struct Known {
        Nodes nodes;                  ///< From the corner of the chunk.
        MaterialId highest = air;     ///< They depend on the materials up to this one...
        std::uint64_t signature = 0;  ///< ...which had this hash.
        bool used = true;
    };

    /// In the acceleration structure's own space, less `origin`.
    Nodes nodes_of(const Accel& accel, std::span<const Optics> optics, VoxelPos origin);
    Nodes nodes_of_models(const Snapshot& voxels, const OpticsTable& optics, VoxelPos anchor);

    // By their content. One has an entry for each table of materials that makes a difference to it.
    std::unordered_multimap<std::uint64_t, Known> chunks_;
    Nodes terrain_;
    bool models_shine_ = false;
    int lamp_count_ = 0;
    SharedBuffer buffer_;
};

}  // namespace karst::gpu
