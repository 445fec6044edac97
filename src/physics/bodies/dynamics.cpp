// A step starts from the bodies that are awake. It finds their neighbours and contacts, follows the
// neighbours and joints to gather islands, and has Bullet solve each island, much as Box2D 2 does. Bullet's
// own world is not used, since it visits every body and every pair in each step.
#include "physics/bodies/dynamics.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "physics/bodies/proxy.h"
#include "physics/bodies/solver_settings.h"
#include "physics/joints/island_solver.h"

namespace karst::physics {
namespace {

/// A body's reach is renewed when less than the first of these is left around it, and then has the second.
constexpr double least_reach = contact_margin + 0.02, fresh_reach = least_reach + 0.05;

InstanceId id_of_body(const RigidBody* body) {
    return body->id;
}

void unpair(Proxy& a, Proxy& b) {
    ContactPair& pair = *a.neighbours.at(b.body.id).pair;
    // One whose support has been snatched away must not fall asleep in the air.
    for (Proxy* const each : {&a, &b}) {
        if (pair.has_touched() && !each->body.asleep) each->rouse();
    }
    pair.part();
    a.neighbours.erase(b.body.id);
    b.neighbours.erase(a.body.id);
}

/// A pair of two active bodies is updated by the one with the lower id.
void update_contacts(Proxy& proxy) {
    if (!proxy.body.options.fixed) proxy.ground.update();
    for (const auto& [id, neighbour] : proxy.neighbours) {
        if (proxy.body.id < id || !neighbour.proxy->active()) neighbour.pair->update();
    }
}

}  // namespace

bool collide(const RigidBody& a, const RigidBody& b) {
    if (a.options.trigger || b.options.trigger || !layers_meet(a.options, b.options)) return false;
    return std::ranges::none_of(a.joints, [&](const Constraint* joint) {
        return joint->partner_of(a) == &b && !joint->joint().options.collide;
    });
}

struct Dynamics::Engine {
    Engine(double step_seconds, double size_of_voxel)
        : voxel_size(size_of_voxel), settings(solver_settings(step_seconds, size_of_voxel)) {
        narrow_phase.least_bounce = settings.m_restitutionVelocityThreshold;
    }

    void refit(Proxy& proxy) {
        const Bounds bounds = proxy.body.placed().bounds();
        if (proxy.reach.holds(bounds.grown(least_reach))) return;
        proxy.reach = bounds.grown(fresh_reach);
        proxy.reach_changed = true;
        broad_phase.update(proxy.leaf, proxy.reach);
    }

    void pair_up(Proxy& one, Proxy& other) {
        const bool in_order =
            other.body.options.fixed || (!one.body.options.fixed && one.body.id < other.body.id);
        const auto pair = std::make_shared<ContactPair>(narrow_phase, (in_order ? one : other).rigid,
                                                        (in_order ? other : one).rigid);
        one.neighbours[other.body.id] = {&other, pair};
        other.neighbours[one.body.id] = {&one, pair};
    }

    void update_neighbours(Proxy& proxy) {
        for (auto next = proxy.neighbours.begin(); next != proxy.neighbours.end();) {
            Proxy& other = *(next++)->second.proxy;
            if (!proxy.reach.meets(other.reach)) unpair(proxy, other);
        }
        nearby.clear();
        broad_phase.find(proxy.reach, nearby);
        for (const RigidBody* const body : nearby) {
            if (body == &proxy.body || (body->options.fixed && proxy.body.options.fixed)) continue;
            if (proxy.reach.meets(body->proxy->reach) && !proxy.neighbours.contains(body->id) &&
                physics::collide(proxy.body, *body))
                pair_up(proxy, *body->proxy);
        }
    }

    void stir(Proxy& proxy) {
        if (!proxy.body.asleep) return;
        proxy.stir();
        awake.emplace(proxy.body.id, &proxy.body);
    }

    /// Nothing sleeps against a moving platform, or jointed to one.
    void rouse_riders(const Proxy& platform) {
        for (const Constraint* const joint : platform.body.joints) {
            const RigidBody* const rider = joint->partner_of(platform.body);
            if (rider == nullptr || rider->options.fixed) continue;
            stir(*rider->proxy);
            rider->proxy->rouse();
        }
        for (const auto& [id, rider] : platform.neighbours) {
            if (!rider.pair->has_touched()) continue;
            stir(*rider.proxy);
            rider.proxy->rouse();
        }
    }

