// What a change does to a world's joints.
#pragma once

#include "world/store/merge.h"

namespace karst {

/// Throws unless an edit's joints exist, and have bodies once it is made. Gives each its side before.
void check_edited_joints(Change& wanted, const WorldContents& contents);
/// Leaves out the joints that an undo would bring back although the terrain that held them has gone since.
/// `material_at` reads the terrain as it is before the undo.
void drop_unanchored_joints(Change& wanted, const MaterialTable& materials,
                            const std::function<MaterialId(VoxelPos)>& material_at);

/// Does what `wanted` does to joints, whose values must have been checked, and notes that in `done`.
void merge_joints(const Change& wanted, Merge merge, WorldContents& contents, Change& done);

/// Completes a change that has been made, before it is published. A joint goes with its body, follows the
/// voxel that holds it to a new body of the same change, or else breaks if that voxel is gone.
void follow_anchors(WorldContents& contents, Change& done);

}  // namespace karst
