#include "voxel/posing.h"
#include <glm/gtc/quaternion.hpp>

namespace karst {

int shown_frame(const ModelSet& model, const Instance& instance, int frame) {
    const std::int64_t count = model.frame_count();
    const std::int64_t asked = std::int64_t{instance.frame} + (instance.playing ? frame : 0);
    return static_cast<int>((asked % count + count) % count);
}

std::shared_ptr<const MaterialTable> materials_of(const std::shared_ptr<const ModelSet>& model,
                                                  const Instance& instance) {
    if (instance.materials || model->materials.size() == 1) return instance.materials;
    return {model, &model->materials};
}

std::shared_ptr<const Textures> textures_of(const std::shared_ptr<const ModelSet>& model,
                                            const Instance& instance) {
    if (model->textures.empty() || !materials_of(model, instance)) return nullptr;
    return {model, &model->textures};
}

glm::dmat3 rotation_axes(glm::dvec4 rotation) {
    const glm::dvec4 q = glm::normalize(rotation);
    return glm::mat3_cast(glm::dquat(q.w, q.x, q.y, q.z));
}

// The turn about X is found last, so it makes up for that about Z where Y's leaves it open.
glm::dvec3 degrees_of(const glm::dmat3& axes) {
    const double z = std::atan2(axes[0].y, axes[0].x);
    const double y = std::atan2(-axes[0].z, std::hypot(axes[0].x, axes[0].y));
    const glm::dvec3 row = glm::dvec3(-std::sin(z), std::cos(z), 0) * axes;
    const glm::dvec3 angles = glm::degrees(glm::dvec3(std::atan2(-row.z, row.y), y, z));
    if (std::abs(angles.x) <= 90 || std::abs(angles.z) <= 90) return angles;
    // The same rotation, with more of it about Y.
    return {std::remainder(angles.x + 180, 360), std::remainder(180 - angles.y, 360),
            std::remainder(angles.z + 180, 360)};
}

glm::dmat3 axes_of(const Pose& pose) {
    glm::dmat3 axes = rotation_axes(pose.rotation);
    for (int a = 0; a < 3; ++a) axes[a] *= pose.scale[a];
    return axes;
}

glm::dmat3 axes_of(const GridTransform& transform) {
    glm::dmat3 axes(0);
    for (int a = 0; a < 3; ++a) axes[transform.source_axis[a]][a] = transform.negated[a] ? -1 : 1;
    return axes;
}

}  // namespace karst
