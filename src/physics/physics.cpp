// The public calls. Each checks its values, catches up with the world's feed, and passes on to the
// simulation.
#include "karst/physics/physics.h"

#include <algorithm>

#include "core/fail.h"
#include "karst/world/world.h"
#include "physics/bodies/demolition.h"
#include "physics/checks.h"
#include "physics/collision/obstacles.h"
#include "physics/walker.h"

namespace karst {

using namespace physics;

struct Physics::State : Simulation {
    using Simulation::Simulation;

    Result<RigidBody*> find(InstanceId id) {
        catch_up();
        const auto found = bodies.find(id);
        if (found == bodies.end()) return fail(ErrorCode::not_found, "instance {} is not a body", id.number);
        return &found->second;
    }
};

Physics::Physics(std::unique_ptr<State> state) : state_(std::move(state)) {}
Physics::Physics(Physics&&) noexcept = default;
Physics& Physics::operator=(Physics&&) noexcept = default;
Physics::~Physics() = default;

Simulation& simulation_of(Physics& physics) {
    return *physics.state_;
}

Result<Physics> Physics::create(World& world, const PhysicsOptions& options) {
    if (const Result<> checked = check(options, world.scene().voxel_size); !checked) return pass_on(checked);
    return Physics(std::make_unique<State>(world, options));
}

Result<std::span<const ContactEvent>> Physics::update(double seconds) {
    if (const Result<> checked = Ranges()("the time", seconds, 0, infinity).result(); !checked)
        return pass_on(checked);
    return state_->advance(seconds);
}

Result<> Physics::store() {
    state_->catch_up();
    state_->show(1);
    return {};
}

Result<> Physics::add(InstanceId id, const BodyOptions& options, const Motion& motion) {
    state_->catch_up();
    return state_->add(id, {options, motion});
}

Result<> Physics::remove(InstanceId id) {
    return state_->find(id).and_then([&](RigidBody* /*body*/) {
        Edit edit = state_->world.edit();
        edit.set_body(id, std::nullopt);
        return state_->world.commit(edit, {.undoable = false});
    });
}

std::vector<InstanceId> Physics::bodies() const {
    state_->catch_up();
    std::vector<InstanceId> ids;
    ids.reserve(state_->bodies.size());
    for (const auto& [id, body] : state_->bodies) ids.push_back(id);
    return ids;
}

Result<BodyState> Physics::state(InstanceId id) const {
    return state_->find(id).map([](const RigidBody* body) {
        return BodyState{pose_of(*body),
                         body->motion,
                         body->frame.origin,
                         body->geometry.mass,
                         body->asleep && !body->needs_waking,
                         body->held};
    });
}

Result<> Physics::set_motion(InstanceId id, const Motion& motion) {
    return Body{.motion = motion}
        .check()
        .and_then([&] { return state_->find(id); })
        .map([&](RigidBody* body) {
            state_->set_motion(*body, motion);
            state_->show_motion(*body);
        });
}

Result<> Physics::push(InstanceId id, glm::dvec3 impulse, std::optional<glm::dvec3> at) {
    return Ranges()("an impulse", impulse, 1e30)("a point", at.value_or(Vec(0)), world_limit)
        .result()
        .and_then([&] { return state_->find(id); })
        .map([&](RigidBody* body) {
            state_->push(*body, impulse, at.value_or(body->frame.origin));
            state_->show_motion(*body);
        });
}

Result<> Physics::move(Character& character, const Intent& intent, double seconds) {
    for (const Result<>& checked :
         {check(character, intent, state_->voxel_size()), Ranges()("the time", seconds, 0, 1).result()}) {
        if (!checked) return checked;
    }
    state_->catch_up();
    character.landing_speed = 0;
    const auto steps = static_cast<int>(std::ceil(seconds / state_->options.step - 1e-6));
    for (int i = 0; i < steps; ++i) walk(character, intent, seconds / steps, *state_);
    return {};
}

Result<std::optional<Touch>> Physics::sweep(const Solid& shape, const Pose& start, glm::dvec3 way,
                                            const QueryOptions& options) const {
    // The voxels are read a stretch at a time, so that a near hit is cheap.
    constexpr double stretch = 16;
    const Result<Collider> collider =
        check(start).and_then([&] { return Ranges()("a sweep's way", way, 4096).result(); }).and_then([&] {
            return collider_of(shape);
        });
    if (!collider) return pass_on(collider);
    state_->catch_up();
    Voxels voxels(state_->world);
    const auto count = static_cast<int>(std::ceil(glm::length(way) / stretch));
    for (int i = 0; i < count; ++i) {
        const Vec part = way / static_cast<double>(count);
        const Placed placed{&*collider, frame_of(start).moved(static_cast<double>(i) * part)};
        const Obstacles obstacles(voxels, state_->bodies_meeting(placed.bounds().swept(part).grown(0.01)),
                                  options);
        if (const Obstacles::Hit hit = obstacles.first_on(placed, part))
            return obstacles.touch(hit.body, hit.contact, (i + hit.share) * glm::length(part));
    }
    return std::nullopt;
}

Result<std::vector<Touch>> Physics::overlaps(const Solid& shape, const Pose& pose,
                                             const QueryOptions& options) const {
    constexpr double flush = 1e-5;
    const Result<Collider> collider = check(pose).and_then([&] { return collider_of(shape); });
    if (!collider) return pass_on(collider);
    state_->catch_up();
    Voxels voxels(state_->world);
    const Placed placed{&*collider, frame_of(pose)};
    const Obstacles obstacles(voxels, state_->bodies_meeting(placed.bounds().grown(1)), options);
    std::vector<Touch> touches;
    const auto add_deepest = [&](InstanceId body, const std::vector<Contact>& contacts) {
        if (contacts.empty()) return;
        const Contact best = std::ranges::min(contacts, {}, [](const Contact& c) {
            return std::tuple(c.distance > -flush, c.buried, c.distance);
        });
        if (best.distance <= -flush) touches.push_back(obstacles.touch(body, best, -best.distance));
    };
    add_deepest({}, obstacles.terrain_contacts(placed, 0));
    obstacles.for_each_body_touched(placed, 0, add_deepest);
    return touches;
}

Result<Damage> Physics::carve(const Solid& shape, const Pose& pose, const CarveOptions& options) {
    return check(pose)
        .and_then([&] { return collider_of(shape); })
        .and_then([&](const Collider& /*valid*/) {
            return Ranges()("the size of what is carved", shape.size, widest_demolition).result();
        })
        .and_then([&] {
            state_->catch_up();
            return physics::carve(*state_, shape, pose, options);
        });
}

Result<Damage> Physics::explode(const Explosion& explosion) {
    Result<Damage> damage = check(explosion).and_then(
        [&] { return carve(Solid::sphere(explosion.radius), {explosion.center}, explosion.carve); });
    if (damage) blast(*state_, explosion);
    return damage;
}

Result<Damage> Physics::loosen(const Box& region, AuthorId author) {
    if (intersection(region, Box::world()) != region) return fail("the region leaves the world");
    return Ranges()("the size of the region", Vec(region.size()), widest_demolition).result().and_then([&] {
        state_->catch_up();
        return physics::loosen(*state_, region, author);
    });
}

}  // namespace karst
