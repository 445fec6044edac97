// An impact sends a wave of stress v * sqrt(E * density) into a solid. With a stiffness E of 50 times the
// strength, that passes the strength at v = sqrt(strength / (50 * density)). The energy beyond that speed
// crushes the voxels nearest to the contact, each of which takes its strength times its volume. The weaker
// side takes more of it.
#include "physics/collapse/impacts.h"

#include "physics/bodies/mass.h"
#include "physics/collapse/terrain_edit.h"

namespace karst::physics::collapse {
namespace {

constexpr double stiffness_per_strength = 50;
/// Metres a second. Anything slower is resting or rolling, whatever the materials.
constexpr double slowest_blow = 1;
/// In voxels. It bounds the work of one blow.
constexpr double widest_crater = 10;

double strength_of(const Material& material) {
    return std::max<double>(material.strength, 1);
}

double breaking_speed(const Material& material) {
    return std::sqrt(strength_of(material) /
                     (stiffness_per_strength * std::max<double>(material.density, 1)));
}

/// The voxels of the terrain or of a body, in their own grid.
class Target {
public:
    Target(const Context& context, const RigidBody* body)
        : body_(body),
          voxels_(body == nullptr
                      ? Voxels(context.world)
                      : Voxels(body->voxels->volume(),
                               body->shape_key.materials ? *body->shape_key.materials : context.materials())),
          scale_(body != nullptr ? body->shape_key.scale : Vec(1)),
          cubic_metres_(volume_of(scale_ * context.simulation.voxel_size())) {}

    /// A body may have bounced away since the contact.
    [[nodiscard]] Vec local(Vec point) const {
        if (body_ == nullptr) return point;
        const Bounds bounds = body_->geometry.bounds();
        return (glm::clamp(body_->frame.local(point), bounds.min, bounds.max) + body_->geometry.center) /
               scale_;
    }

    [[nodiscard]] Box in_world(const Box& box) const {
        if (body_ == nullptr) return box;
        const Vec center = body_->geometry.center;
        return Bounds{Vec(box.min.vec()) * scale_ - center, Vec(box.max.vec()) * scale_ - center}
            .placed(body_->frame)
            .voxels();
    }

    /// The solids whose centres are within a radius, the nearest first.
    [[nodiscard]] std::vector<std::pair<double, VoxelPos>> solids_near(Vec point, double radius) {
        std::vector<std::pair<double, VoxelPos>> found;
        for_each_voxel(intersection(Bounds{point, point}.grown(radius).voxels(), Box::world()),
                       [&](VoxelPos p) {
                           const double distance = glm::distance(Vec(p.vec()) + 0.5, point);
                           if (distance <= radius && voxels_.solid(voxels_.get(p)))
                               found.emplace_back(distance, p);
                       });
        std::ranges::sort(found);
        return found;
    }

    /// Of the nearest solid. Null if there is none within two voxels.
    [[nodiscard]] const Material* material_near(Vec point) {
        const auto near = solids_near(point, 2);
        return near.empty() ? nullptr : &voxels_.material(voxels_.get(near.front().second));
    }

    /// Joules.
    [[nodiscard]] double energy_to_crush(const Material& material) const {
        return strength_of(material) * cubic_metres_;
    }

