// Keeps the characters' boxes in a tree, and carries their state to and from the host's data.
#include "physics/characters/characters.h"

#include <algorithm>
#include <utility>

#include "physics/bodies/broad_phase.h"

namespace karst::physics {
namespace {

/// A body that touches a character again within this time has only kept touching it.
constexpr double seconds_of_one_touch = 0.25;

Vec size_of(const Character& character, double voxel_size) {
    return Vec(character.options.width, character.present_height(), character.options.width) / voxel_size;
}

}  // namespace

Bounds bounds_of(const Character& character, double voxel_size) {
    const Vec size = size_of(character, voxel_size);
    return {character.position - 0.5 * level(size), character.position + 0.5 * (size + size.y * up)};
}

Vec platform_velocity(const Character& character, const RigidBodies& bodies) {
    const auto found = bodies.find(character.platform);
    if (found == bodies.end() || found->second.held) return Vec(0);
    // A character's push counts only once a step has taken it up, which on a client never happens.
    const Motion& motion = found->second.shown_motion;
    return motion.velocity + glm::cross(motion.spin, character.position - found->second.frame.origin);
}

Characters::Characters(RigidBodies& bodies, Dynamics& dynamics, double step_seconds, double voxel_size)
    : bodies_(bodies),
      dynamics_(dynamics),
      voxel_size_(voxel_size),
      memory_(static_cast<std::uint64_t>(seconds_of_one_touch / step_seconds)),
      tree_(std::make_unique<BroadPhase<Presence>>()) {}

Characters::~Characters() = default;

Presence& Characters::add(const Character& character, bool guest) {
    Presence& presence = all_[++last_number_];
    presence.id = {last_number_};
    presence.guest = guest;
    note_moved(character, presence);
    return presence;
}

void Characters::remove(Presence& presence) {
    for (const auto& [id, meeting] : presence.meetings) wake(id);
    if (!presence.guest) wake(presence.platform);
    tree_->remove(presence.leaf);
    all_.erase(std::uint64_t{presence.id.number});
}

Presence* Characters::find(CharacterId id) {
    const auto found = all_.find(id.number);
    return found == all_.end() ? nullptr : &found->second;
}

void Characters::wake(InstanceId id) {
    const auto found = bodies_.find(id);
    if (found != bodies_.end() && found->second.asleep && !found->second.options.fixed)
        dynamics_.wake(found->second);
}

void Characters::bring_up_to_date(Character& character, Presence& presence) {
    if (character.position == presence.reported) {
        character.position = presence.position;
    } else {
        for (const auto& [id, meeting] : std::exchange(presence.meetings, {})) wake(id);
    }
    character.velocity = glm::clamp(character.velocity + std::exchange(presence.knock, Vec(0)),
                                    -Body::max_speed, Body::max_speed);
    note_moved(character, presence);
}

void Characters::note_moved(const Character& character, Presence& presence) {
    const CharacterOptions& options = character.options;
    const Vec size = size_of(character, voxel_size_);
    const bool has_moved = !within(character.position - presence.reported, 0.1 * character_skin) ||
                           size != presence.size || character.platform != presence.platform ||
                           options.layers != presence.layers || options.mask != presence.mask;
    if (has_moved && !presence.guest) {
        wake(presence.platform);
        wake(character.platform);
        for (const auto& [id, meeting] : presence.meetings) wake(id);
    }
    std::erase_if(presence.meetings, [&](const auto& entry) {
        // One that has fallen asleep against it must be woken when it leaves.
        const auto body = bodies_.find(entry.first);
        return body == bodies_.end() || (!is_recent(entry.second) && !body->second.asleep);
    });
    presence.position = presence.reported = character.position;
    presence.size = size;
    presence.velocity = character.velocity + platform_velocity(character, bodies_);
    presence.mass = options.mass;
    presence.footing = options.mass * options.acceleration / voxel_size_;
    presence.layers = options.layers;
    presence.mask = options.mask;
    if (character.platform == InstanceId()) presence.support_speed = character.velocity.y;
    presence.platform = character.platform;
    refit(presence);
}

void Characters::refit(Presence& presence) {
    // Moving leaves wear the tree out, so it is built again once each has moved about this many times.
    constexpr std::size_t refits_a_balance = 8;
    const Bounds bounds = presence.bounds();
    if (presence.leaf != nullptr && presence.leaf_bounds.holds(bounds)) return;
    presence.leaf_bounds = bounds.grown(0.5 * presence.size.x);
    if (presence.leaf == nullptr) {
        presence.leaf = tree_->insert(presence, presence.leaf_bounds);
        return;
    }
    tree_->update(presence.leaf, presence.leaf_bounds);
    if (++refits_ <= refits_a_balance * all_.size()) return;
    tree_->balance();
    refits_ = 0;
}

std::vector<Presence*> Characters::near(const Bounds& bounds) const {
    std::vector<Presence*> found;
    tree_->find(bounds, found);
    std::ranges::sort(found, {}, &Presence::id);
    return found;
}

}  // namespace karst::physics
