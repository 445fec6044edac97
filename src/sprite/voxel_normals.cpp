// A voxel that is drawn without faces takes the mean of its open faces' normals. Walls then stay flat, edges
// are bevelled, and steps light up as the slope that they stand for.
#include "sprite/voxel_normals.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace karst {

VoxelNormals::VoxelNormals(const SpriteModel& model, const SpriteView& view) {
    // An oblique view's own axes are not square to each other.
    const glm::dvec3 right = glm::normalize(view.right);
    const glm::dvec3 up = glm::normalize(view.up - glm::dot(view.up, right) * right);
    const glm::dmat3 picture_from_world = glm::transpose(glm::dmat3(right, up, -view.forward));
    const glm::dmat3 normals = picture_from_world * glm::transpose(glm::inverse(model.axes));
    for (int axis = 0; axis < 3; ++axis) axes_[axis] = glm::normalize(normals[axis]);
}

glm::vec3 VoxelNormals::of_voxel(const SpriteVoxel& voxel) const {
    glm::vec3 sum(0);
    for (int axis = 0; axis < 3; ++axis) {
        const int lower = voxel.open_faces >> (2 * axis) & 1;
        const int upper = voxel.open_faces >> (2 * axis + 1) & 1;
        // Of two opposite faces, the one that shows counts, by how squarely it is seen.
        sum += axes_[axis] * (lower + upper == 2 ? axes_[axis].z : static_cast<float>(upper - lower));
    }
    // A voxel in a crease has no open face, and so comes to face the viewer.
    sum.z = std::max(sum.z, 0.01f);
    return glm::normalize(sum);
}

}  // namespace karst
