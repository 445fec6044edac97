// A face is laid out as it is seen from outside its element, and is then turned: first with the element, and
// then with the whole model.
#include "formats/minecraft/packs/model_quads.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/vector_relational.hpp>

#include "formats/bad_file.h"

namespace karst::minecraft {
namespace {

/// The directions to the right, upwards and out of each side's picture, as columns.
glm::mat3 axes_of_side(int side) {
    constexpr std::array<glm::vec3, 6> rights{
        {{0, 0, 1}, {0, 0, -1}, {1, 0, 0}, {1, 0, 0}, {-1, 0, 0}, {1, 0, 0}}};
    constexpr std::array<glm::vec3, 6> ups{
        {{0, 1, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, -1}, {0, 1, 0}, {0, 1, 0}}};
    return {rights[side], ups[side], glm::cross(rights[side], ups[side])};
}

/// Where a point of a side's picture goes when the block turns, in the picture of the side that it ends on.
glm::vec2 locked_uv(glm::vec2 uv, int side, const glm::mat3& turn) {
    const glm::mat3 turned = turn * axes_of_side(side);
    int new_side = 0;
    while (glm::dot(axes_of_side(new_side)[2], turned[2]) < 0.5f) ++new_side;
    return point_on_side(turned * glm::vec3(uv.x - 0.5f, 0.5f - uv.y, 0.5f) + 0.5f, new_side);
}

/// Where an element's points and edges go.
struct ElementPlacement {
    const ModelElement& element;
    glm::mat3 model_turn;

    [[nodiscard]] glm::vec3 point(glm::vec3 p) const {
        return without_noise(model_turn * (element.turn * (p - element.origin) + element.origin - 0.5f) +
                             0.5f);
    }
};

ShapeFace placed_face(const ElementPlacement& placement, const ElementFace& given, int side, bool locks_uv) {
    const glm::mat3 axes = axes_of_side(side);
    const glm::vec3 size = placement.element.to - placement.element.from;
    const glm::vec3 across = axes[0] * size;
    const glm::vec3 up = axes[1] * size;
    const glm::vec3 corner = placement.element.from + (size + axes[2] * size - across - up) / 2.0f;
    const glm::vec4 box =
        given.uv.value_or(glm::vec4(point_on_side(corner + up, side), point_on_side(corner + across, side)));
    // Anticlockwise from the top left.
    std::array<glm::vec2, 4> uvs{{{box.x, box.y}, {box.x, box.w}, {box.z, box.w}, {box.z, box.y}}};
    std::ranges::rotate(uvs, uvs.begin() + given.quarter_turns);
    for (glm::vec2& uv : uvs) uv = without_noise(locks_uv ? locked_uv(uv, side, placement.model_turn) : uv);
    const glm::vec3 start = placement.point(corner);
    return {start,
            placement.point(corner + across) - start,
            placement.point(corner + up) - start,
            uvs[1],
            uvs[2] - uvs[1],
            uvs[0] - uvs[1]};
}

ModelBox placed_box(const ElementPlacement& placement) {
    const ModelElement& element = placement.element;
    ShapeBox bounds{placement.point(element.from), placement.point(element.from)};
    for (int i = 1; i < 8; ++i) {
        const glm::vec3 p =
            placement.point(glm::mix(element.from, element.to, glm::bvec3(i & 1, i & 2, i & 4)));
        bounds = {glm::min(bounds.min, p), glm::max(bounds.max, p)};
    }
    const glm::vec3 size = element.to - element.from;
    bool is_exact = glm::all(glm::greaterThanEqual(size, glm::vec3(0)));
    for (int axis = 0; axis < 3; ++axis) {
        const glm::vec3 edge = without_noise(glm::abs(element.turn[axis]));
        is_exact = is_exact && edge.x + edge.y + edge.z == 1;
    }
    return {bounds, std::abs(size.x * size.y * size.z * glm::determinant(element.turn)), is_exact};
}

/// A flat box may lie in the voxel's surface. Any other must reach inside.
bool reaches_voxel(const ShapeBox& box) {
    for (int axis = 0; axis < 3; ++axis) {
        const float overlap = std::min(box.max[axis], 1.0f) - std::max(box.min[axis], 0.0f);
        if (overlap < 0 || (overlap == 0 && box.min[axis] < box.max[axis])) return false;
    }
    return true;
}

void check_reach(const ShapeFace& face) {
    constexpr float max_reach = 16;  // That of a material's faces.
    const glm::vec3 reach =
        glm::max(glm::abs(face.corner), glm::max(glm::abs(face.across), glm::abs(face.up)));
    if (std::max({reach.x, reach.y, reach.z}) > max_reach)
        refuse("a model reaches over more than {} blocks", max_reach);
}

}  // namespace

glm::vec2 point_on_side(glm::vec3 point, int side) {
    const glm::vec3 seen = (point - 0.5f) * axes_of_side(side);
    return {0.5f + seen.x, 0.5f - seen.y};
}

glm::vec3 ModelQuad::normal() const {
    return glm::cross(face.across, face.up);
}

ShapeBox ModelQuad::bounds() const {
    return {face.corner + glm::min(face.across, 0.0f) + glm::min(face.up, 0.0f),
            face.corner + glm::max(face.across, 0.0f) + glm::max(face.up, 0.0f)};
}

void BakedModel::add(std::span<const ModelElement> elements, const ModelUse& use,
                     const TextureFinder& texture_of) {
    const glm::mat3 turn = turn_of_degrees(glm::vec3(use.quarter_turns * -90));
    for (const ModelElement& element : elements) {
        const ElementPlacement placement{element, turn};
        const std::size_t before = quads.size();
        for (int side = 0; side < 6; ++side) {
            const std::optional<ElementFace>& given = element.faces[side];
            if (!given) continue;
            ModelQuad quad{placed_face(placement, *given, side, use.locks_uv), nullptr, given->tint_index};
            // Models make planes of elements that are a few thousandths of a pixel thick.
            constexpr float least_edge = 1.0f / 2048;
            const float edge = std::min(glm::length(quad.face.across), glm::length(quad.face.up));
            if (edge < least_edge || !reaches_voxel(quad.bounds())) continue;
            check_reach(quad.face);
            quad.texture = texture_of(given->texture);
            if (quad.texture != nullptr) quads.push_back(std::move(quad));
        }
        if (quads.size() > max_shape_faces)
            throw_error(ErrorCode::too_large, "its models have more than {} faces", max_shape_faces);
        if (quads.size() > before) boxes.push_back(placed_box(placement));
    }
}

bool BakedModel::takes_tint() const {
    return std::ranges::any_of(quads, [](const ModelQuad& quad) { return quad.tint_index >= 0; });
}

}  // namespace karst::minecraft
