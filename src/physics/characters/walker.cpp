// A box that slides along what it meets, and tries again from a step higher, as in Quake.
#include "physics/characters/walker.h"

#include <algorithm>
#include <glm/trigonometric.hpp>

#include "physics/characters/steering.h"

namespace karst::physics {
namespace {

/// What is left of a way that leads into none of the planes.
Vec along(Vec way, std::span<const Vec> planes) {
    const auto clear = [&](Vec v) {
        return std::ranges::all_of(planes, [&](Vec normal) { return glm::dot(v, normal) >= -1e-9; });
    };
    if (clear(way)) return way;
    for (const Vec normal : planes) {
        const Vec slid = way - normal * std::min(glm::dot(way, normal), 0.0);
        if (clear(slid)) return slid;
    }
    for (std::size_t i = 0; i < planes.size(); ++i) {
        for (const Vec other : planes.first(i)) {
            const Vec crease = glm::cross(planes[i], other);
            const Vec slid = crease * glm::dot(way, crease) / std::max(glm::dot(crease, crease), 1e-12);
            if (glm::dot(crease, crease) > 1e-12 && clear(slid)) return slid;
        }
    }
    return Vec(0);
}

class Walker {
public:
    Walker(Character& character, const Intent& intent, double seconds, const Simulation& simulation)
        : c_(character),
          intent_(intent),
          seconds_(seconds),
          simulation_(simulation),
          voxels_(simulation.world),
          steering_(character, intent, simulation, voxels_),
          o_(steering_.options()),
          least_up_(std::cos(glm::radians(o_.steepest_deg))) {}

    std::optional<BodyPush> run(const Neighbours& neighbours) {
        const Vec carried = platform_velocity(c_, simulation_.bodies) * seconds_;
        const bool stood = c_.on_ground;
        const Vec way = steering_.steer(seconds_);
        const Bounds reach =
            box(o_.height).bounds().placed({.origin = c_.position}).swept(way).swept(carried);
        c_.held = !voxels_.loaded(reach.grown(0.5).voxels());
        if (c_.held) {
            c_.velocity = Vec(0);
            c_.on_ground = stood;
            return std::nullopt;
        }
        // Room to step, and to be pushed aside.
        const Vec climb = c_.swimming ? o_.height * up : Vec(0);
        std::vector<RigidBody*> bodies = simulation_.bodies_meeting(
            reach.grown(o_.step_height + o_.width + glm::length(way)).swept(climb));
        std::erase_if(bodies, [&](const RigidBody* body) { return !layers_meet(body->options, o_); });
        std::vector<CharacterBox> others = neighbours(reach.grown(0.6 * o_.width + glm::length(way))
                                                          .swept(o_.step_height * up + climb)
                                                          .swept(-o_.step_height * up));
        const Vec parting = part_from(others);
        obstacles_ =
            std::make_unique<Obstacles>(voxels_, std::move(bodies), QueryOptions(), std::move(others));
        choose_stance();
        const bool is_wedged = !leave_bodies();
        if (!leave_terrain()) return std::nullopt;
        // Its platform has yet to make this move, and so is not in the way.
        if (carried != Vec(0))
            c_.position =
                slide(c_.position, carried, false, {is_wedged ? InstanceId() : c_.platform, false}).end;
        // An overlap in the middle of a crowd must be passed on to its edge.
        if (parting != Vec(0)) c_.position = slide(c_.position, parting, c_.on_ground, {{}, true}).end;
        return travel(way);
    }

private:
    static constexpr double skin = character_skin;
    static constexpr int tries = 4;  ///< To come out of an overlap.

    struct Slide {
        Vec end;
        std::vector<Vec> walls{};
        Obstacles::Hit pushed{};
        Vec sidestep{0};  ///< The velocity with which it starts to go round a character.
    };

    [[nodiscard]] double height() const { return c_.crouching ? o_.crouched_height : o_.height; }
    /// From the middle of its soles.
    [[nodiscard]] Piece box(double high) const {
        return {0.5 * high * up, 0.5 * Vec(o_.width, high, o_.width)};
    }
    [[nodiscard]] Placed at(Vec position) const { return {&collider_, {.origin = position}}; }
    [[nodiscard]] bool walkable(Vec normal) const { return normal.y >= least_up_; }

