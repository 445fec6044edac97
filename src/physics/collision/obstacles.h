// Sweeps and overlap queries against the terrain and the rigid bodies together, for characters and for the
// host.
#pragma once

#include "karst/physics/physics.h"
#include "physics/bodies/rigid_body.h"

namespace karst::physics {

/// The terrain, and the bodies that overlap some bounds. It reads voxels only as queries need them.
class Obstacles {
public:
    Obstacles(Voxels& voxels, const RigidBodies& bodies, const Bounds& bounds,
              const QueryOptions& options = {});

    struct Hit : Impact {
        InstanceId body{};
    };
    /// The first thing that `a` hits as it moves by `translation`. The hit's body is null for the terrain.
    [[nodiscard]] Hit first_on(const Placed& a, Vec translation, bool with_bodies = true) const;

    /// Calls `visit(InstanceId, contacts)` for the terrain and each body that has any.
    template <class Visit>
    void for_each_touched(const Placed& a, double margin, Visit visit) const {
        std::vector<Contact> contacts;
        cover(a.bounds().grown(margin));
        ground_.find_contacts(voxels_, a, margin, contacts);
        if (!contacts.empty()) visit(InstanceId(), contacts);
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
    void cover(const Bounds& bounds) const {
        if (with_terrain_) ground_.cover(voxels_, bounds, 0.5);
    }

    Voxels& voxels_;
    bool with_terrain_;
    mutable Ground ground_;
    std::vector<const RigidBody*> bodies_;
};

inline Obstacles::Obstacles(Voxels& voxels, const RigidBodies& bodies, const Bounds& bounds,
                            const QueryOptions& options)
    : voxels_(voxels), with_terrain_(options.terrain) {
    for (const auto& [id, body] : bodies) {
        if (options.bodies && id != options.ignore && body.placed().bounds().meets(bounds))
            bodies_.push_back(&body);
    }
}

inline Obstacles::Hit Obstacles::first_on(const Placed& a, Vec translation, bool with_bodies) const {
    cover(a.bounds().swept(translation));
    Hit first{ground_.find_impact(voxels_, a, {translation})};
    if (!with_bodies) return first;
    for (const RigidBody* body : bodies_) {
        if (const Impact impact = find_impact(a, body->placed(), {translation}); impact.share < first.share)
            first = {impact, body->id};
    }
    return first;
}

}  // namespace karst::physics
