// A body as the simulation keeps it.
#pragma once

#include <map>
#include <memory>

#include "physics/bodies/body_shape.h"
#include "physics/collision/ground.h"

namespace karst::physics {

class Constraint;
class Proxy;
class VoxelShape;

/// What a body's shape was made from. When this changes, the shape is made again.
struct ShapeKey {
    ModelId id{};
    std::shared_ptr<const ModelSet> model{};
    std::shared_ptr<const MaterialTable> materials{};  ///< Null for the world's.
    Vec scale{1};
    int frame = 0;
    std::optional<FrameRange> clip{};
    std::optional<std::uint32_t> volume{};  ///< If the instance shows just one of its model's.

    friend bool operator==(const ShapeKey&, const ShapeKey&) = default;
};

struct RigidBody {
    InstanceId id{};
    BodyOptions options{};
    BodyShape geometry{};
    std::shared_ptr<const VoxelShape> voxels{};  ///< What `geometry` came from, unless that is a `Solid`.
    Frame frame{};                               ///< Of the centre of mass...
    Frame before{};                              ///< ...and that a step ago.
    Motion motion{};
    Ground ground{};
    Proxy* proxy = nullptr;             ///< `Dynamics` owns it.
    std::vector<Constraint*> joints{};  ///< In the order of their ids. `Dynamics` keeps the list.
    /// With characters that will not give way to it in this step. It leans on them as on the terrain.
    std::vector<Contact> character_contacts{};
    Vec load_torque{0};  ///< From those that stand on it, in this step.
    /// For one that is hinged to the terrain, how far it may swing in this step. Contacts within that stand
    /// in for a sweep.
    std::optional<double> look_ahead{};

    bool asleep = false, held = false, wet = false;
    bool needs_waking = true;  ///< It is to wake, and may have been moved. `Dynamics::wake` sets it.
    double added_mass = 0;     ///< Of the liquid that it must move along with it.
    bool touching = false;
    bool jolted = false, was_jolted = false;  ///< By an impact in this step, and in the last.

    ShapeKey shape_key{};
    Pose shown{};  ///< What its instance was last given.
    bool shown_at_rest = true;
    Motion shown_motion{};  ///< What the world was last given.

    [[nodiscard]] Placed placed() const {
        return {&geometry.collider, {frame.axes, frame(geometry.collider_origin)}};
    }
    /// It is fixed, and the host has given it a motion.
    [[nodiscard]] bool driven() const {
        return options.fixed && (motion.velocity != Vec(0) || motion.spin != Vec(0));
    }
    [[nodiscard]] Vec velocity_at(Vec point) const {
        return motion.velocity + glm::cross(motion.spin, point - frame.origin);
    }
    [[nodiscard]] Vec spin_from(Vec angular_impulse) const {
        return frame.axes * (glm::inverse(geometry.inertia) * (angular_impulse * frame.axes));
    }
    /// The speed that a point gains in a direction from an impulse of 1 there. Its joints do not count.
    [[nodiscard]] double inverse_mass_at(Vec point, Vec direction) const {
        if (options.fixed) return 0;
        const Vec lever = glm::cross(point - frame.origin, direction);
        return 1 / geometry.mass + glm::dot(lever, spin_from(lever));
    }
    /// The nearest point of the box around it, which turns with it.
    [[nodiscard]] Vec nearest_in_box(Vec point) const {
        const Bounds bounds = geometry.bounds();
        return frame(glm::clamp(frame.local(point), bounds.min, bounds.max));
    }
};

/// Whether each is on a layer in the other's mask. They are the options of bodies or of characters.
[[nodiscard]] bool layers_meet(const auto& a, const auto& b) {
    return (a.layers & b.mask) != 0 && (b.layers & a.mask) != 0;
}

using RigidBodies = std::map<InstanceId, RigidBody>;

}  // namespace karst::physics
