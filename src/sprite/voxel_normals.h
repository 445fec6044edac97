// The normals of a model's voxels in the picture's space: x is right, y is up and z points at the viewer.
#pragma once

#include <glm/mat3x3.hpp>

#include "karst/sprite/model.h"
#include "karst/sprite/view.h"

namespace karst {

/// For one model in one view. All that it returns are of unit length.
class VoxelNormals {
public:
    VoxelNormals(const SpriteModel& model, const SpriteView& view);

    [[nodiscard]] glm::vec3 of_face(Face face) const { return axes_ * glm::vec3(normal_of(face)); }
    /// For a voxel that is drawn as one shape: the way that the model's surface faces there. It never points
    /// away from the viewer.
    [[nodiscard]] glm::vec3 of_voxel(const SpriteVoxel& voxel) const;

private:
    glm::mat3 axes_{1};  // The normals of the faces +X, +Y and +Z.
};

}  // namespace karst
