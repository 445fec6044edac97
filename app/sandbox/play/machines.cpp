#include "sandbox/play/machines.h"

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/trigonometric.hpp>

#include "command.h"
#include "karst/world/world.h"
#include "sandbox/play/props.h"

namespace karst::app::sandbox {
namespace {

constexpr const char* door_name = "door";
constexpr const char* cart_name = "cart";
// Degrees, and degrees a second.
constexpr double open_angle = 95, door_speed = 150, wheel_speed = 540;

/// Lays out the parts of a machine, in the voxels of their models, with Z forwards.
class Assembly {
public:
    Assembly(Edit& edit, glm::dvec3 ground, glm::dvec3 forward, double voxel_size)
        : edit_(edit), ground_(ground), forward_(forward), scale_(prop_scale(voxel_size)) {}

    [[nodiscard]] glm::dvec3 across() const { return {forward_.z, 0, -forward_.x}; }
    [[nodiscard]] glm::dvec3 point(glm::dvec3 local) const {
        return ground_ + scale_ * (local.x * across() + glm::dvec3(0, local.y, 0) + local.z * forward_);
    }

    InstanceId add(Prop prop, const char* name, glm::dvec3 local, BodyOptions options) {
        ModelSet model = model_of(prop);
        model.disposable = true;
        const glm::dvec4 turn = rotation_from_degrees(0, glm::degrees(std::atan2(forward_.x, forward_.z)), 0);
        Models& models = edit_.models();
        const InstanceId id = must(models.place({.model = must(models.add(std::move(model))),
                                                 .pose = {point(local), turn, glm::dvec3(scale_)},
                                                 .name = name}));
        if (options.shape) options.shape->size *= scale_;
        edit_.set_body(id, Body{options});
        return id;
    }

private:
    Edit& edit_;
    glm::dvec3 ground_, forward_;
    double scale_;
};

const std::string& name_of(const World& world, InstanceId id) {
    static const std::string none;
    const auto found = world.scene().models.instances().find(id);
    return found != world.scene().models.instances().end() ? found->second.name : none;
}

/// The hinges of the door or the cart that a body is, or is a wheel of.
std::vector<std::pair<JointId, Joint>> hinges_of(const World& world, InstanceId body) {
    std::vector<std::pair<JointId, Joint>> hinges;
    for (const auto& [id, joint] : world.joints()) {
        if (joint.ends[0].body == body && name_of(world, joint.ends[1].body) == cart_name)
            body = joint.ends[1].body;
    }
    for (const auto& [id, joint] : world.joints()) {
        const bool holds_door = joint.ends[0].body == body && name_of(world, body) == door_name;
        const bool holds_wheel = joint.ends[1].body == body && name_of(world, body) == cart_name;
        if (joint.kind == JointKind::hinge && (holds_door || holds_wheel)) hinges.emplace_back(id, joint);
    }
    return hinges;
}

bool is_running(const std::pair<JointId, Joint>& hinge) {
    return hinge.second.options.motor.value_or(Motor()).speed != 0;
}

}  // namespace

void build_machine(Edit& edit, Machine machine, glm::dvec3 ground, glm::dvec3 forward, double voxel_size) {
    Assembly parts(edit, ground, forward, voxel_size);
    if (machine == Machine::door) {
        const InstanceId door = parts.add(Prop::door, door_name, {0, 2, 0}, {.mass = 30});
        // Its hinge is in the ground, so that it falls when that is dug away.
        must(edit.add_joint(
            JointKind::hinge, {.body = door, .anchor = parts.point({-door_half_width, -0.5, 0})},
            {.limits = {{-open_angle, open_angle}}, .spring = {{.frequency = 0.4, .damping = 0.8}}}));
        return;
    }
    const double axle = wheel_radius + 1;
    const InstanceId cart =
        parts.add(Prop::cart, cart_name, {0, axle, 0},
                  {.shape = Solid::box(2 * cart_half_size.x, 2 * cart_half_size.y, 2 * cart_half_size.z),
                   .mass = 150,
                   .friction = 1});
    for (int i = 0; i < 4; ++i) {
        const glm::dvec3 hub((i % 2 == 0 ? -1 : 1) * (cart_half_size.x + 3), axle,
                             (i < 2 ? -1 : 1) * (cart_half_size.z - 6));
        const InstanceId wheel = parts.add(
            Prop::wheel, "wheel", hub, {.shape = Solid::sphere(wheel_radius), .mass = 25, .friction = 1.5});
        must(edit.add_joint(JointKind::hinge, {wheel, cart, parts.point(hub), parts.across()},
                            {.motor = Motor()}));
    }
}

bool use_machine(World& world, InstanceId body) {
    const std::vector<std::pair<JointId, Joint>> hinges = hinges_of(world, body);
    const bool was_running = std::ranges::any_of(hinges, is_running);
    for (const auto& [id, joint] : hinges) {
        // A door's spring shuts it, and a cart's motors are its brakes.
        std::optional<Motor> motor = Motor{.speed = was_running ? 0 : wheel_speed};
        if (joint.ends[1].body == InstanceId())
            motor = was_running ? std::nullopt
                                : std::optional(Motor{.speed = door_speed, .target = -open_angle + 5});
        must(world.set_motor(id, motor));
    }
    return !hinges.empty();
}

void steer_cart(World& world, InstanceId body, glm::dvec3 towards) {
    if (name_of(world, body).empty() || name_of(world, body) == door_name) return;
    const std::vector<std::pair<JointId, Joint>> hinges = hinges_of(world, body);
    if (std::ranges::none_of(hinges, is_running)) return;
    const glm::dvec4 q = world.scene().models.instances().at(hinges[0].second.ends[1].body).pose.rotation;
    const glm::dvec3 across = glm::dquat(q.w, q.x, q.y, q.z) * glm::dvec3(1, 0, 0);
    // The wheels on the side to turn to go more slowly.
    const double turn = std::round(std::clamp(12 * glm::dot(towards, across), -6.0, 6.0)) / 4;
    for (const auto& [id, joint] : hinges) {
        const Motor motor{.speed = wheel_speed * (1 - std::copysign(1.0, joint.ends[1].anchor.x) * turn)};
        if (joint.options.motor != motor) must(world.set_motor(id, motor));
    }
}

}  // namespace karst::app::sandbox
