#include "karst/voxel/models.h"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <ranges>

#include "core/fail.h"
#include "voxel/posing.h"

namespace karst {
namespace {

constexpr std::size_t max_placed = std::size_t{1} << 20;

Result<> check_pose(const Pose& pose) {
    const auto within = [](double value, double low, double high) {
        return std::abs(value) >= low && std::abs(value) <= high;
    };
    for (int a = 0; a < 3; ++a) {
        if (!within(pose.position[a], 0, world_limit))
            return fail("a position is {}, but the world ends at +-{}", pose.position[a], world_limit);
        if (!within(pose.scale[a], 1e-3, 1e3))
            return fail("a scale is {}, but its size must be from 0.001 to 1000", pose.scale[a]);
    }
    if (!within(glm::length(pose.rotation), 1e-100, 1e100)) return fail("a rotation is zero or not finite");
    return {};
}

struct Placement {
    glm::dmat3 axes{1};
    glm::dvec3 origin{0};
    bool hidden = false;

    Placement operator*(const Placement& inner) const {
        return {axes * inner.axes, axes * inner.origin + origin, hidden || inner.hidden};
    }
};

Placement placement_of(const Instance& instance) {
    return {axes_of(instance.pose), instance.pose.position, instance.hidden};
}

/// Places instances in the world, each ancestor once.
class Ancestry {
public:
    explicit Ancestry(const std::map<InstanceId, Instance>& instances) : instances_(instances) {}

    Placement in_world(const Instance& instance) {
        std::vector<InstanceId> unknown;
        InstanceId id = instance.parent;
        for (; !known_.contains(id); id = instances_.at(id).parent) unknown.push_back(id);
        Placement above = known_.at(id);
        for (const InstanceId next : std::views::reverse(unknown))
            known_[next] = above = above * placement_of(instances_.at(next));
        return above * placement_of(instance);
    }

private:
    const std::map<InstanceId, Instance>& instances_;
    std::map<InstanceId, Placement> known_{{}};
};

}  // namespace

glm::dvec4 rotation_from_degrees(double x, double y, double z) {
    const glm::dquat q(glm::radians(glm::dvec3(x, y, z)));
    return {q.x, q.y, q.z, q.w};
}

Pose about_pivot(Pose pose, glm::dvec3 pivot) {
    pose.position -= axes_of(pose) * pivot;
    return pose;
}

void Models::touch() {
    version_ = std::make_shared<char>();
}

ModelId Models::add(Volume volume) {
    return *add(ModelSet::of(std::move(volume)));
}

Result<ModelId> Models::add(ModelSet set) {
    if (const auto checked = set.instances(); !checked) return pass_on(checked);
    touch();
    return models_.emplace(ModelId{++last_number_}, std::make_shared<ModelSet>(std::move(set))).first->first;
}

Result<> Models::replace(ModelId id, Volume volume, std::size_t index) {
    const auto found = models_.find(id);
    if (found == models_.end()) return fail(ErrorCode::not_found, "there is no model number {}", id.number);
    if (index >= found->second->models.size())
        return fail(ErrorCode::not_found, "model {} has no volume {}", id.number, index);
    const auto changed = std::make_shared<ModelSet>(*found->second);
    changed->models[index] = std::move(volume);
    touch();
    found->second = changed;
    return {};
}

Result<> Models::remove(ModelId id) {
    if (!models_.contains(id)) return fail(ErrorCode::not_found, "there is no model number {}", id.number);
    if (std::ranges::any_of(instances_, [&](const auto& entry) { return entry.second.model == id; }))
        return fail("model {} still has instances", id.number);
    touch();
    models_.erase(id);
    return {};
}

Result<> Models::check(InstanceId id, const Instance& instance) const {
    if (instance.model != ModelId() && !models_.contains(instance.model))
        return fail(ErrorCode::not_found, "there is no model number {}", instance.model.number);
    for (InstanceId above = instance.parent; above != InstanceId(); above = instances_.at(above).parent) {
        if (!instances_.contains(above))
            return fail(ErrorCode::not_found, "there is no instance number {}", above.number);
        if (above == id) return fail("instance {} cannot be inside itself", id.number);
    }
    return check_pose(instance.pose);
}

Result<InstanceId> Models::place(Instance instance) {
    if (const Result<> checked = check({}, instance); !checked) return pass_on(checked);
    touch();
    return instances_.emplace(InstanceId{++last_number_}, std::move(instance)).first->first;
}

Result<> Models::set(InstanceId id, Instance instance) {
    if (!instances_.contains(id))
        return fail(ErrorCode::not_found, "there is no instance number {}", id.number);
    if (Result<> checked = check(id, instance); !checked) return checked;
    touch();
    instances_[id] = std::move(instance);
    return {};
}

Result<> Models::move(InstanceId id, const Pose& pose) {
    const auto found = instances_.find(id);
    if (found == instances_.end())
        return fail(ErrorCode::not_found, "there is no instance number {}", id.number);
    if (Result<> checked = check_pose(pose); !checked) return checked;
    touch();
    found->second.pose = pose;
    return {};
}

Result<> Models::remove(InstanceId id) {
    if (!instances_.contains(id))
        return fail(ErrorCode::not_found, "there is no instance number {}", id.number);
    std::multimap<InstanceId, InstanceId> children;
    for (const auto& [child, instance] : instances_) {
        if (instance.parent != InstanceId()) children.emplace(instance.parent, child);
    }
    std::vector doomed{id};
    for (std::size_t i = 0; i < doomed.size(); ++i) {
        for (auto [child, end] = children.equal_range(doomed[i]); child != end; ++child)
            doomed.push_back(child->second);
    }
    touch();
    for (const InstanceId each : doomed) instances_.erase(each);
    return {};
}

Result<std::vector<PlacedVolume>> Models::at_frame(int frame) const {
    std::vector<PlacedVolume> placed;
    placed.reserve(instances_.size());
    Ancestry ancestry(instances_);
    std::map<std::pair<ModelId, int>, std::vector<ModelInstance>> unfolded;
    for (const auto& [id, instance] : instances_) {
        const Placement outer = ancestry.in_world(instance);
        if (outer.hidden || instance.model == ModelId()) continue;
        const std::shared_ptr<const ModelSet>& set = models_.at(instance.model);
        const int shown = shown_frame(*set, instance, frame);
        const auto [parts, is_new] = unfolded.try_emplace({instance.model, shown});
        if (is_new) {
            auto made = set->instances(shown);
            if (!made) return pass_on(made);
            parts->second = std::move(*made);
        }
        if (placed.size() + parts->second.size() > max_placed)
            return fail(ErrorCode::too_large, "the models unfold to more than {} volumes", max_placed);
        const std::shared_ptr<const MaterialTable> materials = materials_of(set, instance);
        for (const ModelInstance& part : parts->second) {
            const Placement whole =
                outer * Placement{axes_of(part.world_from_model), part.world_from_model.shift};
            placed.push_back({id,
                              {set, &set->models[part.model]},
                              materials,
                              whole.axes,
                              whole.origin,
                              textures_of(set, instance)});
        }
    }
    return placed;
}

}  // namespace karst