    /// What a blow crushes. It ends at the first voxel that it cannot.
    [[nodiscard]] std::vector<VoxelPos> crater(Vec point, double speed, double energy, VoxelCounts& counts) {
        std::vector<VoxelPos> crushed;
        const Material* const struck = material_near(point);
        if (struck == nullptr) return crushed;
        const double radius = std::min(2 + 2 * std::cbrt(energy / energy_to_crush(*struck)), widest_crater);
        for (const auto& [distance, p] : solids_near(point, radius)) {
            const Material& material = voxels_.material(voxels_.get(p));
            energy -= energy_to_crush(material);
            if (energy < 0 || speed <= breaking_speed(material)) break;
            crushed.push_back(p);
            ++counts[body_ != nullptr && body_->shape_key.materials ? air : voxels_.get(p)];
        }
        return crushed;
    }

private:
    const RigidBody* body_;
    Voxels voxels_;
    Vec scale_;
    double cubic_metres_;
};

/// How readily a body gives way at a contact: one over the mass that is felt there.
double yield_of(const RigidBody* body, const Touch& touch) {
    if (body == nullptr || body->options.fixed) return 0;
    const Bounds bounds = body->geometry.bounds();
    const Vec arm = body->frame.axes * glm::clamp(body->frame.local(touch.point), bounds.min, bounds.max);
    const Vec lever = glm::cross(arm, touch.normal);
    return 1 / body->geometry.mass + glm::dot(lever, body->spin_from(lever));
}

/// No point of the body is faster.
double top_speed(const RigidBody& body, const Motion& motion) {
    return glm::length(motion.velocity) + glm::length(motion.spin) * body.geometry.radius();
}

}  // namespace

void Impacts::note(std::span<const ContactEvent> contacts) {
    std::set<InstanceId> struck;
    for (const ContactEvent& contact : contacts) {
        if (contact.kind != ContactEvent::Kind::began) continue;
        note_contact(contact);
        struck.insert({contact.body, contact.touch.body});
    }
    const std::map<InstanceId, Motion> last = std::exchange(motions_, {});
    for (const InstanceId id : context_.moved) {
        RigidBody* const body = context_.find_body(id);
        if (body == nullptr || body->options.fixed) continue;
        motions_.emplace_hint(motions_.end(), id, body->motion);
        const auto before = last.find(id);
        if (before != last.end() && !struck.contains(id)) note_sudden_stop(*body, before->second);
    }
}

/// A tower that topples stays in touch with the terrain at its foot, so no contact begins when its top lands.
void Impacts::note_sudden_stop(RigidBody& body, const Motion& before) {
    const double least = slowest_blow / context_.simulation.voxel_size();
    const Motion change{body.motion.velocity - before.velocity, body.motion.spin - before.spin};
    if (body.held || top_speed(body, before) < least || top_speed(body, change) < least) return;
    Voxels voxels(context_.world);
    std::vector<Contact> contacts;
    body.ground.cover(voxels, body.placed().bounds().grown(0.25));
    body.ground.find_contacts(voxels, body.placed(), 0.25, contacts);
    ContactEvent hardest{.body = body.id};
    for (const Contact& contact : contacts) {
        const Vec arm = contact.point - body.frame.origin;
        const auto outwards = [&](const Motion& motion) {
            return glm::dot(motion.velocity + glm::cross(motion.spin, arm), contact.normal);
        };
        const double speed = std::min(-outwards(before), outwards(change));
        if (speed <= hardest.speed) continue;
        hardest.speed = speed;
        hardest.touch = {.point = contact.point, .normal = contact.normal};
    }
    note_contact(hardest);
}

void Impacts::note_contact(const ContactEvent& contact) {
    const double voxel_size = context_.simulation.voxel_size();
    const double speed = contact.speed * voxel_size;
    if (speed < slowest_blow) return;
    const std::array<const RigidBody*, 2> bodies{context_.find_body(contact.body),
                                                 context_.find_body(contact.touch.body)};
    if (bodies[0] == nullptr || (bodies[1] == nullptr && contact.touch.body != InstanceId())) return;
    const double yield = yield_of(bodies[0], contact.touch) + yield_of(bodies[1], contact.touch);
    if (yield <= 0) return;

    struct Side {
        Blow blow;
        double weakness, least_energy;
    };
    std::vector<Side> sides;
    double all_weakness = 0;
    for (const RigidBody* const body : bodies) {
        if (body != nullptr && !body->voxels) continue;
        Target target(context_, body);
        const Vec point = target.local(contact.touch.point);
        const Material* const material = target.material_near(point);
        if (material == nullptr || speed <= breaking_speed(*material)) continue;
        const double energy = 0.5 * (speed * speed - std::pow(breaking_speed(*material), 2)) / yield;
        sides.push_back({{body != nullptr ? body->id : InstanceId(), contact.body, point, speed, energy},
                         1 / strength_of(*material),
                         target.energy_to_crush(*material)});
        all_weakness += sides.back().weakness;
    }
    for (Side& side : sides) {
        side.blow.energy *= side.weakness / all_weakness;
        if (side.blow.energy >= side.least_energy) blows_.push_back(side.blow);
    }
}

Work Impacts::break_next() {
    const Blow blow = blows_.front();
    blows_.pop_front();
    if (context_.authors.is_held_by_undo(blow.body) || context_.authors.is_held_by_undo(blow.striker))
        return 1;
    const RigidBody* const body = context_.find_body(blow.body);
    if (blow.body != InstanceId() && (body == nullptr || !body->voxels)) return 1;
    Target target(context_, body);
    VoxelCounts counts;
    const std::vector<VoxelPos> crushed = target.crater(blow.point, blow.speed, blow.energy, counts);
    const Work work = 20 + std::ssize(crushed) / 4;
    if (crushed.empty()) return work;
    SparseBits voxels;
    for (const VoxelPos p : crushed) voxels[section_of(p)].set(p);
    if (body == nullptr) {
        return work + crush_terrain(context_, voxels, context_.authors.cause_from(blow.striker),
                                    CollapseEvent::Kind::crushed);
    }
    const Box region = target.in_world(bounds_of_all(voxels));
    const auto sections = static_cast<Work>(body->voxels->section_count());
    const Work each = context_.world.scene().smooth ? 800 : 100;
    context_.chip(*body, crushed);
    context_.report(CollapseEvent::Kind::crushed, blow.body, region, counts);
    return work + 150 + each * std::ssize(voxels) + 3 * sections;
}

}  // namespace karst::physics::collapse
