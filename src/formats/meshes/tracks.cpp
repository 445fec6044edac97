// Keeps the changes of translation, rotation and scale, each by itself.
#include "formats/meshes/tracks.h"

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

}  // namespace karst::meshes
