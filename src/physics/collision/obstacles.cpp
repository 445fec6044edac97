// Passes a query on to the terrain and to each body and character, and keeps the first hit.
#include "physics/collision/obstacles.h"

#include <utility>

#include "physics/collision/smooth_ground.h"

namespace karst::physics {
namespace {

/// How much further than a query needs the terrain is read, so that the next can use it too.
constexpr double spare_ground = 0.5;

/// Whether to try all of A's points on smooth ground. For a small box that is quicker than merging the
/// ground's cubes to learn which points are near.
bool tries_all_points(const Voxels& voxels, const Placed& a, const Bounds& reach) {
    constexpr double widest = 6;
    return voxels.smooth() && !a.collider->round() && most(reach.max - reach.min) <= widest;
}

}  // namespace

Obstacles::Obstacles(Voxels& voxels, std::vector<RigidBody*> bodies, const QueryOptions& options,
                     std::vector<CharacterBox> characters)
    : voxels_(voxels),
      with_terrain_(options.terrain),
      bodies_(std::move(bodies)),
      characters_(std::move(characters)) {
    std::erase_if(bodies_, [&](const RigidBody* body) {
        return !options.bodies || body->id == options.ignore || (body->options.layers & options.mask) == 0;
    });
}

std::vector<Contact> Obstacles::terrain_contacts(const Placed& a, double margin) const {
    std::vector<Contact> contacts;
    if (!with_terrain_) return contacts;
    const Bounds reach = a.bounds().grown(margin);
    if (tries_all_points(voxels_, a, reach)) {
        find_smooth_contacts(a, voxels_, nullptr, margin, contacts);
    } else {
        ground_.cover(voxels_, reach, spare_ground);
        ground_.find_contacts(voxels_, a, margin, contacts);
    }
    return contacts;
}

Impact Obstacles::terrain_impact(const Placed& a, Vec translation) const {
    if (!with_terrain_) return {};
    const Bounds reach = a.bounds().swept(translation);
    if (tries_all_points(voxels_, a, reach)) return find_smooth_impact(a, voxels_, nullptr, {translation});
    ground_.cover(voxels_, reach, spare_ground);
    return ground_.find_impact(voxels_, a, {translation});
}

Obstacles::Hit Obstacles::first_on(const Placed& a, Vec translation, Ignored ignored) const {
    Hit first{terrain_impact(a, translation)};
    for (const RigidBody* body : bodies_) {
        if (body->id == ignored.body) continue;
        if (const Impact impact = find_impact(a, body->placed(), {translation}); impact.share < first.share)
            first = {impact, body->id};
    }
    if (ignored.characters || characters_.empty()) return first;
    const Bounds reach = a.bounds().swept(translation);
    for (const CharacterBox& character : characters_) {
        if (!reach.meets(character.bounds)) continue;
        if (const Impact impact = find_impact(a, character.bounds, {translation}); impact.share < first.share)
            first = {impact, {}, &character};
    }
    return first;
}

Touch Obstacles::touch(const Hit& hit, double distance) const {
    const bool is_terrain = hit.body == InstanceId() && hit.character == nullptr;
    return {hit.body,          is_terrain ? voxels_.at(hit.contact.inside) : air,
            hit.contact.point, hit.contact.normal,
            distance,          hit.character != nullptr ? hit.character->id : CharacterId()};
}

}  // namespace karst::physics
