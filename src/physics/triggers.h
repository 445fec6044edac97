// Which bodies and characters are in which triggers.
#pragma once

#include <set>

#include "physics/characters/characters.h"

namespace karst::physics {

/// It looks only at what moves, and costs nothing in a world without triggers.
class Triggers {
public:
    /// It borrows all of these, and appends to `events`.
    Triggers(const RigidBodies& bodies, const Dynamics& dynamics, Characters& characters,
             std::vector<TriggerEvent>& events)
        : bodies_(bodies), dynamics_(dynamics), characters_(characters), events_(events) {}

    // For every body. One that is put back before the next step makes no event.
    void note_added(const RigidBody& body);
    void note_removed(const RigidBody& body);

    /// Must follow each step.
    void update();
    /// Must follow each move of a character, which has come by `way`.
    void check(const Presence& who, Vec way);
    void note_removed(CharacterId id) { settle({{}, id}, {}); }

private:
    /// One of the two is set.
    using Visitor = std::pair<InstanceId, CharacterId>;

    /// A trigger that a visitor is in, or has passed through.
    struct Visit {
        InstanceId trigger;
        bool inside;
    };

    /// Whether a body is in a trigger, or is a trigger with something in it.
    [[nodiscard]] bool has_visits(InstanceId id) const;
    void check(const RigidBody& body, Vec way);
    void check(Visitor visitor);
    void check_those_in(InstanceId trigger);
    /// Reports how the visits differ from what it knows.
    void settle(Visitor visitor, std::span<const Visit> visits);

    const RigidBodies& bodies_;
    const Dynamics& dynamics_;
    Characters& characters_;
    std::vector<TriggerEvent>& events_;
    std::size_t count_ = 0;
    std::set<std::pair<Visitor, InstanceId>> by_visitor_;
    std::set<std::pair<InstanceId, Visitor>> by_trigger_;
    std::set<InstanceId> removed_;  // Since the last step, if they still have visits.
};

}  // namespace karst::physics
