// All that moves a world by itself: bodies, collapse and liquids.
#pragma once

#include "karst/liquid/liquids.h"
#include "karst/physics/collapse.h"

namespace karst::app::sandbox {

/// A world has one at a time: that of its host, or else that of play mode. Failures throw.
class Simulation {
public:
    explicit Simulation(World& world, const CollapseOptions& collapse = {})
        : physics_(must(Physics::create(world))),
          collapse_(must(Collapse::create(physics_, collapse))),
          liquids_(must(Liquids::create(world))) {
        // A bank that was dug in the editor, or water that was put there, flows now.
        for (const Change* const step : world.history()) {
            for (const Box& box : step->boxes()) must(liquids_.wake(box));
        }
    }

    /// `flow` says how the liquids commit.
    void advance(double seconds, const CommitOptions& flow = {.undoable = false}) {
        contacts_ = {};
        contacts_ = must(physics_.update(seconds));
        must(collapse_.update(contacts_));
        must(liquids_.update(seconds, flow));
    }

    [[nodiscard]] Physics& physics() { return physics_; }
    [[nodiscard]] Collapse& collapse() { return collapse_; }
    // What happened in the last `advance`.
    [[nodiscard]] std::span<const ContactEvent> contacts() const { return contacts_; }
    [[nodiscard]] std::span<const CollapseEvent> collapses() const { return collapse_.events(); }

private:
    Physics physics_;
    Collapse collapse_;
    Liquids liquids_;
    std::span<const ContactEvent> contacts_;
};

}  // namespace karst::app::sandbox
