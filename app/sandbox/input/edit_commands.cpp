// A command is for the selected voxels if there are any, and otherwise for the chosen objects.
#include "sandbox/input/edit_commands.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/matrix.hpp>

namespace karst::app::sandbox::edit_commands {
namespace {

void travel(Workbench& b, bool (Document::*step)(), const char* otherwise) {
    b.editor->cancel();
    if (!(*b.document.*step)()) b.say(otherwise);
    b.editor->selection.follow_history(*b.document);
}

}  // namespace

Objects& objects_for_step(Workbench& b) {
    b.editor->cancel();
    b.document->begin_step();
    return b.editor->objects;
}

void undo(Workbench& b) {
    travel(b, &Document::undo, "There is nothing to undo.");
}

void redo(Workbench& b) {
    travel(b, &Document::redo, "There is nothing to redo.");
}

void copy(Workbench& b) {
    const Editor& editor = *b.editor;
    if (editor.handles_objects() && !editor.objects.chosen().empty()) {
        b.copied.objects = HeldModel::copy_of(editor.objects);
    } else {
        b.copied = {editor.selection.copy(editor.objects.target()), {}};
    }
    b.say("Copied. Ctrl+V pastes.");
}

void erase(Workbench& b) {
    // A key that is pressed once too often while drawing must not take the whole object.
    if (b.tools.tool == Tool::object) {
        objects_for_step(b).remove();
        return;
    }
    if (b.editor->handles_objects())
        throw std::runtime_error("No voxels are selected. Ctrl+Shift+Delete removes the whole object.");
    b.editor->selection.fill(b.editor->objects.target(), air);
    if (!b.editor->selection.is_whole_box()) b.editor->selection.select(std::nullopt);
}

void cut(Workbench& b) {
    copy(b);
    erase(b);
}

void paste(Workbench& b) {
    b.editor->selection.select(std::nullopt);
    b.choose(Tool::paste);
    if (b.copied.objects) b.editor->hold(*b.copied.objects);
}

void select_all(Workbench& b) {
    const Target target = b.editor->objects.target();
    if (!target.has_voxels()) target.check_editable();
    if (target.is_terrain() && !must(b.document->world().bounds()))
        throw std::runtime_error("This world has no end, so it cannot all be selected.");
    b.choose(Tool::select);
    if (const Volume* const volume = target.volume()) {
        b.editor->selection.select(target, *volume);
    } else {
        b.editor->selection.select(must(b.document->world().volume(Box::world())).bounds());
    }
}

void copy_as_model(Workbench& b) {
    const Target target = b.editor->objects.target();
    const Clipboard copied = b.editor->selection.copy(target);
    const bool has_world_ids = &target.materials() == &b.document->scene().materials;
    b.editor->selection.select(std::nullopt);
    b.editor->hold(
        HeldModel::standing(has_world_ids ? ModelSet::of(copied.clip.voxels) : *copied.model, "selection"));
    b.say("Click where it should stand.");
}

void split_off(Workbench& b) {
    const Target target = b.editor->objects.target();
    if (target.ref().node == InstanceId())
        throw std::runtime_error("That is for a part of an object. Ctrl+G copies terrain as a model.");
    Volume voxels = b.editor->selection.voxels(target);
    b.editor->selection.fill(target, air);
    b.editor->objects.add_twin(std::move(voxels));
}

void turn(Workbench& b) {
    Editor& editor = *b.editor;
    if (b.tools.tool == Tool::paste) {
        b.tools.paste.quarter_turns = (b.tools.paste.quarter_turns + 1) % 4;
    } else if (editor.handles_objects()) {
        editor.object_tool.turn(editor.objects);
    } else {
        editor.transform([](const Box& box) { return turn_about_middle(box, 1, 90); });
    }
}

void flip(Workbench& b, int axis) {
    if (b.tools.tool == Tool::paste) {
        b.tools.paste.mirror[axis] = !b.tools.paste.mirror[axis];
    } else {
        b.editor->transform([&](const Box& box) { return mirror_about_middle(box, axis); });
    }
}

void resize(Workbench& b, int step) {
    ToolOptions& o = b.tools;
    const Objects& objects = b.editor->objects;
    if (o.tool == Tool::object) {
        if (objects.active().node != InstanceId())
            throw std::runtime_error(
                "An object keeps to the grid. To scale its voxels, select them with Ctrl+A first.");
        const glm::dvec3 origin = objects.target().place().asset.origin;
        const double factor = step > 0 ? 1.25 : 0.8;
        objects_for_step(b).transform({glm::dmat3(factor), origin - origin * factor});
    } else if (o.tool == Tool::select && b.editor->selection.box() && !b.editor->selection.is_whole_box()) {
        b.editor->scale_selection(step > 0 ? 2 : 0.5);
    } else if (o.tool == Tool::draw && !o.sculpts()) {
        o.pen_size = std::clamp(o.pen_size + step, 1, largest_pen);
    } else {
        o.brush_size = std::clamp(o.brush_size + step * std::max(o.brush_size / 5, 1), 1, largest_brush);
    }
}

void nudge(Workbench& b, glm::ivec3 direction) {
    const Camera::Axes axes = b.navigator.camera().axes();
    const ObjectRef active = b.editor->objects.active();
    const bool moves_objects = b.editor->handles_objects() && !b.editor->objects.chosen().empty();
    const glm::dmat3 space =
        moves_objects
            ? must(locate(b.document->scene().models, active.instance, active.node, b.document->frame()))
                  .parent.axes
            : b.editor->objects.target().place().own.axes;
    const auto nearest_axis = [&](glm::dvec3 way) {
        way = glm::inverse(space) * way;
        const glm::dvec3 sizes = glm::abs(way);
        int axis = sizes.y > sizes.x ? 1 : 0;
        if (sizes.z > sizes[axis]) axis = 2;
        return unit(axis) * std::copysign(1.0, way[axis]);
    };
    const glm::dvec3 right = nearest_axis(axes.right);
    const glm::dvec3 up = nearest_axis(std::abs(axes.forward.y) > 0.95 ? axes.up : unit(1));
    const glm::dvec3 forward = glm::cross(up, right) * std::copysign(1.0, glm::determinant(space));
    b.editor->transform([&](const Box&) {
        return Placement{.origin = glm::dmat3(right, up, forward) * glm::dvec3(direction)};
    });
}

void duplicate(Workbench& b, Duplicate kind) {
    objects_for_step(b).duplicate(kind);
    b.choose(Tool::object);
    b.say("It stands on its original. Drag it away.");
}

void add_object(Workbench& b) {
    const Camera camera = b.navigator.camera();
    const Hit ahead = b.document->voxels().trace({camera.eye, camera.axes().forward});
    objects_for_step(b).add(ahead ? camera.eye + camera.axes().forward * double{ahead.distance}
                                  : camera.target);
    if (b.tools.tool != Tool::draw) b.choose(Tool::draw);
}

void switch_flag(Workbench& b, bool Instance::* flag) {
    const Objects& objects = objects_for_step(b);
    if (objects.chosen().empty())
        throw std::runtime_error("Choose an object first: Ctrl+click it, or click its name.");
    const bool value = !(find_object(*b.document, objects.active())->*flag);
    objects.change_all([&](Instance& object) { object.*flag = value; });
}

}  // namespace karst::app::sandbox::edit_commands
