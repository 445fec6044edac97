// A selection is a box, and within that a mask unless it is all of the box. A drag of a handle shows a
// phantom, and changes the voxels only when it ends.
#include "sandbox/editing/select_tool.h"

#include <fmt/core.h>

#include <glm/common.hpp>

#include "sandbox/editing/draw_tool.h"

namespace karst::app::sandbox {
namespace {

/// The most cells of a box whose voxels are read for every change, to show them.
constexpr double most_shown_cells = 1 << 26;

Volume shifted(Volume voxels, glm::ivec3 by) {
    ModelSet model = ModelSet::of(std::move(voxels));
    model.nodes[0].pose.position = by;
    return must(model.flatten());
}

bool is_small(const Box& box) {
    const glm::dvec3 size(box.size());
    return size.x * size.y * size.z <= most_shown_cells;
}

glm::dmat3 axes_for(const PasteOptions& options) {
    const auto sign = [&](int axis) { return options.mirror[axis] ? -1 : 1; };
    return placement_of({.rotation = rotation_from_degrees(0, 90.0 * options.quarter_turns, 0),
                         .scale = {sign(0), sign(1), sign(2)}})
        .axes;
}

}  // namespace

void SelectTool::cancel() {
    corners_.reset();
    handle_.reset();
}

void SelectTool::select(const std::optional<Box>& box) {
    box_ = box && !box->empty() ? box : std::nullopt;
    mask_.reset();
    covered_.reset();
    shown_for_.reset();
    by_step_.clear();
}

void SelectTool::follow_history(const Document& document) {
    if (const auto found = by_step_.find(document.stats().undo_steps); found != by_step_.end())
        std::tie(box_, mask_) = found->second;
    shown_for_.reset();
}

void SelectTool::select(const Target& target, Volume voxels, bool adds, bool removes) {
    if (box_ && removes) {
        voxels = difference(this->voxels(target), voxels);
    } else if (box_ && adds) {
        voxels = union_of(this->voxels(target), voxels);
    }
    select(removes && !box_ ? Box() : voxels.bounds());
    if (box_) mask_ = std::move(voxels);
}

Box SelectTool::needed_box() const {
    if (!box_) throw std::runtime_error("Nothing is selected. Press C, and drag.");
    return *box_;
}

Volume SelectTool::voxels(const Target& target) const {
    if (target.is_terrain() && !is_small(needed_box()))
        throw std::runtime_error("The selection is too large for that.");
    const Volume all = target.voxels_in(needed_box());
    return mask_ ? intersection(all, *mask_) : all;
}

Clipboard SelectTool::copy(const Target& target) const {
    const bool is_vast = target.is_terrain() && !mask_ && !is_small(needed_box());
    const Box solid = is_vast ? needed_box() : voxels(target).bounds();
    if (solid.empty()) throw std::runtime_error("The selection is empty.");
    Clip clip = target.copy(solid);
    if (mask_) {
        clip.voxels = intersection(clip.voxels, shifted(*mask_, -solid.min.vec()));
        std::erase_if(clip.data, [&](const auto& entry) { return clip.voxels.get(entry.first) == air; });
    }
    auto model = std::make_shared<const ModelSet>(target.model_of(clip.voxels));
    return {std::move(clip), std::move(model)};
}

void SelectTool::fill(const Target& target, MaterialId id) const {
    const field::Shape shape = mask_ ? field::stamp(*mask_) : field::box_of(needed_box());
    target.document().begin_step();
    target.change([&](VoxelEdit& edit) { must(edit.add(shape.as(id))); });
}

void SelectTool::transform(const Target& target, const std::function<Placement(const Box&)>& map_for) {
    Document& document = target.document();
    const Volume lifted = voxels(target);
    const Clip clip = copy(target).clip;
    const Placement map = map_for(lifted.bounds());
    if (map == Placement()) return;
    const Box to = mapped(lifted.bounds(), map);
    if (!is_small(to)) throw std::runtime_error("That would be too large.");
    const Clip reshaped = must(transformed(clip, map.axes));
    const Volume placed = shifted(reshaped.voxels, to.min.vec());
    const Volume uncovered =
        covered_ && covered_->first == std::pair(document.revision(), target.place().frame) ? covered_->second
                                                                                            : Volume();
    const Volume covered =
        intersection(union_of(difference(target.voxels_in(to), lifted), uncovered), placed);
    decltype(by_step_) history = by_step_;
    history[document.stats().undo_steps] = {box_, mask_};
    document.begin_step();
    target.change([&](VoxelEdit& edit) {
        must(edit.carve(field::stamp(lifted)));
        if (!uncovered.bounds().empty()) must(edit.add(field::stamp(uncovered)));
        must(edit.paste(reshaped, to.min));
    });
    select(target, placed);
    by_step_ = std::move(history);
    by_step_[document.stats().undo_steps] = {box_, mask_};
    covered_ = {{document.revision(), target.place().frame}, covered};
}

/// On the terrain it reaches up and down by the brush's size.
Box SelectTool::dragged_box(const Target& target, const Aim& first, const Aim& last) const {
    const Box box = box_between(first.voxel, last.voxel);
    if (target.is_terrain())
        return {box.min - glm::ivec3(0, options_.brush_size, 0),
                box.max + glm::ivec3(0, options_.brush_size, 0)};
    const Box whole = target.volume()->bounds();
    if (!options_.selects_through || whole.empty()) return box;
    const glm::bvec3 is_depth = glm::notEqual(first.normal, glm::ivec3(0));
    return {VoxelPos::from(glm::mix(box.min.vec(), whole.min.vec(), is_depth)),
            VoxelPos::from(glm::mix(box.max.vec(), whole.max.vec(), is_depth))};
}

const std::shared_ptr<const ModelSet>& SelectTool::shown(const Target& target) {
    const std::pair now(target.document().revision(), target.place().frame);
    if (std::exchange(shown_for_, now) == now) return shown_;
    const Volume selected = box_ && (is_small(*box_) || !target.is_terrain()) ? voxels(target) : Volume();
    shown_bounds_ = selected.bounds();
    shown_ = shown_bounds_.empty() ? nullptr : std::make_shared<const ModelSet>(target.model_of(selected));
    return shown_;
}

std::optional<GizmoSpace> SelectTool::gizmo_space(const Target& target) {
    if (!shown(target) || target.place().locked) return std::nullopt;
    return GizmoSpace{target.place().own, shown_bounds_, true};
}

void SelectTool::press(const Target& target, const Pointer& pointer) {
    if (const std::optional<GizmoSpace> space = gizmo_space(target); space && !pointer.shift)
        handle_ = GizmoDrag::begin(*space, pointer);
    if (handle_ || !target.has_voxels()) return;
    const std::optional<Aim> found = aim_at(target, target.document().voxels(), pointer.ray(),
                                            {options_.plane.axis, options_.plane.level});
    if (found && options_.select_by == SelectBy::box) {
        corners_ = {*found, *found};
    } else if (found && found->on == Aim::On::target) {
        const Volume around = target.voxels_near(found->voxel);
        select(target,
               options_.select_by == SelectBy::color
                   ? select_material(around, found->material)
                   : select_connected(around, found->voxel, {.same_material = false, .diagonal = true}),
               pointer.shift, pointer.alt);
    } else if (!pointer.shift) {
        select(std::nullopt);
    }
}

void SelectTool::drag(const Target& target, const Pointer& pointer) {
    if (!corners_) return;
    const std::optional<Aim> found = options_.selects_through && !target.is_terrain()
                                         ? aim_in_plane_of(corners_->first, target, pointer.ray())
                                         : aim_at(target, target.document().voxels(), pointer.ray(),
                                                  {options_.plane.axis, options_.plane.level});
    corners_->second = found.value_or(corners_->second);
}

void SelectTool::release(const Target& target, const Pointer& pointer) {
    if (const std::optional<GizmoDrag> handle = std::exchange(handle_, {}))
        transform(target, [&](const Box&) { return handle->map_at(pointer, true); });
    drag(target, pointer);
    const auto corners = std::exchange(corners_, {});
    if (!corners) return;
    const Box box = dragged_box(target, corners->first, corners->second);
    if (target.is_terrain() && !pointer.shift) {
        select(box);
    } else if (!target.is_terrain() || is_small(box)) {
        select(target, target.voxels_in(box), pointer.shift, pointer.alt);
    }
}

/// The clip stands on the face that is aimed at, with its middle there.
std::optional<Box> SelectTool::paste_box(const Target& target, const Clipboard& clipboard,
                                         const Pointer& pointer) const {
    const std::optional<Aim> aim = aim_at(target, target.document().voxels(), pointer.ray(), options_.plane);
    if (!aim || (aim->on == Aim::On::other && target.is_terrain())) return std::nullopt;
    glm::ivec3 size = clipboard.clip.size;
    if (options_.paste.quarter_turns % 2 != 0) std::swap(size.x, size.z);
    const glm::ivec3 behind =
        glm::mix(size / 2, glm::max(-aim->normal, 0) * (size - 1), glm::notEqual(aim->normal, glm::ivec3(0)));
    return Box{aim->front - behind, aim->front - behind + size};
}

void SelectTool::paste(const Target& target, const Clipboard& clipboard, const Pointer& pointer) const {
    target.check_editable();
    const std::optional<Box> box = paste_box(target, clipboard, pointer);
    if (!box) return;
    target.document().begin_step();
    Clip clip = clipboard.clip;
    if (clipboard.model->materials != target.materials())
        clip.voxels = clip.voxels.remapped(target.adopt(*clipboard.model));
    target.change([&](VoxelEdit& edit) { must(edit.paste(clip, box->min, options_.paste)); });
}

void SelectTool::preview_selection(const Target& target, Overlay& overlay) {
    if (!box_ || corners_) return;
    overlay.add_box(*box_, Overlay::Pen::selection);
    if (shown(target)) overlay.phantoms.push_back({shown(target), target.place().own, 0.35f, selection_tint});
}

void SelectTool::preview(const Target& target, const Viewport& view, const std::optional<Pointer>& pointer,
                         Overlay& overlay) {
    if (corners_) {
        const Box box = dragged_box(target, corners_->first, corners_->second);
        overlay.add_box(box, Overlay::Pen::selection);
        overlay.readout = fmt::format("{} \u00D7 {} \u00D7 {}", box.size().x, box.size().y, box.size().z);
    } else if (handle_ && pointer && shown(target)) {
        const Placement map = handle_->map_at(*pointer);
        overlay.add_box(mapped(shown_bounds_, map), Overlay::Pen::tool);
        if (map != Placement()) overlay.phantoms.push_back({shown(target), target.place().own * map, 0.85f});
        overlay.readout = handle_->readout_at(*pointer);
    } else if (const std::optional<GizmoSpace> space = gizmo_space(target);
               space && !(pointer && pointer->shift)) {
        overlay.handles = handles_of(*space, view, pointer ? std::optional(pointer->point) : std::nullopt);
    }
}

void SelectTool::preview_paste(const Target& target, const Clipboard& clipboard, const Pointer& pointer,
                               Overlay& overlay) const {
    const std::optional<Box> box = paste_box(target, clipboard, pointer);
    if (!box) return;
    const glm::dmat3 axes = axes_for(options_.paste);
    const glm::dvec3 middle = glm::dvec3(box->min.vec()) + glm::dvec3(box->size()) / 2.0;
    overlay.add_box(*box, Overlay::Pen::tool);
    overlay.phantoms.push_back(
        {clipboard.model,
         target.place().own * Placement{axes, middle - axes * glm::dvec3(clipboard.clip.size) / 2.0}});
}

}  // namespace karst::app::sandbox
