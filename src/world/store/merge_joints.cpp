// Joints follow from the same change that cuts their anchors, whoever makes it. So that change is whole in
// undo, in a save and in another world, and none of them ever has a joint that holds on to nothing.
#include "world/store/merge_joints.h"

#include <ranges>

#include "world/store/anchors.h"

namespace karst {
namespace {

JointOptions without_motor(JointOptions options) {
    options.motor.reset();
    return options;
}

/// Part by part, so that a motor which the host has set since neither stops an undo nor is lost to it.
Joint merged_joint(Joint present, const Joint& before, const Joint& after, Merge merge) {
    const auto takes = [&](const auto& part) {
        return part(before) != part(after) && (merge == Merge::overwrite || part(present) == part(before));
    };
    const bool takes_motor = takes([](const Joint& j) { return j.options.motor; });
    const std::optional<Motor> motor = (takes_motor ? after : present).options.motor;
    if (takes([](const Joint& j) { return without_motor(j.options); })) present.options = after.options;
    present.options.motor = motor;
    if (takes([](const Joint& j) { return std::tuple(j.kind, j.ends, j.length); }))
        present = {after.kind, after.ends, after.length, present.options};
    // Parts from two authors may not fit together, as with a motor on a joint that has become fixed.
    return present.check() ? present : after;
}

void put_joint(JointId id, const std::optional<Joint>& joint, WorldContents& contents, Change& done) {
    const auto entry =
        done.joints.try_emplace(id, Transition<std::optional<Joint>>{contents.joints.find(id)}).first;
    entry->second.after = joint;
    contents.joints.put(id, joint);
    if (entry->second.before == joint) done.joints.erase(entry);
}

/// A voxel of the terrain, if the change changes its material.
std::optional<Transition<MaterialId>> changed_voxel(const Change& change, VoxelPos p) {
    const auto chunk = change.voxels.find(chunk_of(p));
    if (chunk == change.voxels.end()) return std::nullopt;
    const auto section =
        std::ranges::find(chunk->second, child_index(p.x, p.y, p.z, 4), &SectionChange::index);
    if (section == chunk->second.end()) return std::nullopt;
    const int index = Section::index_of(p.x, p.y, p.z);
    const Transition<MaterialId> ids{section->ids.before.get(index), section->ids.after.get(index)};
    return ids.before != ids.after ? std::optional(ids) : std::nullopt;
}

/// Finds what holds the ends of joints after one change.
class AnchorSearch {
public:
    AnchorSearch(const WorldContents& contents, const Change& change)
        : contents_(contents), change_(change) {}

    /// Nothing if the end holds on to nothing.
    [[nodiscard]] std::optional<JointEnd> follow(const JointEnd& end) {
        if (end.body == InstanceId()) {
            const auto ids = end.voxel ? changed_voxel(change_, *end.voxel) : std::nullopt;
            return !ids || holds_joints(ids->after, contents_.scene.materials) ? end : on_a_piece(end, {});
        }
        const auto body = contents_.bodies.find(end.body);
        if (body == contents_.bodies.end()) return std::nullopt;
        if (!end.voxel || body->second.options.shape || voxels_of(end.body).solid(*end.voxel)) return end;
        return on_a_piece(end, contents_.scene.models.instances().at(end.body));
    }

private:
    const BodyVoxels& voxels_of(InstanceId id) {
        const Scene& scene = contents_.scene;
        return voxels_.try_emplace(id, scene.models.instances().at(id), scene.models, scene.materials)
            .first->second;
    }

    /// Looks among the bodies that the change has placed. The terrain counts as a default instance.
    std::optional<JointEnd> on_a_piece(const JointEnd& end, const Instance& whole) {
        for (const auto& [id, piece] : change_.instances) {
            if (piece.before || !piece.after || piece.after->transient != whole.transient ||
                !contents_.bodies.contains(id))
                continue;
            JointEnd moved = moved_between(end, whole.pose, piece.after->pose);
            moved.body = id;
            if (moved.voxel && voxels_of(id).solid(*moved.voxel)) return moved;
        }
        return std::nullopt;
    }

