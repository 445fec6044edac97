// A body as the solver sees it.
#pragma once

#include <BulletDynamics/Dynamics/btRigidBody.h>

#include <map>
#include <memory>

#include "physics/bodies/broad_phase.h"
#include "physics/bodies/contact_pair.h"

namespace karst::physics {

/// It takes its body's pose and motion before a step, and gives them back after it. It also has the body's
/// part of the contact graph.
class Proxy {
public:
    /// Gravity is in voxels.
    Proxy(RigidBody& of, Vec gravity, NarrowPhase& narrow_phase, const btCollisionObject& terrain);
    Proxy(const Proxy&) = delete;
    Proxy& operator=(const Proxy&) = delete;
    ~Proxy() = default;

    /// Whether it moves in this step, so that its contacts must be found again.
    [[nodiscard]] bool active() const {
        return body.options.fixed ? body.driven() : !body.held && !body.asleep;
    }

    void before_step();
    /// Lets the solver see at least this moment of inertia about every axis, until the next call.
    void set_least_inertia(double inertia);
    /// Moves the body by the speeds that the solver has left.
    void integrate(double seconds);
    /// Counts the time for which the body has been at rest, and makes it `drowsy` after enough.
    void note_rest(double seconds, double voxel_size);
    /// Starts that count again.
    void rouse();
    void fall_asleep();
    /// Wakes it with its island. It stays `drowsy` until something moves it.
    void stir();

    struct Neighbour {
        Proxy* proxy;
        std::shared_ptr<ContactPair> pair;
    };

    RigidBody& body;
    btRigidBody rigid;
    ContactPair ground;                          ///< A fixed body never uses it.
    std::map<InstanceId, Neighbour> neighbours;  ///< The bodies whose `reach` meets its own.
    Bounds reach;                                ///< Its bounds, with room for contacts and for slight moves.
    BroadPhase<RigidBody>::Leaf leaf = nullptr;  ///< It holds at least `reach`.
    bool reach_changed = true;                   ///< Since its neighbours were found.
    bool drowsy = false;                         ///< It sleeps once all of its island is drowsy.
    std::uint64_t solved_in = 0;                 ///< The last step in which it was part of an island.

private:
    btMatrix3x3 principal_;  // Bullet wants a body turned to the principal axes of its inertia.
    Vec inertia_{0};         // About those axes.
    double least_inertia_ = 0, added_mass_ = 0;
    double rest_seconds_ = 0;
};

}  // namespace karst::physics
