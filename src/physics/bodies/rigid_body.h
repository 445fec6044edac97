// A body as the simulation keeps it.
#pragma once

#include <map>
#include <memory>

#include "physics/bodies/body_shape.h"
#include "physics/collision/ground.h"

namespace karst::physics {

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
    Proxy* proxy = nullptr;  ///< `Dynamics` owns it.

    bool asleep = false, held = false, wet = false;
    bool needs_waking = true;  ///< It is to wake, and may have been moved. `Dynamics::wake` sets it.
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
};

using RigidBodies = std::map<InstanceId, RigidBody>;

}  // namespace karst::physics
