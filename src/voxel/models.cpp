#include "karst/voxel/models.h"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <ranges>

#include "core/fail.h"
#include "voxel/models_log.h"
#include "voxel/posing.h"

namespace karst {
namespace {

constexpr std::size_t max_placed = std::size_t{1} << 20;

tl::unexpected<Error> missing(ModelId id) {
    return fail(ErrorCode::not_found, "there is no model number {}", id.number);
}

tl::unexpected<Error> missing(InstanceId id) {
    return fail(ErrorCode::not_found, "there is no instance number {}", id.number);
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

glm::dvec4 rotation_from_degrees(double x, double y, double z) {
    const glm::dquat q(glm::radians(glm::dvec3(x, y, z)));
    return {q.x, q.y, q.z, q.w};
}

Pose about_pivot(Pose pose, glm::dvec3 pivot) {
    pose.position -= axes_of(pose) * pivot;
    return pose;
}

Models& Models::operator=(const Models& other) {
    if (this == &other) return *this;
    if (log_ == nullptr) {
        contents_ = other.contents_;
        return *this;
    }
    const Models old = *this;
    for (const Models* side : {&old, &other}) {
        for (const auto& [id, model] : side->models()) {
            if (find_model(*this, id) != find_model(other, id)) put(id, find_model(other, id));
        }
        for (const auto& [id, instance] : side->instances()) {
            if (find_instance(*this, id) != find_instance(other, id)) put(id, find_instance(other, id));
        }
    }
    reserve_numbers(other.contents_.last_number);
    return *this;
}

void Models::reserve_numbers(std::uint32_t last) {
    contents_.last_number = std::max(contents_.last_number, last);
    if (log_ != nullptr && log_->original() != nullptr) log_->original()->reserve_numbers(last);
}

std::uint32_t Models::next_number() {
    Models& issuer = log_ != nullptr && log_->original() != nullptr ? *log_->original() : *this;
    return contents_.last_number = ++issuer.contents_.last_number;
}

void Models::put(ModelId id, std::shared_ptr<const ModelSet> model) {
    reserve_numbers(id.number);
    if (log_ != nullptr) log_->models_before.try_emplace(id, find_model(*this, id));
    if (model) {
        contents_.models[id] = std::move(model);
    } else {
        contents_.models.erase(id);
    }
}

void Models::put(InstanceId id, std::optional<Instance> instance) {
    const std::optional<Instance> old = find_instance(*this, id);
    reserve_numbers(id.number);
    if (log_ != nullptr) log_->instances_before.try_emplace(id, old);
    if (old) {
        contents_.children.erase({old->parent, id});
        if (--contents_.uses.at(old->model) == 0) contents_.uses.erase(old->model);
    }
    if (!instance) {
        contents_.instances.erase(id);
        return;
    }
    if (instance->parent != InstanceId()) contents_.children.emplace(instance->parent, id);
    ++contents_.uses[instance->model];
    contents_.instances[id] = std::move(*instance);
}

void Models::dispose_if_unused(ModelId id) {
    const std::shared_ptr<const ModelSet> model = find_model(*this, id);
    if (model && model->disposable && !contents_.uses.contains(id)) put(id, nullptr);
}

std::vector<InstanceId> Models::children_of(InstanceId id) const {
    std::vector<InstanceId> found;
    const auto& all = contents_.children;
    for (auto next = all.lower_bound({id, {}}); next != all.end() && next->first == id; ++next)
        found.push_back(next->second);
    return found;
}

ModelId Models::add(Volume volume) {
    return *add(ModelSet::of(std::move(volume)));
}

Result<ModelId> Models::add(ModelSet set) {
    if (const auto checked = set.instances(); !checked) return pass_on(checked);
    const ModelId id{next_number()};
    put(id, std::make_shared<ModelSet>(std::move(set)));
    return id;
}

Result<> Models::replace(ModelId id, Volume volume, std::size_t index) {
    const std::shared_ptr<const ModelSet> model = find_model(*this, id);
    if (!model) return missing(id);
    if (index >= model->models.size())
        return fail(ErrorCode::not_found, "model {} has no volume {}", id.number, index);
    const auto changed = std::make_shared<ModelSet>(*model);
    changed->models[index] = std::move(volume);
    put(id, changed);
    return {};
}

Result<> Models::remove(ModelId id) {
    if (!models().contains(id)) return missing(id);
    if (contents_.uses.contains(id)) return fail("model {} still has instances", id.number);
    put(id, nullptr);
    return {};
}

Result<> Models::check(InstanceId id, const Instance& instance, std::set<InstanceId>* rooted) const {
    if (instance.model != ModelId() && !models().contains(instance.model)) return missing(instance.model);
    std::vector<InstanceId> ancestors;
    for (InstanceId above = instance.parent; above != InstanceId(); above = instances().at(above).parent) {
        if (!instances().contains(above)) return missing(above);
        // The count ends the walk in a cycle among the ancestors, which a damaged file may have.
        if (above == id || ancestors.size() > instances().size())
            return fail("instance {} cannot be inside itself", id.number);
        if (instances().at(above).transient && !instance.transient)
            return fail("instance {} is transient, so its children must be too", above.number);
        if (rooted != nullptr && rooted->contains(above)) break;
        ancestors.push_back(above);
    }
    if (rooted != nullptr) rooted->insert(ancestors.begin(), ancestors.end());
    return check_pose(instance.pose);
}

Result<InstanceId> Models::place(Instance instance) {
    if (const Result<> checked = check({}, instance); !checked) return pass_on(checked);
    const InstanceId id{next_number()};
    put(id, std::move(instance));
    return id;
}

Result<> Models::set(InstanceId id, Instance instance) {
    const std::optional<Instance> old = find_instance(*this, id);
    if (!old) return missing(id);
    if (old->transient != instance.transient)
        return fail("whether instance {} is transient was fixed when it was placed", id.number);
    if (Result<> checked = check(id, instance); !checked) return checked;
    put(id, std::move(instance));
    dispose_if_unused(old->model);
    return {};
}

Result<> Models::move(InstanceId id, const Pose& pose) {
    const auto found = contents_.instances.find(id);
    if (found == instances().end()) return missing(id);
    if (Result<> checked = check_pose(pose); !checked) return checked;
    if (log_ != nullptr && log_->original() != nullptr) {
        log_->instances_before.try_emplace(id, found->second);
    } else if (log_ != nullptr) {
        log_->moved.insert(id);
    }
    found->second.pose = pose;
    return {};
}

Result<> Models::remove(InstanceId id) {
    if (!instances().contains(id)) return missing(id);
    std::vector doomed{id};
    for (std::size_t i = 0; i < doomed.size(); ++i) {
        const InstanceId next = doomed[i];
        std::ranges::copy(children_of(next), std::back_inserter(doomed));
        const ModelId model = instances().at(next).model;
        put(next, std::nullopt);
        dispose_if_unused(model);
    }
    return {};
}

Result<std::vector<PlacedVolume>> Models::at_frame(int frame) const {
    std::vector<PlacedVolume> placed;
    placed.reserve(instances().size());
    Ancestry ancestry(instances());
    std::map<std::pair<ModelId, int>, std::vector<ModelInstance>> unfolded;
    for (const auto& [id, instance] : instances()) {
        const Placement outer = ancestry.in_world(instance);
        if (outer.hidden || instance.model == ModelId()) continue;
        const std::shared_ptr<const ModelSet>& set = models().at(instance.model);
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
