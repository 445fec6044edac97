// A contact counts by its leverage on the joint's free motion.
#include "physics/joints/mounting.h"

#include "physics/joints/constraint.h"

namespace karst::physics {

void drop_mounting_contacts(const RigidBody& body, std::vector<Contact>& contacts) {
    for (const Constraint* const joint : body.joints) {
        const JointKind kind = joint->joint().kind;
        if (joint->partner_of(body) != nullptr || kind == JointKind::spring) continue;
        const Frame end = joint->end(1);
        const Bounds bounds = body.geometry.bounds();
        const double span = glm::distance(body.frame.origin, end.origin) + body.geometry.radius();
        const double least_lever = std::min(1.05 * least(bounds.max - bounds.min), 0.3 * span);
        std::erase_if(contacts, [&](const Contact& contact) {
            if (contact.buried || kind == JointKind::fixed) return true;
            if (kind == JointKind::slider) return std::abs(glm::dot(contact.normal, end.axes[0])) < 0.1;
            const Vec lever = glm::cross(contact.point - end.origin, contact.normal);
            return (kind == JointKind::hinge ? std::abs(glm::dot(lever, end.axes[0])) : glm::length(lever)) <
                   least_lever;
        });
    }
}

std::optional<double> swing_in_a_step(const RigidBody& body, double seconds) {
    constexpr double longest_swing = 2;
    const bool is_mounted = std::ranges::any_of(body.joints, [&](const Constraint* joint) {
        const JointKind kind = joint->joint().kind;
        return joint->partner_of(body) == nullptr && (kind == JointKind::hinge || kind == JointKind::fixed);
    });
    if (!is_mounted) return std::nullopt;
    const double swing =
        (glm::length(body.motion.velocity) + glm::length(body.motion.spin) * body.geometry.radius()) *
        seconds;
    return swing <= longest_swing ? std::optional(swing) : std::nullopt;
}

}  // namespace karst::physics
