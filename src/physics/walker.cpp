// A box that slides along what it meets, and tries again from a step higher, as in Quake.
#include "physics/walker.h"

#include <algorithm>
#include <glm/trigonometric.hpp>

#include "physics/collision/obstacles.h"

namespace karst::physics {
namespace {

/// The gap that it keeps, so that rounding never puts it inside.
constexpr double skin = 0.004;
/// The share of its height in a liquid at which it swims, and at which it floats.
constexpr double swimming_depth = 0.6, floating_depth = 0.75;

Vec level(Vec v) {
    return {v.x, 0, v.z};
}

Vec approach(Vec from, Vec to, double by) {
    const double gap = glm::distance(from, to);
    return gap <= by ? to : from + (to - from) * (by / gap);
}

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

/// The options in voxels.
CharacterOptions in_voxels(CharacterOptions o, double voxel_size) {
    for (double* length :
         {&o.width, &o.height, &o.crouched_height, &o.walk_speed, &o.run_speed, &o.crouch_speed,
          &o.swim_speed, &o.acceleration, &o.air_acceleration, &o.jump_height, &o.step_height, &o.push_force})
        *length /= voxel_size;
    return o;
}

class Walker {
public:
    Walker(Character& character, const Intent& intent, double seconds, Simulation& simulation)
        : c_(character),
          intent_(intent),
          seconds_(seconds),
          simulation_(simulation),
          voxels_(simulation.world),
          o_(in_voxels(character.options, simulation.voxel_size())),
          gravity_(std::max(-simulation.gravity_on({}).y, 0.0)),
          least_up_(std::cos(glm::radians(o_.steepest_deg))) {}

    void run() {
        const Vec carried = platform_velocity() * seconds_;
        const bool stood = c_.on_ground;
        wet_ = voxels_.wetness(c_.position, height()).share;
        const Vec way = steer();
        const Bounds reach =
            box(o_.height).bounds().placed({.origin = c_.position}).swept(way).swept(carried);
        c_.held = !voxels_.loaded(reach.grown(0.5).voxels());
        if (c_.held) {
            c_.velocity = Vec(0);
            c_.on_ground = stood;
            return;
        }
        // Room to step, and to be pushed aside.
        const double room = o_.step_height + o_.width + glm::length(way);
        obstacles_ = std::make_unique<Obstacles>(
            voxels_,
            simulation_.bodies_meeting(reach.grown(room).swept(c_.swimming ? o_.height * up : Vec(0))));
        choose_stance();
        if (!come_free()) return;
        if (carried != Vec(0)) c_.position = slide(c_.position, carried, false, false).end;
        travel(way);
    }

private:
    struct Slide {
        Vec end;
        std::vector<Vec> walls{};
        Obstacles::Hit pushed{};
    };

    [[nodiscard]] double height() const { return c_.crouching ? o_.crouched_height : o_.height; }
    /// From the middle of its soles.
    [[nodiscard]] Piece box(double high) const {
        return {0.5 * high * up, 0.5 * Vec(o_.width, high, o_.width)};
    }
    [[nodiscard]] Placed at(Vec position) const { return {&collider_, {.origin = position}}; }
    [[nodiscard]] bool walkable(Vec normal) const { return normal.y >= least_up_; }

    [[nodiscard]] Vec platform_velocity() const {
        const auto found = simulation_.bodies.find(c_.platform);
        return found != simulation_.bodies.end() && !found->second.held
                   ? found->second.velocity_at(c_.position)
                   : Vec(0);
    }

    [[nodiscard]] Vec wanted_velocity() const {
        double speed = intent_.run ? o_.run_speed : o_.walk_speed;
        if (c_.crouching) speed = o_.crouch_speed;
        if (c_.swimming) speed = o_.swim_speed;
        return Vec(intent_.walk.x, 0, intent_.walk.y) * (speed / std::max(glm::length(intent_.walk), 1.0));
    }

