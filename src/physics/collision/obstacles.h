// Sweeps and overlap queries against the terrain and the rigid bodies together, for characters and for the
// host.
#pragma once

#include <vector>

#include "karst/physics/physics.h"
#include "physics/bodies/rigid_body.h"

namespace karst::physics {

/// The terrain and some bodies. It reads voxels only as queries need them.
class Obstacles {
public:
    /// `bodies` are all that the queries may meet, in the order of their ids.
    Obstacles(Voxels& voxels, std::vector<RigidBody*> bodies, const QueryOptions& options = {});

    struct Hit : Impact {
        InstanceId body{};
    };
    /// The first thing that `a` hits as it moves by `translation`. The hit's body is null for the terrain.
    [[nodiscard]] Hit first_on(const Placed& a, Vec translation, bool with_bodies = true) const;

    [[nodiscard]] std::vector<Contact> terrain_contacts(const Placed& a, double margin) const;

    /// Calls `visit(InstanceId, contacts)` for each body that has any.
    template <class Visit>
    void for_each_body_touched(const Placed& a, double margin, Visit visit) const {
        std::vector<Contact> contacts;
        for (const RigidBody* body : bodies_) {
            contacts.clear();
            find_contacts(a, body->placed(), margin, contacts);
            if (!contacts.empty()) visit(body->id, contacts);
        }
    }

    [[nodiscard]] Touch touch(InstanceId body, const Contact& contact, double distance) const {
        return {body, body == InstanceId() ? voxels_.at(contact.inside) : air, contact.point, contact.normal,
                distance};
    }

private:
    [[nodiscard]] Impact terrain_impact(const Placed& a, Vec translation) const;

    Voxels& voxels_;
    bool with_terrain_;
    mutable Ground ground_;
    std::vector<RigidBody*> bodies_;
};

}  // namespace karst::physics
