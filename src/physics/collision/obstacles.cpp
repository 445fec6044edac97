#include "physics/collision/obstacles.h"

namespace karst::physics {

Obstacles::Obstacles(Voxels& voxels, const RigidBodies& bodies, const Bounds& bounds,
                     const QueryOptions& options)
    : voxels_(voxels), with_terrain_(options.terrain) {
    for (const auto& [id, body] : bodies) {
        if (options.bodies && id != options.ignore && body.placed().bounds().meets(bounds))
            bodies_.push_back(&body);
    }
}

Obstacles::Hit Obstacles::first_on(const Placed& a, Vec way, bool with_bodies) const {
    cover(a.bounds().swept(way));
    Hit first{ground_.find_impact(voxels_, a, {way})};
    if (!with_bodies) return first;
    for (const RigidBody* body : bodies_) {
        if (const Impact impact = find_impact(a, body->placed(), {way}); impact.share < first.share)
            first = {impact, body->id};
    }
    return first;
}

}  // namespace karst::physics