    /// Changes the velocity, and returns the way to go.
    Vec steer() {
        c_.swimming = wet_ > (c_.swimming ? swimming_depth - 0.1 : swimming_depth);
        Vec& v = c_.velocity;
        if (c_.swimming) {
            const double drift = wet_ - floating_depth;
            const double rise = intent_.jump ? std::min(4 * (wet_ - swimming_depth), 1.0) : drift;
            const Vec wanted = wanted_velocity() + (intent_.crouch ? -1 : rise) * o_.swim_speed * up;
            v = glm::mix(v, wanted, 1 - std::exp(-5 * seconds_));
            c_.on_ground = false;
            return v * seconds_;
        }
        const double grip =
            c_.ground == air ? 1 : std::clamp(voxels_.material(c_.ground).friction / 0.6, 0.02, 1.0);
        const bool coasts = !c_.on_ground && intent_.walk == glm::dvec2(0);
        const double acceleration = c_.on_ground ? o_.acceleration * grip : o_.air_acceleration;
        if (!coasts) v = approach(level(v), wanted_velocity(), acceleration * seconds_) + v.y * up;
        if (c_.on_ground && intent_.jump)
            v += platform_velocity() + std::sqrt(2 * gravity_ * o_.jump_height) * up;
        if (v.y > 0) c_.on_ground = false;
        if (c_.on_ground) return level(v) * seconds_;
        v.y -= gravity_ * seconds_;
        return (v + 0.5 * gravity_ * seconds_ * up) * seconds_;
    }

    /// It stops a skin short of what it meets.
    Obstacles::Hit advance(Vec& position, Vec way, bool with_bodies = true) const {
        const Obstacles::Hit hit = obstacles_->first_on(at(position), way, with_bodies);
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

    /// Out of bodies that have moved into it, as far as the terrain allows, and out of terrain that was built
    /// on it. Returns false while it is still on its way up through rock.
    bool come_free() {
        constexpr int tries = 4;
        const auto way_out = [&](const Contact& contact) {
            return contact.normal * std::min(skin - contact.distance, 0.25 * o_.width);
        };
        for (int i = 0; i < tries; ++i) {
            const std::optional<Contact> contact = overlap(true);
            if (!contact || contact->buried) break;
            advance(c_.position, way_out(*contact), false);
        }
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
    [[nodiscard]] Slide slide(Vec from, Vec way, bool on_foot, bool with_bodies = true) const {
        constexpr int most_turns = 5;
        Slide done{from};
        for (int i = 0; i < most_turns && glm::dot(way, way) > 1e-14; ++i) {
            const Vec start = done.end;
            const Obstacles::Hit hit = advance(done.end, way, with_bodies);
            if (!hit) break;
            way -= done.end - start;
            const Vec normal = hit.contact.normal;
            if (on_foot && walkable(normal)) {
                way.y = (1e-3 * glm::length(way) - glm::dot(level(way), normal)) / normal.y;
                continue;
            }
            // Ground that is too steep must not lift it.
            const bool lifts = normal.y > 0 && !walkable(normal) && glm::dot(level(way), normal) < 0;
            if ((lifts || on_foot) && glm::length(level(normal)) > 0.1)
                done.walls.push_back(glm::normalize(level(normal)));
            if (!on_foot || normal.y < 0) done.walls.push_back(normal);
            if (hit.body != InstanceId() && !walkable(normal)) done.pushed = hit;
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
            if (further && landing && walkable(landing.contact.normal)) return over;
        }
        return std::nullopt;
    }

    void travel(Vec way) {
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
        c_.velocity = along(c_.velocity, done.walls);
        if (done.pushed) push(done.pushed);
        find_footing(stands, falling);
    }

    void push(const Obstacles::Hit& hit) {
        RigidBody& body = simulation_.bodies.at(hit.body);
        const Vec into = -level(hit.contact.normal);
        const double lag = glm::dot(wanted_velocity() - body.motion.velocity, into);
        if (lag <= 0) return;
        simulation_.push(body, into * std::min(lag * body.geometry.mass, o_.push_force * seconds_),
                         body.frame.origin);
        // It keeps up with what gives way.
        c_.velocity += into * std::max(glm::dot(body.motion.velocity - c_.velocity, into), 0.0);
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
        c_.ground = lands ? obstacles_->touch(hit.body, hit.contact, 0).material : air;
        c_.platform = lands ? hit.body : InstanceId();
        if (!lands) return;
        c_.position = below;
        c_.velocity.y = 0;
    }

    Character& c_;
    const Intent& intent_;
    double seconds_;
    Simulation& simulation_;
    Voxels voxels_;
    CharacterOptions o_;
    double gravity_, least_up_;
    double wet_ = 0;
    Collider collider_;
    std::unique_ptr<Obstacles> obstacles_;
};

}  // namespace

void walk(Character& character, const Intent& intent, double seconds, Simulation& simulation) {
    Walker(character, intent, seconds, simulation).run();
}

}  // namespace karst::physics
