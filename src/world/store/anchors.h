// Where the ends of joints are, and which voxels hold them.
#pragma once

#include "karst/brush/voxel_edit.h"
#include "karst/scene/joint.h"

namespace karst {

/// The voxels of an instance as a body has them.
class BodyVoxels {
public:
    /// `materials` are the world's, and must outlive it.
    BodyVoxels(const Instance& instance, const Models& models, const MaterialTable& materials);

    [[nodiscard]] bool solid(VoxelPos p) const;
    /// The solid voxel that is nearest to a point of the model, however far that is.
    [[nodiscard]] std::optional<VoxelPos> nearest(glm::dvec3 point) const;

private:
    Volume volume_;
    std::shared_ptr<const MaterialTable> own_materials_;
    const MaterialTable* materials_;
};

/// An id that the table lacks is solid.
[[nodiscard]] inline bool holds_joints(MaterialId id, const MaterialTable& materials) {
    return id != air && (id >= materials.size() || materials[id].state == MatterState::solid);
}

/// The same end in the coordinates of another pose. Its voxel is the one that has the old one's centre.
[[nodiscard]] JointEnd moved_between(JointEnd end, const Pose& from, const Pose& to);

/// Throws on an unknown instance or a value out of range.
[[nodiscard]] Joint placed_joint(JointKind kind, const JointPlacement& placement, const JointOptions& options,
                                 const Models& models, const MaterialTable& materials, VoxelEdit& terrain);

}  // namespace karst
