// The standard look map: a table that says whether each material is drawn as a pixel, a rectangle, a cube or
// a bitmap, and the drawing of each. A cube shows the faces that point at the viewer. One made of several
// boxes draws them from back to front.
#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <utility>

#include "core/fail.h"
#include "core/mean_color.h"
#include "karst/sprite/look_map.h"
#include "karst/voxel/summary.h"
#include "voxel/has_level.h"
#include "voxel/texture_names.h"

namespace karst {
namespace {

glm::vec4 lit(glm::vec4 color, float light) {
    return {glm::vec3(color) * light, color.a};
}

void draw_face(Face face, const ShapeBox& box, const VoxelLook& look, const Splat& splat,
               SpriteCanvas& canvas) {
    if (!splat.shows(face, box)) return;
    const int number = static_cast<int>(face);
    const int axis = number / 2;
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    std::array<glm::vec2, 4> corners{};
    for (int i = 0; i < 4; ++i) {
        glm::vec3 part;
        part[axis] = (number % 2 == 1 ? box.max : box.min)[axis];
        part[u] = (i == 1 || i == 2 ? box.max : box.min)[u];
        part[v] = (i >= 2 ? box.max : box.min)[v];
        corners[i] = splat.point(part);
    }
    canvas.set_face(face);
    canvas.polygon(corners, lit(look.color, look.shaded ? splat.light(face) : 1));
}

void draw_box(const ShapeBox& box, const VoxelLook& look, const Splat& splat, SpriteCanvas& canvas) {
    for (int face = 0; face < 6; ++face) draw_face(static_cast<Face>(face), box, look, splat, canvas);
}

float level_of(const SpriteVoxel& voxel) {
    return 1 - static_cast<float>(voxel.drop) / Liquid::full;
}

/// Up to its level, and without the parts of its sides that more of it lies against.
void draw_liquid(const VoxelLook& look, const Splat& splat, SpriteCanvas& canvas) {
    const SpriteVoxel& voxel = splat.voxel();
    const std::array<int, 6> starts{voxel.covered[0], voxel.covered[1], 0, 0,
                                    voxel.covered[2], voxel.covered[3]};
    for (int face = 0; face < 6; ++face) {
        const ShapeBox box{{0, static_cast<float>(starts[face]) / Liquid::full, 0}, {1, level_of(voxel), 1}};
        draw_face(static_cast<Face>(face), box, look, splat, canvas);
    }
}

void draw_rectangle(glm::vec4 color, const Splat& splat, SpriteCanvas& canvas) {
    // The full width closes the gaps between steps. At full height too, they would hide too much.
    glm::vec2 size(splat.size().x, (splat.size().y + splat.spacing().y) / 2);
    glm::vec2 center = splat.center();
    if (splat.voxel().drop != 0) {
        const glm::vec2 drop =
            splat.point({0.5f, level_of(splat.voxel()), 0.5f}) - splat.point({0.5f, 1, 0.5f});
        center += drop / 2.0f;
        size -= glm::abs(drop);
    }
    canvas.rectangle(center, size, color);
}

/// Whether a face of `a` that shows has all of `b` in front of it.
bool lies_behind(const ShapeBox& a, const ShapeBox& b, const Splat& splat) {
    for (int axis = 0; axis < 3; ++axis) {
        if (a.min[axis] >= b.max[axis] && splat.shows(static_cast<Face>(2 * axis), a)) return true;
        if (a.max[axis] <= b.min[axis] && splat.shows(static_cast<Face>(2 * axis + 1), a)) return true;
    }
    return false;
}

void draw_cube(const VoxelLook& look, const Splat& splat, SpriteCanvas& canvas) {
    const std::vector<ShapeBox>& boxes = look.boxes;
    if (boxes.empty() && (splat.voxel().drop != 0 || splat.voxel().covered != SpriteVoxel().covered)) {
        draw_liquid(look, splat, canvas);
        return;
    }
    if (boxes.size() <= 1) {
        draw_box(boxes.empty() ? ShapeBox() : boxes[0], look, splat, canvas);
        return;
    }
    // Depth first, so that whatever a box may cover is drawn before it.
    struct Visit {
        bool begun = false;
        std::size_t next = 0;    // The next box to compare it with.
        std::size_t parent = 0;  // The box that waits for it.
    };
    std::vector<Visit> visits(boxes.size());
    for (std::size_t first = 0; first < boxes.size(); ++first) {
        if (std::exchange(visits[first].begun, true)) continue;
        for (std::size_t index = first;;) {
            const std::size_t other = visits[index].next++;
            if (other == boxes.size()) {
                draw_box(boxes[index], look, splat, canvas);
                if (index == first) break;
                index = visits[index].parent;
            } else if (!visits[other].begun && lies_behind(boxes[other], boxes[index], splat) &&
                       !lies_behind(boxes[index], boxes[other], splat)) {
                visits[other] = {true, 0, index};
                index = other;
            }
        }
    }
}

constexpr float alpha_of_glass = 0.5f;
constexpr ShapeBox tuft{{0.3f, 0, 0.3f}, {0.7f, 0.6f, 0.7f}};

bool has_holes(const Image& bitmap) {
    for (int y = 0; y < bitmap.height(); ++y) {
        for (int x = 0; x < bitmap.width(); ++x) {
            if (bitmap.at(x, y).a < 1) return true;
        }
    }
    return false;
}

Cover cover_of(const VoxelLook& look) {
    if (look.kind == LookKind::cube && !look.boxes.empty()) return Cover::part;
    if ((look.kind == LookKind::bitmap && has_holes(*look.bitmap)) || look.color.a < 1)
        return Cover::see_through;
    return look.kind == LookKind::pixel || look.kind == LookKind::rect ? Cover::small : Cover::solid;
}

}  // namespace

glm::vec3 plain_color(const Material& material, const Textures& textures) {
    const float glow = std::max({material.emission.r, material.emission.g, material.emission.b});
    if (glow > 0 && material.color == glm::vec3(0)) return material.emission / glow;
    const auto top = textures.find(main_texture(material));
    if (top == textures.end() || !top->second) return material.color;
    return material.color * sampled_mean_color(*top->second).value_or(glm::vec3(1));
}

VoxelLook VoxelLook::of(const Material& material, LookKind kind, const Textures& textures) {
    VoxelLook look{kind, glm::vec4(plain_color(material, textures), 1), material.emission == glm::vec3(0)};
    if (material.opacity == Opacity::translucent)
        look.color *= 1 - material.transmission * (1 - alpha_of_glass);
    if (is_invisible(material)) look.color = glm::vec4(0);
    if (material.shape == BlockShape::cross) look.boxes = {tuft};
    if (material.shape == BlockShape::boxes) look.boxes = material.boxes;
    look.has_level = karst::has_level(material);
    look.joining_index = karst::joining_index(material);
    return look;
}

LookTable::LookTable(const MaterialTable& materials, LookKind kind, const Textures& textures) {
    // A bitmap look is refused, for lack of a bitmap, which leaves the index with no entry.
    for (std::size_t id = 1; id < materials.size(); ++id) {
        const auto index = static_cast<MaterialId>(id);
        static_cast<void>(set(index, VoxelLook::of(materials[index], kind, textures)));
    }
}

Result<> LookTable::set(MaterialId index, VoxelLook look) {
    if (look.kind == LookKind::bitmap && (!look.bitmap || look.bitmap->empty()))
        return fail("the look of index {} has no bitmap", index);
    if (std::isnan(look.bitmap_scale) || look.bitmap_scale < 1e-6f || look.bitmap_scale > 1e6f)
        return fail("the bitmap scale of index {} is {}, but must be from 0.000001 to 1000000", index,
                    look.bitmap_scale);
    if (!std::isfinite(look.color.r + look.color.g + look.color.b + look.color.a) || look.color.a < 0 ||
        look.color.a > 1)
        return fail("the colour of index {} must be finite, with an alpha from 0 to 1", index);
    if (index >= entries_.size()) entries_.resize(index + 1);
    entries_[index].cover = cover_of(look);
    entries_[index].look = std::move(look);
    return {};
}

const VoxelLook* LookTable::find(MaterialId index) const {
    return cover(index) == Cover::no_entry ? nullptr : &entries_[index].look;
}

Cover LookTable::cover(MaterialId index) const {
    return index < entries_.size() ? entries_[index].cover : Cover::no_entry;
}

bool LookTable::has_level(MaterialId index) const {
    return index >= entries_.size() || entries_[index].look.has_level;
}

bool LookTable::joins(MaterialId index, MaterialId other) const {
    if (std::max(index, other) >= entries_.size()) return false;
    const float own = entries_[index].look.joining_index;
    return own > 0 && own == entries_[other].look.joining_index;
}

void LookTable::draw(const Splat& splat, SpriteCanvas& canvas) const {
    const VoxelLook& look = entries_[splat.voxel().index].look;
    const auto color = [&] { return look.shaded ? lit(look.color, splat.light()) : look.color; };
    switch (look.kind) {
        case LookKind::pixel: canvas.pixel(splat.center(), color()); break;
        case LookKind::rect: draw_rectangle(color(), splat, canvas); break;
        case LookKind::cube: draw_cube(look, splat, canvas); break;
        case LookKind::bitmap:
            canvas.stamp(*look.bitmap, splat.center(), splat.zoom() * look.bitmap_scale, color());
            break;
    }
}

}  // namespace karst
