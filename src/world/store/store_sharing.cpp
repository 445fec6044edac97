// The changes that a store takes from other worlds and from clients, and those that it gives out.
#include "world/store/content_records.h"
#include "world/store/store.h"

#include "voxel/graph/posing.h"

namespace karst {
namespace {

void check_moves(const Change& change) {
    for (const auto& [id, state] : change.moved) {
        must(Body{.motion = state.motion}.check());
        must(check_pose(state.pose));
    }
}

/// A change removes only the models that it lists. A client cannot list the disposable one that an instance
/// has been given meanwhile, which would be left with no instance.
void list_unseen_models(Change& change, const Models& models) {
    for (const auto& [id, instance] : change.instances) {
        const auto present = models.instances().find(id);
        if (present == models.instances().end() || !instance.before ||
            instance.before->model == present->second.model)
            continue;
        const std::shared_ptr<const ModelSet> model = find_model(models, present->second.model);
        if (model && model->disposable)
            change.models.try_emplace(present->second.model,
                                      Transition<std::shared_ptr<const ModelSet>>{model, nullptr});
    }
}

/// Checked moves are refused only for what has been removed meanwhile, or is no body.
void make_moves(const Change& change, Store& store) {
    for (const auto& [id, state] : change.moved) {
        std::ignore = store.models().move(id, state.pose);
        std::ignore = store.set_motion(id, state.motion);
    }
}

}  // namespace

void Store::apply(const Change& change, std::optional<AuthorId> author) {
    settle();
    Change wanted = translated(change, contents_, terrain_->materials());
    const bool is_foreign = change.legend.world != contents_.global_ids.origin();
    const bool is_nameless = change.author == AuthorId() || change.author == generator_author;
    wanted.author = author.value_or(is_foreign && is_nameless ? remote_author : change.author);
    check_moves(wanted);
    const std::shared_ptr<const Change> done = install(wanted, Merge::overwrite, true);
    // An echo of this world's own change does nothing, and is no step. Another world's undo undoes a step
    // here too.
    if (wanted.undoable && !done->empty()) {
        if (is_foreign && wanted.is_inverse &&
            history_.next(wanted.author, History::Direction::undo) != nullptr) {
            history_.turn(wanted.author, History::Direction::undo, done);
        } else {
            history_.push(done);
        }
    }
    if (!done->empty()) tell(done);
    make_moves(wanted, *this);
}

void Store::commit(const Change& change, AuthorId author, const CheckChange& check) {
    check_moves(change);
    settle();
    Change wanted = translated(change, contents_, terrain_->materials());
    wanted.author = author;
    wanted.is_inverse = false;
    list_unseen_models(wanted, models());
    const std::shared_ptr<const Change> done =
        install(wanted, Merge::overwrite, wanted.undoable && !wanted.joins_last, nullptr, check);
    if (wanted.undoable) history_.push(done);
    make_moves(wanted, *this);
}

void Store::mirror_new_materials() {
    take_new_materials();
    Change change{.author = remote_author};
    note_materials(change);
    if (!change.empty()) publish(std::move(change));
}

void Store::mirror(Change done, ChunkEdits chunks) {
    if (done.empty() && !chunks.empty()) {
        Records::Changes records;
        for (const auto& [position, edit] : chunks)
            records.emplace_back(save::Key::of({position}), edit.after);
        store(std::move(records));
    } else {
        publish(std::move(done), std::move(chunks));
    }
}

Change Store::export_latest() {
    settle();
    Change change = outbox_.take();
    // The other world may not have heard of what these instances and joints stand on, so it comes along as if
    // it were new.
    for (const auto& [id, joint] : change.joints) {
        if (joint.before || !joint.after) continue;
        for (const JointEnd& end : joint.after->ends) {
            const auto body = contents_.bodies.find(end.body);
            if (body == contents_.bodies.end()) continue;
            change.bodies.try_emplace(end.body, Transition<std::optional<Body>>{std::nullopt, body->second});
            change.instances.try_emplace(end.body);
        }
    }
    std::vector<InstanceId> needed;
    needed.reserve(change.instances.size());
    for (const auto& [id, instance] : change.instances) needed.push_back(id);
    for (std::size_t i = 0; i < needed.size(); ++i) {
        const std::optional<Instance> instance = find_instance(models(), needed[i]);
        if (!instance || instance->transient) continue;
        Transition<std::optional<Instance>>& sides = change.instances[needed[i]];
        if (sides.before == sides.after) sides = {std::nullopt, instance};
        if (instance->parent != InstanceId() && change.instances.try_emplace(instance->parent).second)
            needed.push_back(instance->parent);
        const ModelId model = instance->model;
        if (model != ModelId() && contents_.global_ids.of(model.number).origin != 0 &&
            !change.models.contains(model))
            change.models[model].after = find_model(models(), model);
    }
    write_legend(change);
    return change;
}

}  // namespace karst
