// Two small calculations on boxes and transforms, which the stores share.
#pragma once

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/mat3x4.hpp>
#include "karst/core/box.h"

namespace karst::gpu {

[[nodiscard]] inline double distance_to(const Box& box, glm::dvec3 point) {
    return glm::distance(point, glm::clamp(point, glm::dvec3(box.min.vec()), glm::dvec3(box.max.vec())));
}

/// A transform, as shaders take it.
[[nodiscard]] inline glm::mat3x4 rows_of(const glm::dmat3& axes, glm::dvec3 shift) {
    glm::mat3x4 rows;
    for (int i = 0; i < 3; ++i) rows[i] = glm::vec4(axes[0][i], axes[1][i], axes[2][i], shift[i]);
    return rows;
}

}  // namespace karst::gpu
