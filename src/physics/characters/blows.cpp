// A character is no body of the solver's, where a heavy one would squeeze through it. A body that runs into
// one shares its momentum with it and shoves it along. If there is no room, the body is taken back to where
// they touch, and from the next step on it rests on the character as on the terrain.
#include "physics/characters/blows.h"

#include <algorithm>
#include <cassert>

#include "physics/bodies/contact_pair.h"
#include "physics/characters/body_path.h"
#include "physics/characters/shove.h"
#include "physics/collision/contacts.h"

namespace karst::physics {
namespace {

/// In metres a second. A slower touch is no hit.
constexpr double least_hit_speed = 0.25;

/// How deep a body may sink into a character.
double allowed_depth(const Presence& who) {
    return 0.02 * least(who.size);
}

/// A body that starts deep in a character, as a shot from its own hand does, is left to come out.
bool starts_inside(const Presence& who, const RigidBody& body, double depth) {
    return depth > 3 * allowed_depth(who) && !who.meetings.contains(body.id);
}

/// Notes that the two touch, and reports it if that is news.
void note_touch(Simulation& simulation, Presence& who, const CharacterHit& hit) {
    const auto [entry, is_first] = who.meetings.try_emplace(hit.body);
    Presence::Meeting& meeting = entry->second;
    const bool is_new = is_first || !simulation.characters.is_recent(meeting);
    if ((is_new && hit.speed > least_hit_speed / simulation.voxel_size()) || (hit.pinned && !meeting.pinned))
        simulation.pending_events.hits.push_back(hit);
    meeting = {simulation.characters.steps, hit.pinned};
}

/// The bodies that carry it, each with its share. On the planks of a bridge it must not be just the highest,
/// or the weight would hop between them and shake them ever harder.
std::vector<std::pair<RigidBody*, double>> supports_of(RigidBody& platform, const Presence& who,
                                                       const Simulation& simulation) {
    std::vector<std::pair<RigidBody*, double>> supports{{&platform, 1}};
    if (platform.joints.empty()) return supports;
    const auto nearness = [&](const RigidBody& body) {
        return std::max(
            1 - glm::length(level(body.nearest_in_box(who.position) - who.position)) / (0.5 * who.size.x),
            0.0);
    };
    double sum = supports[0].second = nearness(platform) + 1e-3;
    const Vec half = Vec(0.5, 0.2, 0.5) * who.size;
    for (RigidBody* const body :
         simulation.bodies_meeting({who.position - half, who.position + level(half)})) {
        if (body != &platform && !body->joints.empty() && !body->options.fixed && !body->asleep &&
            !body->held)
            sum += supports.emplace_back(body, nearness(*body)).second;
    }
    for (auto& [body, share] : supports) share /= sum;
    return supports;
}

/// The character's mass falls onto them anew in each step, without bounce. That gives its weight, its inertia
/// and its landing, and damps a light platform as legs do.
void weigh_on(RigidBody& platform, Presence& who, const Simulation& simulation) {
    // The solver could not stop a pebble that had a whole weight's speed.
    constexpr double heaviest_load = 20;
    const double seconds = simulation.options.step;
    const double mass = std::min(who.mass, heaviest_load * platform.geometry.mass);
    const double falling = who.support_speed += std::min(simulation.gravity_on({}).y, 0.0) * seconds;
    for (const auto& [body, share] : supports_of(platform, who, simulation)) {
        const Vec point = body->nearest_in_box(who.position);
        // A liquid's lift is in the body's speed already, but gravity is not.
        const double rise = body->velocity_at(point).y + simulation.gravity_on(body->options).y * seconds;
        const double impulse =
            share * std::max(rise - falling, 0.0) / (body->inverse_mass_at(point, up) + 1 / mass);
        who.support_speed += impulse / mass;
        body->motion.velocity -= impulse / (body->geometry.mass + body->added_mass) * up;
        body->load_torque -= glm::cross(point - body->frame.origin, impulse / seconds * up);
    }
}

/// Whether a body that touches it there is what it stands on, or another plank of the same bridge.
bool is_underfoot(const RigidBody& body, const Presence& who, Vec point) {
    return body.id == who.platform || (who.platform != InstanceId() && !body.joints.empty() &&
                                       point.y < who.position.y + 0.1 * who.size.y);
}

/// Whether a joint, or another body that moves, may be driving it on.
bool may_be_driven(const RigidBody& body, const Simulation& simulation) {
    const auto drives = [&](const RigidBody* other) {
        return !other->joints.empty() ||
               (other != &body &&
                glm::length(other->motion.velocity) * simulation.voxel_size() > least_hit_speed);
    };
    return std::ranges::any_of(simulation.bodies_meeting(body.placed().bounds().grown(contact_margin)),
                               drives);
}

/// A body leans on a character that it pins, or that its footing can withstand.
void lean_on(RigidBody& body, Presence& who, Simulation& simulation) {
    std::vector<Contact> contacts;
    find_contacts(body.placed(), who.bounds(), contact_margin, contacts);
    if (!contacts.empty() &&
        starts_inside(who, body, -std::ranges::min(contacts, {}, &Contact::distance).distance))
        return;
    reduce(contacts);
    const auto meeting = who.meetings.find(body.id);
    const bool is_known = meeting != who.meetings.end();
    const double seconds = simulation.options.step;
    const auto closing = [&](const Contact& c) {
        return glm::dot(who.velocity - body.velocity_at(c.point), c.normal);
    };
    const Contact hardest = contacts.empty() ? Contact() : std::ranges::max(contacts, {}, closing);
    const bool carries = is_underfoot(body, who, hardest.point);
    // The solver would take it to stand still.
    const bool recedes =
        !carries && -glm::dot(who.velocity, hardest.normal) > least_hit_speed / simulation.voxel_size();
    if (contacts.empty() || recedes) {
        if (is_known) meeting->second.pinned = false;
        return;
    }
    const bool pinned = is_known && meeting->second.pinned;
    // A character who walks into a body is not hit by it.
    const double approach = -glm::dot(body.velocity_at(hardest.point), hardest.normal);
    const double speed =
        approach * simulation.voxel_size() > least_hit_speed ? std::max(closing(hardest), 0.0) : 0;
    const double gain = -glm::dot(simulation.gravity_on(body.options), hardest.normal) * seconds;
    const bool is_light = !carries &&
                          (std::max(speed, approach) + gain) * body.geometry.mass <= who.footing * seconds &&
                          !may_be_driven(body, simulation);
    if (!pinned && !is_light) return;
    const double impulse = speed / (body.inverse_mass_at(hardest.point, hardest.normal) + 1 / who.mass);
    // A near miss is no hit.
    const bool reaches = hardest.distance <= speed * seconds;
    if (reaches || speed * simulation.voxel_size() <= least_hit_speed)
        note_touch(simulation, who,
                   {who.id, body.id, hardest.point, -hardest.normal, speed, impulse, pinned});
    body.character_contacts.insert(body.character_contacts.end(), contacts.begin(), contacts.end());
}

/// The middle of the patch in which a body has just met a box. Its normal points into the box.
Contact first_touch(const Placed& body, const Bounds& box) {
    std::vector<Contact> contacts;
    find_contacts(body, box, 0.01, contacts);
    assert(!contacts.empty());
    const Contact deepest = std::ranges::min(
        contacts, {}, [](const Contact& c) { return std::tuple(c.distance >= 0, c.buried, c.distance); });
    Bounds patch;
    for (const Contact& contact : contacts) {
        if (glm::dot(contact.normal, deepest.normal) > 0.95)
            patch = patch.with({contact.point, contact.point});
    }
    return {patch.center(), -deepest.normal, deepest.distance};
}

void strike(RigidBody& body, Presence& who, Simulation& simulation, Voxels& voxels) {
    constexpr double touching = 1e-4;
    const BodyPath path(body);
    const auto crossing = path.first_deeper(who.bounds(), path.depth_at(0, who.bounds()) + touching);
    if (!crossing) return;
    const double share = crossing->after;
    const Contact touch = first_touch(path.placed_at(share), who.bounds());
    body.frame = path.frame_at(share);

    // What carries a character moves it without a blow.
    const bool carries = is_underfoot(body, who, touch.point);
    const double approach = glm::dot(body.velocity_at(touch.point), touch.normal);
    const double speed = carries ? 0 : std::max(approach - glm::dot(who.velocity, touch.normal), 0.0);
    const double yield = body.inverse_mass_at(touch.point, touch.normal);
    const double impulse = (1 + body.options.bounce) * speed / (yield + 1 / who.mass);
    // The share of its way that the body still goes. What drives a light one does not slow down with it.
    const double driven = may_be_driven(body, simulation) ? 0.25 * who.size.x / simulation.options.step : 0;
    const double kept =
        approach > 0 ? std::clamp(std::max(approach - impulse * yield, driven) / approach, 0.0, 1.0) : 1;
    const Frame end = path.frame_at(glm::mix(share, 1.0, kept));
    const double travel = glm::dot(end(body.frame.local(touch.point)) - touch.point, touch.normal);

    const double needed = std::max(travel, 0.0) + character_skin;
    const bool gives_way = shove(who, touch.normal * needed, body.id, simulation, voxels);
    if (gives_way && impulse > 0) simulation.push(body, -impulse * touch.normal, touch.point);
    const double knock =
        gives_way ? impulse / who.mass : -std::max(glm::dot(who.velocity, touch.normal), 0.0);
    who.velocity += knock * touch.normal;
    who.knock += std::max(knock, -std::max(glm::dot(who.knock, touch.normal), 0.0)) * touch.normal;
    body.frame = gives_way ? end : path.frame_at(1);
    if (!carries || !gives_way)
        note_touch(simulation, who, {who.id, body.id, touch.point, touch.normal, speed, impulse, !gives_way});
}

/// The body keeps its speed, so the next step finds the contact and answers it.
void keep_out(RigidBody& body, const Presence& who) {
    const BodyPath path(body);
    const double limit = std::max(path.depth_at(0, who.bounds()) + 1e-9, allowed_depth(who));
    if (const auto crossing = path.first_deeper(who.bounds(), limit))
        body.frame = path.frame_at(crossing->before);
}

}  // namespace

void brace_characters(Simulation& simulation) {
    ++simulation.characters.steps;
    for (const auto& [id, body] : simulation.awake()) {
        body->character_contacts.clear();
        if (simulation.characters.empty() || body->options.fixed || body->held ||
            (body->asleep && !body->needs_waking))
            continue;
        const Bounds reach = body->placed().bounds().grown(contact_margin);
        for (Presence* const who : simulation.characters.near(reach)) {
            if (who->platform == id) weigh_on(*body, *who, simulation);
            if (layers_meet(body->options, *who) && who->bounds().meets(reach))
                lean_on(*body, *who, simulation);
        }
    }
}

void strike_characters(Simulation& simulation, Voxels& voxels) {
    if (simulation.characters.empty()) return;
    std::vector<std::pair<RigidBody*, Presence*>> pairs;
    for (const auto& [id, body] : simulation.awake()) {
        if (body->options.trigger ||
            (body->frame.origin == body->before.origin && body->frame.axes == body->before.axes))
            continue;
        const BodyPath path(*body);
        const Bounds reach = path.bounds();
        const auto first = static_cast<std::ptrdiff_t>(pairs.size());
        for (Presence* const who : simulation.characters.near(reach)) {
            if (layers_meet(body->options, *who) && who->bounds().meets(reach) &&
                !starts_inside(*who, *body, path.depth_at(0, who->bounds())))
                pairs.emplace_back(body, who);
        }
        // The nearest shields the others.
        std::ranges::sort(pairs.begin() + first, pairs.end(), {}, [](const auto& pair) {
            return std::pair(glm::distance(pair.first->before.origin, pair.second->bounds().center()),
                             pair.second->id);
        });
    }
    for (const auto& [body, who] : pairs) strike(*body, *who, simulation, voxels);
    // A shove may have undone an earlier one, so this comes after them all.
    for (const auto& [body, who] : pairs) {
        keep_out(*body, *who);
        simulation.note_moved(*body);
    }
}

}  // namespace karst::physics
