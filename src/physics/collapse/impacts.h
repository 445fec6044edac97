// Impacts that are hard enough to break voxels.
#pragma once

#include "physics/collapse/context.h"
#include "physics/collapse/task.h"

namespace karst::physics::collapse {

class Impacts {
public:
    explicit Impacts(Context& context) : context_(context) {}

    /// Queues the hard ones among the contacts that have begun, and among those of the bodies that have
    /// moved.
    void note(std::span<const ContactEvent> contacts);
    [[nodiscard]] bool has_work() const { return !blows_.empty(); }
    /// Breaks one side of one impact. Failures throw.
    Work break_next();

private:
    /// What an impact does to one of the two things that met.
    struct Blow {
        InstanceId body{};  ///< Null for the terrain.
        InstanceId striker{};
        Vec point{0};       ///< In the voxels of the body's model, or of the world.
        double speed = 0;   ///< Metres a second.
        double energy = 0;  ///< Joules.
    };

    void note_contact(const ContactEvent& contact);
    void note_sudden_stop(RigidBody& body, const Motion& before);

    Context& context_;
    std::deque<Blow> blows_;
    std::map<InstanceId, Motion> motions_;  // Of the bodies that were moving at the last update.
};

}  // namespace karst::physics::collapse
