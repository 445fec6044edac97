// Where models and their parts stand at a frame.
#pragma once

#include <algorithm>
#include "karst/voxel/models.h"

namespace karst {

/// `keys` is not empty, and may be in any order.
template <class T>
const T& value_at(const std::vector<Keyframe<T>>& keys, int frame) {
    const Keyframe<T>* best = &*std::ranges::min_element(keys, {}, &Keyframe<T>::frame);
    for (const Keyframe<T>& key : keys) {
        if (key.frame <= frame && key.frame > best->frame) best = &key;
    }
    return best->value;
}

/// The frame of its model that an instance shows when `frame` is asked for.
[[nodiscard]] int shown_frame(const ModelSet& model, const Instance& instance, int frame);
/// The table that an instance of the model has in place of the world's, or null.
[[nodiscard]] std::shared_ptr<const MaterialTable> materials_of(const std::shared_ptr<const ModelSet>& model,
                                                                const Instance& instance);
/// The textures that this table names before the world's, or null.
[[nodiscard]] std::shared_ptr<const Textures> textures_of(const std::shared_ptr<const ModelSet>& model,
                                                          const Instance& instance);

/// Fails on a value that is out of range or not a number.
[[nodiscard]] Result<> check_pose(const Pose& pose);

/// Of a `Pose::rotation`.
[[nodiscard]] glm::dmat3 rotation_axes(glm::dvec4 rotation);
/// The reverse of `rotation_from_degrees`, for axes that only rotate.
[[nodiscard]] glm::dvec3 degrees_of(const glm::dmat3& axes);
// All of each but its shift.
[[nodiscard]] glm::dmat3 axes_of(const Pose& pose);
[[nodiscard]] glm::dmat3 axes_of(const GridTransform& transform);

}  // namespace karst
