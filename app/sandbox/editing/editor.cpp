#include "sandbox/editing/editor.h"

#include <fmt/core.h>

#include <glm/common.hpp>

namespace karst::app::sandbox {

void Editor::follow() {
    objects.follow();
    const Target target = objects.target();
    if (options_.material >= target.materials().size()) options_.material = 1;
    const std::pair now(target.ref(), target.place().volume);
    const auto before = std::exchange(followed_, now);
    if (before == now) return;
    drawing_.cancel();
    selection.cancel();
    // From frame to frame of one object, a selection and the mirrors stay where they are.
    if (before && before->first == now.first) return;
    selection.select(std::nullopt);
    center_mirrors();
}

void Editor::center_mirrors() {
    const Target target = objects.target();
    const Box box = target.volume() != nullptr ? target.volume()->bounds() : selection.box().value_or(Box());
    options_.mirror_at = glm::dvec3(box.min.vec()) + glm::dvec3(box.size()) / 2.0;
}

void Editor::switch_mirror(int axis) {
    const glm::dvec3 others = options_.mirror_at;
    options_.mirror[axis] = !options_.mirror[axis];
    if (objects.target().is_terrain() && !selection.box()) return;
    center_mirrors();
    options_.mirror_at = glm::mix(others, options_.mirror_at, glm::greaterThan(unit(axis), glm::dvec3(0)));
}

ObjectRef Editor::wanted_object(const Pointer& pointer) const {
    if (objects.target().has_voxels()) return objects.active();
    const Hit hit = first_surface(document_.voxels(), document_.scene().materials, pointer.ray());
    const ObjectRef under = object_of(document_.voxels(), hit);
    return under != ObjectRef() && (objects.chosen().empty() || objects.covers(under)) ? under
                                                                                       : objects.active();
}

Target Editor::target_to_edit() {
    const auto is_object = [](const Instance& node) { return !node.models.empty(); };
    if (document_.asset() && std::ranges::none_of(document_.asset()->nodes, is_object)) {
        document_.begin_step();
        objects.add({});
        follow();
    }
    return objects.target();
}

/// A colour of another palette is brought into the target's.
void Editor::pick(const Pointer& pointer) {
    const Hit hit = first_surface(document_.voxels(), document_.scene().materials, pointer.ray());
    if (!hit || hit.material == air) return;
    const Target source(document_, object_of(document_.voxels(), hit));
    const Target target = objects.target();
    if (&source.materials() == &target.materials()) {
        options_.material = hit.material;
        return;
    }
    Volume sample;
    sample.set({}, hit.material);
    document_.begin_step();
    const std::vector<MaterialId> ids = target.adopt(source.model_of(sample));
    if (hit.material < ids.size()) options_.material = ids[hit.material];
}

void Editor::press(const Pointer& pointer, bool chooses) {
    if (chooses) {
        const Hit hit = first_surface(document_.voxels(), document_.scene().materials, pointer.ray());
        objects.choose(object_of(document_.voxels(), hit), pointer.shift);
        return;
    }
    document_.check_unlocked();
    if (options_.tool == Tool::pick || (pointer.alt && !pointer.shift)) {
        pick(pointer);
        return;
    }
    if (options_.tool == Tool::object) {
        object_tool.press(objects, pointer);
        return;
    }
    if (const ObjectRef wanted = wanted_object(pointer); wanted != objects.active()) objects.choose(wanted);
    follow();
    if (options_.tool == Tool::select) {
        selection.press(objects.target(), pointer);
    } else if (options_.tool == Tool::draw) {
        drawing_.press(target_to_edit(), pointer);
    } else if (copied_.voxels) {
        selection.paste(target_to_edit(), *copied_.voxels, pointer);
    } else {
        throw std::runtime_error("There is nothing to paste. Select something, and copy it with Ctrl+C.");
    }
}

void Editor::drag(const Pointer& pointer) {
    drawing_.drag(objects.target(), pointer);
    selection.drag(objects.target(), pointer);
}

void Editor::tick(const Pointer& pointer, double seconds) {
    drawing_.tick(objects.target(), pointer, seconds);
    object_tool.drag(objects, pointer);
}

void Editor::release(const Pointer& pointer) {
    drawing_.release(objects.target(), pointer);
    selection.release(objects.target(), pointer);
    object_tool.drag(objects, pointer, true);
}

void Editor::cancel() {
    drawing_.cancel();
    selection.cancel();
    object_tool.cancel();
}

void Editor::escape() {
    if (active() || object_tool.holds()) {
        cancel();
    } else if (selection.box()) {
        selection.select(std::nullopt);
    } else {
        objects.choose({});
    }
}

void Editor::choose(const ToolChoice& choice) {
    cancel();
    // A model of a world that was only placed or moved is let go, and the other tools work on the terrain
    // again.
    if (options_.tool == Tool::object && choice.tool != Tool::object && !document_.asset() &&
        objects.active().node == InstanceId())
        objects.choose({});
    choice.apply_to(options_);
}

void Editor::hold(HeldModel model) {
    choose(Tool::object);
    object_tool.hold(std::move(model));
}

void Editor::transform(const std::function<Placement(const Box&)>& map_for) {
    if (handles_objects()) {
        ObjectTool::transform(objects, map_for);
    } else {
        selection.transform(objects.target(), map_for);
    }
}

void Editor::scale_selection(double factor) {
    selection.transform(objects.target(), [&](const Box& box) {
        const glm::dvec3 size(box.size());
        Placement map = scale_to(box, size * factor);
        map.origin += glm::trunc((size - glm::round(map.axes * size)) / 2.0) * glm::dvec3(1, 0, 1);
        return map;
    });
}

void Editor::outline_objects(Overlay& overlay) const {
    constexpr std::size_t most_lines = 12 * std::size_t{64};
    // An asset's only object needs no outline to tell it from others.
    if (objects.chosen().empty() ||
        (document_.asset() && document_.asset()->nodes.size() == 1 && options_.tool != Tool::object))
        return;
    const Snapshot& voxels = document_.voxels();
    for (std::uint32_t number = 1; number <= voxels.model_count() && overlay.lines.size() < most_lines;
         ++number) {
        const PlacedVolume& part = voxels.model(number);
        if (!objects.covers({part.instance, part.node})) continue;
        overlay.space = {part.axes, part.origin};
        overlay.add_box(part.volume->bounds(),
                        options_.tool == Tool::object ? Overlay::Pen::selection : Overlay::Pen::object);
    }
}

Overlay Editor::preview(const Viewport& view, const std::optional<Pointer>& pointer) {
    Overlay overlay;
    outline_objects(overlay);
    if (document_.locked()) return overlay;
    const Target target(document_, pointer && !active() ? wanted_object(*pointer) : objects.active());
    overlay.space = target.place().own;
    if (const std::optional<Aim> aim =
            pointer ? aim_at({document_, {}}, document_.voxels(), pointer->ray(), options_.plane)
                    : std::nullopt) {
        const VoxelPos at = options_.has_mode() && options_.mode == Mode::attach ? aim->front : aim->voxel;
        overlay.readout = fmt::format("x {}  y {}  z {}", at.x, at.y, at.z);
    }
    selection.preview_selection(objects.target(), overlay);
    if (options_.tool == Tool::object) object_tool.preview(objects, view, pointer, overlay);
    if (options_.tool == Tool::select) selection.preview(objects.target(), view, pointer, overlay);
    if (!target.has_voxels() || target.place().locked || target.place().hidden) return overlay;
    if (options_.tool == Tool::draw) drawing_.preview(target, pointer, overlay);
    if (options_.tool == Tool::paste && pointer && copied_.voxels)
        selection.preview_paste(target, *copied_.voxels, *pointer, overlay);
    return overlay;
}

}  // namespace karst::app::sandbox
