#include "karst/voxel/models.h"

#include <algorithm>
#include <limits>

#include "core/fail.h"
#include "voxel/graph/models_log.h"
#include "voxel/graph/pose_instances.h"
#include "voxel/graph/posing.h"

namespace karst {
namespace {

tl::unexpected<Error> missing(ModelId id) {
    return fail(ErrorCode::not_found, "there is no model number {}", id.number);
}

tl::unexpected<Error> missing(InstanceId id) {
    return fail(ErrorCode::not_found, "there is no instance number {}", id.number);
}

}  // namespace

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
    if (const auto checked = set.check(); !checked) return pass_on(checked);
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

Result<> Models::set(ModelId id, ModelSet model) {
    const std::shared_ptr<const ModelSet> old = find_model(*this, id);
    if (!old) return missing(id);
    if (Result<> checked = model.check(); !checked) return checked;
    if (model.models.size() < old->models.size()) {
        for (const auto& [number, instance] : instances()) {
            if (instance.model != id) continue;
            if (Result<> checked = check_keys(instance, model.models.size()); !checked) return checked;
        }
    }
    put(id, std::make_shared<ModelSet>(std::move(model)));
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
    const std::size_t volumes = instance.model == ModelId() ? 0 : models().at(instance.model)->models.size();
    return check_pose(instance.pose).and_then([&] { return check_keys(instance, volumes); });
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
        log_->note_moved(id, found->second);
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

Result<std::vector<InstanceId>> Models::unpack(InstanceId id) {
    std::optional<Instance> group = find_instance(*this, id);
    if (!group) return missing(id);
    if (group->model == ModelId() || !group->models.empty())
        return fail("instance {} does not show the nodes of a model", id.number);
    const ModelId model = std::exchange(group->model, {});
    const std::shared_ptr<const ModelSet> set = models().at(model);
    for (const Instance& node : set->nodes) {
        if (const Result<> checked = check_pose(node.pose); !checked) return pass_on(checked);
    }
    const FrameRange range = group->playback.range.value_or(set->frames());
    std::vector<InstanceId> ids;
    for (Instance node : set->nodes) {
        node.hidden = is_hidden(*set, node);
        node.locked = is_locked(*set, node);
        node.parent = node.parent == InstanceId() ? id : ids[node.parent.number - 1];
        node.frame = group->frame;
        node.playing = group->playing;
        node.transient = group->transient;
        if (!node.models.empty()) {
            node.model = model;
            node.materials = group->materials;
        }
        if (node.models.size() > 1 || node.poses.size() > 1) node.playback.range = range;
        put(ids.emplace_back(next_number()), std::move(node));
    }
    group->materials = nullptr;
    put(id, std::move(group));
    dispose_if_unused(model);
    return ids;
}

int Models::frame_count() const {
    std::map<ModelId, int> counts{{ModelId(), 1}};
    for (const auto& [id, model] : models()) counts[id] = model->frame_count();
    std::int64_t longest = 1;
    for (const auto& [id, instance] : instances()) {
        if (!instance.playing) continue;
        std::int64_t last =
            instance.models.empty() ? counts.at(instance.model) - 1 : instance.models.back().frame;
        if (!instance.poses.empty()) last = std::max<std::int64_t>(last, instance.poses.back().frame);
        if (const auto& range = instance.playback.range) last = std::int64_t{range->last} - range->first;
        longest = std::max(longest, last + 1);
    }
    return static_cast<int>(std::min<std::int64_t>(longest, std::numeric_limits<int>::max()));
}

Result<std::vector<PlacedVolume>> Models::at_frame(int frame) const {
    std::vector<const InstanceEntry*> all;
    all.reserve(instances().size());
    for (const InstanceEntry& entry : instances()) all.push_back(&entry);
    return pose_instances(*this, all, frame);
}

}  // namespace karst
