// Intersects a ray with the one-sided parallelograms of a block's model. They are not cut to the voxel: the
// ray is, since it counts only until it leaves.
#include "trace/shapes/face_model.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "trace/shapes/block_geometry.h"

namespace karst {
namespace {

constexpr std::size_t parts_a_side = later_boxes - 1;
static_assert(6 * parts_a_side >= max_shape_faces);

float value_at(glm::vec4 function, glm::vec3 point) {
    return function.x * point.x + function.y * point.y + function.z * point.z + function.w;
}

/// The function that is 0 at `origin`, and has this gradient.
glm::vec4 rising_from(glm::dvec3 origin, glm::dvec3 gradient) {
    return {gradient, -glm::dot(gradient, origin)};
}

float least_of(glm::vec3 v) {
    return std::min({v.x, v.y, v.z});
}

bool meets_box(const ShapeBox& box, glm::vec3 point, glm::vec3 inverse, float limit) {
    const glm::vec3 to_low = (box.min - point) * inverse;
    const glm::vec3 to_high = (box.max - point) * inverse;
    return std::max(-least_of(-glm::min(to_low, to_high)), 0.0f) <=
           std::min(least_of(glm::max(to_low, to_high)), limit);
}

}  // namespace

glm::ivec2 TracedFace::pixel_at(glm::vec3 point) const {
    // On the very edge, the picture must not repeat.
    constexpr float inset = 1e-4f;
    const glm::vec2 place = uv + std::clamp(value_at(across, point), inset, 1 - inset) * uv_across +
                            std::clamp(value_at(up, point), inset, 1 - inset) * uv_up;
    const glm::ivec2 size(picture->width(), picture->height());
    return glm::min(glm::ivec2(glm::fract(place) * glm::vec2(size)), size - 1);
}

glm::dvec3 TracedFace::nearest(glm::dvec3 point, double inset) const {
    const glm::dvec4 inner(glm::clamp(point, inset, 1 - inset), 1);
    const auto along = [&](glm::dvec4 share, glm::dvec3 edge) {
        const double margin = std::min(inset / glm::length(edge), 0.5);
        return edge * std::clamp(glm::dot(share, inner), margin, 1 - margin);
    };
    return glm::dvec3(geometry.corner) + along(across, geometry.across) + along(up, geometry.up);
}

FaceModel::FaceModel(const Material& material, const Textures& textures)
    : source_(material.faces), opacity_(material.opacity) {
    faces_.reserve(source_.size());
    for (const ShapeFace& face : source_) {
        if (!pictures_.contains(face.texture)) pictures_[face.texture] = find_picture(textures, face.texture);
        add(face);
    }
}

void FaceModel::add(const ShapeFace& face) {
    if (faces_.size() % group_size == 0) groups_.push_back({glm::vec3(1), glm::vec3(0)});
    const FaceGeometry geometry(face);
    auto side = static_cast<int>(geometry.side());
    while (by_side_[side].size() == parts_a_side) side = (side + 1) % 6;
    by_side_[side].push_back(static_cast<std::uint16_t>(faces_.size()));
    TracedFace& traced = faces_.emplace_back(
        TracedFace{glm::vec4(0), glm::vec4(0), glm::vec4(0), face.uv, face.uv_across, face.uv_up,
                   pictures_[face.texture].get(), geometry, static_cast<Face>(side),
                   static_cast<std::uint8_t>(by_side_[side].size())});

    const FaceOutline outline(geometry);
    if (outline.corners().empty()) return;
    const glm::dvec3 across(geometry.across);
    const glm::dvec3 up(geometry.up);
    const glm::dvec3 product = glm::cross(across, up);
    const glm::dvec3 dual = product / glm::dot(product, product);
    traced.height = rising_from(geometry.corner, geometry.normal);
    traced.across = rising_from(geometry.corner, glm::cross(up, dual));
    traced.up = rising_from(geometry.corner, glm::cross(dual, across));
    // The margin of a step keeps a box from being flat, and rounding from losing a ray at its edge.
    ShapeBox& group = groups_.back();
    for (const glm::vec2 shares : outline.corners()) {
        const glm::vec3 steps = glm::floor(geometry.at(shares) * shape_grid_steps + 0.5f);
        group.min = glm::min(group.min, glm::max((steps - 1.0f) / shape_grid_steps, 0.0f));
        group.max = glm::max(group.max, glm::min((steps + 1.0f) / shape_grid_steps, 1.0f));
    }
}

bool FaceModel::is_made_from(const Material& material, const Textures& textures) const {
    return material.opacity == opacity_ && material.faces == source_ &&
           std::ranges::all_of(pictures_, [&](const auto& named) {
               return find_picture(textures, named.first) == named.second;
           });
}

float FaceModel::least_alpha() const {
    constexpr std::array by_opacity{0.0f, 0.5f, 0.002f};
    return by_opacity[static_cast<int>(opacity_)];
}

const TracedFace* FaceModel::face_of(const Hit& hit) const {
    if (hit.face == Face::none || hit.part == 0) return nullptr;
    const std::vector<std::uint16_t>& indices = by_side_[static_cast<int>(hit.face)];
    return hit.part <= indices.size() ? &faces_[indices[hit.part - 1]] : nullptr;
}

bool FaceModel::covers(const TracedFace& face, glm::vec3 point) const {
    // Faces overlap by a hair, so that no ray slips between two that share an edge.
    constexpr float reach = 0.5f + 2e-5f;
    if (std::abs(value_at(face.across, point) - 0.5f) > reach ||
        std::abs(value_at(face.up, point) - 0.5f) > reach)
        return false;
    if (opacity_ == Opacity::opaque || face.picture == nullptr) return true;
    const glm::ivec2 pixel = face.pixel_at(point);
    return face.picture->at(pixel.x, pixel.y).a >= least_alpha();
}

FaceModel::Contact FaceModel::enter(glm::vec3 point, glm::vec3 direction, bool comes_in) const {
    // Planes that are this close coincide.
    constexpr float rounding = 2e-6f;
    const float least_height = comes_in ? 0 : 1e-20f;
    glm::vec3 inverse;
    for (int axis = 0; axis < 3; ++axis)
        inverse[axis] = (direction[axis] < 0 ? -1.0f : 1.0f) / std::max(std::abs(direction[axis]), 1e-20f);
    Contact best{least_of(glm::max(-point * inverse, (1.0f - point) * inverse)), nullptr};
    for (std::size_t first = 0; first < faces_.size(); first += group_size) {
        if (!meets_box(groups_[first / group_size], point, inverse, best.distance)) continue;
        for (const TracedFace& face : faces().subspan(first, std::min(group_size, faces_.size() - first))) {
            const float speed = -glm::dot(glm::vec3(face.height), direction);
            const float height = value_at(face.height, point);
            if (speed <= 0 || height < least_height || height > best.distance * speed + rounding) continue;
            const float distance = std::min(height / speed, best.distance);
            if (covers(face, point + distance * direction)) best = {distance, &face};
        }
    }
    return best;
}

}  // namespace karst
