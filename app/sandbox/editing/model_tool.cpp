#include "sandbox/editing/model_tool.h"

#include <glm/gtc/quaternion.hpp>

#include "command.h"
#include "sandbox/files/opening.h"

namespace karst::app::sandbox {
namespace {

glm::dquat rotation_of(const Pose& pose) {
    return glm::normalize(glm::dquat(pose.rotation.w, pose.rotation.x, pose.rotation.y, pose.rotation.z));
}

glm::dmat3 axes_of(const Pose& pose) {
    const glm::dmat3 turn = glm::mat3_cast(rotation_of(pose));
    return {turn[0] * pose.scale.x, turn[1] * pose.scale.y, turn[2] * pose.scale.z};
}

/// A model moves with all that hangs from it.
InstanceId topmost(const Models& models, InstanceId id) {
    for (auto found = models.instances().find(id);
         found != models.instances().end() && found->second.parent != InstanceId();
         found = models.instances().find(id))
        id = found->second.parent;
    return id;
}

std::optional<glm::dvec3> ground_under(const Document& document, const Ray& ray) {
    const std::optional<Aim> aim =
        Tools().aim_past_models(document.voxels(), document.scene().materials, ray);
    return aim ? std::optional(glm::round(aim->point)) : std::nullopt;
}

}  // namespace

void ModelTool::hold(ModelSet model, std::string name) {
    ModelSet standing = standing_model(std::move(model));
    const Box bounds = must(standing.flatten()).bounds();
    held_ = {std::move(standing), {.name = std::move(name)}, bounds};
}

bool ModelTool::copy(const Document& document) {
    const Instance* const instance = chosen(document);
    copied_.reset();
    if (instance == nullptr) return false;
    if (instance->model == ModelId()) throw std::runtime_error("A group of models cannot be copied.");
    // With the model itself, which an undo may take out of the world.
    const ModelSet& model = *document.scene().models.models().at(instance->model);
    const Volume shown =
        instance->models.empty() ? must(model.flatten()) : model.models.at(instance->models[0].value);
    copied_ = {model, *instance, shown.bounds()};
    return true;
}

bool ModelTool::hold_copy() {
    held_ = copied_;
    return held_.has_value();
}

void ModelTool::let_go() {
    held_.reset();
    chosen_ = {};
    grip_.reset();
}

const Instance* ModelTool::chosen(const Document& document) const {
    const auto& instances = document.scene().models.instances();
    const auto found = instances.find(chosen_);
    return found != instances.end() ? &found->second : nullptr;
}

void ModelTool::press(Document& document, const Ray& ray) {
    document.begin_step();
    if (held_) {
        const std::optional<glm::dvec3> ground = ground_under(document, ray);
        if (!ground) return;
        document.change_models([&](Models& models) {
            Instance instance = held_->instance;
            if (!models.models().contains(instance.model)) instance.model = must(models.add(held_->model));
            instance.pose.position = *ground;
            chosen_ = must(models.place(std::move(instance)));
        });
        held_.reset();
        return;
    }
    const Hit hit = document.voxels().trace(ray);
    chosen_ = hit && hit.model != 0
                  ? topmost(document.scene().models, document.voxels().model(hit.model).instance)
                  : InstanceId();
    if (const Instance* const instance = chosen(document))
        grip_ = {ray.origin + glm::dvec3(ray.direction) * double{hit.distance}, instance->pose};
}

void ModelTool::drag(Document& document, const Ray& ray) {
    const Instance* const instance = chosen(document);
    if (!grip_ || instance == nullptr) return;
    const std::optional<glm::dvec3> point = meet_plane(ray, 1, grip_->point.y);
    if (!point) return;
    Pose pose = instance->pose;
    pose.position = grip_->pose.position + glm::round(*point - grip_->point);
    if (pose.position != instance->pose.position) set_pose(document, pose);
}

void ModelTool::set_pose(Document& document, const Pose& pose) const {
    if (chosen(document) != nullptr)
        document.change_models([&](Models& models) { must(models.move(chosen_, pose)); });
}

void ModelTool::turn_and_scale(Document& document, double degrees, double factor) const {
    const Instance* const instance = chosen(document);
    if (instance == nullptr) return;
    const glm::dquat turned =
        glm::angleAxis(glm::radians(degrees), glm::dvec3(0, 1, 0)) * rotation_of(instance->pose);
    document.begin_step();
    set_pose(
        document,
        {instance->pose.position, {turned.x, turned.y, turned.z, turned.w}, instance->pose.scale * factor});
}

void ModelTool::remove(Document& document) {
    if (chosen(document) == nullptr) return;
    document.begin_step();
    document.change_models([&](Models& models) { must(models.remove(chosen_)); });
    chosen_ = {};
}

void ModelTool::preview(const Document& document, const std::optional<Ray>& ray, Outline& outline) const {
    constexpr std::size_t most_lines = 12 * std::size_t{64};
    if (held_) {
        if (const auto ground = ray ? ground_under(document, *ray) : std::nullopt)
            outline.add_box(held_->bounds, Outline::Pen::tool, axes_of(held_->instance.pose), *ground);
        return;
    }
    const Snapshot& voxels = document.voxels();
    for (std::uint32_t number = 1;
         chosen_ != InstanceId() && number <= voxels.model_count() && outline.lines.size() < most_lines;
         ++number) {
        const PlacedVolume& part = voxels.model(number);
        if (topmost(document.scene().models, part.instance) == chosen_)
            outline.add_box(part.volume->bounds(), Outline::Pen::selection, part.axes, part.origin);
    }
}

}  // namespace karst::app::sandbox
