// Splits placements into translation, rotation and scale, and keeps the changes of each.
#include "formats/meshes/tracks.h"

#include <glm/gtc/quaternion.hpp>

namespace karst::meshes {
namespace {

template <class T>
void add_if_changed(std::vector<Keyframe<T>>& keys, int frame, const T& value) {
    if (keys.empty() || keys.back().value != value) keys.push_back({frame, value});
}

}  // namespace

void Tracks::add(int frame, const Pose& pose) {
    add_if_changed(translation, frame, pose.position);
    add_if_changed(rotation, frame, glm::vec4(pose.rotation));
    add_if_changed(scale, frame, glm::vec3(pose.scale));
}

Pose pose_of(glm::dmat3 axes, glm::dvec3 position) {
    glm::dvec3 scale(glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2]));
    if (glm::determinant(axes) < 0) scale.x = -scale.x;
    for (int axis = 0; axis < 3; ++axis) axes[axis] /= scale[axis];
    const glm::dquat q = glm::normalize(glm::quat_cast(axes));
    return {position, {q.x, q.y, q.z, q.w}, scale};
}

}  // namespace karst::meshes
