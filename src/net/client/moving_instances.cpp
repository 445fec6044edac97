#include "net/client/moving_instances.h"

namespace karst::net {

void MovingInstances::begin_own_moves() {
    for (const std::shared_ptr<const Change>& change : cursor_.read()) {
        for (const auto& [id, state] : change->moved) {
            if (!change->legend.global_ids.contains(id.number)) continue;
            const auto track = tracks_.find(id);
            if (track != tracks_.end() && track->second.shown() == state.pose) {
                pushed_[id] = state.motion;
            } else {
                moved_[id] = state;
                tracks_.erase(id);
            }
        }
    }
}

void MovingInstances::note(const Change& change) {
    for (const auto& [id, sides] : change.instances) {
        if (sides.before && sides.after && sides.before->pose == sides.after->pose) continue;
        moved_.erase(id);
        const auto track = tracks_.extract(id);
        // A track holds the server's last pose, which must be what is left if the change is refused.
        if (track)
            predictions_.set_confirmed_pose(id, track.mapped().at(std::numeric_limits<double>::infinity()));
    }
}

Change MovingInstances::take(std::uint64_t request) {
    begin_own_moves();
    const WorldContents& contents = store_.contents();
    Change change{.moved = std::exchange(moved_, {})};
    for (const auto& [id, state] : change.moved) {
        change.legend.global_ids[id.number] = contents.global_ids.of(id.number);
        unanswered_[id] = request;
    }
    // A body that is only pushed stays where the server has it, which is ahead of where it shows here.
    for (const auto& [id, motion] : std::exchange(pushed_, {})) {
        const auto body = contents.bodies.find(id);
        if (body == contents.bodies.end()) continue;
        change.bodies[id].after = Body{body->second.options, motion};
        change.legend.global_ids[id.number] = contents.global_ids.of(id.number);
    }
    return change;
}

void MovingInstances::answer(std::uint64_t applied) {
    std::erase_if(unanswered_, [&](const auto& entry) { return entry.second <= applied; });
}

void MovingInstances::redirect(InstanceId id, std::optional<Instance>& sent, double time, double shown_time) {
    const std::optional<Instance> present = find_instance(store_.scene().models, id);
    if (!present || !sent || present->parent != sent->parent) {
        tracks_.erase(id);
    } else if (is_hosts(id)) {
        sent->pose = present->pose;
    } else if (!predictions_.moves(id) && (tracks_.contains(id) || present->pose != sent->pose)) {
        tracks_[id].add(time, std::exchange(sent->pose, present->pose), shown_time, present->pose);
    }
}

void MovingInstances::follow(InstanceId id, InstanceState state, double time, double shown_time) {
    const auto present = store_.scene().models.instances().find(id);
    if (present == store_.scene().models.instances().end() || is_hosts(id) || predictions_.moves(id)) return;
    state.pose.scale = present->second.pose.scale;
    tracks_[id].add(time, state.pose, shown_time, present->second.pose);
    std::ignore = store_.set_motion(id, state.motion);
}

void MovingInstances::show(double time) {
    begin_own_moves();
    for (auto next = tracks_.begin(); next != tracks_.end();) {
        auto& [id, track] = *next;
        const bool goes_on = store_.models().move(id, track.at(time)) && !track.ended();
        next = goes_on ? std::next(next) : tracks_.erase(next);
    }
    end_own_moves();
}

}  // namespace karst::net
