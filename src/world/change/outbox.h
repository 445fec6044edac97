#pragma once

#include "world/change/transitions.h"

namespace karst {

/// Gathers what `World::export_commit` gives: the latest step and all that has followed it. Once the host has
/// exported at all, it also keeps the simulation that came between the last export and that step.
class Outbox {
public:
    /// What is added next starts a step, and takes the place of the last.
    void begin_step();
    /// `is_simulation` is false for a step, and for whatever another world has sent.
    void add(const std::shared_ptr<const Change>& change, bool is_simulation);
    /// Gives the same again until something is added. Throws if so much had gathered that it was dropped.
    [[nodiscard]] Change take();

private:
    void forget_taken();

    JoinedChange latest_;
    JoinedChange earlier_simulation_, later_simulation_;  // From before the latest step, and from after it.
    std::size_t bytes_ = 0;  // At most what these hold, beyond the step's first change.
    bool was_ever_taken_ = false, is_taken_ = false, has_overflowed_ = false;
};

}  // namespace karst
