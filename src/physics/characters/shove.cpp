// Only the progress along the push counts, so a character that is pushed at a slant to a wall or the floor
// slides further than the push is long.
#include "physics/characters/shove.h"

#include "physics/collision/obstacles.h"

namespace karst::physics {
namespace {

/// A body is stopped by a row of more characters than this.
constexpr int longest_row = 6;
/// The cosine of the widest angle between a push and the way that a character takes. Beyond it, it is wedged.
constexpr double least_yield = 0.7;

class Shove {
public:
    Shove(InstanceId pusher, Simulation& simulation, Voxels& voxels)
        : pusher_(pusher), simulation_(simulation), voxels_(voxels) {}

    bool run(Presence& who, Vec way, int place_in_row) {
        constexpr int most_turns = 6;
        const Vec push = glm::normalize(way);
        const Vec start = who.position;
        const Presence* stuck = nullptr;
        Vec direction = push;
        double left = glm::length(way);
        for (int turn = 0; turn < most_turns && left > 0; ++turn) {
            const Vec part = direction * (left / glm::dot(direction, push));
            const Stop stop = advance(who, part);
            left *= 1 - stop.share;
            if (left == 0) break;
            if (stop.character != nullptr && stop.character != stuck && place_in_row < longest_row &&
                --shoves_left_ > 0) {
                // One that has no room for all of it may still have made some.
                const double needed = 2 * character_skin - (1 - stop.share) * glm::dot(part, stop.normal);
                if (!run(*stop.character, -stop.normal * needed, place_in_row + 1)) stuck = stop.character;
                continue;
            }
            direction -= stop.normal * (glm::dot(direction, stop.normal) - 1e-3);
            if (glm::dot(direction, push) <= least_yield * glm::length(direction) + 1e-9) break;
            direction = glm::normalize(direction);
        }
        simulation_.triggers.check(who, who.position - start);
        return left == 0;
    }

private:
    struct Stop {
        double share = 1;
        Vec normal{0};
        Presence* character = nullptr;
    };

    /// It stops a skin short of what it meets.
    Stop advance(Presence& who, Vec way) {
        const Bounds reach = who.bounds().swept(way);
        std::vector<RigidBody*> bodies = simulation_.bodies_meeting(reach);
        std::erase_if(bodies, [&](const RigidBody* body) { return !layers_meet(body->options, who); });
        std::vector<CharacterBox> others;
        for (const Presence* const other : simulation_.characters.near(reach)) {
            if (other != &who && layers_meet(*other, who)) others.push_back({other->id, other->bounds()});
        }
        const Obstacles obstacles(voxels_, std::move(bodies), {.ignore = pusher_}, std::move(others));
        const Collider box({Piece{0.5 * who.size.y * up, 0.5 * who.size}});
        Stop stop;
        if (const Obstacles::Hit hit = obstacles.first_on({&box, {.origin = who.position}}, way)) {
            const double short_by = character_skin / std::max(-glm::dot(hit.contact.normal, way), 1e-12);
            stop = {std::max(hit.share - short_by, 0.0), hit.contact.normal,
                    hit.character != nullptr ? simulation_.characters.find(hit.character->id) : nullptr};
        }
        who.position += stop.share * way;
        simulation_.characters.refit(who);
        return stop;
    }

    InstanceId pusher_;
    Simulation& simulation_;
    Voxels& voxels_;
    int shoves_left_ = 64;  // In a tight crowd, each character may have to shove several.
};

}  // namespace

bool shove(Presence& who, Vec way, InstanceId pusher, Simulation& simulation, Voxels& voxels) {
    return Shove(pusher, simulation, voxels).run(who, way, 1);
}

}  // namespace karst::physics
