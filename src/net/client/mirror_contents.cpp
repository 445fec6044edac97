#include "net/client/mirror_contents.h"

#include "net/client/material_map.h"
#include "voxel/graph/posing.h"
#include "world/store/merge.h"

namespace karst::net {
namespace {

/// Removes those that are invalid, and then the children of those.
void remove_invalid(std::vector<InstanceId> unchecked, WorldContents& contents) {
    std::set<InstanceId> rooted;
    for (std::size_t i = 0; i < unchecked.size(); ++i) {
        const InstanceId id = unchecked[i];
        if (!contents.scene.models.instances().contains(id) || contents.log.check(id, rooted)) continue;
        std::ranges::copy(contents.log.children_of(id), std::back_inserter(unchecked));
        contents.log.put(id, std::nullopt);
        rooted.clear();
    }
}

void mirror_models(const Change& state, WorldContents& contents) {
    Models& models = contents.scene.models;
    std::vector<InstanceId> unchecked;
    bool loses_volumes = false;
    for (const auto& [id, sides] : state.models) {
        if (!sides.after) continue;
        const std::shared_ptr<const ModelSet> present = find_model(models, id);
        loses_volumes = loses_volumes || (present && present->models.size() > sides.after->models.size());
        contents.log.put(id, sides.after);
    }
    for (const auto& [id, sides] : state.instances) {
        contents.log.put(id, sides.after);
        unchecked.push_back(id);
    }
    if (loses_volumes) {
        for (const auto& [id, instance] : models.instances()) unchecked.push_back(id);
    }
    remove_invalid(std::move(unchecked), contents);
    for (const auto& [id, sides] : state.models) {
        if (!sides.after) std::ignore = models.remove(id);
    }
}

void mirror_bodies(const Change& state, WorldContents& contents, Change& step) {
    for (const auto& [id, sides] : state.bodies) {
        const std::optional<Instance> instance = find_instance(contents.scene.models, id);
        if (!instance) continue;
        const auto present = contents.bodies.extract(id);
        step.bodies[id] = {present ? std::optional(present.mapped()) : std::nullopt, sides.after};
        step.instances.try_emplace(id, Transition<std::optional<Instance>>{instance, instance});
        if (sides.after) contents.bodies[id] = *sides.after;
    }
}

void mirror_joints(const Change& state, WorldContents& contents, Change& step) {
    const auto put = [&](JointId id, const std::optional<Joint>& joint) {
        step.joints.try_emplace(id, Transition<std::optional<Joint>>{contents.joints.find(id)})
            .first->second.after = joint;
        contents.joints.put(id, joint);
    };
    const auto holds = [&](const JointEnd& end) {
        return end.body == InstanceId() || contents.bodies.contains(end.body);
    };
    for (const auto& [id, sides] : state.joints)
        put(id, sides.after && std::ranges::all_of(sides.after->ends, holds) ? sides.after : std::nullopt);
    for (const auto& [body, sides] : step.bodies) {
        if (sides.after) continue;
        for (const JointId id : contents.joints.of(body)) put(id, std::nullopt);
    }
}

void mirror_looks(const Change& state, Scene& scene, Change& step) {
    for (const auto& [id, sides] : state.materials) {
        if (sides.after) put_material(id, *sides.after, scene.materials, step);
    }
    for (const auto& [name, sides] : state.textures) {
        const auto present = scene.textures.extract(name);
        step.textures[name] = {present ? present.mapped() : nullptr, sides.after};
        if (sides.after) scene.textures[name] = sides.after;
    }
    if (state.lighting)
        step.lighting = {std::exchange(scene.lighting, state.lighting->after), state.lighting->after};
}

}  // namespace

void check_contents(const Change& state, const MaterialTable& materials) {
    for (const auto& [id, sides] : state.materials) {
        if (id == air || id >= materials.size() || !sides.after) save::damaged("a material is unknown");
        save::valid(MaterialTable().add(*sides.after));
    }
    for (const auto& [name, sides] : state.textures) {
        if (sides.after && sides.after->empty()) save::damaged("a texture has no pixels");
    }
    if (state.lighting) save::valid(state.lighting->after.check());
    for (const auto& [id, sides] : state.instances) {
        if (sides.after) save::valid(check_pose(sides.after->pose));
    }
    for (const auto& [id, sides] : state.bodies) save::valid(sides.after.value_or(Body()).check());
    for (const auto& [id, sides] : state.joints) {
        if (sides.after) save::valid(sides.after->check());
    }
}

void mirror_contents(const Change& state, WorldContents& contents, Change& done) {
    Change step;
    mirror_models(state, contents);
    take_logged_changes(contents, step);
    mirror_bodies(state, contents, step);
    mirror_joints(state, contents, step);
    mirror_looks(state, contents.scene, step);
    done.join(step);
}

void remove_orphans(WorldContents& contents, Change& done) {
    Change removals;
    for (const auto& [id, sides] : done.instances) {
        if (sides.after) continue;
        std::vector<InstanceId> below = contents.log.children_of(id);
        for (std::size_t i = 0; i < below.size(); ++i) {
            removals.instances.try_emplace(below[i]);
            std::ranges::copy(contents.log.children_of(below[i]), std::back_inserter(below));
        }
    }
    if (!removals.empty()) mirror_contents(removals, contents, done);
}

void drop_unchanged(Change& change) {
    const auto is_unchanged = [](const auto& entry) { return entry.second.before == entry.second.after; };
    std::erase_if(change.materials, is_unchanged);
    std::erase_if(change.textures, is_unchanged);
    std::erase_if(change.models, is_unchanged);
    std::erase_if(change.bodies, is_unchanged);
    std::erase_if(change.joints, is_unchanged);
    std::erase_if(change.instances, [&](const auto& entry) {
        return is_unchanged(entry) && !change.bodies.contains(entry.first);
    });
    if (change.lighting && change.lighting->before == change.lighting->after) change.lighting.reset();
}

}  // namespace karst::net
