#include "net/server/scene_feed.h"

#include "voxel/graph/posing.h"
#include "world/change/model_difference.h"

namespace karst::net {
namespace {

/// An instance is sent as far as the level on which its radius is so many cells.
constexpr double least_radius_in_cells = 4;

template <class Set, class Map>
void add_keys(Set& set, const Map& map) {
    for (const auto& [key, value] : map) set.insert(key);
}

/// The difference from the model that the client has, or else only a side after. A merge keeps materials
/// that voxels still use, so a table that shrinks goes whole.
ModelChange model_update(const SharedModel& sent, const SharedModel& model) {
    if (!sent || model->materials.size() < sent->materials.size() ||
        (sent->materials.size() == 1 && model->materials.size() > 1))
        return {nullptr, model};
    return trimmed({sent, model}, Grain::cells);
}

}  // namespace

void SceneSubscription::Outdated::add(const Change& change) {
    add_keys(instances, change.instances);
    add_keys(instances, change.bodies);
    add_keys(models, change.models);
    add_keys(joints, change.joints);
    add_keys(materials, change.materials);
    add_keys(textures, change.textures);
    for (const auto& [key, bytes] : change.data) {
        if (!is_private_key(key)) data.insert(key);
    }
    lighting = lighting || change.lighting;
}

void SceneSubscription::Outdated::add(const Outdated& more) {
    const auto join = [](auto& set, const auto& others) { set.insert(others.begin(), others.end()); };
    join(instances, more.instances);
    join(models, more.models);
    join(joints, more.joints);
    join(materials, more.materials);
    join(textures, more.textures);
    join(data, more.data);
    lighting = lighting || more.lighting;
}

SceneFeed::SceneFeed(Store& store) : store_(store) {
    for (const auto& [id, instance] : models().instances()) place(id);
    gathering_ = {};
}

const Instance* SceneFeed::shared(InstanceId id) const {
    const auto found = models().instances().find(id);
    return found == models().instances().end() || found->second.transient ? nullptr : &found->second;
}

InstanceId SceneFeed::root_of(InstanceId id) const {
    std::vector<InstanceId> below;
    for (const Instance* next = shared(id); next != nullptr && next->parent != InstanceId();
         next = shared(id)) {
        const auto known = roots_.find(id);
        if (known == roots_.end()) below.push_back(id);
        id = known == roots_.end() ? next->parent : known->second;
    }
    for (const InstanceId child : below) roots_[child] = id;
    return id;
}

double SceneFeed::radius_of(ModelId id) {
    const auto [entry, is_new] = radii_.try_emplace(id, 0);
    if (!is_new) return entry->second;
    for (const PosedNode& node : pose_nodes(*models().models().at(id), 0)) {
        if (node.volume == nullptr) continue;
        const Box box = node.volume->bounds();
        for (const VoxelPos corner : {box.min, box.max}) {
            const glm::dvec3 point = node.in_asset.axes * glm::dvec3(corner.vec()) + node.in_asset.origin;
            entry->second = std::max(entry->second, glm::length(point));
        }
    }
    return entry->second;
}

void SceneFeed::place(InstanceId id) {
    const Instance* const instance = shared(id);
    std::optional<ChunkKey> cell;
    if (instance != nullptr && instance->parent == InstanceId()) {
        int level = max_level;  // A group may be of any size.
        if (instance->model != ModelId() && instance->poses.empty()) {
            const glm::dvec3 scale = glm::abs(instance->pose.scale);
            const double radius = radius_of(instance->model) * std::max({scale.x, scale.y, scale.z});
            for (level = 0; level < max_level && radius > std::ldexp(least_radius_in_cells, level);) ++level;
        }
        const glm::dvec3 inside =
            glm::clamp(glm::floor(instance->pose.position), -1.0 * world_limit, world_limit - 1.0);
        cell = ChunkKey::holding(VoxelPos::from(inside), level);
    }
    const auto old = cell_of_.find(id);
    if (old != cell_of_.end()) {
        if (old->second == cell) return;
        const auto members = cells_.find(old->second);
        members->second.erase(id);
        if (members->second.empty()) {
            occupied_.erase(members->first);
            cells_.erase(members);
        }
        cell_of_.erase(old);
    }
    if (!cell) return;
    cell_of_[id] = *cell;
    cells_[*cell].insert(id);
    occupied_.insert(*cell);
    gathering_.relocated.insert(id);
}

void SceneFeed::note(const Change& change) {
    SceneSubscription::Outdated& changed = gathering_.changed;
    changed.add(change);
    for (const auto& [id, model] : change.models) radii_.erase(id);
    if (!change.instances.empty()) roots_.clear();
    std::set<InstanceId> reparented;
    for (const auto& [id, sides] : change.instances) {
        place(id);
        gathering_.moved.erase(id);
        if (sides.before && sides.after && sides.before->parent != sides.after->parent &&
            !reparented.contains(id))
            add_tree(id, reparented);
    }
    changed.instances.merge(reparented);
    for (const auto& [id, state] : change.moved) {
        if (shared(id) == nullptr) continue;
        place(id);
        gathering_.moved[id] = state;
    }
}

void SceneFeed::add_tree(InstanceId root, std::set<InstanceId>& ids) const {
    std::vector waiting{root};
    while (!waiting.empty()) {
        const InstanceId id = waiting.back();
        waiting.pop_back();
        ids.insert(id);
        std::ranges::copy(store_.contents().log.children_of(id), std::back_inserter(waiting));
    }
}

bool SceneFeed::is_seen(InstanceId id, const Interest& interest, const SceneSubscription& client) const {
    if (shared(id) == nullptr) return false;
    const InstanceId root = root_of(id);
    const auto cell = cell_of_.find(root);
    return cell != cell_of_.end() &&
           interest.sees(cell->second, client.instances.contains(root.number) ? 1 : 0);
}

void SceneFeed::subscribe(SceneSubscription& client) const {
    SceneSubscription::Outdated& outdated = client.outdated;
    for (const auto& [id, model] : models().models()) {
        if (!model->disposable) outdated.models.insert(id);
    }
    add_keys(outdated.textures, store_.scene().textures);
    for (const save::Key& key : store_.terrain()->records().keys(save::Key::named_data)) {
        if (!is_private_key(key.name)) outdated.data.insert(key.name);
    }
    outdated.lighting = true;
}

void SceneFeed::follow(const Interest& interest, SceneSubscription& client) const {
    for (const auto& [number, model] : client.instances) {
        if (!is_seen({number}, interest, client)) client.outdated.instances.insert({number});
    }
    std::set<ChunkKey> cells;
    if (interest.all_instances) add_keys(cells, cells_);
    for (const Area& area : interest.areas) {
        for (int level = area.level; level <= max_level; ++level) {
            for (const ChunkKey cell : occupied_.in(at_level(area, level), level)) cells.insert(cell);
        }
    }
    for (const ChunkKey cell : cells) {
        for (const InstanceId root : cells_.at(cell)) {
            if (!client.instances.contains(root.number)) add_tree(root, client.outdated.instances);
        }
    }
}

void SceneFeed::begin_round() {
    // What has stopped gets its exact pose.
    for (const auto& [id, state] : round_.moved) {
        if (!gathering_.moved.contains(id)) gathering_.changed.instances.insert(id);
    }
    // So does what has begun to move or changes its scale, which a move leaves out.
    for (const auto& [id, state] : gathering_.moved) {
        const auto last = round_.moved.find(id);
        if (last == round_.moved.end() || last->second.pose.scale != state.pose.scale)
            gathering_.changed.instances.insert(id);
    }
    round_ = std::exchange(gathering_, {});
}

void SceneFeed::mark(const Interest& interest, SceneSubscription& client) const {
    client.outdated.add(round_.changed);
    for (const InstanceId root : round_.relocated) {
        if (is_seen(root, interest, client) != client.instances.contains(root.number))
            add_tree(root, client.outdated.instances);
    }
}

void SceneFeed::skip(const Interest& interest, SceneSubscription& client) const {
    mark(interest, client);
    // What came and went meanwhile is nothing to the client.
    SceneSubscription::Outdated& outdated = client.outdated;
    std::erase_if(outdated.instances, [&](InstanceId id) {
        return shared(id) == nullptr && !client.instances.contains(id.number);
    });
    std::erase_if(outdated.models,
                  [&](ModelId id) { return !models().models().contains(id) && !client.models.contains(id); });
    std::erase_if(outdated.joints, [&](JointId id) {
        return !store_.contents().joints.find(id) && !client.joints.contains(id);
    });
}

void SceneFeed::write_instances(const Interest& interest, SceneSubscription& client, Change& state) const {
    const WorldContents& contents = store_.contents();
    // All are judged first, since a tree goes by whether the client had its root.
    std::vector<std::pair<InstanceId, bool>> judged;
    judged.reserve(client.outdated.instances.size());
    for (const InstanceId id : client.outdated.instances)
        judged.emplace_back(id, is_seen(id, interest, client));
    std::set<ModelId> unsure;
    for (const auto& [id, seen] : judged) {
        const auto had = client.instances.extract(id.number);
        if (!had && !seen) continue;
        if (had && had.mapped() != ModelId()) {
            --client.models.at(had.mapped());
            unsure.insert(had.mapped());
        }
        if (had.empty() == seen) {
            for (const JointId joint : contents.joints.of(id)) client.outdated.joints.insert(joint);
        }
        std::optional<Instance>& sent = state.instances[id].after;
        if (!seen) continue;
        const Instance& instance = sent.emplace(models().instances().at(id));
        client.instances.emplace(id.number, instance.model);
        if (const auto body = contents.bodies.find(id); body != contents.bodies.end())
            state.bodies[id].after = body->second;
        if (instance.model == ModelId()) continue;
        if (!client.models.contains(instance.model)) client.outdated.models.insert(instance.model);
        ++client.models[instance.model];
    }
    write_models(unsure, client, state);
}

/// A client has all models, but a disposable one only while it has an instance of it.
void SceneFeed::write_models(const std::set<ModelId>& unsure, SceneSubscription& client,
                             Change& state) const {
    std::set<ModelId> ids = unsure;
    ids.insert(client.outdated.models.begin(), client.outdated.models.end());
    for (const ModelId id : ids) {
        const std::shared_ptr<const ModelSet> model = find_model(models(), id);
        const auto had = client.models.find(id);
        const bool is_shown = had != client.models.end() && had->second > 0;
        if (model && (!model->disposable || is_shown)) {
            client.models.try_emplace(id, 0);
            if (client.outdated.models.contains(id))
                state.models[id] = model_update(std::exchange(client.sent_models[id], model), model);
        } else if (had != client.models.end()) {
            assert(!is_shown);
            client.models.erase(had);
            client.sent_models.erase(id);
            state.models.try_emplace(id);
        }
    }
}

void SceneFeed::write_joints(SceneSubscription& client, Change& state) const {
    const auto is_known = [&](const JointEnd& end) {
        return end.body == InstanceId() || client.instances.contains(end.body.number);
    };
    for (const JointId id : client.outdated.joints) {
        const std::optional<Joint> joint = store_.contents().joints.find(id);
        if (joint && std::ranges::all_of(joint->ends, is_known)) {
            client.joints.insert(id);
            state.joints[id].after = joint;
        } else if (client.joints.erase(id) > 0) {
            state.joints.try_emplace(id);
        }
    }
}

void SceneFeed::write_rest(SceneSubscription& client, Change& state, Update& update) const {
    const Scene& scene = store_.scene();
    for (; client.material_count < scene.materials.size(); ++client.material_count)
        client.outdated.materials.insert(static_cast<MaterialId>(client.material_count));
    for (const MaterialId id : client.outdated.materials) {
        if (id != air && id < scene.materials.size()) update.materials[id] = scene.materials[id];
    }
    for (const std::string& name : client.outdated.textures) {
        const auto found = scene.textures.find(name);
        state.textures[name].after = found == scene.textures.end() ? nullptr : found->second;
    }
    for (const std::string& key : client.outdated.data) {
        // Damaged data counts as none, as it does for a commit.
        std::string& bytes = state.data[key].after;
        std::ignore = save::damage_in(
            [&] { bytes = store_.terrain()->records().text({save::Key::named_data, {}, key}); });
    }
    if (client.outdated.lighting) state.lighting = {{}, scene.lighting};
}

void SceneFeed::write(const Interest& interest, SceneSubscription& client, Update& update) {
    mark(interest, client);
    Change state;
    write_instances(interest, client, state);
    write_joints(client, state);
    write_rest(client, state, update);
    client.outdated = {};
    for (const auto& [id, moved] : round_.moved) {
        if (client.instances.contains(id.number) && !state.instances.contains(id))
            update.moved.push_back(MovedInstance::of(id, moved));
    }
    if (state.empty()) return;
    const auto name = [&](std::uint32_t number) {
        if (number != 0) state.legend.global_ids[number] = store_.contents().global_ids.of(number);
    };
    for (const auto& [id, model] : state.models) name(id.number);
    for (const auto& [id, sides] : state.instances) {
        name(id.number);
        if (!sides.after) continue;
        name(sides.after->model.number);
        name(sides.after->parent.number);
    }
    for (const auto& [id, sides] : state.joints) {
        name(id.number);
        for (const JointEnd& end : sides.after.value_or(Joint()).ends) name(end.body.number);
    }
    update.contents = must(state.encode());
}

}  // namespace karst::net
