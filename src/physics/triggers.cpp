// A visitor's way is swept too, so one that passes through a thin trigger within a step enters and leaves it.
#include "physics/triggers.h"

#include <algorithm>
#include <utility>

namespace karst::physics {
namespace {

/// A shallower overlap only lies flush.
constexpr double least_visit = 1e-3;

/// `other` is a `Placed` or the `Bounds` of a character.
bool is_in_trigger(const RigidBody& trigger, const auto& other) {
    std::vector<Contact> contacts;
    find_contacts(trigger.placed(), other, 0, contacts);
    return std::ranges::any_of(contacts,
                               [](const Contact& contact) { return contact.distance < -least_visit; });
}

/// Whether it passed through the trigger as it came by `way`. The trigger makes the opposite move.
bool has_crossed(const RigidBody& trigger, const auto& other, Vec way) {
    return way != Vec(0) && find_impact(trigger.placed().moved(way), other, {-way, 2 * least_visit});
}

}  // namespace

void Triggers::note_added(const RigidBody& body) {
    if (body.options.trigger) ++count_;
}

void Triggers::note_removed(const RigidBody& body) {
    if (body.options.trigger) --count_;
    if (has_visits(body.id)) removed_.insert(body.id);
}

bool Triggers::has_visits(InstanceId id) const {
    const auto as_trigger = by_trigger_.lower_bound({id, {}});
    const auto as_visitor = by_visitor_.lower_bound({{id, {}}, {}});
    return (as_trigger != by_trigger_.end() && as_trigger->first == id) ||
           (as_visitor != by_visitor_.end() && as_visitor->first.first == id);
}

void Triggers::settle(Visitor visitor, std::span<const Visit> visits) {
    const auto report = [&](TriggerEvent::Kind kind, InstanceId trigger) {
        events_.push_back({kind, trigger, visitor.first, visitor.second});
    };
    for (const Visit& visit : visits) {
        if (!by_visitor_.emplace(visitor, visit.trigger).second) continue;
        by_trigger_.emplace(visit.trigger, visitor);
        report(TriggerEvent::Kind::entered, visit.trigger);
    }
    for (auto next = by_visitor_.lower_bound({visitor, {}});
         next != by_visitor_.end() && next->first == visitor;) {
        const InstanceId trigger = next->second;
        const auto visit = std::ranges::find(visits, trigger, &Visit::trigger);
        if (visit != visits.end() && visit->inside) {
            ++next;
            continue;
        }
        next = by_visitor_.erase(next);
        by_trigger_.erase({trigger, visitor});
        if (!has_visits(trigger)) removed_.erase(trigger);
        report(TriggerEvent::Kind::left, trigger);
    }
}

void Triggers::check(const Presence& who, Vec way) {
    if (count_ == 0 && by_visitor_.empty()) return;
    const Bounds bounds = who.bounds();
    std::vector<Visit> visits;
    for (const RigidBody* const trigger : dynamics_.triggers_meeting(bounds.swept(-way))) {
        if (!layers_meet(trigger->options, who)) continue;
        const bool inside = is_in_trigger(*trigger, bounds);
        if (inside || has_crossed(*trigger, bounds, way)) visits.push_back({trigger->id, inside});
    }
    settle({{}, who.id}, visits);
}

void Triggers::check(const RigidBody& body, Vec way) {
    const Placed placed = body.placed();
    std::vector<Visit> visits;
    for (const RigidBody* const trigger : dynamics_.triggers_meeting(placed.bounds().swept(-way))) {
        if (!layers_meet(trigger->options, body.options)) continue;
        const bool inside = is_in_trigger(*trigger, placed);
        if (inside || (glm::length(way) > body.geometry.core && has_crossed(*trigger, placed, way)))
            visits.push_back({trigger->id, inside});
    }
    settle({body.id, {}}, visits);
}

void Triggers::check(Visitor visitor) {
    const auto body = bodies_.find(visitor.first);
    if (const Presence* const who = characters_.find(visitor.second)) {
        check(*who, Vec(0));
    } else if (body != bodies_.end() && !body->second.options.trigger) {
        check(body->second, Vec(0));
    } else {
        settle(visitor, {});
    }
}

void Triggers::check_those_in(InstanceId trigger) {
    std::vector<Visitor> visitors;
    for (auto next = by_trigger_.lower_bound({trigger, {}});
         next != by_trigger_.end() && next->first == trigger; ++next)
        visitors.push_back(next->second);
    for (const Visitor& visitor : visitors) check(visitor);
}

void Triggers::update() {
    for (const InstanceId id : std::exchange(removed_, {})) {
        check(Visitor{id, {}});
        check_those_in(id);
    }
    if (count_ == 0) return;
    for (const auto& [id, body] : dynamics_.awake()) {
        if (!body->options.trigger) {
            check(*body, body->frame.origin - body->before.origin);
            continue;
        }
        check_those_in(id);
        const Bounds bounds = body->placed().bounds();
        for (const RigidBody* const other : dynamics_.bodies_meeting(bounds)) {
            // One that is awake is checked with its way.
            if (!dynamics_.awake().contains(other->id)) check(*other, Vec(0));
        }
        for (const Presence* const who : characters_.near(bounds)) check(*who, Vec(0));
    }
}

}  // namespace karst::physics
