#pragma once

#include "karst/physics/physics.h"
#include "support/worlds.h"

namespace karst::test {

inline constexpr double tick = 1.0 / 60;
inline constexpr double gravity = 9.81;

inline Box boxed(VoxelPos corner, glm::ivec3 size) {
    return {corner, corner + size};
}

inline Volume filled(glm::ivec3 size, MaterialId id = stone) {
    Volume volume;
    fill(volume, boxed({}, size), id);
    return volume;
}

inline Scene flat(bool smooth = false) {
    return scene_of(field::plane(0).as(stone), smooth);
}

/// A world that is loaded for 128 voxels around a point, with its physics.
struct Stage {
    explicit Stage(Scene scene, glm::dvec3 center = glm::dvec3(0), const PhysicsOptions& options = {})
        : Stage(World::create(std::move(scene), {.trees = false}).value(), center, options) {}

    explicit Stage(World made, glm::dvec3 center = glm::dvec3(0), const PhysicsOptions& options = {})
        : world(std::move(made)),
          loader(world.add_loader({center, 128, 4}).value()),
          physics(Physics::create(world, options).value()) {
        world.wait();
    }

    InstanceId drop(const Solid& shape, glm::dvec3 at, BodyOptions options = {}, const Motion& motion = {}) {
        options.shape = shape;
        return body_of({.pose = {at}}, options, motion);
    }

    InstanceId drop(Volume volume, glm::dvec3 corner, const BodyOptions& options = {},
                    const Motion& motion = {}) {
        return body_of({.model = world.models().add(std::move(volume)), .pose = {corner}}, options, motion);
    }

    InstanceId body_of(const Instance& instance, const BodyOptions& options = {}, const Motion& motion = {}) {
        const InstanceId id = world.models().place(instance).value();
        EXPECT_TRUE(ok(physics.add(id, options, motion)));
        return id;
    }

    void run(double seconds) {
        for (auto steps = std::lround(seconds / tick); steps > 0; --steps) {
            const std::span<const ContactEvent> happened = physics.update(tick).value();
            events.insert(events.end(), happened.begin(), happened.end());
            const PhysicsEvents& others = physics.events();
            hits.insert(hits.end(), others.hits.begin(), others.hits.end());
            visits.insert(visits.end(), others.triggers.begin(), others.triggers.end());
            breaks.insert(breaks.end(), others.broken_joints.begin(), others.broken_joints.end());
        }
    }

    void walk(Character& character, const Intent& intent, double seconds) {
        for (auto steps = std::lround(seconds / tick); steps > 0; --steps) {
            ASSERT_TRUE(ok(physics.move(character, intent, tick)));
            run(tick);
        }
    }

    void set(const Box& box, MaterialId id) {
        Edit edit = world.edit();
        EditView view = edit.view(box).value();
        view.fill(box, id);
        ASSERT_TRUE(edit.apply(view));
        ASSERT_TRUE(world.commit(edit));
    }

    [[nodiscard]] BodyState state(InstanceId id) const { return physics.state(id).value(); }
    [[nodiscard]] glm::dvec3 center(InstanceId id) const { return state(id).center_of_mass; }
    [[nodiscard]] JointState joint(JointId id) const { return physics.joint_state(id).value(); }

    World world;
    LoaderId loader;
    Physics physics;
    std::vector<ContactEvent> events;
    std::vector<CharacterHit> hits;
    std::vector<TriggerEvent> visits;
    std::vector<JointBreak> breaks;
};

inline Scene with_voxel_size(Scene scene, double metres) {
    scene.voxel_size = metres;
    return scene;
}

}  // namespace karst::test