    /// Fills `island` with all that neighbours and joints lead to from the seed. Fixed bodies lead nowhere.
    void gather_island(Proxy& seed) {
        island.assign(1, &seed);
        seed.solved_in = steps;
        const auto reach = [&](Proxy& next) {
            if (!next.body.options.fixed && std::exchange(next.solved_in, steps) != steps)
                island.push_back(&next);
        };
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
        for (std::size_t i = 0; i < island.size(); ++i) {
            const Proxy& proxy = *island[i];
            for (const auto& [id, neighbour] : proxy.neighbours) reach(*neighbour.proxy);
            for (const Constraint* const joint : proxy.body.joints) {
                if (const RigidBody* const partner = joint->partner_of(proxy.body)) reach(*partner->proxy);
            }
        }
        std::ranges::sort(island, {}, [](const Proxy* proxy) { return proxy->body.id; });
    }

    void solve_island() {
        manifolds.clear();
        for (Proxy* const proxy : island) {
            proxy->ground.gather(manifolds);
            for (const auto& [id, neighbour] : proxy->neighbours) {
                if (&neighbour.pair->first() == &proxy->body) neighbour.pair->gather(manifolds);
            }
        }
        // In any fixed order of contacts, some tall stacks sway for ever. The order is shuffled by the number
        // of the step alone, so that one island has no effect on another.
        btContactSolverInfo shuffled = settings;
        shuffled.m_solverMode |= SOLVER_RANDMIZE_ORDER;
        solver.setRandSeed(static_cast<std::uint32_t>(steps * 0x9E3779B9u));
        solver.solve(island, manifolds, island.size() > 1 ? shuffled : settings);
    }

    /// An island sleeps and wakes as a whole. Bodies that are held have no say in that, and do not move.
    void step_island(Proxy& seed) {
        gather_island(seed);
        const bool sleeps =
            std::ranges::all_of(island, [](const Proxy* proxy) { return proxy->drowsy || proxy->body.held; });
        if (!sleeps) solve_island();
        for (Proxy* const proxy : island) {
            if (proxy->body.held) continue;
            if (sleeps) {
                proxy->fall_asleep();
                continue;
            }
            stir(*proxy);
            proxy->integrate(settings.m_timeStep);
            proxy->damp_rocking(settings.m_timeStep, voxel_size);
            proxy->note_rest(settings.m_timeStep, voxel_size);
            if (std::ranges::any_of(proxy->body.joints, &Constraint::motor_runs)) proxy->rouse();
            refit(*proxy);
        }
    }

    void collide() {
        platforms.clear();
        for (const auto& [id, body] : awake) {
            body->proxy->before_step();
            if (!body->driven()) continue;
            // A solver that was built for threads tells moving platforms apart by this index.
            body->proxy->rigid.setWorldArrayIndex(static_cast<int>(platforms.size()));
            platforms.push_back(body->proxy);
        }
        for (const auto& [id, body] : awake) {
            if (std::exchange(body->proxy->reach_changed, false)) update_neighbours(*body->proxy);
        }
        for (const auto& [id, body] : awake) {
            if (body->proxy->active()) update_contacts(*body->proxy);
        }
    }

    void advance() {
        ++steps;
        for (const Proxy* const platform : platforms) rouse_riders(*platform);
        for (const auto& [id, body] : awake) {
            Proxy& proxy = *body->proxy;
            if (!body->options.fixed && proxy.active() && proxy.solved_in != steps) step_island(proxy);
        }
        for (Proxy* const platform : platforms) {
            platform->integrate(settings.m_timeStep);
            refit(*platform);
        }
    }

    [[nodiscard]] std::vector<RigidBody*> meeting(const Bounds& bounds, bool triggers) const {
        std::vector<RigidBody*> found;
        broad_phase.find(bounds, found);
        std::erase_if(found, [&](const RigidBody* body) {
            return body->options.trigger != triggers || !body->placed().bounds().meets(bounds);
        });
        std::ranges::sort(found, {}, id_of_body);
        return found;
    }

