// Small creatures that follow the player. They last as long as the spell of play, and are never saved.
#pragma once

#include "karst/navigation/navigation.h"
#include "karst/physics/physics.h"
#include "sandbox/play/props.h"

namespace karst::app::sandbox {

/// Failures throw.
class Creatures {
public:
    static constexpr std::size_t most = 64;

    /// The world and its physics must outlive it. In a shared world only this window sees them, so they are
    /// not `solid`: they block nobody and push nothing.
    Creatures(World& world, Physics& physics, bool solid) : world_(world), physics_(physics), solid_(solid) {}

    /// Returns false if there are too many.
    bool add(glm::dvec3 position);
    void follow(glm::dvec3 leader, double seconds);
    /// Adds them to a copy of the world's models.
    void show_in(Models& models) const;

private:
    struct Mind {
        FlowFollower follower;
        double heading_deg = 0;
    };

    World& world_;
    Physics& physics_;
    bool solid_;
    std::optional<Navigation> navigation_;  // From the first creature on.
    FlowField field_;
    double seconds_since_field_ = 1;
    std::vector<Character> characters_;
    std::vector<Mind> minds_;  // For each of those.
    ModelSet model_ = model_of(Prop::creature);
};

}  // namespace karst::app::sandbox
