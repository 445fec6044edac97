// Karst's bodies against Bullet's own boxes on a triangle mesh of the same ground, with the same settings
// of the solver.
#include "karst/physics/physics.h"

#include <btBulletDynamicsCommon.h>

#include <deque>
#include <random>

#include "benchmarks.h"
#include "karst/mesh/blocks.h"
#include "karst/mesh/triangles.h"
#include "karst/world/world.h"
#include "physics/bodies/solver_settings.h"

namespace karst::bench {
namespace {

constexpr int box_count = 500, step_count = 120;
constexpr double box_side = 2, step_seconds = 1.0 / 60, friction = 0.6;

struct Throw {
    glm::dvec3 from;
    Motion motion;
};

/// Each from just above a floor of its own, on top or in a cave, so that they tumble for the whole run.
std::vector<Throw> throws_on(const Terrain& terrain) {
    std::mt19937 random;
    const auto between = [&](int low, int high) { return low + static_cast<int>(random() % (high - low)); };
    std::vector<Throw> throws;
    while (throws.size() < box_count) {
        const VoxelPos p{between(24, 232), between(24, 232), between(24, 232)};
        bool free = terrain.at(p - glm::ivec3(0, 4, 0)) != air;
        for_each_voxel(Box::cube(p - glm::ivec3(1), 3),
                       [&](VoxelPos q) { free = free && terrain.at(q) == air; });
        const glm::dvec3 from = glm::dvec3(p.vec()) + 0.5;
        if (!free ||
            std::ranges::any_of(throws, [&](const Throw& t) { return glm::distance(t.from, from) < 4; }))
            continue;
        throws.push_back({from, {{between(-4, 5), 0, between(-4, 5)}, {between(-2, 3), 0, between(-2, 3)}}});
    }
    return throws;
}

btVector3 to_bullet(glm::dvec3 v) {
    return {v.x, v.y, v.z};
}

class BulletScene {
public:
    /// Faces are merged, since two triangles a face would slow it unfairly.
    BulletScene(const Terrain& terrain, const MaterialTable& materials) {
        const BlockTypes types(materials);
        for (const ChunkPos position : terrain.volume.chunk_positions()) {
            BlockMesh mesh;
            mesh_blocks(Surroundings::of(terrain.volume, position), types, mesh, {.occlusion = false});
            Triangles found;
            unpack(mesh.quads, found);
            const auto corner = [&](std::size_t i) {
                return to_bullet(glm::dvec3(voxel_at(position).vec()) +
                                 glm::dvec3(found.vertices[found.indices[i]].position));
            };
            for (std::size_t i = 0; i < found.indices.size(); i += 3)
                triangles_.addTriangle(corner(i), corner(i + 1), corner(i + 2));
        }
        add(0, ground_shape_.emplace(&triangles_, true));
        world_.setGravity({0, -9.81, 0});
        world_.getSolverInfo() = physics::solver_settings(step_seconds, 1);
        world_.setForceUpdateAllAabbs(false);  // Karst too leaves alone the bounds of what does not move.
    }

    void reset(const std::vector<Throw>& throws) {
        for (; bodies_.size() > 1; bodies_.pop_back()) world_.removeRigidBody(&bodies_.back());
        for (const Throw& each : throws) {
            btRigidBody& body = add(8000, box_, each.from);
            body.setLinearVelocity(to_bullet(each.motion.velocity));
            body.setAngularVelocity(to_bullet(each.motion.spin));
        }
    }

    void run() {
        for (int i = 0; i < step_count; ++i) world_.stepSimulation(step_seconds, 0);
    }

    [[nodiscard]] double height_of(std::size_t box) const {
        return bodies_[box + 1].getCenterOfMassPosition().y();
    }

private:
    btRigidBody& add(double mass, btCollisionShape& shape, glm::dvec3 at = glm::dvec3(0)) {
        btVector3 inertia(0, 0, 0);
        if (mass > 0) shape.calculateLocalInertia(mass, inertia);
        btRigidBody& body = bodies_.emplace_back(mass, nullptr, &shape, inertia);
        body.setCenterOfMassTransform(btTransform(btQuaternion::getIdentity(), to_bullet(at)));
        body.setFriction(std::sqrt(friction));  // Bullet multiplies the two.
        world_.addRigidBody(&body);
        return body;
    }

    btTriangleMesh triangles_;
    std::optional<btBvhTriangleMeshShape> ground_shape_;
    btBoxShape box_{to_bullet(glm::dvec3(box_side / 2))};
    std::deque<btRigidBody> bodies_;
    btDefaultCollisionConfiguration configuration_;
    btCollisionDispatcher dispatcher_{&configuration_};
    btDbvtBroadphase broad_phase_;
    btSequentialImpulseConstraintSolver solver_;
    btDiscreteDynamicsWorld world_{&dispatcher_, &broad_phase_, &solver_, &configuration_};
};

}  // namespace

Row physics_step(const Input& input) {
    Scene scene;
    scene.shape = field::stamp(input.terrain.volume);
    for (int id = std::ranges::max(input.terrain.ids); id > 0; --id)
        scene.materials.add({.name = std::to_string(id)}).value();
    World world = World::create(scene, {.trees = false}).value();
    world.add_loader({glm::dvec3(Terrain::side / 2.0), 256, 8}).value();
    world.wait();
    Physics physics = Physics::create(world).value();
    BulletScene peer(input.terrain, scene.materials);

    const std::vector<Throw> throws = throws_on(input.terrain);
    const auto reset = [&](std::size_t contender) {
        if (contender == 1) {
            peer.reset(throws);
            return;
        }
        for (const InstanceId id : physics.bodies())
            require(world.models().remove(id).has_value(), "a box stayed");
        for (const Throw& each : throws) {
            const InstanceId id = world.models().place({.pose = {each.from}}).value();
            require(
                physics.add(id, {.shape = Solid::box(box_side, box_side, box_side)}, each.motion).has_value(),
                "a box was refused");
        }
    };
    const auto run = [&] {
        for (int i = 0; i < step_count; ++i) physics.update(step_seconds).value();
    };
    const std::vector<Timing> times = race({run, [&] { peer.run(); }}, reset);

    // Tumbling is chaotic, so only the mean fall can be compared.
    glm::dvec2 fall(0);
    const std::vector<InstanceId> ids = physics.bodies();
    for (std::size_t i = 0; i < throws.size(); ++i) {
        const BodyState state = physics.state(ids[i]).value();
        require(!state.asleep && !state.held, "a box has stopped");
        require(input.terrain.at(VoxelPos::from(glm::floor(state.center_of_mass))) == air,
                "a box is in the ground");
        fall += throws[i].from.y - glm::dvec2(state.center_of_mass.y, peer.height_of(i));
    }
    require(std::abs(fall.x / fall.y - 1) < 0.1, "the boxes fell further in one than in the other");
    return time_row({"ms", 1e3 / step_count}, times[0], "Bullet on a triangle mesh", times[1]);
}

}  // namespace karst::bench