    double voxel_size;
    btContactSolverInfo settings;
    IslandSolver solver;
    btRigidBody terrain{0, nullptr, nullptr};
    BroadPhase<RigidBody> broad_phase;
    NarrowPhase narrow_phase;
    std::map<InstanceId, Proxy> proxies;
    std::map<InstanceId, RigidBody*> awake;
    std::uint64_t steps = 0;

    // Scratch for a step.
    std::vector<RigidBody*> nearby;
    std::vector<Proxy*> platforms, island;
    std::vector<btPersistentManifold*> manifolds;
};

Dynamics::Dynamics(double step_seconds, double voxel_size)
    : engine_(std::make_unique<Engine>(step_seconds, voxel_size)) {}

Dynamics::~Dynamics() = default;

void Dynamics::add(RigidBody& body, Vec gravity) {
    Engine& e = *engine_;
    Proxy& proxy = e.proxies.try_emplace(body.id, body, gravity, e.narrow_phase, e.terrain).first->second;
    body.proxy = &proxy;
    proxy.reach = body.placed().bounds().grown(fresh_reach);
    proxy.leaf = e.broad_phase.insert(body, proxy.reach);
    wake(body);
}

void Dynamics::remove(RigidBody& body) {
    assert(body.joints.empty());
    Proxy& proxy = *std::exchange(body.proxy, nullptr);
    proxy.ground.part();
    while (!proxy.neighbours.empty()) unpair(proxy, *proxy.neighbours.begin()->second.proxy);
    engine_->broad_phase.remove(proxy.leaf);
    engine_->awake.erase(body.id);
    engine_->proxies.erase(body.id);
}

void Dynamics::add(Constraint& joint) {
    const auto [a, b] = joint.bodies();
    for (RigidBody* const body : {a, b}) {
        if (body == nullptr) continue;
        body->joints.insert(std::ranges::lower_bound(body->joints, joint.id(), {}, &Constraint::id), &joint);
        wake(*body);
    }
    if (b != nullptr && a->proxy->neighbours.contains(b->id) && !collide(*a, *b))
        unpair(*a->proxy, *b->proxy);
}

void Dynamics::remove(Constraint& joint) {
    for (RigidBody* const body : joint.bodies()) {
        if (body == nullptr) continue;
        std::erase(body->joints, &joint);
        body->proxy->reach_changed = true;
        wake(*body);
    }
}

void Dynamics::note_moved(RigidBody& body) {
    engine_->refit(*body.proxy);
}

void Dynamics::wake(RigidBody& body) {
    body.needs_waking = true;
    engine_->awake.try_emplace(body.id, &body);
    for (Constraint* const joint : body.joints) {
        joint->forget_motion();
        // No island leads through a fixed body.
        RigidBody* const partner = joint->partner_of(body);
        if (body.options.fixed && partner != nullptr && !partner->options.fixed) wake(*partner);
    }
}

const std::map<InstanceId, RigidBody*>& Dynamics::awake() const {
    return engine_->awake;
}

void Dynamics::retire_sleepers() {
    std::erase_if(engine_->awake, [&](const auto& entry) {
        const RigidBody& body = *entry.second;
        if (!body.asleep || body.needs_waking || !body.shown_at_rest || body.jolted || body.was_jolted)
            return false;
        // The leaf takes in the body's ground, so that an edit there finds it.
        if (const Box& ground = body.ground.region(); !ground.empty())
            engine_->broad_phase.update(body.proxy->leaf, body.proxy->reach.with(Bounds::of(ground)));
        return true;
    });
}

std::vector<RigidBody*> Dynamics::bodies_meeting(const Bounds& bounds) const {
    return engine_->meeting(bounds, false);
}

std::vector<RigidBody*> Dynamics::triggers_meeting(const Bounds& bounds) const {
    return engine_->meeting(bounds, true);
}

void Dynamics::find_retired_on(const Bounds& bounds, std::vector<RigidBody*>& found) const {
    engine_->broad_phase.find(bounds, found);
}

void Dynamics::step(Voxels& voxels) {
    engine_->narrow_phase.voxels = &voxels;
    engine_->collide();
    engine_->narrow_phase.voxels = nullptr;
    engine_->advance();
}

std::vector<ContactEvent>& Dynamics::events() {
    return engine_->narrow_phase.events;
}

std::vector<JointId>& Dynamics::overloaded() {
    return engine_->solver.overloaded;
}

}  // namespace karst::physics
