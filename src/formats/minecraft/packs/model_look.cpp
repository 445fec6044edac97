// Tries the shapes from the fastest to the most general: a cube, a cross, boxes, and faces.
#include "formats/minecraft/packs/model_look.h"

#include <algorithm>
#include <glm/geometric.hpp>

#include "formats/minecraft/packs/model_shapes.h"

namespace karst::minecraft {
namespace {

Opacity opacity_of(const Coverage& coverage) {
    if (2 * coverage.translucent > coverage.area()) return Opacity::translucent;
    return coverage.has_holes ? Opacity::cut_out : Opacity::opaque;
}

class LookMaker {
public:
    LookMaker(const BakedModel& model, std::span<const Srgb8> tints, PackPictures& pictures)
        : boxes_(model.boxes), pictures_(pictures) {
        for (std::size_t i = 0; i < model.quads.size(); ++i) {
            const ModelQuad& quad = model.quads[i];
            const glm::mat3x2 map(quad.face.uv_across, quad.face.uv_up, quad.face.uv);
            const Coverage coverage =
                pictures.coverage({{quad.texture, no_tint, map}}, glm::length(quad.normal()));
            if (coverage.solid + coverage.translucent == 0) continue;
            quads_.push_back({quad, tints[i], coverage});
            coverage_.add(coverage);
        }
        // A tint that all quads share is the material's colour, so that all biomes share the pictures.
        if (quads_.empty() ||
            std::ranges::count(quads_, quads_[0].tint, &SeenQuad::tint) < std::ssize(quads_))
            return;
        common_tint_ = quads_[0].tint;
        for (SeenQuad& quad : quads_) quad.tint = no_tint;
    }

    [[nodiscard]] std::optional<ModelLook> make(bool may_be_cross) {
        if (quads_.empty()) return std::nullopt;
        if (may_be_cross && is_plain_cross(quads_)) {
            set_surface(BlockShape::cross, coverage_.has_holes ? Opacity::cut_out : Opacity::opaque,
                        dominant_sides(quads_));
        } else if (!make_cube() && !make_boxes()) {
            make_faces();
        }
        return std::move(look_);
    }

private:
    bool make_cube() {
        const std::optional<CubeSurface> surface = cube_surface(quads_, boxes_);
        if (!surface) return false;
        Coverage outside;
        for (const PictureLayers& side : surface->sides) outside.add(pictures_.coverage(side, 1));
        const Opacity opacity = opacity_of(outside);
        if (opacity == Opacity::cut_out && surface->has_inside) return false;
        coverage_ = outside;
        set_surface(BlockShape::cube, opacity, surface->sides);
        return true;
    }

    bool make_boxes() {
        const std::vector<ShapeBox> boxes = exact_boxes(boxes_);
        if (boxes.empty()) return false;
        std::optional<SideLayers> sides = projected_sides(quads_, boxes);
        const Opacity opacity = opacity_of(coverage_);
        // Light is bent and tinted by the inside of boxes, which matters more to a pane than how its pictures
        // lie.
        if (!sides && opacity == Opacity::translucent) sides = dominant_sides(quads_);
        // Holes would show the faces between the boxes.
        if (!sides || (opacity == Opacity::cut_out && boxes.size() > 1)) return false;
        look_.material.boxes = boxes;
        set_surface(BlockShape::boxes, opacity, *sides);
        return true;
    }

    void make_faces() {
        look_.material.boxes = approximate_boxes(boxes_);
        set_surface(BlockShape::boxes, opacity_of(coverage_), dominant_sides(quads_));
        for (const SeenQuad& quad : quads_) {
            look_.material.faces.emplace_back(quad.face).texture =
                pictures_.make({{quad.texture, quad.tint}}, finish_, look_.pictures);
        }
    }

    void set_surface(BlockShape shape, Opacity opacity, const SideLayers& sides) {
        Material& material = look_.material;
        material.shape = shape;
        material.opacity = finish_.opacity = opacity;
        material.color = to_linear(common_tint_);
        if (opacity == Opacity::translucent) {
            finish_.color = coverage_.brightest;
            material.color *= to_linear({finish_.color.r, finish_.color.g, finish_.color.b});
            material.transmission = std::clamp(1 - coverage_.alpha / coverage_.area(), 0.0f, 1.0f);
        }
        for (int side = 0; side < 6; ++side)
            material.textures[side] = pictures_.make(sides[side], finish_, look_.pictures);
    }

    std::span<const ModelBox> boxes_;
    PackPictures& pictures_;
    std::vector<SeenQuad> quads_;
    Coverage coverage_;
    Srgb8 common_tint_ = no_tint;
    PictureFinish finish_;
    ModelLook look_;
};

}  // namespace

std::optional<ModelLook> look_of_model(const BakedModel& model, std::span<const Srgb8> tints,
                                       bool may_be_cross, PackPictures& pictures) {
    return LookMaker(model, tints, pictures).make(may_be_cross);
}

}  // namespace karst::minecraft
