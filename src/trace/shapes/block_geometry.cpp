// Intersects a ray with the inside of one voxel: a list of boxes, by the slab test, or the two diagonal
// planes of a plant. For a cut-out material, a hit on a clear pixel of the texture does not count.
#include "trace/shapes/block_geometry.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <numbers>

namespace karst {
namespace {

constexpr float least_bulk = 0.3f;

ShapeBox on_grid(const ShapeBox& box) {
    const glm::vec3 low = glm::min(glm::round(box.min * shape_grid_steps), shape_grid_steps - 1);
    return {low / shape_grid_steps,
            glm::max(glm::round(box.max * shape_grid_steps), low + 1.0f) / shape_grid_steps};
}

/// The side of a box by which a ray enters it along an axis.
Face facing(const VoxelRay& voxel_ray, int axis) {
    return static_cast<Face>(2 * axis + (voxel_ray.direction[axis] < 0 ? 1 : 0));
}

/// The stretch of a ray that is in a box.
struct Span {
    double near = -std::numeric_limits<double>::infinity(), far = std::numeric_limits<double>::infinity();
    int near_axis = 0, far_axis = 0;

    Span(const ShapeBox& box, const VoxelRay& voxel_ray) {
        for (int axis = 0; axis < 3; ++axis) {
            const double inverse = voxel_ray.direction[axis] != 0 ? 1 / voxel_ray.direction[axis] : 1e100;
            const double to_low = (box.min[axis] - voxel_ray.point[axis]) * inverse;
            const double to_high = (box.max[axis] - voxel_ray.point[axis]) * inverse;
            if (std::min(to_low, to_high) > near) near_axis = axis;
            if (std::max(to_low, to_high) < far) far_axis = axis;
            near = std::max(near, std::min(to_low, to_high));
            far = std::min(far, std::max(to_low, to_high));
        }
    }
};

/// Pictures lie as `shading::texture_point` says.
bool is_hole(const BlockGeometry& shape, const VoxelRay& voxel_ray, double distance, Face face) {
    const auto side = static_cast<int>(face);
    const Image* const picture = shape.cut_by[side].get();
    if (picture == nullptr) return false;
    const int period = shape.texture_span;
    const glm::dvec3 in_tile((voxel_ray.voxel.vec() % period + period) % period);
    const glm::dvec3 p =
        (in_tile + voxel_ray.point + distance * voxel_ray.direction) / static_cast<double>(period);
    const std::array<glm::dvec2, 6> uvs{
        {{p.z, 1 - p.y}, {1 - p.z, 1 - p.y}, {p.x, 1 - p.z}, {p.x, p.z}, {1 - p.x, 1 - p.y}, {p.x, 1 - p.y}}};
    const glm::ivec2 size(picture->width(), picture->height());
    const glm::ivec2 pixel = glm::clamp(glm::ivec2(uvs[side] * glm::dvec2(size)), glm::ivec2(0), size - 1);
    return picture->at(pixel.x, pixel.y).a < 0.5f;
}

std::optional<ShapeHit> enter_cross(const BlockGeometry& shape, const VoxelRay& voxel_ray) {
    const glm::dvec3 d = voxel_ray.direction;
    const Face face = voxel_ray.entry != Face::none
                          ? voxel_ray.entry
                          : facing(voxel_ray, std::abs(d.x) > std::abs(d.z) ? 0 : 2);
    std::optional<ShapeHit> best;
    for (const int plane : {0, 1}) {
        const double slope = 2 * plane - 1;
        const double above = voxel_ray.point.x + slope * voxel_ray.point.z - plane;
        const double rise = d.x + slope * d.z;
        if (above * rise >= 0) continue;
        const double distance = -above / rise;
        const glm::dvec3 p = voxel_ray.point + distance * d;
        if (p.x < 0 || p.x > 1 || p.y < 0 || p.y > 1 || (best && best->distance <= distance)) continue;
        if (!is_hole(shape, voxel_ray, distance, Face::pos_z))
            best = {distance, face, first_diagonal + 2 * plane + (above < 0 ? 1 : 0)};
    }
    return best;
}

}  // namespace

FacePatch FacePatch::of_box(const ShapeBox& box, Face face) {
    const glm::dvec3 normal(normal_of(face));
    const glm::dvec3 axis = glm::abs(normal);
    const glm::dvec3 size(box.max - box.min);
    const glm::dvec3 u = size * glm::dvec3(axis.z, axis.x, axis.y);
    const glm::dvec3 v = size * glm::dvec3(axis.y, axis.z, axis.x);
    return {glm::dvec3(box.min) + size * glm::max(normal, 0.0), u, v, normal,
            (u.x + u.y + u.z) * (v.x + v.y + v.z)};
}

FacePatch FacePatch::of_cross(int part) {
    const double plane = part - first_diagonal < 2 ? 0 : 1;
    const double side = part % 2 == 0 ? 1 : -1;
    return {{0, 0, plane},
            {1, 0, 1 - 2 * plane},
            {0, 1, 0},
            glm::dvec3(1, 0, 2 * plane - 1) * (side / std::numbers::sqrt2),
            std::numbers::sqrt2};
}

glm::dvec3 FacePatch::nearest(glm::dvec3 point, double inset) const {
    const auto along = [&](glm::dvec3 side) {
        const double length = glm::length(side);
        const double margin = std::min(inset / length, 0.5);
        return side * std::clamp(glm::dot(point - corner, side) / (length * length), margin, 1 - margin);
    };
    return corner + along(u) + along(v);
}

std::shared_ptr<const Image> find_picture(const Textures& textures, const std::string& name) {
    const auto found = name.empty() ? textures.end() : textures.find(name);
    return found != textures.end() && found->second && !found->second->empty() ? found->second : nullptr;
}

std::shared_ptr<const BlockGeometry> BlockGeometry::of(const Material& material, const Textures& textures,
                                                       const BlockGeometry* earlier) {
    const bool cube = material.shape == BlockShape::cube;
    if (cube && material.opacity != Opacity::cut_out) return nullptr;
    BlockGeometry shape{{}, {}, material.texture_span, false, cube && material.hides_own_faces, false};
    for (int face = 0; face < 6 && material.opacity == Opacity::cut_out && material.faces.empty(); ++face) {
        shape.cut_by[face] = find_picture(textures, material.textures[face]);
        shape.cut_out = shape.cut_out || shape.cut_by[face] != nullptr;
    }
    if (cube && !shape.cut_out) return nullptr;
    if (cube) shape.boxes.emplace_back();
    if (material.shape == BlockShape::boxes)
        std::ranges::transform(material.boxes, std::back_inserter(shape.boxes), on_grid);
    float bulk = 0;
    for (const auto& [low, high] : shape.boxes)
        bulk += (high.x - low.x) * (high.y - low.y) * (high.z - low.z);
    shape.bulky = bulk >= least_bulk;
    shape.solid = material.state == MatterState::solid;
    if (!material.faces.empty()) {
        const bool is_known =
            earlier != nullptr && earlier->faces && earlier->faces->is_made_from(material, textures);
        shape.faces = is_known ? earlier->faces : std::make_shared<const FaceModel>(material, textures);
    }
    return std::make_shared<BlockGeometry>(std::move(shape));
}

ShapeBox BlockGeometry::bounds() const {
    ShapeBox all{glm::vec3(1), glm::vec3(0)};
    for (const ShapeBox& box : faces ? faces->groups() : boxes)
        all = {glm::min(all.min, box.min), glm::max(all.max, box.max)};
    return all.min.x < all.max.x ? all : ShapeBox();
}

FacePatch BlockGeometry::patch(Face face, int part) const {
    return is_cross() ? FacePatch::of_cross(part) : FacePatch::of_box(boxes[part - 1], face);
}

FacePatch BlockGeometry::later_patch(Face face, glm::dvec3 point) const {
    const auto gap = [&](const ShapeBox& box) {
        return glm::distance(FacePatch::of_box(box, face).nearest(point, 0), point);
    };
    return FacePatch::of_box(std::ranges::min(boxes, {}, gap), face);
}

std::optional<ShapeHit> BlockGeometry::enter(const VoxelRay& voxel_ray) const {
    if (is_cross()) return enter_cross(*this, voxel_ray);
    if (faces) {
        const auto [distance, face] =
            faces->enter(voxel_ray.point, voxel_ray.direction, voxel_ray.entry != Face::none);
        return face != nullptr ? std::optional(ShapeHit{distance, face->side, face->part}) : std::nullopt;
    }
    std::optional<ShapeHit> best;
    for (int i = 0; i < std::ssize(boxes); ++i) {
        const Span span(boxes[i], voxel_ray);
        const double distance = std::max(span.near, 0.0);
        if (distance >= span.far || (best && best->distance <= distance)) continue;
        const Face face = distance > 0 ? facing(voxel_ray, span.near_axis) : voxel_ray.entry;
        if (cut_out && (face == Face::none || is_hole(*this, voxel_ray, distance, face))) continue;
        best = {distance, face, std::min(i + 1, later_boxes)};
    }
    return best;
}

std::optional<ShapeHit> BlockGeometry::leave(const VoxelRay& voxel_ray) const {
    ShapeHit last{0, voxel_ray.entry, 0};
    for (int i = 0; i < std::ssize(boxes); ++i) {
        const Span span(boxes[i], voxel_ray);
        if (span.near > last.distance || span.far <= last.distance) continue;
        const int axis = span.far_axis;
        if (voxel_ray.direction[axis] < 0 ? boxes[i].min[axis] == 0 : boxes[i].max[axis] == 1)
            return std::nullopt;
        last = {span.far, facing(voxel_ray, axis), std::min(i + 1, later_boxes)};
        i = -1;  // Any other box may go on from here.
    }
    return last;
}

}  // namespace karst
