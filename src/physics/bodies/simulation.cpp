// Time passes in fixed steps. Each prepares the bodies, lets Bullet solve their contacts and joints, and then
// takes fast ones back to where they first met something. Instances are shown between the last two steps, so
// that they move evenly.
#include "physics/bodies/simulation.h"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <ranges>
#include <utility>

#include "core/fail.h"
#include "karst/world/world.h"
#include "physics/bodies/ground_changes.h"
#include "physics/bodies/stepping.h"
#include "physics/characters/blows.h"
#include "voxel/graph/posing.h"

namespace karst::physics {
namespace {

bool same_place(const Pose& a, const Pose& b) {
    return a.position == b.position && a.rotation == b.rotation;
}

Frame center_frame(const Pose& pose, const BodyShape& geometry) {
    const Frame frame = frame_of(pose);
    return {frame.axes, frame(geometry.center)};
}

/// Whether the two differ in anything that physics reads.
bool differ_in_matter(const Transition<std::optional<Material>>& material) {
    const auto matter = [](const Material& m) {
        return std::tie(m.state, m.shape, m.density, m.friction, m.boxes);
    };
    return material.before && material.after && matter(*material.before) != matter(*material.after);
}

/// A host that never updates never takes the events, so the older half goes once there are too many.
template <class Event>
void forget_oldest(std::vector<Event>& events) {
    constexpr std::ptrdiff_t most_events = 1 << 16;
    if (std::ssize(events) >= most_events) events.erase(events.begin(), events.end() - most_events / 2);
}

BodyOptions as_simulated(BodyOptions options) {
    options.fixed = options.fixed || options.trigger;
    return options;
}

}  // namespace

Frame frame_of(const Pose& pose) {
    return {rotation_axes(pose.rotation), pose.position};
}

Pose pose_of(const RigidBody& body, double share) {
    const glm::dquat q = glm::slerp(glm::quat_cast(body.before.axes), glm::quat_cast(body.frame.axes), share);
    const Vec center = body.frame.origin - (1 - share) * (body.frame.origin - body.before.origin);
    const double edge = world_limit;
    return {
        glm::clamp(center - q * body.geometry.center, -edge, edge), {q.x, q.y, q.z, q.w}, body.shown.scale};
}

Simulation::Simulation(World& of, const PhysicsOptions& with)
    : world(of),
      options(with),
      joints(of, options.step, bodies, dynamics_, pending_events.broken_joints),
      characters(bodies, dynamics_, options.step, voxel_size()),
      triggers(bodies, dynamics_, characters, pending_events.triggers),
      dynamics_(options.step, voxel_size()),
      changes_(of.follow({.joined = true, .loading = true})) {
    for (const auto& [id, body] : world.bodies()) follow(id);
    for (const auto& [id, joint] : world.joints()) joints.follow(id);
}

double Simulation::voxel_size() const {
    return world.scene().voxel_size;
}

ShapeKey Simulation::shape_key_of(const Instance& instance) const {
    if (instance.model == ModelId()) return {};
    const std::shared_ptr<const ModelSet>& model = world.models().models().at(instance.model);
    return {instance.model,        model,          materials_of(model, instance),
            instance.pose.scale,   instance.frame, instance.playback.range,
            volume_at(instance, 0)};
}

Result<Volume> Simulation::voxels_of(const Instance& instance) const {
    const std::shared_ptr<const ModelSet> set = shape_key_of(instance).model;
    if (!set) return Volume();
    if (!instance.models.empty()) {
        const Volume* const volume = own_volume(*set, instance, 0);
        return volume != nullptr ? *volume : Volume();
    }
    return set->flatten(shown_frame(set->frames(), instance, 0));
}

Result<> Simulation::give_shape(RigidBody& body, const Instance& instance, const ShapeHints& hints) const {
    const ShapeKey& key = body.shape_key = shape_key_of(instance);
    const auto take = [&](BodyShape geometry) { body.geometry = std::move(geometry); };
    if (body.options.shape) return body_shape_of(*body.options.shape, voxel_size()).map(take);

    std::shared_ptr<const VoxelShape> earlier;
    if (const auto old = bodies.find(body.id); old != bodies.end()) earlier = old->second.voxels;
    if (const auto hint = hints.find(body.id); hint != hints.end()) earlier = hint->second;
    const MaterialTable& materials = key.materials ? *key.materials : world.scene().materials;
    return voxels_of(instance)
        .and_then([&](const Volume& volume) {
            return VoxelShape::make(volume, materials, {key.scale, voxel_size()}, earlier);
        })
        .and_then([&](const std::shared_ptr<const VoxelShape>& voxels) {
            body.voxels = voxels;
            return voxels->geometry().map(take);
        });
}

Result<RigidBody> Simulation::make(InstanceId id, const Body& body, const ShapeHints& hints) const {
    const auto found = world.models().instances().find(id);
    if (found == world.models().instances().end())
        return fail(ErrorCode::not_found, "there is no instance number {}", id.number);
    const Instance& instance = found->second;
    if (instance.parent != InstanceId())
        return fail("instance {} has a parent, so it cannot be a body", id.number);
    if (!instance.poses.empty())
        return fail("instance {} is moved by its keys, so it cannot be a body", id.number);
    RigidBody made{id, as_simulated(body.options)};
    if (const Result<> shaped = give_shape(made, instance, hints); !shaped) return pass_on(shaped);
    made.geometry.set_mass(body.options.mass.value_or(made.geometry.mass));
    made.geometry.friction = body.options.friction.value_or(made.geometry.friction);

    Pose pose = instance.pose;
    if (const auto old = bodies.find(id); old != bodies.end()) {
        // The instance lags behind the body, unless the host has moved it.
        if (same_place(old->second.shown, pose)) pose = pose_of(old->second);
        made.wet = old->second.wet;
    }
    made.frame = made.before = center_frame(pose, made.geometry);
    made.motion = made.shown_motion = body.motion;
    made.shown = instance.pose;
    return made;
}

Result<> Simulation::add(InstanceId id, const Body& body) {
    Result<RigidBody> made = body.check().and_then([&] { return make(id, body, {}); });
    if (!made) return pass_on(made);
    Edit edit = world.edit();
    edit.set_body(id, body);
    return world.commit(edit, {.undoable = false}).map([&] { put(std::move(*made)); });
}

void Simulation::put(RigidBody made) {
    const InstanceId id = made.id;
    if (const auto old = bodies.find(id); old != bodies.end()) {
        // To read the ground again would take a time that grows with the body.
        if (!made.options.fixed) made.ground = std::move(old->second.ground);
        remove(id);
    }
    RigidBody& body = bodies[id] = std::move(made);
    dynamics_.add(body, gravity_on(body.options));
    joints.attach_to(body);
    triggers.note_added(body);
    if (body.options.fixed) wake_around(body);
}

void Simulation::remove(InstanceId id) {
    RigidBody& body = bodies.at(id);
    wake_around(body);
    joints.detach_from(body);
    triggers.note_removed(body);
    dynamics_.remove(body);
    bodies.erase(id);
}

void Simulation::wake_around(const RigidBody& body) {
    if (body.options.trigger) return;
    for (RigidBody* const near : bodies_meeting(body.placed().bounds().grown(1))) {
        if (near->asleep) dynamics_.wake(*near);
    }
}

void Simulation::follow(InstanceId id, const ShapeHints& hints) {
    const auto stored = world.bodies().find(id);
    const auto found = bodies.find(id);
    if (stored == world.bodies().end()) {
        if (found != bodies.end()) remove(id);
        return;
    }
    const Instance& instance = world.models().instances().at(id);
    if (found == bodies.end() || found->second.options != as_simulated(stored->second.options) ||
        instance.parent != InstanceId() || !instance.poses.empty() ||
        (!stored->second.options.shape && shape_key_of(instance) != found->second.shape_key)) {
        Result<RigidBody> made = make(id, stored->second, hints);
        if (made) put(std::move(*made));
        if (!made && found != bodies.end()) remove(id);
        return;
    }
    RigidBody& body = found->second;
    if (!same_place(instance.pose, body.shown)) {
        wake_around(body);
        body.frame = body.before = center_frame(instance.pose, body.geometry);
        body.motion = body.shown_motion;
        dynamics_.note_moved(body);
        dynamics_.wake(body);
        wake_around(body);
    }
    body.shown = instance.pose;
    if (stored->second.motion == body.shown_motion) return;
    set_motion(body, body.shown_motion = stored->second.motion);
}

void Simulation::forget_all_matter() {
    for (auto& [id, body] : bodies) {
        body.shape_key.model.reset();
        if (body.ground.region().empty()) continue;
        body.ground.forget();
        dynamics_.wake(body);
    }
}

void Simulation::catch_up(const ShapeHints& hints) {
    forget_oldest(pending_events.triggers);
    forget_oldest(pending_events.broken_joints);
    for (const std::shared_ptr<const Change>& change : changes_.read()) {
        const bool new_matter = std::ranges::any_of(change->materials | std::views::values, differ_in_matter);
        const bool new_voxels =
            std::ranges::any_of(change->models | std::views::values,
                                [](const auto& model) { return model.before && model.after; });
        if (new_matter) forget_all_matter();
        follow_ground(*change, Voxels(world), dynamics_);
        if (new_matter || new_voxels) {
            for (const auto& [id, body] : world.bodies()) follow(id, hints);
        }
        // A change to a body always lists its instance too.
        for (const auto& [id, instance] : change->instances) follow(id, hints);
        for (const auto& [id, joint] : change->joints) joints.follow(id);
        for (const auto& [id, state] : change->moved) {
            // Some of these are what this simulation has written itself.
            const auto body = bodies.find(id);
            if (body != bodies.end() &&
                (state.pose != body->second.shown || state.motion != body->second.shown_motion))
                follow(id);
        }
    }
}

void Simulation::step() {
    Voxels voxels(world);
    const Step each{options.step, voxel_size(), -gravity_on({}).y};
    for (const auto& [id, body] : awake())
        prepare(*body, voxels, gravity_on(body->options), each, dynamics_.events());
    brace_characters(*this);
    dynamics_.step(voxels);
    for (const auto& [id, body] : awake()) {
        stop_at_impact(*body, dynamics_, voxels);
        dynamics_.note_moved(*body);
    }
    strike_characters(*this, voxels);
    triggers.update();
    joints.remove_overloaded();
}

std::span<const ContactEvent> Simulation::advance(double seconds) {
    catch_up();
    // Rounding must not put a step off when the host asks for whole ones.
    owed_ = std::min(owed_ + seconds, options.most_steps * options.step);
    while (owed_ > options.step * (1 - 1e-6)) {
        owed_ -= options.step;
        step();
    }
    show(std::max(owed_, 0.0) / options.step);
    changes_.skip_moves();
    events_.swap(dynamics_.events());
    dynamics_.events().clear();
    last_events = std::exchange(pending_events, {});
    return events_;
}

void Simulation::show_motion(RigidBody& body) {
    if (body.motion != body.shown_motion && world.set_motion(body.id, body.motion))
        body.shown_motion = body.motion;
}

void Simulation::set_motion(RigidBody& body, const Motion& motion) {
    body.motion = motion;
    dynamics_.wake(body);
}

void Simulation::push(RigidBody& body, Vec impulse, Vec at) {
    if (body.options.fixed) return;
    const Vec velocity = body.motion.velocity + impulse / body.geometry.mass;
    const Vec spin = body.motion.spin + body.spin_from(glm::cross(at - body.frame.origin, impulse));
    set_motion(body, {glm::clamp(velocity, -Body::max_speed, Body::max_speed),
                      glm::clamp(spin, -Body::max_speed, Body::max_speed)});
}

void Simulation::show(RigidBody& body, double share) {
    show_motion(body);
    const bool rests = body.frame.origin == body.before.origin && body.frame.axes == body.before.axes;
    if (rests && body.shown_at_rest) return;
    body.shown_at_rest = rests;
    if (const Pose pose = pose_of(body, share); world.models().move(body.id, pose)) body.shown = pose;
}

void Simulation::show(double share) {
    for (const auto& [id, body] : awake()) show(*body, share);
    dynamics_.retire_sleepers();
}

}  // namespace karst::physics
