// Time passes in fixed steps. Each prepares the bodies, lets Bullet solve their contacts, and then takes fast
// ones back to where they first met something. Instances are shown between the last two steps, so that they
// move evenly.
#include "physics/bodies/simulation.h"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <ranges>
#include <utility>

#include "core/fail.h"
#include "karst/world/world.h"
#include "physics/bodies/stepping.h"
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

/// Whether a change touched the voxels of a region, or loaded or dropped one of its chunks. `reloaded` is
/// sorted.
bool touches(const Change& change, const Box& region) {
    bool found = false;
    for_each_chunk(region, [&](ChunkPos position) {
        found = found || std::ranges::binary_search(change.reloaded, position);
        const auto edited = change.voxels.find(position);
        if (edited == change.voxels.end()) return;
        for (const SectionChange& section : edited->second)
            found = found || !intersection(section_box(position, section.index), region).empty();
    });
    return found;
}

/// For each chunk that a change has edited or reloaded, a box around the sections concerned.
std::vector<Box> changed_ground(const Change& change) {
    std::vector<Box> boxes;
    boxes.reserve(change.reloaded.size() + change.voxels.size());
    for (const ChunkPos position : change.reloaded)
        boxes.push_back(Box::cube(voxel_at(position), chunk_side));
    for (const auto& [position, sections] : change.voxels) {
        Box& box = boxes.emplace_back();
        for (const SectionChange& section : sections)
            box = enclosing(box, section_box(position, section.index));
    }
    return boxes;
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
      dynamics_(options.step, voxel_size()),
      changes_(of.follow({.joined = true, .loading = true})) {
    for (const auto& [id, body] : world.bodies()) follow(id);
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
    RigidBody made{id, body.options};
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
    if (body.options.fixed) wake(body.placed().bounds());
}

void Simulation::remove(InstanceId id) {
    RigidBody& body = bodies.at(id);
    wake(body.placed().bounds());
    dynamics_.remove(body);
    bodies.erase(id);
}

void Simulation::wake(const Bounds& bounds) {
    for (RigidBody* const body : bodies_meeting(bounds.grown(1))) {
        if (body->asleep) dynamics_.wake(*body);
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
    if (found == bodies.end() || found->second.options != stored->second.options ||
        instance.parent != InstanceId() || !instance.poses.empty() ||
        (!stored->second.options.shape && shape_key_of(instance) != found->second.shape_key)) {
        Result<RigidBody> made = make(id, stored->second, hints);
        if (made) put(std::move(*made));
        if (!made && found != bodies.end()) remove(id);
        return;
    }
    RigidBody& body = found->second;
    if (!same_place(instance.pose, body.shown)) {
        wake(body.placed().bounds());
        body.frame = body.before = center_frame(instance.pose, body.geometry);
        dynamics_.note_moved(body);
        dynamics_.wake(body);
        wake(body.placed().bounds());
    }
    body.shown = instance.pose;
    if (stored->second.motion == body.shown_motion) return;
    set_motion(body, body.shown_motion = stored->second.motion);
}

void Simulation::follow_ground(const Change& change, bool all) {
    if (!all && change.voxels.empty() && change.reloaded.empty()) return;
    std::vector<RigidBody*> suspects;
    if (all) {
        for (auto& [id, body] : bodies) suspects.push_back(&body);
    } else {
        for (const auto& [id, body] : dynamics_.awake()) suspects.push_back(body);
        for (const Box& box : changed_ground(change))
            dynamics_.find_retired_on(Bounds::of(grown(box, 1)), suspects);
    }
    for (RigidBody* const body : suspects) {
        const Box region = body->ground.region();
        if (region.empty() || !(all || touches(change, grown(region, 1)))) continue;
        body->ground.forget();
        dynamics_.wake(*body);
    }
}

void Simulation::catch_up(const ShapeHints& hints) {
    for (const std::shared_ptr<const Change>& change : changes_.read()) {
        const bool new_matter = std::ranges::any_of(change->materials | std::views::values, differ_in_matter);
        const bool new_voxels =
            std::ranges::any_of(change->models | std::views::values,
                                [](const auto& model) { return model.before && model.after; });
        follow_ground(*change, new_matter);
        if (new_matter) {
            for (auto& [id, body] : bodies) body.shape_key.model.reset();
        }
        if (new_matter || new_voxels) {
            for (const auto& [id, body] : world.bodies()) follow(id, hints);
        }
        // A change to a body always lists its instance too.
        for (const auto& [id, instance] : change->instances) follow(id, hints);
        for (const auto& [id, state] : change->moved) {
            // Some of these are what this simulation has written itself.
            const auto body = bodies.find(id);
            if (body != bodies.end() &&
                (state.pose != body->second.shown || state.motion != body->second.shown_motion))
                follow(id);
        }
    }
}

void Simulation::step(Voxels& voxels) {
    for (const auto& [id, body] : dynamics_.awake())
        prepare(*body, voxels, gravity_on(body->options), {options.step, voxel_size()}, dynamics_.events());
    dynamics_.step(voxels);
    for (const auto& [id, body] : dynamics_.awake()) {
        stop_at_impact(*body, dynamics_, voxels);
        dynamics_.note_moved(*body);
    }
}

std::span<const ContactEvent> Simulation::advance(double seconds) {
    catch_up();
    Voxels voxels(world);
    // Rounding must not put a step off when the host asks for whole ones.
    owed_ = std::min(owed_ + seconds, options.most_steps * options.step);
    while (owed_ > options.step * (1 - 1e-6)) {
        owed_ -= options.step;
        step(voxels);
    }
    show(std::max(owed_, 0.0) / options.step);
    changes_.skip_moves();
    events_.swap(dynamics_.events());
    dynamics_.events().clear();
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

void Simulation::show(double share) {
    for (const auto& [id, awake] : dynamics_.awake()) {
        RigidBody& body = *awake;
        show_motion(body);
        const bool rests = body.frame.origin == body.before.origin && body.frame.axes == body.before.axes;
        if (rests && body.shown_at_rest) continue;
        body.shown_at_rest = rests;
        if (const Pose pose = pose_of(body, share); world.models().move(id, pose)) body.shown = pose;
    }
    dynamics_.retire_sleepers();
}

}  // namespace karst::physics