    const WorldContents& contents_;
    const Change& change_;
    std::map<InstanceId, BodyVoxels> voxels_;
};

/// The joints whose ends the change may have loosened.
std::set<JointId> joints_at_risk(const WorldContents& contents, const Change& change) {
    std::set<JointId> ids;
    const auto add = [&](const std::vector<JointId>& more) { ids.insert(more.begin(), more.end()); };
    for (const auto& [id, joint] : change.joints) {
        if (joint.after && (!joint.before || joint.before->ends != joint.after->ends)) ids.insert(id);
    }
    for (const auto& [id, body] : change.bodies) {
        if (!body.after) add(contents.joints.of(id));
    }
    for (const auto& [id, instance] : change.instances) {
        if (instance.before && instance.after && instance.before->model != instance.after->model)
            add(contents.joints.of(id));
    }
    for (const auto& [position, sections] : change.voxels) add(contents.joints.anchored_in(position));
    const auto is_replaced = [](const auto& model) { return model.before && model.after; };
    if (std::ranges::none_of(change.models | std::views::values, is_replaced)) return ids;
    for (const auto& [id, body] : contents.bodies) {
        if (change.models.contains(contents.scene.models.instances().at(id).model))
            add(contents.joints.of(id));
    }
    return ids;
}

/// Undo puts back the bodies that a change lists. If it lists one of a machine, or parts it, it must list
/// them all, or the undo would leave their joints stretched. It lists those joints too, so that the history
/// knows which to bring back if they break.
void list_jointed_bodies(const WorldContents& contents, Change& change) {
    std::vector<InstanceId> waiting;
    const auto add_ends = [&](const std::optional<Joint>& joint) {
        if (joint) waiting.insert(waiting.end(), {joint->ends[0].body, joint->ends[1].body});
    };
    for (const auto& [id, joint] : change.joints) {
        if (joint.before && (!joint.after || joint.before->ends != joint.after->ends)) add_ends(joint.before);
    }
    for (const auto& [id, instance] : change.instances) {
        if (instance.before && !contents.joints.of(id).empty()) waiting.push_back(id);
    }
    std::set<InstanceId> seen;
    while (!waiting.empty()) {
        const InstanceId id = waiting.back();
        waiting.pop_back();
        const auto body = contents.bodies.find(id);
        if (body == contents.bodies.end() || !seen.insert(id).second) continue;
        const Instance& instance = contents.scene.models.instances().at(id);
        change.instances.try_emplace(id, Transition<std::optional<Instance>>{instance, instance});
        change.bodies.try_emplace(id, Transition<std::optional<Body>>{body->second, body->second});
        for (const JointId held : contents.joints.of(id)) {
            const std::optional<Joint> joint = contents.joints.find(held);
            change.joints.try_emplace(held, Transition<std::optional<Joint>>{joint, joint});
            add_ends(joint);
        }
    }
}

}  // namespace

void check_edited_joints(Change& wanted, const WorldContents& contents) {
    const Models& models = contents.scene.models;
    const auto will_be_body = [&](InstanceId id) {
        const auto found = wanted.bodies.find(id);
        return found != wanted.bodies.end() ? found->second.after.has_value() : contents.bodies.contains(id);
    };
    for (auto& [id, joint] : wanted.joints) {
        if (joint.before) {
            joint.before = contents.joints.find(id);
            if (!joint.before) throw_error(ErrorCode::not_found, "there is no joint number {}", id.number);
        }
        if (!joint.after) continue;
        for (const JointEnd& end : joint.after->ends) {
            if (end.body != InstanceId() && !will_be_body(end.body))
                throw_error(ErrorCode::not_found, "instance {} is not a body", end.body.number);
        }
        require(!joint.before || is_transient(*joint.before, models) == is_transient(*joint.after, models),
                "whether a joint holds a transient instance was fixed when it was made");
    }
}

void drop_unanchored_joints(Change& wanted, const MaterialTable& materials,
                            const std::function<MaterialId(VoxelPos)>& material_at) {
    std::erase_if(wanted.joints, [&](const auto& entry) {
        const auto& [before, after] = entry.second;
        if (before || !after) return false;
        const JointEnd& end = after->ends[1];
        if (end.body != InstanceId() || !end.voxel || !Box::world().contains(*end.voxel)) return false;
        const auto ids = changed_voxel(wanted, *end.voxel);
        return !holds_joints(ids ? ids->after : material_at(*end.voxel), materials);
    });
}

void merge_joints(const Change& wanted, Merge merge, WorldContents& contents, Change& done) {
    for (const auto& [id, joint] : wanted.joints) {
        const std::optional<Joint> present = contents.joints.find(id);
        if (!present || !joint.before) {
            // One that is new but here already stays, and one that has been removed meanwhile stays away.
            if (!present && !joint.before) put_joint(id, joint.after, contents, done);
        } else if (joint.after) {
            put_joint(id, merged_joint(*present, *joint.before, *joint.after, merge), contents, done);
        } else if (merge == Merge::overwrite ||
                   without_motor(present->options) == without_motor(joint.before->options)) {
            put_joint(id, std::nullopt, contents, done);
        }
    }
}

void follow_anchors(WorldContents& contents, Change& done) {
    if (contents.joints.all().empty() && done.joints.empty()) return;
    AnchorSearch search(contents, done);
    for (const JointId id : joints_at_risk(contents, done)) {
        Joint joint = contents.joints.all().at(id);
        const std::optional<JointEnd> first = search.follow(joint.ends[0]);
        const std::optional<JointEnd> second = search.follow(joint.ends[1]);
        if (first && second) joint.ends = {*first, *second};
        put_joint(id, first && second && joint.check() ? std::optional(joint) : std::nullopt, contents, done);
    }
    if (done.undoable) list_jointed_bodies(contents, done);
}

}  // namespace karst
