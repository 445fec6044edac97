// Snaps faces to the grid of meshes, and cuts them to their voxel by Sutherland and Hodgman's algorithm
// ("Reentrant polygon clipping", 1974).
#include "voxel/shape_faces.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <utility>

namespace karst {
namespace {

glm::vec3 without_noise(glm::vec3 v) {
    constexpr float steps = 512;
    constexpr float noise = 2e-6f;
    for (int axis = 0; axis < 3; ++axis) {
        const float nearest = std::rint(v[axis] * steps) / steps;
        if (std::abs(v[axis] - nearest) < noise) v[axis] = nearest;
    }
    return v;
}

}  // namespace

FaceGeometry::FaceGeometry(const ShapeFace& face)
    : corner(without_noise(face.corner)),
      across(without_noise(face.across)),
      up(without_noise(face.up)),
      normal(0) {
    constexpr double least_area = 1e-9;
    const glm::dvec3 product = glm::cross(glm::dvec3(across), glm::dvec3(up));
    if (const double area = glm::length(product); area > least_area) normal = product / area;
}

Face FaceGeometry::side() const {
    const glm::vec3 size = glm::abs(normal);
    int axis = size.y > size.x ? 1 : 0;
    if (size.z > size[axis]) axis = 2;
    return static_cast<Face>(2 * axis + (normal[axis] > 0 ? 1 : 0));
}

ShapeBox FaceGeometry::bounds() const {
    return {corner + glm::min(across, 0.0f) + glm::min(up, 0.0f),
            corner + glm::max(across, 0.0f) + glm::max(up, 0.0f)};
}

bool FaceGeometry::reaches_out() const {
    constexpr float rounding = 1e-5f;
    const auto [low, high] = bounds();
    return std::min({low.x, low.y, low.z}) < -rounding || std::max({high.x, high.y, high.z}) > 1 + rounding;
}

FaceOutline::FaceOutline(const FaceGeometry& face) {
    if (face.normal == glm::vec3(0)) size_ = 0;
    if (!face.reaches_out()) return;
    for (int axis = 0; axis < 3; ++axis) {
        cut({face.across[axis], face.up[axis], face.corner[axis]});
        cut({-face.across[axis], -face.up[axis], 1 - face.corner[axis]});
    }
}

void FaceOutline::cut(glm::vec3 line) {
    const auto before = corners_;
    const std::size_t count = std::exchange(size_, 0);
    const auto add = [&](glm::vec2 corner) {
        if (size_ < corners_.size()) corners_[size_++] = corner;
    };
    for (std::size_t i = 0; i < count; ++i) {
        const glm::vec2 from = before[i];
        const glm::vec2 to = before[(i + 1) % count];
        const float height = glm::dot(line, glm::vec3(from, 1));
        const float next_height = glm::dot(line, glm::vec3(to, 1));
        if (height >= 0) add(from);
        if (height * next_height < 0) add(glm::mix(from, to, height / (height - next_height)));
    }
    if (size_ < 3) size_ = 0;
}

}  // namespace karst
