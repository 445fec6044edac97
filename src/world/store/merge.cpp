#include "world/store/merge.h"

#include "world/change/model_merge.h"
#include "world/store/merge_joints.h"

namespace karst {
namespace {

template <class T>
bool applies(const Transition<T>& wanted, const T& present, Merge merge) {
    return present != wanted.after && (merge == Merge::overwrite || present == wanted.before);
}

/// The new table, if any material changes.
std::optional<MaterialTable> merged_materials(const Change& wanted, Merge merge, const MaterialTable& present,
                                              Change& done) {
    if (wanted.materials.empty()) return std::nullopt;
    MaterialTable table = present;
    for (const auto& [id, material] : wanted.materials) {
        // A new one is in the table by now, and none ever leaves it.
        if (!material.before || !material.after) continue;
        if (id < present.size() && !applies(material, std::optional(present[id]), merge)) continue;
        // An undo passes over a name that has been taken since.
        const Result<> replaced = table.replace(id, *material.after);
        if (merge == Merge::overwrite) must(replaced);
        if (replaced) done.materials[id] = {present[id], material.after};
    }
    return table;
}

void note_textures(const Change& wanted, Merge merge, const Scene& scene, Change& done) {
    for (const auto& [name, picture] : wanted.textures) {
        const auto found = scene.textures.find(name);
        const std::shared_ptr<const Image> present = found == scene.textures.end() ? nullptr : found->second;
        if (applies(picture, present, merge)) done.textures[name] = {present, picture.after};
    }
}

void merge_looks(const Change& wanted, Merge merge, Scene& scene, Change& done) {
    Change merged;
    note_textures(wanted, merge, scene, merged);
    for (const auto& [name, picture] : merged.textures) {
        done.textures[name] = picture;
        scene.textures.erase(name);
        if (picture.after) scene.textures[name] = picture.after;
    }
    if (wanted.lighting && applies(*wanted.lighting, scene.lighting, merge))
        done.lighting = {std::exchange(scene.lighting, wanted.lighting->after), wanted.lighting->after};
}

/// Field by field, so that two authors can change different things about one instance.
Instance merged_instance(Instance present, const Instance& before, const Instance& after, Merge merge,
                         bool is_body) {
    const auto take = [&](auto field) {
        if (before.*field != after.*field && (merge == Merge::overwrite || present.*field == before.*field))
            present.*field = after.*field;
    };
    take(&Instance::model);
    take(&Instance::pose);
    take(&Instance::parent);
    take(&Instance::frame);
    take(&Instance::playing);
    take(&Instance::hidden);
    take(&Instance::name);
    take(&Instance::materials);
    take(&Instance::data);
    take(&Instance::poses);
    take(&Instance::models);
    take(&Instance::playback);
    take(&Instance::layer);
    take(&Instance::locked);
    // Where a body has moved since is nobody's work, so an undo puts it back.
    if (is_body && merge == Merge::where_unchanged) present.pose = after.pose;
    return present;
}

void put_instances(const Change& wanted, Merge merge, WorldContents& contents) {
    std::vector<InstanceId> unchecked;
    for (const auto& [id, instance] : wanted.instances) {
        const std::optional<Instance> present = find_instance(contents.scene.models, id);
        // One that is new but here already stays, and one that has been removed meanwhile stays away.
        if (!instance.after || present.has_value() != instance.before.has_value()) continue;
        const bool is_body = contents.bodies.contains(id) || wanted.bodies.contains(id);
        contents.log.put(id, present && instance.before ? merged_instance(*present, *instance.before,
                                                                          *instance.after, merge, is_body)
                                                        : instance.after);
        unchecked.push_back(id);
    }
    // An undo leaves out an instance whose model or parent is gone. That may leave out its children in turn.
    std::set<InstanceId> rooted;
    const auto is_left_out = [&](InstanceId id) {
        const Result<> checked = contents.log.check(id, rooted);
        if (checked) return false;
        if (merge == Merge::overwrite) {
            const bool is_missing = checked.error().code == ErrorCode::not_found;
            throw Exception(is_missing ? ErrorCode::conflict : checked.error().code, checked.error().message);
        }
        contents.log.put(id, contents.log.instances_before.at(id));
        return true;
    };
    while (std::erase_if(unchecked, is_left_out) > 0) rooted.clear();
}

/// Whether an instance can go without taking later work with it: what it now holds, or children that are to
/// stay. How it has moved or played, transient children, and what has happened to a body count as nobody's
/// work.
bool takes_only_its_own(InstanceId root, const Change& wanted, const WorldContents& contents) {
    const auto held = [](const Instance& i) {
        return std::tie(i.model, i.name, i.materials, i.data, i.poses, i.models, i.layer);
    };
    const Instance& present = contents.scene.models.instances().at(root);
    if (!contents.bodies.contains(root) &&
        held(present) != held(wanted.instances.at(root).before.value_or(present)))
        return false;
    std::vector<InstanceId> below = contents.log.children_of(root);
    for (std::size_t i = 0; i < below.size(); ++i) {
        const auto found = wanted.instances.find(below[i]);
        const bool goes = found != wanted.instances.end() && !found->second.after;
        if (!goes && !contents.scene.models.instances().at(below[i]).transient) return false;
        std::ranges::copy(contents.log.children_of(below[i]), std::back_inserter(below));
    }
    return true;
}

/// Gives `kept` the materials that `old` has beyond its own, with their textures. False if a name is taken.
bool restore_materials(ModelSet& kept, const ModelSet& old) {
    for (std::size_t id = kept.materials.size(); id < old.materials.size(); ++id) {
        if (!kept.materials.add(old.materials[static_cast<MaterialId>(id)])) return false;
    }
    kept.textures.insert(old.textures.begin(), old.textures.end());
    return true;
}

/// An editor removes an object by emptying its volume. A step must not do so to one that an instance shows.
void keep_shown_objects(ModelId id, const ModelSet& old, Merge merge, WorldContents& contents) {
    const std::shared_ptr<const ModelSet> model = find_model(contents.scene.models, id);
    if (!model) return;
    const std::size_t count = std::min(old.models.size(), model->models.size());
    const std::vector<bool> before = volumes_with_nodes(old, count);
    const std::vector<bool> after = volumes_with_nodes(*model, count);
    if (before == after) return;
    const auto is_emptied = [&](const Keyframe<std::uint32_t>& key) {
        const std::size_t i = key.value;
        return i < count && before[i] && !after[i] && model->models[i] == Volume() &&
               old.models[i] != Volume();
    };
    for (const auto& [number, instance] : contents.scene.models.instances()) {
        if (instance.model != id) continue;
        const auto key = std::ranges::find_if(instance.models, is_emptied);
        if (key == instance.models.end()) continue;
        if (merge == Merge::overwrite) {
            throw_error(ErrorCode::conflict,
                        "the commit removes an object of model {}, but an instance shows volume {}",
                        id.number, key->value);
        }
        contents.log.put(id, contents.log.models_before.at(id));
        return;
    }
}

/// Instances name volumes by their index, so a model keeps those that an instance still shows.
void keep_shown_volumes(ModelId id, const ModelSet& old, Merge merge, WorldContents& contents) {
    const std::shared_ptr<const ModelSet> model = find_model(contents.scene.models, id);
    if (!model || model->models.size() >= old.models.size()) return;
    std::size_t needed = 0;
    for (const auto& [number, instance] : contents.scene.models.instances()) {
        if (instance.model != id) continue;
        for (const auto& key : instance.models) needed = std::max(needed, std::size_t{key.value} + 1);
    }
    if (needed <= model->models.size()) return;
    if (merge == Merge::overwrite) {
        throw_error(ErrorCode::conflict,
                    "the commit takes volumes out of model {}, but an instance shows volume {}", id.number,
                    needed - 1);
    }
    assert(needed <= old.models.size());
    const auto kept = std::make_shared<ModelSet>(*model);
    for (std::size_t i = kept->models.size(); i < needed; ++i) {
        kept->models.push_back(old.models[i]);
        if (i == kept->canvases.size() && i < old.canvases.size()) kept->canvases.push_back(old.canvases[i]);
    }
    const bool lacks_materials = kept->materials.size() < old.materials.size() &&
                                 writes_materials_from(kept->materials.size(), *model, *kept);
    const bool is_passed_over = lacks_materials && !restore_materials(*kept, old);
    contents.log.put(id, is_passed_over || *kept == old ? contents.log.models_before.at(id) : kept);
}

void drop_unused_models(const Change& wanted, Merge merge, WorldContents& contents) {
    Models& models = contents.scene.models;
    for (const auto& [id, instance] : contents.log.instances_before) {
        if (instance) contents.log.dispose_if_unused(instance->model);
    }
    // A change lists the models that went where it was made. Any other may still be needed there.
    for (const auto& [id, model] : contents.log.models_before) {
        if (merge == Merge::overwrite && !wanted.models.contains(id)) contents.log.put(id, model);
    }
    // A model that has other instances by now stays.
    for (const auto& [id, model] : wanted.models) {
        if (!model.after && (merge == Merge::overwrite || same_model(find_model(models, id), model.before)))
            std::ignore = models.remove(id);
    }
}

void merge_models(const Change& wanted, Merge merge, WorldContents& contents) {
    Models& models = contents.scene.models;
    for (const auto& [id, model] : wanted.models) {
        const std::shared_ptr<const ModelSet> present = find_model(models, id);
        if (!model.after || (present != nullptr) != (model.before != nullptr)) continue;
        const Fit fit = merge == Merge::overwrite ? Fit::commit : Fit::undo;
        contents.log.put(id, present ? merged_model(present, model, fit) : model.after);
    }
    put_instances(wanted, merge, contents);
    for (const auto& [id, instance] : wanted.instances) {
        if (instance.after || !models.instances().contains(id)) continue;
        if (merge == Merge::overwrite || takes_only_its_own(id, wanted, contents)) must(models.remove(id));
    }
    for (const auto& [id, old] : contents.log.models_before) {
        if (!old) continue;
        if (wanted.undoable) keep_shown_objects(id, *old, merge, contents);
        keep_shown_volumes(id, *old, merge, contents);
    }
    drop_unused_models(wanted, merge, contents);
}

void merge_bodies(const Change& wanted, Merge merge, WorldContents& contents, Change& done) {
    const auto options_of = [](const std::optional<Body>& body) {
        return body ? std::optional(body->options) : std::nullopt;
    };
    for (const auto& [id, body] : wanted.bodies) {
        const std::optional<Instance> instance = find_instance(contents.scene.models, id);
        const auto found = contents.bodies.find(id);
        const std::optional<Body> present =
            found == contents.bodies.end() ? std::nullopt : std::optional(found->second);
        if (!instance || (!present && !body.after)) continue;
        if (merge == Merge::where_unchanged && options_of(present) != options_of(body.before)) continue;
        done.bodies[id] = {present, body.after};
        // With its instance in the change, undo knows where it stood.
        done.instances.try_emplace(id, Transition<std::optional<Instance>>{instance, instance});
        contents.bodies.erase(id);
        if (body.after) contents.bodies[id] = *body.after;
    }
}

/// For a `CheckChange`, once the data and the models are merged.
Change planned_change(const Change& wanted, Merge merge, const WorldContents& contents, const Change& done) {
    Change planned{.voxel_data = done.voxel_data, .data = done.data};
    planned.materials = done.materials;
    note_models(planned, contents.log, contents.scene.models);
    note_textures(wanted, merge, contents.scene, planned);
    for (const auto& [id, joint] : wanted.joints) {
        if (joint.after && !contents.joints.find(id)) planned.joints[id].after = joint.after;
    }
    return planned;
}

}  // namespace

void take_logged_changes(WorldContents& contents, Change& done) {
    note_models(done, contents.log, contents.scene.models);
    contents.log.clear();
    for (const auto& [id, instance] : done.instances) {
        if (instance.after) continue;
        if (const auto body = contents.bodies.extract(id)) done.bodies[id].before = body.mapped();
    }
}

void merge_contents(const Change& wanted, Merge merge, WorldContents& contents, Change& done,
                    const CheckChange& check) {
    assert(!contents.log.has_changes());
    std::optional<MaterialTable> materials = merged_materials(wanted, merge, contents.scene.materials, done);
    if (wanted.lighting) must(wanted.lighting->after.check());
    for (const auto& [name, picture] : wanted.textures)
        require(!picture.after || !picture.after->empty(), "a texture has no pixels");
    for (const auto& [id, body] : wanted.bodies) must(body.after.value_or(Body()).check());
    for (const auto& [id, joint] : wanted.joints) {
        if (joint.after) must(joint.after->check());
    }
    try {
        merge_models(wanted, merge, contents);
        if (check) check(planned_change(wanted, merge, contents, done));
    } catch (...) {
        contents.log.roll_back();
        throw;
    }

    // Nothing fails from here on.
    take_logged_changes(contents, done);
    merge_bodies(wanted, merge, contents, done);
    merge_looks(wanted, merge, contents.scene, done);
    if (materials) contents.scene.materials = std::move(*materials);
    merge_joints(wanted, merge, contents, done);
    follow_anchors(contents, done);
}

}  // namespace karst