    /// The way out of the characters that it overlaps, as when several start in one place. Those that it is
    /// deep in are taken out of the list, so that they do not lock each other in.
    Vec part_from(std::vector<CharacterBox>& others) const {
        constexpr double widths_a_second = 6;
        constexpr double golden_angle = 2.39996;
        const Bounds own = box(height()).bounds().placed({.origin = c_.position});
        Vec sum(0);
        std::erase_if(others, [&](const CharacterBox& other) {
            const Vec depth = glm::min(own.max - other.bounds.min, other.bounds.max - own.min);
            if (least(depth) <= 0) return false;
            const bool is_deep = least(depth) > 0.1 * o_.width;
            if (!is_deep && least(depth) == depth.y) return false;
            Vec away = level(own.center() - other.bounds.center());
            const double angle = golden_angle * static_cast<double>(other.id.number % 4096);
            away = glm::length(away) > skin ? glm::normalize(away) : Vec(std::cos(angle), 0, std::sin(angle));
            sum += away * (std::min(depth.x, depth.z) + skin);
            return is_deep;
        });
        return sum * std::min(widths_a_second * o_.width * seconds_ / std::max(glm::length(sum), 1e-12), 1.0);
    }

    /// It stops a skin short of what it meets.
    Obstacles::Hit advance(Vec& position, Vec way, Obstacles::Ignored ignored = {}) const {
        const Obstacles::Hit hit = obstacles_->first_on(at(position), way, ignored);
        const double short_by = hit ? skin / std::max(-glm::dot(hit.contact.normal, way), 1e-12) : 0;
        position += way * std::clamp(hit.share - short_by, 0.0, 1.0);
        return hit;
    }

    void choose_stance() {
        const bool wants = intent_.crouch && !c_.swimming;
        collider_ = Collider({box(height())});
        Vec raised = c_.position;
        if (wants == c_.crouching || (!wants && advance(raised, (o_.height - height() + skin) * up))) return;
        c_.crouching = wants;
        collider_ = Collider({box(height())});
    }

    /// The deepest that can push, or else the deepest.
    [[nodiscard]] std::optional<Contact> overlap(bool of_bodies) const {
        std::optional<Contact> found;
        const auto rank = [](const Contact& c) { return std::pair(c.buried, c.distance); };
        const auto consider = [&](InstanceId /*body*/, const std::vector<Contact>& contacts) {
            for (const Contact& contact : contacts) {
                if (!found || rank(contact) < rank(*found)) found = contact;
            }
        };
        if (of_bodies) {
            obstacles_->for_each_body_touched(at(c_.position), 0.25 * skin, consider);
        } else {
            consider({}, obstacles_->terrain_contacts(at(c_.position), 0.25 * skin));
        }
        return found;
    }

    /// To the nearest free place beside it, if there is one so near that no wall can lie between.
    bool step_aside() {
        constexpr int rings = 4;
        const double furthest = std::max(o_.width, 0.5 * o_.width + 0.55);
        const Vec start = c_.position;
        for (int ring = 1; ring <= rings; ++ring) {
            for (const Vec side : {Vec(1, 0, 0), Vec(-1, 0, 0), Vec(0, 0, 1), Vec(0, 0, -1)}) {
                c_.position = start + side * (furthest * ring / rings);
                if (!overlap(false)) return true;
            }
        }
        c_.position = start;
        return false;
    }

    [[nodiscard]] Vec way_out(const Contact& contact) const {
        return contact.normal * std::min(skin - contact.distance, 0.25 * o_.width);
    }

    /// Out of bodies that have moved into it, as far as there is room. Returns whether there was enough.
    bool leave_bodies() {
        for (int i = 0; i < tries; ++i) {
            const std::optional<Contact> contact = overlap(true);
            if (!contact) return true;
            if (contact->buried) break;
            advance(c_.position, way_out(*contact));
        }
        return !overlap(true);
    }

    /// Out of terrain that was built on it. Returns false while it is still on its way up through rock.
    bool leave_terrain() {
        const Vec start = c_.position;
        std::optional<Contact> contact = overlap(false);
        for (int i = 0; i < tries && contact && !contact->buried; ++i) {
            c_.position += way_out(*contact);
            contact = overlap(false);
        }
        if (!contact) return true;
        // A tight fit is left as it is.
        c_.position = start;
        if (contact = overlap(false); contact && contact->distance > -10 * skin) return true;
        if (step_aside()) return true;
        c_.position.y += 0.25 * o_.height;
        c_.velocity = Vec(0);
        return false;
    }

