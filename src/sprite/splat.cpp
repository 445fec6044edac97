// Projects one voxel for a look map to draw: its place and size in the picture, the faces that show, and
// their shade. `Projector` holds what all voxels of a model share, and a `Splat` is one voxel seen through
// it.
#include "karst/sprite/splat.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace karst {
namespace {

// Rounding to these steps makes values that are equal on paper equal here, so that ties always go one way.
constexpr double steps_a_pixel = 256, steps_a_voxel = 65536;

float rounded(double value, double steps) {
    // Adding and taking away 1.5 * 2^52 rounds with no call to the maths library.
    constexpr double whole_numbers_only = 0x1.8p52;
    return static_cast<float>((value * steps + whole_numbers_only - whole_numbers_only) / steps);
}

glm::vec2 rounded(glm::dvec2 pixels) {
    return {rounded(pixels.x, steps_a_pixel), rounded(pixels.y, steps_a_pixel)};
}

/// Light comes from above and the viewer's left, so that every frame of a turntable is lit alike.
float light_on(glm::dvec3 normal, const SpriteView& view) {
    constexpr double underside = 0.2;
    constexpr double leftwards = 0.5;
    // Sides darken only as far as there are tops in view to tell them from.
    const double sides = glm::mix(1.0, 0.5, std::clamp(-view.forward.y / 0.4, 0.0, 1.0));
    const double side = std::min(sides * (1 - leftwards * glm::dot(normal, glm::normalize(view.right))), 1.0);
    return static_cast<float>(glm::mix(side, normal.y > 0 ? 1 : underside, normal.y * normal.y));
}

}  // namespace

Projector::Projector(const SpriteModel& model, const SpriteView& view, bool shading)
    : model_axes_(model.axes),
      pivot_(view.pivot),
      eye_distance_(view.eye_distance),
      cut_distance_(view.cut_distance),
      model_scale_(std::cbrt(std::abs(glm::determinant(model.axes)))) {
    const glm::dmat3 to_picture = glm::transpose(glm::dmat3(view.right, -view.up, view.forward));
    axes_ = to_picture * model.axes;
    origin_ = to_picture * (model.origin - view.target);
    extent_ = glm::abs(axes_[0]) + glm::abs(axes_[1]) + glm::abs(axes_[2]);
    const glm::dmat3 to_model = glm::inverse(model.axes);
    eye_ = eye_distance_ > 0 ? to_model * (view.target - model.origin - view.forward * eye_distance_)
                             : glm::normalize(to_model * -view.forward);
    for (int face = 0; face < 6; ++face) {
        const glm::dvec3 normal = glm::dvec3(normal_of(static_cast<Face>(face))) * to_model;
        light_[face] = shading ? light_on(glm::normalize(normal), view) : 1;
    }
}

std::optional<float> Projector::depth(const SpriteVoxel& voxel) const {
    const double ahead = (axes_ * voxel.position).z + origin_.z;
    if (eye_distance_ == 0) {
        if (ahead < -cut_distance_) return std::nullopt;
        return rounded(ahead, steps_a_voxel);
    }
    if (eye_distance_ + ahead <= extent_.z * 0.51) return std::nullopt;
    // Of two cubes of a grid, the one in front has its centre nearer to the eye, though not always less deep.
    return rounded(glm::length(model_axes_ * (voxel.position - eye_)) - eye_distance_, steps_a_voxel);
}

double Projector::zoom_at(double depth) const {
    return eye_distance_ > 0 ? eye_distance_ / (eye_distance_ + depth) : 1;
}

glm::vec2 Projector::project(glm::dvec3 point) const {
    const glm::dvec3 in_view = axes_ * point + origin_;
    return rounded(pivot_ + glm::dvec2(in_view) * zoom_at(in_view.z));
}

double Splat::zoom_by_distance() const {
    return projector_->zoom_at((projector_->axes_ * voxel_->position).z + projector_->origin_.z);
}

glm::vec2 Splat::center() const {
    return projector_->project(voxel_->position);
}

glm::vec2 Splat::size() const {
    return rounded(glm::dvec2(projector_->extent_) * zoom_by_distance());
}

glm::vec2 Splat::spacing() const {
    const glm::dmat3& axes = projector_->axes_;
    return rounded(glm::dvec2(glm::max(glm::max(glm::abs(axes[0]), glm::abs(axes[1])), glm::abs(axes[2]))) *
                   zoom_by_distance());
}

float Splat::zoom() const {
    return static_cast<float>(projector_->model_scale_ * zoom_by_distance());
}

glm::vec2 Splat::point(glm::vec3 part) const {
    return projector_->project(voxel_->position + (glm::dvec3(part) - 0.5));
}

bool Splat::shows(Face face, const ShapeBox& box) const {
    const int number = static_cast<int>(face);
    const int axis = number / 2;
    const bool is_upper = number % 2 == 1;
    const double plane = is_upper ? box.max[axis] : box.min[axis];
    if ((voxel_->open_faces >> number & 1) == 0 && plane == (is_upper ? 1 : 0)) return false;
    double to_eye = projector_->eye_[axis];
    if (projector_->eye_distance_ > 0) to_eye -= voxel_->position[axis] + (plane - 0.5);
    return (is_upper ? to_eye : -to_eye) > 1e-5;
}

float Splat::light() const {
    float brightest = 0;
    for (int face = 0; face < 6; ++face) {
        if (shows(static_cast<Face>(face))) brightest = std::max(brightest, projector_->light_[face]);
    }
    if (brightest > 0) return brightest;
    return std::min({light(Face::neg_x), light(Face::pos_x), light(Face::neg_z), light(Face::pos_z)});
}

}  // namespace karst
