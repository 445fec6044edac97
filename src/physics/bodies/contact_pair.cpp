// Finds the contacts of a pair, reports when they begin and end, and carries impulses over from step to step.
#include "physics/bodies/contact_pair.h"

#include <algorithm>
#include <utility>

#include "physics/bodies/bullet_vectors.h"
#include "physics/collision/contacts.h"
#include "physics/joints/mounting.h"

namespace karst::physics {

ContactPair::ContactPair(NarrowPhase& shared, const btCollisionObject& a, const btCollisionObject& b)
    : shared_(shared),
      object_a_(&a),
      object_b_(&b),
      a_(*static_cast<RigidBody*>(a.getUserPointer())),
      b_(static_cast<RigidBody*>(b.getUserPointer())) {}

void ContactPair::update() {
    std::vector<Contact>& contacts = shared_.contacts;
    contacts.clear();
    if (b_ != nullptr) {
        find_contacts(a_.placed(), b_->placed(), contact_margin, contacts);
    } else {
        a_.ground.find_contacts(*shared_.voxels, a_.placed(), contact_margin + a_.look_ahead.value_or(0),
                                contacts);
        drop_mounting_contacts(a_, contacts);
    }
    reduce(contacts);
    report(contacts);
    if (b_ == nullptr)
        contacts.insert(contacts.end(), a_.character_contacts.begin(), a_.character_contacts.end());
    if (!contacts.empty()) a_.touching = true;
    if (!contacts.empty() && b_ != nullptr) b_->touching = true;
    fill_manifolds(contacts);
}

void ContactPair::gather(std::vector<btPersistentManifold*>& all) {
    for (btPersistentManifold& manifold : manifolds_) {
        if (manifold.getNumContacts() > 0) all.push_back(&manifold);
    }
}

MaterialId ContactPair::material_at(const Contact& contact) const {
    return b_ != nullptr ? air : shared_.voxels->at(contact.inside);
}

double ContactPair::closing_speed(const Contact& contact) const {
    const Vec of_b = b_ != nullptr ? b_->velocity_at(contact.point) : Vec(0);
    return std::max(glm::dot(of_b - a_.velocity_at(contact.point), contact.normal), 0.0);
}

void ContactPair::report(std::span<const Contact> contacts) {
    if (touching_ != contacts.empty()) return;
    touching_ = !contacts.empty();
    ContactEvent event{ContactEvent::Kind::ended, a_.id, {.body = b_ != nullptr ? b_->id : InstanceId()}};
    if (touching_) {
        const Contact hardest =
            std::ranges::max(contacts, {}, [&](const Contact& c) { return closing_speed(c); });
        event.kind = ContactEvent::Kind::began;
        event.touch = {event.touch.body, material_at(hardest), hardest.point, hardest.normal};
        event.speed = closing_speed(hardest);
    }
    shared_.events.push_back(event);
}

/// The solver starts from the impulse of the nearest point of the last step, which each gives only once.
double ContactPair::inherited_impulse(const btManifoldPoint& point) {
    btManifoldPoint* nearest = nullptr;
    const double radius = a_.geometry.radius();
    double least_gap = 0.25 * radius * radius;
    for (btManifoldPoint& old : shared_.old_points) {
        const double gap = old.m_localPointA.distance2(point.m_localPointA);
        if (gap >= least_gap || old.m_normalWorldOnB.dot(point.m_normalWorldOnB) < 0.9) continue;
        least_gap = gap;
        nearest = &old;
    }
    return nearest != nullptr ? std::exchange(nearest->m_appliedImpulse, 0) : 0;
}

btManifoldPoint ContactPair::point_for(const Contact& contact) {
    const Vec on_a = contact.point + contact.distance * contact.normal;
    btManifoldPoint point(to_bullet(a_.frame.local(on_a)), {0, 0, 0}, to_bullet(contact.normal),
                          contact.distance);
    point.m_positionWorldOnA = to_bullet(on_a);
    point.m_positionWorldOnB = to_bullet(contact.point);
    const double friction =
        b_ != nullptr ? b_->geometry.friction : shared_.voxels->material(material_at(contact)).friction;
    point.m_combinedFriction = std::sqrt(a_.geometry.friction * friction);
    point.m_combinedRestitution = std::max(a_.options.bounce, b_ != nullptr ? b_->options.bounce : 0);
    // The impulse of an impact, if it were applied again, would be a bounce.
    if (!a_.was_jolted && (b_ == nullptr || !b_->was_jolted))
        point.m_appliedImpulse = inherited_impulse(point);
    const bool strikes = closing_speed(contact) > shared_.least_bounce;
    a_.jolted |= strikes;
    if (b_ != nullptr && !b_->options.fixed) b_->jolted |= strikes;
    // Bullet would add the bounce to what it allows for closing the gap.
    if (point.m_combinedRestitution > 0 && contact.distance > 0 && strikes) point.setDistance(0);
    return point;
}

void ContactPair::fill_manifolds(std::span<const Contact> contacts) {
    shared_.old_points.clear();
    for (btPersistentManifold& manifold : manifolds_) {
        for (int i = 0; i < manifold.getNumContacts(); ++i)
            shared_.old_points.push_back(manifold.getContactPoint(i));
        manifold.setNumContacts(0);
    }
    for (std::size_t i = 0; i < contacts.size(); ++i) {
        const std::size_t slot = i / MANIFOLD_CACHE_SIZE;
        if (slot == manifolds_.size())
            manifolds_.emplace_back(object_a_, object_b_, 0, contact_margin, BT_LARGE_FLOAT);
        manifolds_[slot].addManifoldPoint(point_for(contacts[i]), true);
    }
}

}  // namespace karst::physics
