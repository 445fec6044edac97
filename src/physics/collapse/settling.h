// Turns debris that has come to rest back into terrain.
#pragma once

#include "physics/collapse/landing.h"

namespace karst::physics::collapse {

class Settling {
public:
    explicit Settling(Context& context) : context_(context) {}

    /// Must be called in each update, while `Context::moved` has that update's bodies.
    void note_moved();
    /// The body that is next to settle. Null if there is no more debris than is allowed, or none that can.
    [[nodiscard]] InstanceId next();
    /// Does nothing if the body or the ground changes meanwhile, or if the body cannot settle where it lies.
    Task settle(InstanceId id);

private:
    /// Where a body has been of late. It is at rest once it has slept there, or has only trembled there for
    /// long enough. So a pile that one settling piece wakes need not fall asleep again.
    struct Stay {
        Frame frame{};
        int updates = 0;
    };

    void note_disturbed();
    /// Begins a new one if the body has left the last.
    Stay& stay_of(const RigidBody& body);
    [[nodiscard]] bool may_settle(const RigidBody& body) const;
    [[nodiscard]] bool is_at_rest(const RigidBody& body);
    [[nodiscard]] bool is_unchanged(const RestingPiece& piece, const VoxelShape* shape, const Box& region,
                                    const FrozenGround& ground);
    /// `ids` has the terrain's sections without the rubble and with it.
    Work commit(const RestingPiece& piece, const Rubble& rubble,
                const std::map<SectionPos, Transition<Section>>& ids,
                std::map<SectionPos, Section>& nearness);

    Context& context_;
    std::map<InstanceId, Stay> stays_;
    // Those that could not settle, with their bounds. They are tried again when they move, or the terrain
    // there is disturbed.
    std::map<InstanceId, Box> refused_;
};

}  // namespace karst::physics::collapse
