#pragma once

#include <map>

#include "physics/figure.h"
#include "physics/ground.h"

namespace karst::physics {

/// The most that any part of a velocity or a spin may be, which is also the most that a save may hold.
inline constexpr double fastest = 1e6;

/// What a figure was made from.
struct Likeness {
    ModelId id{};
    std::shared_ptr<const ModelSet> model{};
    std::shared_ptr<const MaterialTable> materials{};  ///< Null for the world's.
    Vec scale{1};
    int frame = 0;

    friend bool operator==(const Likeness&, const Likeness&) = default;
};

struct RigidBody {
    InstanceId id{};
    BodyOptions options{};
    Figure figure{};
    Frame frame{};   ///< Of the centre of mass...
    Frame before{};  ///< ...and that a step ago.
    Motion motion{};
    Ground ground{};

    bool asleep = false, held = false, wet = false;
    bool stirred = true;  ///< It is to wake, and may have been moved.
    bool touching = false;
    bool jolted = false, was_jolted = false;  ///< By an impact in this step, and in the last.

    Likeness likeness{};
    Pose shown{};  ///< What its instance was last given.
    bool shown_at_rest = true;
    bool owns_model = false;  ///< Destruction made the model, which goes when the instance does.

    [[nodiscard]] Placed placed() const { return {&figure.collider, frame}; }
    /// It is fixed, and the host has given it a motion.
    [[nodiscard]] bool driven() const {
        return options.fixed && (motion.velocity != Vec(0) || motion.spin != Vec(0));
    }
    [[nodiscard]] Vec velocity_at(Vec point) const {
        return motion.velocity + glm::cross(motion.spin, point - frame.origin);
    }
    [[nodiscard]] Vec spin_from(Vec angular_impulse) const {
        return frame.axes * (glm::inverse(figure.inertia) * (angular_impulse * frame.axes));
    }
    void push(Vec impulse, Vec at) {
        if (options.fixed) return;
        motion.velocity = glm::clamp(motion.velocity + impulse / figure.mass, -fastest, fastest);
        motion.spin =
            glm::clamp(motion.spin + spin_from(glm::cross(at - frame.origin, impulse)), -fastest, fastest);
        stirred = true;
    }
};

using RigidBodies = std::map<InstanceId, RigidBody>;

}  // namespace karst::physics
