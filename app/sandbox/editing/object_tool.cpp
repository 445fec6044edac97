// A drag commits the difference from its last state, so that others' changes to the same objects stay.
#include "sandbox/editing/object_tool.h"

#include <glm/common.hpp>

namespace karst::app::sandbox {
namespace {

/// A `.vox` holds only quarter turns, while a world's instances may stand at any angle.
constexpr double free_turn_deg = 15;

InstanceId topmost(const Models& models, InstanceId id) {
    while (models.instances().at(id).parent != InstanceId()) id = models.instances().at(id).parent;
    return id;
}

/// Nothing if no object is chosen, or one is locked.
std::optional<GizmoSpace> space_of(const Objects& objects) {
    if (objects.chosen().empty() || objects.locked()) return std::nullopt;
    const Document& document = objects.target().document();
    const ObjectRef active = objects.active();
    const ObjectPlace place =
        must(locate(document.scene().models, active.instance, active.node, document.frame()));
    Box bounds = objects.bounds_in(place.parent);
    if (bounds.empty()) bounds = Box::cube(voxel_around(place.parent.inverse()(place.own.origin)), 1);
    return GizmoSpace{place.parent, bounds, false, active.node == InstanceId() ? free_turn_deg : 90};
}

void apply(Objects& objects, const GizmoSpace& space, const Placement& map) {
    if (map != Placement()) objects.transform(space.to_world * map * space.to_world.inverse());
}

}  // namespace

HeldModel HeldModel::standing(ModelSet model, std::string name) {
    const Box box = must(model.flatten(model.frames().first)).bounds();
    if (box.empty()) throw std::runtime_error("The model has no voxels.");
    const glm::dvec3 foot(box.min.x + box.size().x / 2, box.min.y, box.min.z + box.size().z / 2);
    for (Instance& node : model.nodes) {
        if (node.parent != InstanceId()) continue;
        if (node.poses.empty() || node.pose != Pose()) {
            node.pose.position -= foot;
        } else {
            for (auto& key : node.poses) key.value.position -= foot;
        }
    }
    return {std::make_shared<ModelSet>(std::move(model)), {.name = std::move(name)}};
}

std::optional<HeldModel> HeldModel::copy_of(const Objects& objects) {
    if (objects.chosen().empty()) return std::nullopt;
    const Document& document = objects.target().document();
    if (objects.active().node != InstanceId())
        return standing(objects.extract(), label_of(document, objects.active()));
    Instance instance = *find_object(document, objects.active());
    if (instance.model == ModelId() || objects.chosen().size() > 1)
        throw std::runtime_error("Several models cannot be copied together, but Ctrl+D duplicates them.");
    instance.parent = {};
    // With the model itself, which an undo may take out of the world, and with colours for any other world.
    const auto model = std::make_shared<ModelSet>(*document.scene().models.models().at(instance.model));
    if (model->materials.size() == 1) {
        model->materials = document.scene().materials;
        model->textures = document.scene().textures;
    }
    return HeldModel{model, instance};
}

void ObjectTool::cancel() {
    held_.reset();
    drag_.reset();
}

/// In a world it stands on the terrain, and in an asset on anything.
std::optional<Pose> ObjectTool::held_pose(const Objects& objects, const Pointer& pointer) const {
    Document& document = objects.target().document();
    const Snapshot ground = document.asset() ? document.voxels() : must(document.voxels().with_models({}));
    const std::optional<Aim> aim = aim_at({document, {}}, ground, pointer.ray(), options_.plane);
    if (!aim || !held_) return std::nullopt;
    return Pose{glm::round(aim->point), held_->instance.pose.rotation, held_->instance.pose.scale};
}

void ObjectTool::press(Objects& objects, const Pointer& pointer) {
    Document& document = objects.target().document();
    document.begin_step();
    if (held_) {
        const std::optional<Pose> pose = held_pose(objects, pointer);
        if (!pose) return;
        Instance instance = held_->instance;
        instance.pose = *pose;
        objects.place(*held_->model, std::move(instance));
        held_.reset();
        return;
    }
    if (const std::optional<GizmoSpace> space = space_of(objects); space && !pointer.shift) {
        if (const std::optional<GizmoDrag> handle = GizmoDrag::begin(*space, pointer))
            drag_ = {*space, handle};
    }
    if (drag_) return;
    const Hit hit = first_surface(document.voxels(), document.scene().materials, pointer.ray());
    ObjectRef ref = object_of(document.voxels(), hit);
    // A model of a world is taken whole, until one of its own objects has been chosen.
    const bool is_inside = document.asset() || (objects.active().instance == ref.instance &&
                                                objects.active().node != InstanceId());
    if (ref != ObjectRef() && !is_inside && !objects.covers(ref))
        ref = {topmost(document.scene().models, ref.instance)};
    if (pointer.shift || !objects.covers(ref)) objects.choose(ref, pointer.shift);
    if (const std::optional<GizmoSpace> space = space_of(objects); space && hit && !pointer.shift)
        drag_ = {*space, {}, pointer.ray().at(hit.distance)};
}

void ObjectTool::drag(Objects& objects, const Pointer& pointer, bool ends) {
    if (!drag_) return;
    Placement map = drag_->done;
    const int axis = options_.plane.axis;
    if (drag_->handle) {
        map = drag_->handle->map_at(pointer, ends);
    } else if (const std::optional<glm::dvec3> point = meet_plane(pointer.ray(), axis, drag_->point[axis])) {
        map.origin = glm::round(drag_->space.to_world.inverse().axes * (*point - drag_->point));
    }
    if (map != drag_->done) apply(objects, drag_->space, map * std::exchange(drag_->done, map).inverse());
    if (ends) drag_.reset();
}

void ObjectTool::transform(Objects& objects, const std::function<Placement(const Box&)>& map_for) {
    const std::optional<GizmoSpace> space = space_of(objects);
    objects.target().document().begin_step();
    if (!space) objects.transform({});  // It throws the reason.
    if (space) apply(objects, *space, map_for(space->bounds));
}

void ObjectTool::turn(Objects& objects) {
    Document& document = objects.target().document();
    const bool is_free = held_ ? !document.asset() : objects.active().node == InstanceId();
    const auto turned = [&](const Pose& pose) {
        const Placement turn =
            placement_of({.rotation = rotation_from_degrees(0, is_free ? free_turn_deg : 90, 0)});
        return pose_of({turn.axes * placement_of(pose).axes, pose.position});
    };
    if (held_) {
        held_->instance.pose = turned(held_->instance.pose);
    } else if (is_free && objects.chosen().size() == 1 && !objects.locked()) {
        document.begin_step();
        objects.change(objects.active(), [&](Instance& instance) { instance.pose = turned(instance.pose); });
    } else {
        transform(objects,
                  [&](const Box& box) { return turn_about_middle(box, 1, is_free ? free_turn_deg : 90); });
    }
}

void ObjectTool::preview(const Objects& objects, const Viewport& view, const std::optional<Pointer>& pointer,
                         Overlay& overlay) const {
    if (held_) {
        if (const std::optional<Pose> pose = pointer ? held_pose(objects, *pointer) : std::nullopt)
            overlay.phantoms.push_back({held_->model, placement_of(*pose)});
    } else if (drag_ && drag_->handle && pointer) {
        overlay.readout = drag_->handle->readout_at(*pointer);
    } else if (const std::optional<GizmoSpace> space = space_of(objects); space && !drag_) {
        overlay.handles = handles_of(*space, view, pointer ? std::optional(pointer->point) : std::nullopt);
    }
}

}  // namespace karst::app::sandbox
