#include "trace/shapes/block_geometry.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <numbers>

namespace karst {
namespace {

/// As `mesh_steps`. Planes on this grid are exact in doubles anywhere in the world.
constexpr float grid_steps = 512;
constexpr float least_bulk = 0.3f;

ShapeBox on_grid(const ShapeBox& box) {
    const glm::vec3 low = glm::min(glm::round(box.min * grid_steps), grid_steps - 1);
    return {low / grid_steps, glm::max(glm::round(box.max * grid_steps), low + 1.0f) / grid_steps};
}

/// The side of a box by which a ray enters it along an axis.
Face facing(const Passage& passage, int axis) {
    return static_cast<Face>(2 * axis + (passage.direction[axis] < 0 ? 1 : 0));
}

/// The stretch of a ray that is in a box.
struct Span {
    double near = -std::numeric_limits<double>::infinity(), far = std::numeric_limits<double>::infinity();
    int near_axis = 0, far_axis = 0;

    Span(const ShapeBox& box, const Passage& passage) {
        for (int axis = 0; axis < 3; ++axis) {
            const double inverse = passage.direction[axis] != 0 ? 1 / passage.direction[axis] : 1e100;
            const double to_low = (box.min[axis] - passage.point[axis]) * inverse;
            const double to_high = (box.max[axis] - passage.point[axis]) * inverse;
            if (std::min(to_low, to_high) > near) near_axis = axis;
            if (std::max(to_low, to_high) < far) far_axis = axis;
            near = std::max(near, std::min(to_low, to_high));
            far = std::min(far, std::max(to_low, to_high));
        }
    }
};

/// Pictures lie as `shading::texture_point` says.
bool is_hole(const BlockForm& form, const Passage& passage, double distance, Face face) {
    const auto side = static_cast<int>(face);
    const Image* const picture = form.cut_by[side].get();
    if (picture == nullptr) return false;
    const int period = form.texture_span;
    const glm::dvec3 in_tile((passage.voxel.vec() % period + period) % period);
    const glm::dvec3 p =
        (in_tile + passage.point + distance * passage.direction) / static_cast<double>(period);
    const std::array<glm::dvec2, 6> places{
        {{p.z, 1 - p.y}, {1 - p.z, 1 - p.y}, {p.x, 1 - p.z}, {p.x, p.z}, {1 - p.x, 1 - p.y}, {p.x, 1 - p.y}}};
    const glm::ivec2 size(picture->width(), picture->height());
    const glm::ivec2 pixel = glm::clamp(glm::ivec2(places[side] * glm::dvec2(size)), glm::ivec2(0), size - 1);
    return picture->at(pixel.x, pixel.y).a < 0.5f;
}

std::optional<Meeting> enter_cross(const BlockForm& form, const Passage& passage) {
    const glm::dvec3 d = passage.direction;
    const Face face =
        passage.entry != Face::none ? passage.entry : facing(passage, std::abs(d.x) > std::abs(d.z) ? 0 : 2);
    std::optional<Meeting> best;
    for (const int plane : {0, 1}) {
        const double slope = 2 * plane - 1;
        const double above = passage.point.x + slope * passage.point.z - plane;
        const double rise = d.x + slope * d.z;
        if (above * rise >= 0) continue;
        const double distance = -above / rise;
        const glm::dvec3 p = passage.point + distance * d;
        if (p.x < 0 || p.x > 1 || p.y < 0 || p.y > 1 || (best && best->distance <= distance)) continue;
        if (!is_hole(form, passage, distance, Face::pos_z))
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

std::shared_ptr<const BlockForm> BlockForm::of(const Material& material, const Textures& textures) {
    const bool cube = material.shape == BlockShape::cube;
    if (cube && material.opacity != Opacity::cut_out) return nullptr;
    BlockForm form{{}, {}, material.texture_span, false, cube && material.hides_own_faces, false};
    for (int face = 0; face < 6 && material.opacity == Opacity::cut_out; ++face) {
        form.cut_by[face] = find_picture(textures, material.textures[face]);
        form.cut_out = form.cut_out || form.cut_by[face] != nullptr;
    }
    if (cube && !form.cut_out) return nullptr;
    if (cube) form.boxes.emplace_back();
    if (material.shape == BlockShape::boxes)
        std::ranges::transform(material.boxes, std::back_inserter(form.boxes), on_grid);
    float bulk = 0;
    for (const auto& [low, high] : form.boxes) bulk += (high.x - low.x) * (high.y - low.y) * (high.z - low.z);
    form.bulky = bulk >= least_bulk;
    return std::make_shared<BlockForm>(std::move(form));
}

ShapeBox BlockForm::bounds() const {
    ShapeBox all = is_cross() ? ShapeBox() : boxes[0];
    for (const ShapeBox& box : boxes) all = {glm::min(all.min, box.min), glm::max(all.max, box.max)};
    return all;
}

FacePatch BlockForm::patch(Face face, int part) const {
    return is_cross() ? FacePatch::of_cross(part) : FacePatch::of_box(boxes[part - 1], face);
}

FacePatch BlockForm::later_patch(Face face, glm::dvec3 point) const {
    assert(std::ssize(boxes) >= later_boxes);
    const auto gap = [&](const ShapeBox& box) {
        return glm::distance(FacePatch::of_box(box, face).nearest(point, 0), point);
    };
    return FacePatch::of_box(std::ranges::min(std::span(boxes).subspan(later_boxes - 1), {}, gap), face);
}

std::optional<Meeting> BlockForm::enter(const Passage& passage) const {
    if (is_cross()) return enter_cross(*this, passage);
    std::optional<Meeting> best;
    for (int i = 0; i < std::ssize(boxes); ++i) {
        const Span span(boxes[i], passage);
        const double distance = std::max(span.near, 0.0);
        if (distance >= span.far || (best && best->distance <= distance)) continue;
        const Face face = distance > 0 ? facing(passage, span.near_axis) : passage.entry;
        if (cut_out && (face == Face::none || is_hole(*this, passage, distance, face))) continue;
        best = {distance, face, std::min(i + 1, later_boxes)};
    }
    return best;
}

std::optional<Meeting> BlockForm::leave(const Passage& passage) const {
    Meeting last{0, passage.entry, 0};
    for (int i = 0; i < std::ssize(boxes); ++i) {
        const Span span(boxes[i], passage);
        if (span.near > last.distance || span.far <= last.distance) continue;
        const int axis = span.far_axis;
        if (passage.direction[axis] < 0 ? boxes[i].min[axis] == 0 : boxes[i].max[axis] == 1)
            return std::nullopt;
        last = {span.far, facing(passage, axis), std::min(i + 1, later_boxes)};
        i = -1;  // Any other box may go on from here.
    }
    return last;
}

}  // namespace karst
