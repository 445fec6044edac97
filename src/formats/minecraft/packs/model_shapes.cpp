// A quad that lies along the axes is a layer of its side's picture. The edges of all boxes cut each box's
// face into cells, and a model can be projected if every cell that is in the open has the same layers.
#include "formats/minecraft/packs/model_shapes.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/vector_relational.hpp>

namespace karst::minecraft {
namespace {

constexpr std::size_t max_exact_boxes = 12, max_approximate_boxes = 32;
constexpr float thinnest_box = 1.0f / 128;

/// The `Face` that a quad looks towards, or -1 unless its edges lie along the axes.
int side_of_quad(const ModelQuad& quad) {
    const glm::ivec3 used = glm::ivec3(glm::notEqual(quad.face.across, glm::vec3(0))) +
                            glm::ivec3(glm::notEqual(quad.face.up, glm::vec3(0)));
    const glm::vec3 normal = quad.normal();
    for (int axis = 0; axis < 3 && used.x + used.y + used.z == 2; ++axis) {
        if (normal[axis] != 0) return 2 * axis + (normal[axis] > 0 ? 1 : 0);
    }
    return -1;
}

PictureLayer layer_of_quad(const SeenQuad& quad, int side) {
    const ShapeFace& face = quad.face;
    const glm::vec2 start = point_on_side(face.corner, side);
    const glm::mat2 edges(point_on_side(face.corner + face.across, side) - start,
                          point_on_side(face.corner + face.up, side) - start);
    const glm::mat2 map = glm::mat2(face.uv_across, face.uv_up) * glm::inverse(edges);
    const glm::vec2 end = start + edges[0] + edges[1];
    return {quad.texture,
            quad.tint,
            {without_noise(map[0]), without_noise(map[1]), without_noise(face.uv - map * start)},
            glm::min(start, end),
            glm::max(start, end)};
}

/// Whether the picture is the whole texture, perhaps turned or mirrored.
bool is_whole_texture(const PictureLayer& layer) {
    const glm::mat3x2& map = layer.uv_from_picture;
    return map * glm::vec3(0.5f, 0.5f, 1) == glm::vec2(0.5f) &&
           glm::abs(map[0]) + glm::abs(map[1]) == glm::vec2(1) && glm::length(map[0]) == 1 &&
           glm::length(map[1]) == 1;
}

bool box_holds(const ShapeBox& box, glm::vec3 point) {
    return glm::clamp(point, box.min, box.max) == point;
}

/// The middles of the stretches into which all the boxes cut one of them along an axis.
std::vector<float> cell_middles(const ShapeBox& box, std::span<const ShapeBox> boxes, int axis) {
    std::set<float> cuts;
    for (const ShapeBox& other : boxes) {
        for (const float cut : {other.min[axis], other.max[axis]})
            cuts.insert(std::clamp(cut, box.min[axis], box.max[axis]));
    }
    std::vector<float> middles;
    for (auto cut = cuts.begin(); std::next(cut) != cuts.end(); ++cut)
        middles.push_back((*cut + *std::next(cut)) / 2);
    return middles;
}

/// A point in each cell of the boxes' faces on one side that no box covers.
std::vector<glm::vec3> open_points(std::span<const ShapeBox> boxes, int side) {
    const int axis = side / 2;
    glm::vec3 step(0);
    step[axis] = side % 2 == 1 ? 1e-5f : -1e-5f;
    std::vector<glm::vec3> points;
    for (const ShapeBox& box : boxes) {
        glm::vec3 point = side % 2 == 1 ? box.max : box.min;
        const std::vector<float> rows = cell_middles(box, boxes, (axis + 2) % 3);
        for (const float column : cell_middles(box, boxes, (axis + 1) % 3)) {
            for (const float row : rows) {
                point[(axis + 1) % 3] = column;
                point[(axis + 2) % 3] = row;
                const auto covers = [&](const ShapeBox& other) { return box_holds(other, point + step); };
                if (std::ranges::none_of(boxes, covers)) points.push_back(point);
            }
        }
    }
    return points;
}

/// The layers that show at a point, each spread over its whole picture.
PictureLayers layers_at(std::span<const SeenQuad> quads, int side, glm::vec3 point) {
    PictureLayers layers;
    for (const SeenQuad& quad : quads) {
        if (!box_holds(quad.bounds(), point) || side_of_quad(quad) != side) continue;
        const PictureLayer layer{quad.texture, quad.tint, layer_of_quad(quad, side).uv_from_picture};
        if (quad.texture->is_opaque) layers.clear();
        if (layers.empty() || layers.back() != layer) layers.push_back(layer);
    }
    return layers;
}

}  // namespace

std::optional<CubeSurface> cube_surface(std::span<const SeenQuad> quads, std::span<const ModelBox> boxes) {
    CubeSurface surface;
    for (const SeenQuad& quad : quads) {
        const int side = side_of_quad(quad);
        if (side >= 0 && quad.face.corner[side / 2] == static_cast<float>(side % 2)) {
            surface.sides[side].push_back(layer_of_quad(quad, side));
        } else {
            surface.has_inside = true;
        }
    }
    const auto fills_voxel = [](const ModelBox& box) { return box.is_exact && box.bounds == ShapeBox(); };
    const bool is_shell =
        !surface.has_inside &&
        std::ranges::none_of(surface.sides, [](const PictureLayers& side) { return side.empty(); });
    if (!is_shell && std::ranges::none_of(boxes, fills_voxel)) return std::nullopt;
    return surface;
}

bool is_plain_cross(std::span<const SeenQuad> quads) {
    int directions = 0;
    for (const SeenQuad& quad : quads) {
        const ShapeFace& face = quad.face;
        const glm::vec3 middle = face.corner + (face.across + face.up) / 2.0f;
        const float reach = std::abs(face.across.x);
        // The game's cross stops a twentieth short of each corner.
        const bool is_diagonal = face.across.y == 0 && reach > 0.85f && reach < 1.01f &&
                                 std::abs(reach - std::abs(face.across.z)) < 0.01f;
        const bool is_upright =
            face.up == glm::vec3(0, 1, 0) && glm::distance(middle, glm::vec3(0.5f)) < 0.01f;
        const bool shows_all =
            face.uv == glm::vec2(0, 1) && face.uv_across == glm::vec2(1, 0) && face.uv_up == glm::vec2(0, -1);
        if (!is_diagonal || !is_upright || !shows_all || quad.texture != quads[0].texture ||
            quad.tint != quads[0].tint)
            return false;
        directions |= 1 << ((face.across.x > 0 ? 1 : 0) + (face.across.z > 0 ? 2 : 0));
    }
    return directions == 0b1111;
}

std::vector<ShapeBox> exact_boxes(std::span<const ModelBox> boxes) {
    std::vector<ShapeBox> exact;
    for (const ModelBox& box : boxes) {
        const ShapeBox& bounds = box.bounds;
        const bool is_thick =
            glm::all(glm::greaterThanEqual(bounds.max - bounds.min, glm::vec3(thinnest_box)));
        if (!box.is_exact || !is_thick || !box_holds({}, bounds.min) || !box_holds({}, bounds.max)) return {};
        if (std::ranges::count(exact, bounds) == 0) exact.push_back(bounds);
        if (exact.size() > max_exact_boxes) return {};
    }
    return exact;
}

std::optional<SideLayers> projected_sides(std::span<const SeenQuad> quads, std::span<const ShapeBox> boxes) {
    // Each box has six faces, and perhaps an overlay on each.
    if (boxes.empty() || quads.size() > 12 * boxes.size()) return std::nullopt;
    SideLayers sides;
    for (int side = 0; side < 6; ++side) {
        for (const glm::vec3 point : open_points(boxes, side)) {
            const PictureLayers layers = layers_at(quads, side, point);
            if (sides[side].empty()) sides[side] = layers;
            if (layers.empty() || layers != sides[side]) return std::nullopt;
        }
        if (!std::ranges::all_of(sides[side], is_whole_texture)) return std::nullopt;
    }
    return sides;
}

SideLayers dominant_sides(std::span<const SeenQuad> quads) {
    SideLayers sides;
    for (int side = 0; side < 6; ++side) {
        std::map<std::string_view, float> shown;  // By texture.
        float most = -1;
        for (const SeenQuad& quad : quads) {
            const float facing = glm::normalize(quad.normal())[side / 2] * (side % 2 == 1 ? 1.0f : -1.0f);
            // The others count a little, for a side that none faces.
            const float sum = shown[quad.texture->path] += quad.coverage.alpha * std::max(facing, 0.001f);
            if (sum <= most) continue;
            most = sum;
            sides[side] = {{quad.texture, quad.tint}};
        }
    }
    return sides;
}

std::vector<ShapeBox> approximate_boxes(std::span<const ModelBox> boxes) {
    std::vector<ModelBox> largest(boxes.begin(), boxes.end());
    std::ranges::stable_sort(largest, std::greater(), &ModelBox::volume);
    std::vector<ShapeBox> near;
    for (const ModelBox& box : std::span(largest).first(std::min(largest.size(), max_approximate_boxes))) {
        glm::vec3 size = glm::max(box.bounds.max - box.bounds.min, thinnest_box);
        const int flattest = size.y <= std::min(size.x, size.z) ? 1 : 2 * static_cast<int>(size.z < size.x);
        size[flattest] = std::max(size[flattest] * box.volume / (size.x * size.y * size.z), thinnest_box);
        const glm::vec3 middle = (box.bounds.min + box.bounds.max) / 2.0f;
        const glm::vec3 low = glm::clamp(without_noise(middle - size / 2.0f), 0.0f, 1 - thinnest_box);
        const ShapeBox cut{low,
                           glm::clamp(without_noise(middle + size / 2.0f), low + thinnest_box, glm::vec3(1))};
        if (std::ranges::count(near, cut) == 0) near.push_back(cut);
    }
    return near;
}

}  // namespace karst::minecraft