    /// On foot, it follows gentle slopes at the same speed over the ground.
    [[nodiscard]] Slide slide(Vec from, Vec way, bool on_foot, Obstacles::Ignored ignored = {}) const {
        constexpr int most_turns = 5;
        Slide done{from};
        for (int i = 0; i < most_turns && glm::dot(way, way) > 1e-14; ++i) {
            const Vec start = done.end;
            const Obstacles::Hit hit = advance(done.end, way, ignored);
            if (!hit) break;
            way -= done.end - start;
            const Vec normal = hit.contact.normal;
            if (on_foot && walkable(normal)) {
                // Curved ground can stop a way that its normal lets pass, so each further try aims higher.
                way.y = std::max((1e-3 * glm::length(way) - glm::dot(level(way), normal)) / normal.y,
                                 way.y + i * skin);
                continue;
            }
            // Ground that is too steep must not lift it.
            const bool lifts = normal.y > 0 && !walkable(normal) && glm::dot(level(way), normal) < 0;
            if ((lifts || on_foot) && glm::length(level(normal)) > 0.1)
                done.walls.push_back(glm::normalize(level(normal)));
            if (!on_foot || normal.y < 0) done.walls.push_back(normal);
            if (hit.body != InstanceId() && !walkable(normal)) done.pushed = hit;
            if (hit.character != nullptr && normal.y == 0) {
                // Two boxes would stand face to face for ever, so they glance off each other as round ones
                // would.
                const Vec away =
                    glm::normalize(level(done.end - hit.character->bounds.center()) + skin * normal);
                const Vec aside = away - normal * glm::dot(away, normal);
                way += aside * std::max(-glm::dot(way, normal), 0.0);
                done.sidestep = aside * std::max(-glm::dot(c_.velocity, normal), 0.0);
            }
            way = along(way, done.walls);
        }
        return done;
    }

    /// The same way from a step higher, if there is a ledge to stand on and that gets further.
    [[nodiscard]] std::optional<Slide> step_up(Vec way, const Slide& blocked, double rise) const {
        Vec raised = c_.position;
        advance(raised, rise * up);
        // Without this, a cliff of small voxels would be a staircase.
        const bool has_tread = std::ranges::any_of(blocked.walls, [&](Vec wall) {
            Vec probe(blocked.end.x, raised.y, blocked.end.z);
            return std::abs(wall.y) < least_up_ && !advance(probe, -0.5 * o_.width * level(wall));
        });
        const double length = glm::length(way);
        if (!has_tread || length < 1e-9) return std::nullopt;
        // The edge of a smooth ledge is steep, so there it may have to stride.
        for (const double stride : {length, std::max(length, 0.4 * o_.width)}) {
            Slide over = slide(raised, way * (stride / length), true);
            const Obstacles::Hit landing = advance(over.end, (c_.position.y - raised.y - skin) * up);
            const bool further = glm::dot(over.end - blocked.end, way) > 0.05 * length * length;
            if (further && landing && landing.character == nullptr && walkable(landing.contact.normal))
                return over;
        }
        return std::nullopt;
    }

    std::optional<BodyPush> travel(Vec way) {
        Slide done = slide(c_.position, way, c_.on_ground);
        bool stands = c_.on_ground;
        if (!done.walls.empty() && (c_.on_ground || (c_.swimming && intent_.jump))) {
            // From a liquid it can haul itself onto a bank.
            const double rise = o_.step_height + (c_.swimming ? floating_depth * o_.height : 0);
            if (std::optional<Slide> higher = step_up(level(way), done, rise)) {
                done = std::move(*higher);
                stands = true;
            }
        }
        const double falling = -c_.velocity.y;
        c_.position = done.end;
        c_.velocity = along(c_.velocity + done.sidestep, done.walls);
        find_footing(stands, falling);
        // No one can push what they stand on.
        if (!done.pushed || done.pushed.body == c_.platform) return std::nullopt;
        const Vec into = -level(done.pushed.contact.normal);
        return BodyPush{done.pushed.body, into, glm::dot(steering_.wanted_velocity(), into),
                        o_.push_force * seconds_};
    }

    /// One who stood follows the ground down by up to a step.
    void find_footing(bool stood, double falling) {
        Vec below = c_.position;
        const bool rises = !stood && falling < 0;
        const Obstacles::Hit hit =
            rises ? Obstacles::Hit() : advance(below, -(stood ? o_.step_height : 0) * up - 3 * skin * up);
        const bool lands = hit && walkable(hit.contact.normal);
        if (lands && !c_.on_ground && !c_.swimming) c_.landing_speed = std::max(c_.landing_speed, falling);
        c_.on_ground = lands;
        c_.ground = lands ? obstacles_->touch(hit, 0).material : air;
        c_.platform = lands ? hit.body : InstanceId();
        if (!lands) return;
        c_.position = below;
        c_.velocity.y = 0;
    }

    Character& c_;
    const Intent& intent_;
    double seconds_;
    const Simulation& simulation_;
    Voxels voxels_;
    Steering steering_;
    const CharacterOptions& o_;
    double least_up_;
    Collider collider_;
    std::unique_ptr<Obstacles> obstacles_;
};

}  // namespace

std::optional<BodyPush> walk(Character& character, const Intent& intent, double seconds,
                             const Simulation& simulation, const Neighbours& neighbours) {
    return Walker(character, intent, seconds, simulation).run(neighbours);
}

}  // namespace karst::physics
