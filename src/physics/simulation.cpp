#include "physics/simulation.h"

#include <bit>
#include <glm/gtc/quaternion.hpp>
#include <utility>

#include "core/fail.h"
#include "karst/world/world.h"
#include "physics/stepping.h"
#include "voxel/posing.h"

namespace karst::physics {
namespace {

bool same_place(const Pose& a, const Pose& b) {
    return a.position == b.position && a.rotation == b.rotation;
}

Frame center_frame(const Pose& pose, const Figure& figure) {
    const Frame frame = frame_of(pose);
    return {frame.axes, frame(figure.center)};
}

/// A hash of all that physics reads of the first materials.
std::uint64_t matter_of(const MaterialTable& materials, std::size_t count) {
    std::uint64_t hash = 0;
    const auto mix = [&](auto... values) {
        ((hash = (std::rotl(hash, 23) ^ std::bit_cast<std::uint32_t>(static_cast<float>(values))) *
                 0x9E3779B97F4A7C15),
         ...);
    };
    for (std::size_t id = 0; id < count; ++id) {
        const Material& m = materials[static_cast<MaterialId>(id)];
        mix(static_cast<int>(m.state), static_cast<int>(m.shape), m.density, m.friction);
        for (const ShapeBox& box : m.boxes)
            mix(box.min.x, box.min.y, box.min.z, box.max.x, box.max.y, box.max.z);
    }
    return hash;
}

}  // namespace

Frame frame_of(const Pose& pose) {
    return {rotation_axes(pose.rotation), pose.position};
}

Pose pose_of(const RigidBody& body, double share) {
    const glm::dquat q = glm::slerp(glm::quat_cast(body.before.axes), glm::quat_cast(body.frame.axes), share);
    const Vec center = body.frame.origin - (1 - share) * (body.frame.origin - body.before.origin);
    const double edge = world_limit;
    return {glm::clamp(center - q * body.figure.center, -edge, edge), {q.x, q.y, q.z, q.w}, body.shown.scale};
}

Simulation::Simulation(World& of, const PhysicsOptions& with)
    : world(of),
      options(with),
      dynamics_(voxel_size()),
      material_count_(of.scene().materials.size()),
      matter_(matter_of(of.scene().materials, material_count_)) {}

double Simulation::voxel_size() const {
    return world.scene().voxel_size;
}

Likeness Simulation::likeness_of(const Instance& instance) const {
    if (instance.model == ModelId()) return {};
    const std::shared_ptr<const ModelSet>& model = world.models().models().at(instance.model);
    return {instance.model, model, materials_of(model, instance), instance.pose.scale, instance.frame};
}

Result<Volume> Simulation::voxels_of(InstanceId id) const {
    const Instance& instance = world.models().instances().at(id);
    const std::shared_ptr<const ModelSet> set = likeness_of(instance).model;
    if (!set) return Volume();
    return set->flatten(shown_frame(*set, instance, 0));
}

Result<Figure> Simulation::figure_for(InstanceId id, const BodyOptions& body_options) const {
    if (body_options.shape) return figure_of(*body_options.shape, voxel_size());
    const Likeness likeness = likeness_of(world.models().instances().at(id));
    return voxels_of(id).and_then([&](const Volume& volume) {
        return figure_of(volume, likeness.materials ? *likeness.materials : world.scene().materials,
                         likeness.scale, voxel_size());
    });
}

Result<RigidBody*> Simulation::add(InstanceId id, const BodyOptions& body_options, const Motion& motion) {
    const auto found = world.models().instances().find(id);
    if (found == world.models().instances().end()) return fail("there is no instance number {}", id.number);
    const Instance& instance = found->second;
    if (instance.parent != InstanceId())
        return fail("instance {} has a parent, so it cannot be a body", id.number);
    Result<Figure> figure = figure_for(id, body_options);
    if (!figure) return pass_on(figure);
    figure->set_mass(body_options.mass.value_or(figure->mass));
    figure->friction = body_options.friction.value_or(figure->friction);

    RigidBody made{id, body_options, std::move(*figure)};
    Pose pose = instance.pose;
    if (const auto old = bodies.find(id); old != bodies.end()) {
        if (same_place(old->second.shown, pose)) pose = pose_of(old->second);
        made.owns_model = old->second.owns_model && old->second.likeness.id == instance.model;
        made.wet = old->second.wet;
    }
    made.frame = made.before = center_frame(pose, made.figure);
    made.motion = motion;
    made.likeness = likeness_of(instance);
    made.shown = instance.pose;
    return &put(std::move(made));
}

RigidBody& Simulation::put(RigidBody made) {
    const InstanceId id = made.id;
    if (bodies.contains(id)) remove(id);
    RigidBody& body = bodies[id] = std::move(made);
    body.stirred = true;
    dynamics_.add(body, gravity_on(body.options));
    if (body.options.fixed) wake(body.placed().bounds());
    roster_changed = true;
    return body;
}

void Simulation::remove(InstanceId id) {
    const RigidBody& body = bodies.at(id);
    wake(body.placed().bounds());
    dynamics_.remove(body);
    bodies.erase(id);
    roster_changed = true;
}

void Simulation::wake(const Bounds& bounds) {
    for (auto& [id, body] : bodies) {
        if (body.asleep && body.placed().bounds().meets(bounds.grown(1))) body.stirred = true;
    }
}

bool Simulation::follow(RigidBody& body) {
    const auto found = world.models().instances().find(body.id);
    if (found == world.models().instances().end() || found->second.parent != InstanceId()) return false;
    const Instance& instance = found->second;
    if (!body.options.shape && likeness_of(instance) != body.likeness)
        return add(body.id, body.options, body.motion).has_value();
    if (!same_place(instance.pose, body.shown)) {
        wake(body.placed().bounds());
        body.frame = body.before = center_frame(instance.pose, body.figure);
        body.stirred = true;
        wake(body.placed().bounds());
    }
    body.shown = instance.pose;
    return true;
}

void Simulation::follow_instances() {
    if (world.models().version() == models_version_) return;
    for (auto next = bodies.begin(); next != bodies.end();) {
        auto& [key, body] = *next++;
        const InstanceId id = key;
        const ModelId own = body.owns_model ? body.likeness.id : ModelId();
        if (!follow(body)) remove(id);
        // It refuses while some instance still shows the model.
        if (own != ModelId() && (!bodies.contains(id) || !bodies.at(id).owns_model))
            static_cast<void>(world.models().remove(own));
    }
    models_version_ = world.models().version();
}

void Simulation::follow_terrain(Voxels& voxels) {
    std::vector<Box> changed = watch_.changes(voxels);
    const MaterialTable& materials = voxels.materials();
    const bool altered = matter_of(materials, material_count_) != matter_;
    if (altered || materials.size() != material_count_)
        matter_ = matter_of(materials, material_count_ = materials.size());
    if (altered) {
        changed = {Box::world()};
        for (auto& [id, body] : bodies) body.likeness.model.reset();
        models_version_.reset();
    }
    for (const Box& box : changed) {
        for (auto& [id, body] : bodies) {
            if (body.ground.region().empty() || intersection(grown(body.ground.region(), 1), box).empty())
                continue;
            body.ground.forget();
            body.stirred = true;
        }
    }
}

void Simulation::step(Voxels& voxels) {
    for (auto& [id, body] : bodies)
        prepare(body, voxels, gravity_on(body.options), {options.step, voxel_size()}, dynamics_.events());
    dynamics_.step(voxels, options.step);
    for (auto& [id, body] : bodies) stop_at_impact(body, bodies, voxels);
}

std::span<const ContactEvent> Simulation::advance(double seconds) {
    Voxels voxels(world);
    follow_terrain(voxels);
    follow_instances();
    // Rounding must not put a step off when the host asks for whole ones.
    owed_ = std::min(owed_ + seconds, options.most_steps * options.step);
    while (owed_ > options.step * (1 - 1e-6)) {
        owed_ -= options.step;
        step(voxels);
    }
    for (const auto& [id, body] : bodies) {
        if (!body.ground.region().empty()) watch_.watch(voxels, grown(body.ground.region(), 1));
    }
    show(std::max(owed_, 0.0) / options.step);
    events_.swap(dynamics_.events());
    dynamics_.events().clear();
    return events_;
}

void Simulation::show(double share) {
    for (auto& [id, body] : bodies) {
        const bool rests = body.frame.origin == body.before.origin && body.frame.axes == body.before.axes;
        if (rests && body.shown_at_rest) continue;
        body.shown_at_rest = rests;
        if (const Pose pose = pose_of(body, share); world.models().move(id, pose)) body.shown = pose;
    }
    models_version_ = world.models().version();
}

}  // namespace karst::physics
