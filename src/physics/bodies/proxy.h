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
    /// Takes the energy out of a body that rocks slowly to and fro on something.
    void damp_rocking(double seconds, double voxel_size);
    /// Makes both of those forget what it has done so far.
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
    /// Whether it lies on something, and has only trembled in one place for long enough to sleep.
    bool has_only_trembled(double seconds, double voxel_size);

    btMatrix3x3 principal_;  // Bullet wants a body turned to the principal axes of its inertia.
    Vec inertia_{0};         // About those axes.
    double least_inertia_ = 0, added_mass_ = 0;
    double rest_seconds_ = 0;
    Frame stayed_at_{};             // It has kept close to this...
    double stay_seconds_ = 0;       // ...for so long.
    Vec heading_{0};                // In which it set off, while it lay on something. Zero if it has not.
    bool has_turned_back_ = false;  // From that.
};

}  // namespace karst::physics
