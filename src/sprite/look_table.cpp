#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "sprite/cube_look.h"

namespace karst {
namespace {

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
    const auto top = textures.find(material.textures[static_cast<int>(Face::pos_y)]);
    if (top == textures.end() || !top->second || top->second->empty()) return material.color;
    const Image& texture = *top->second;
    constexpr int samples = 16;
    glm::vec4 sum(0);
    for (int y = 0; y < samples; ++y) {
        for (int x = 0; x < samples; ++x)
            sum += texture.at(x * texture.width() / samples, y * texture.height() / samples);
    }
    return sum.a > 0 ? material.color * glm::vec3(sum) / sum.a : material.color;
}

VoxelLook VoxelLook::of(const Material& material, LookKind kind, const Textures& textures) {
    VoxelLook look{kind, glm::vec4(plain_color(material, textures), 1), material.emission == glm::vec3(0)};
    if (material.opacity == Opacity::translucent)
        look.color *= 1 - material.transmission * (1 - alpha_of_glass);
    if (material.shape == BlockShape::cross) look.boxes = {tuft};
    if (material.shape == BlockShape::boxes) look.boxes = material.boxes;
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

void LookTable::draw(const Splat& splat, SpriteCanvas& canvas) const {
    const VoxelLook& look = entries_[splat.voxel().index].look;
    const auto color = [&] { return look.shaded ? lit(look.color, splat.light()) : look.color; };
    switch (look.kind) {
        case LookKind::pixel: canvas.pixel(splat.center(), color()); break;
        case LookKind::rect:
            // The full width closes the gaps between steps. At full height too, they would hide too much.
            canvas.rectangle(splat.center(), {splat.size().x, (splat.size().y + splat.spacing().y) / 2},
                             color());
            break;
        case LookKind::cube: draw_cube(look, splat, canvas); break;
        case LookKind::bitmap:
            canvas.stamp(*look.bitmap, splat.center(), splat.zoom() * look.bitmap_scale, color());
            break;
    }
}

}  // namespace karst
