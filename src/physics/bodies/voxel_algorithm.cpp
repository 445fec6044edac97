#include "physics/bodies/voxel_algorithm.h"

#include <BulletCollision/BroadphaseCollision/btCollisionAlgorithm.h>
#include <BulletCollision/BroadphaseCollision/btDispatcher.h>
#include <BulletCollision/CollisionDispatch/btCollisionObject.h>
#include <BulletCollision/CollisionDispatch/btCollisionObjectWrapper.h>
#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>

#include <algorithm>
#include <utility>

#include "physics/collision/contacts.h"

namespace karst::physics {
namespace {

RigidBody* body_of(const btCollisionObject* object) {
    return static_cast<const VoxelShape*>(object->getCollisionShape())->body;
}

/// Finds a pair's contacts afresh in each step, and hands them to the solver in manifolds of four.
class VoxelAlgorithm : public btCollisionAlgorithm {
public:
    /// B may be the terrain.
    VoxelAlgorithm(const btCollisionAlgorithmConstructionInfo& info, VoxelAlgorithms& shared,
                   const btCollisionObject* a, const btCollisionObject* b)
        : btCollisionAlgorithm(info),
          shared_(shared),
          object_a_(a),
          object_b_(b),
          a_(*body_of(a)),
          b_(body_of(b)) {}
    VoxelAlgorithm(const VoxelAlgorithm&) = delete;
    VoxelAlgorithm& operator=(const VoxelAlgorithm&) = delete;

    ~VoxelAlgorithm() override {
        for (btPersistentManifold* manifold : manifolds_) m_dispatcher->releaseManifold(manifold);
        report({});
    }

    void processCollision(const btCollisionObjectWrapper* /*first*/,
                          const btCollisionObjectWrapper* /*second*/, const btDispatcherInfo& /*info*/,
                          btManifoldResult* /*result*/) override {
        std::vector<Contact>& contacts = shared_.contacts;
        contacts.clear();
        if (b_ != nullptr) {
            find_contacts(a_.placed(), b_->placed(), contact_margin, contacts);
        } else {
            a_.ground.find_contacts(*shared_.voxels, a_.placed(), contact_margin, contacts);
        }
        reduce(contacts);
        report(contacts);
        if (!contacts.empty()) a_.touching = true;
        if (!contacts.empty() && b_ != nullptr) b_->touching = true;
        fill_manifolds(contacts);
    }

    btScalar calculateTimeOfImpact(btCollisionObject* /*first*/, btCollisionObject* /*second*/,
                                   const btDispatcherInfo& /*info*/, btManifoldResult* /*result*/) override {
        return 1;
    }

    void getAllContactManifolds(btManifoldArray& all) override {
        for (btPersistentManifold* manifold : manifolds_) all.push_back(manifold);
    }

private:
    [[nodiscard]] MaterialId material_at(const Contact& contact) const {
        return b_ != nullptr ? air : shared_.voxels->at(contact.inside);
    }

    [[nodiscard]] double closing_speed(const Contact& contact) const {
        const Vec of_b = b_ != nullptr ? b_->velocity_at(contact.point) : Vec(0);
        return std::max(glm::dot(of_b - a_.velocity_at(contact.point), contact.normal), 0.0);
    }

    void report(std::span<const Contact> contacts) {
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
    double inherited_impulse(const btManifoldPoint& point) {
        btManifoldPoint* nearest = nullptr;
        double least_gap = 0.25 * a_.geometry.radius() * a_.geometry.radius();
        for (btManifoldPoint& old : shared_.old_points) {
            const double gap = old.m_localPointA.distance2(point.m_localPointA);
            if (gap >= least_gap || old.m_normalWorldOnB.dot(point.m_normalWorldOnB) < 0.9) continue;
            least_gap = gap;
            nearest = &old;
        }
        return nearest != nullptr ? std::exchange(nearest->m_appliedImpulse, 0) : 0;
    }

    btManifoldPoint point_for(const Contact& contact) {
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

    void fill_manifolds(std::span<const Contact> contacts) {
        shared_.old_points.clear();
        for (btPersistentManifold* manifold : manifolds_) {
            for (int i = 0; i < manifold->getNumContacts(); ++i)
                shared_.old_points.push_back(manifold->getContactPoint(i));
            manifold->setNumContacts(0);
        }
        for (std::size_t i = 0; i < contacts.size(); ++i) {
            const std::size_t slot = i / MANIFOLD_CACHE_SIZE;
            if (slot == manifolds_.size())
                manifolds_.push_back(m_dispatcher->getNewManifold(object_a_, object_b_));
            manifolds_[slot]->addManifoldPoint(point_for(contacts[i]), true);
        }
    }

    VoxelAlgorithms& shared_;
    const btCollisionObject *object_a_, *object_b_;
    RigidBody& a_;
    RigidBody* b_;
    std::vector<btPersistentManifold*> manifolds_;
    bool touching_ = false;
};

}  // namespace

int VoxelAlgorithms::algorithm_bytes() {
    return sizeof(VoxelAlgorithm);
}

btCollisionAlgorithm* VoxelAlgorithms::CreateCollisionAlgorithm(btCollisionAlgorithmConstructionInfo& info,
                                                                const btCollisionObjectWrapper* first,
                                                                const btCollisionObjectWrapper* second) {
    const btCollisionObject* a = first->getCollisionObject();
    const btCollisionObject* b = second->getCollisionObject();
    if (body_of(a) == nullptr || body_of(a)->options.fixed) std::swap(a, b);
    return new (info.m_dispatcher1->allocateCollisionAlgorithm(algorithm_bytes()))
        VoxelAlgorithm(info, *this, a, b);
}

}  // namespace karst::physics
