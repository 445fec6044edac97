// Shows what the drawing tool would do where the pointer is.
#include <fmt/core.h>

#include <glm/common.hpp>

#include "sandbox/editing/draw_tool.h"

namespace karst::app::sandbox {
namespace {

using Pen = Overlay::Pen;

Pen pen_for(Mode mode) {
    return mode == Mode::erase ? Pen::removal : Pen::tool;
}

std::string size_text(const Box& box) {
    return fmt::format("{} \u00D7 {} \u00D7 {}", box.size().x, box.size().y, box.size().z);
}

}  // namespace

void DrawTool::preview_brush(glm::dvec3 spot, Mode mode, Overlay& overlay) const {
    const Pen pen = options_.has_mode() ? pen_for(mode) : Pen::tool;
    const double radius = options_.size() / 2.0;
    if (!options_.sculpts() || options_.brush == BrushShape::cube || options_.size() == 1) {
        overlay.add_box(box_at(spot), pen);
    } else if (options_.brush == BrushShape::sphere) {
        for (int axis = 0; axis < 3; ++axis) overlay.add_circle(spot, axis, radius, pen);
    } else {
        const glm::dvec3 up(0, radius, 0);
        for (const glm::dvec3 end : {spot - up, spot + up}) overlay.add_circle(end, 1, radius, pen);
        for (const glm::dvec3 out : {unit(0), -unit(0), unit(2), -unit(2)})
            overlay.add_line(spot + radius * out - up, spot + radius * out + up, pen);
    }
}

void DrawTool::preview_face(const Target& target, const Aim& aim, Mode mode, Overlay& overlay) {
    const int first_layer = mode == Mode::erase ? -1 : 1;
    const int layers = stroke_ ? stroke_->layers : first_layer;
    const decltype(FacePreview::key) key{target.is_terrain() ? 0 : target.document().version(),
                                         target.ref(),
                                         aim.face(),
                                         layers,
                                         mode,
                                         options_.material,
                                         options_.mirror,
                                         options_.mirror_at,
                                         options_.face_by_color,
                                         options_.extrudes_colors};
    if (!face_preview_ || face_preview_->key != key || face_preview_->face.get(aim.voxel) == air) {
        Volume face = stroke_ ? stroke_->face : face_at(target, aim);
        Phantom phantom{std::make_shared<ModelSet>(face_voxels(target, face, aim.face(), layers, mode)),
                        target.place().own};
        if (layers < 0) phantom.tint = removal_tint;
        face_preview_ = {key, std::move(face), std::move(phantom)};
    }
    overlay.phantoms.push_back(face_preview_->phantom);
    overlay.add_box(face_preview_->phantom.model->models[0].bounds(), layers < 0 ? Pen::removal : Pen::tool);
    if (stroke_ && mode != Mode::paint) overlay.readout = fmt::format("Depth {:+}", layers);
}

/// Each mirror is a rectangle around the object, or around where the mirrors meet.
void DrawTool::preview_mirrors(const Target& target, Overlay& overlay) const {
    if (options_.mirror == std::array<bool, 3>{}) return;
    const Box bounds = target.volume() != nullptr ? target.volume()->bounds() : Box();
    const double reach = target.is_terrain() ? 32 : 6;
    for (int axis = 0; axis < 3; ++axis) {
        glm::dvec3 low = bounds.empty() ? options_.mirror_at - reach : glm::dvec3(bounds.min.vec()) - 2.0;
        glm::dvec3 high = bounds.empty() ? options_.mirror_at + reach : glm::dvec3(bounds.max.vec()) + 2.0;
        low[axis] = high[axis] = options_.mirror_at[axis];
        if (options_.mirror[axis]) overlay.add_box(low, high, Pen::mirror);
    }
}

void DrawTool::preview_shape(const Target& target, const Aim& aim, Mode mode, Overlay& overlay) {
    constexpr std::size_t most_outlined = 64;
    const Aim first = stroke_ ? stroke_->first : aim;
    // Finding a face of the terrain reads millions of voxels, which only a click is worth.
    if (options_.shape == ToolShape::face && target.is_terrain() && !stroke_) {
        overlay.add_box(Box::cube(aim.voxel, 1), pen_for(mode));
        return;
    }
    if (options_.shape == ToolShape::face) {
        preview_face(target, first, mode, overlay);
        return;
    }
    for (const Placement& image : mirror_images(options_)) {
        if (options_.shape == ToolShape::fill) {
            overlay.add_box(mapped(Box::cube(mode == Mode::attach ? aim.front : aim.voxel, 1), image),
                            pen_for(mode));
        } else if (options_.shape == ToolShape::box) {
            overlay.add_box(mapped(dragged_box(first, aim, mode), image), pen_for(mode));
        } else {
            preview_brush(image(spot(options_.shape == ToolShape::line ? first : aim, mode)), mode, overlay);
        }
        if (options_.shape != ToolShape::line) continue;
        const std::vector<glm::dvec3> spots = spots_between(first, aim, mode);
        overlay.add_line(image(spot(first, mode)), image(spot(aim, mode)), pen_for(mode));
        for (std::size_t i = spots.size() > most_outlined ? spots.size() - 1 : 0; i < spots.size(); ++i)
            preview_brush(image(spots[i]), mode, overlay);
    }
    if (stroke_ && !options_.sculpts() && options_.shape != ToolShape::voxel)
        overlay.readout = size_text(dragged_box(first, aim, mode));
}

void DrawTool::preview(const Target& target, const std::optional<Pointer>& pointer, Overlay& overlay) {
    preview_mirrors(target, overlay);
    if (!pointer) return;
    if (raising_ && box_) {
        const Box box = enclosing(box_->space.bounds, mapped(box_->space.bounds, raising_->map_at(*pointer)));
        for (const Placement& image : mirror_images(options_))
            overlay.add_box(mapped(box, image), pen_for(box_->mode));
        overlay.readout = size_text(box);
        return;
    }
    if (const std::optional<GizmoSpace> space = arrow_space(target); space && !stroke_) {
        overlay.handles = handles_of(*space, pointer->view, pointer->point);
        if (std::ranges::any_of(overlay.handles, &Handle::is_hot)) return;
    }
    const Mode mode = mode_for(*pointer);
    const std::optional<Aim> found =
        stroke_ ? stroke_->last : usable_aim(target, target.document().voxels(), *pointer, mode);
    if (found) preview_shape(target, *found, mode, overlay);
}

}  // namespace karst::app::sandbox
