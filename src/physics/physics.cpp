// The public calls. Each checks its values, catches up with the world's feed, and passes on to the
// simulation.
#include "karst/physics/physics.h"

#include <algorithm>

#include "core/fail.h"
#include "karst/world/world.h"
#include "physics/bodies/demolition.h"
#include "physics/characters/crowd.h"
#include "physics/checks.h"
#include "physics/queries.h"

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

    Result<const Constraint*> find(JointId id) {
        catch_up();
        const Constraint* const joint = joints.find(id);
        if (joint == nullptr) return fail(ErrorCode::not_found, "there is no joint number {}", id.number);
        return joint;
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

const PhysicsEvents& Physics::events() const {
    return state_->last_events;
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

Result<JointId> Physics::add_joint(JointKind kind, const JointPlacement& placement,
                                   const JointOptions& options) {
    for (const InstanceId id : {placement.body, placement.other}) {
        if (id == InstanceId()) continue;
        const Result<RigidBody*> body = state_->find(id);
        if (!body) return pass_on(body);
        state_->show(**body, 1);  // The world takes the joint's ends from the instances.
    }
    Edit edit = state_->world.edit();
    return edit.add_joint(kind, placement, options).and_then([&](JointId id) {
        return state_->world.commit(edit, {.undoable = false}).map([&] {
            state_->catch_up();
            return id;
        });
    });
}

Result<> Physics::set_joint(JointId id, const JointOptions& options) {
    return state_->find(id).and_then([&](const Constraint* known) {
        Joint joint = known->joint();
        joint.options = options;
        Edit edit = state_->world.edit();
        edit.set_joint(id, joint);
        return state_->world.commit(edit, {.undoable = false});
    });
}

Result<> Physics::set_motor(JointId id, const std::optional<Motor>& motor) {
    // To read the feed here would make a commit of each call, and not one of all that a frame makes.
    return state_->world.set_motor(id, motor);
}

Result<> Physics::remove_joint(JointId id) {
    return state_->find(id).and_then([&](const Constraint* /*joint*/) { return state_->joints.remove(id); });
}

Result<JointState> Physics::joint_state(JointId id) const {
    return state_->find(id).map([](const Constraint* joint) { return joint->state(); });
}

Result<> Physics::add_character(Character& character) {
    if (state_->characters.find(character.id) != nullptr)
        return fail(ErrorCode::already_exists, "character {} has been added already", character.id.number);
    return check(character, {}, state_->voxel_size()).map([&] {
        state_->catch_up();
        const Presence& presence = state_->characters.add(character, false);
        character.id = presence.id;
        state_->triggers.check(presence, Vec(0));
    });
}

Result<> Physics::remove_character(CharacterId id) {
    Presence* const presence = state_->characters.find(id);
    if (presence == nullptr) return fail(ErrorCode::not_found, "there is no character number {}", id.number);
    state_->characters.remove(*presence);
    state_->triggers.note_removed(id);
    return {};
}

Result<> Physics::move(Character& character, const Intent& intent, double seconds) {
    return move(std::span(&character, 1), std::span(&intent, 1), seconds);
}

Result<> Physics::move(std::span<Character> characters, std::span<const Intent> intents, double seconds,
                       JobSystem* jobs) {
    if (characters.size() != intents.size())
        return fail("there are {} characters, but {} intents", characters.size(), intents.size());
    for (std::size_t i = 0; i < characters.size(); ++i) {
        Result<> checked = check(characters[i], intents[i], state_->voxel_size());
        if (checked) continue;
        if (characters.size() == 1) return checked;
        return tl::unexpected(in_context(fmt::format("at index {}", i), std::move(checked.error())));
    }
    return check_range("the time", seconds, 0, 1).and_then([&] {
        state_->catch_up();
        return move_characters(*state_, characters, intents, seconds, jobs);
    });
}

Result<std::optional<Touch>> Physics::raycast(const Ray& ray, const QueryOptions& options) const {
    return check(ray).map([&] {
        state_->catch_up();
        const double length = std::min<double>(ray.max_distance, longest_query);
        return first_on_ray(*state_, ray.origin, length * glm::normalize(Vec(ray.direction)), options);
    });
}

Result<std::optional<Touch>> Physics::sweep(const Solid& shape, const Pose& start, glm::dvec3 way,
                                            const QueryOptions& options) const {
    return check(start)
        .and_then([&] { return Ranges()("a sweep's way", way, longest_query).result(); })
        .and_then([&] { return collider_of(shape); })
        .map([&](const Collider& collider) {
            state_->catch_up();
            return first_on_sweep(*state_, {&collider, frame_of(start)}, way, options);
        });
}

Result<std::vector<Touch>> Physics::overlaps(const Solid& shape, const Pose& pose,
                                             const QueryOptions& options) const {
    return check(pose).and_then([&] { return collider_of(shape); }).map([&](const Collider& collider) {
        state_->catch_up();
        return all_overlaps(*state_, {&collider, frame_of(pose)}, options);
    });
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
    return check(explosion).and_then([&] {
        state_->catch_up();
        return physics::explode(*state_, explosion);
    });
}

Result<Damage> Physics::loosen(const Box& region, AuthorId author) {
    if (intersection(region, Box::world()) != region) return fail("the region leaves the world");
    return Ranges()("the size of the region", Vec(region.size()), widest_demolition).result().and_then([&] {
        state_->catch_up();
        return physics::loosen(*state_, region, author);
    });
}

}  // namespace karst
