// A long sweep reads the voxels a stretch at a time, so that a near hit is cheap. A ray is the sweep of a
// tiny box.
#include "physics/queries.h"

#include <algorithm>

#include "physics/collision/obstacles.h"

namespace karst::physics {
namespace {

constexpr double flush_depth = 1e-5;

std::vector<CharacterBox> characters_seen(const Simulation& simulation, const Bounds& bounds,
                                          const QueryOptions& options) {
    std::vector<CharacterBox> found;
    if (!options.characters) return found;
    for (const Presence* const who : simulation.characters.near(bounds)) {
        if (who->id != options.ignore_character && (who->layers & options.mask) != 0)
            found.push_back({who->id, who->bounds()});
    }
    return found;
}

std::vector<Contact> contacts_with(const Placed& shape, const CharacterBox& character) {
    std::vector<Contact> contacts;
    find_contacts(shape, character.bounds, 0, contacts);
    return contacts;
}

std::optional<Touch> first_in_stretches(const Simulation& simulation, const Placed& start, Vec way,
                                        double stretch, const QueryOptions& options) {
    Voxels voxels(simulation.world);
    const auto count = static_cast<int>(std::ceil(glm::length(way) / stretch));
    for (int i = 0; i < count; ++i) {
        const Vec part = way / static_cast<double>(count);
        const Placed placed = start.moved(static_cast<double>(i) * part);
        const Bounds reach = placed.bounds().swept(part).grown(0.01);
        std::vector<CharacterBox> characters = characters_seen(simulation, reach, options);
        std::erase_if(characters,
                      [&](const CharacterBox& each) { return !contacts_with(start, each).empty(); });
        const Obstacles obstacles(voxels, simulation.bodies_meeting(reach), options, std::move(characters));
        if (const Obstacles::Hit hit = obstacles.first_on(placed, part))
            return obstacles.touch(hit, (i + hit.share) * glm::length(part));
    }
    return std::nullopt;
}

}  // namespace

std::optional<Touch> first_on_sweep(const Simulation& simulation, const Placed& start, Vec way,
                                    const QueryOptions& options) {
    return first_in_stretches(simulation, start, way, 16, options);
}

std::optional<Touch> first_on_ray(const Simulation& simulation, Vec origin, Vec way,
                                  const QueryOptions& options) {
    // A true point would slip through the seam between two boxes.
    const Collider point({Piece{Vec(0), Vec(flush_depth)}});
    // Smooth ground needs no cubes for a short stretch.
    const double stretch = Voxels(simulation.world).smooth() ? 4 : 16;
    std::optional<Touch> touch =
        first_in_stretches(simulation, {&point, {.origin = origin}}, way, stretch, options);
    if (touch) touch->point = origin + touch->distance * glm::normalize(way);
    return touch;
}

std::vector<Touch> all_overlaps(const Simulation& simulation, const Placed& shape,
                                const QueryOptions& options) {
    Voxels voxels(simulation.world);
    const Obstacles obstacles(voxels, simulation.bodies_meeting(shape.bounds().grown(1)), options);
    std::vector<Touch> touches;
    const auto add_deepest = [&](InstanceId body, const std::vector<Contact>& contacts,
                                 const CharacterBox* character = nullptr) {
        if (contacts.empty()) return;
        const Contact best = std::ranges::min(contacts, {}, [](const Contact& c) {
            return std::tuple(c.distance > -flush_depth, c.buried, c.distance);
        });
        if (best.distance <= -flush_depth)
            touches.push_back(obstacles.touch({{0, best}, body, character}, -best.distance));
    };
    add_deepest({}, obstacles.terrain_contacts(shape, 0));
    obstacles.for_each_body_touched(shape, 0, add_deepest);
    for (const CharacterBox& character : characters_seen(simulation, shape.bounds(), options))
        add_deepest({}, contacts_with(shape, character), &character);
    return touches;
}

}  // namespace karst::physics
