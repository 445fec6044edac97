// Whether the cost of an item stays the same among ten times as many.
#include "benchmarks.h"
#include "karst/physics/physics.h"
#include "karst/world/world.h"

namespace karst::bench {
namespace {

World flat_world() {
    Scene scene;
    scene.shape = field::plane(0).as(must(scene.materials.add({.name = "stone"})));
    return must(World::create(scene, {.trees = false}));
}

/// `work` does all that a program would with that many items, in a fresh world.
Row cost_for_each(int usual, const std::function<void(World&, int)>& work) {
    const auto times = [&](int rounds, int count) {
        return [=] {
            for (int round = 0; round < rounds; ++round) {
                World world = flat_world();
                work(world, count);
            }
        };
    };
    const std::vector<Timing> timings = race({times(1, 10 * usual), times(10, usual)});
    const double each = 1.0 / (10 * usual);
    return time_row({"us each", 1e6}, timings[0].times(each), "among a tenth as many",
                    timings[1].times(each));
}

glm::dvec3 spot(int i, double spacing) {
    return glm::dvec3(glm::ivec3(i % 100, 1, i / 100)) * spacing;
}

/// All in one chunk: each is set in a commit of its own, and read back.
void use_data(World& world, int count) {
    const auto voxel = [](int i) { return VoxelPos{i % 64, i / 4096, i / 64 % 64}; };
    Edit edit = world.edit();
    for (int i = 0; i < count; ++i) {
        must(edit.set_data_at(voxel(i), "some things in a chest"));
        must(world.commit(edit));
    }
    for (int i = 0; i < count; ++i)
        require(must(world.data_in(Box::cube(voxel(i), 1))).size() == 1, "data is lost");
}

/// Each has a model of its own. It is placed, moved and removed, with a commit after each call.
void use_instances(World& world, int count) {
    Volume voxel;
    voxel.set({}, 1);
    Models& models = world.models();
    Edit nothing = world.edit();
    std::vector<InstanceId> ids;
    for (int i = 0; i < count; ++i) {
        ids.push_back(must(models.place({models.add(voxel), {spot(i, 2)}})));
        must(world.commit(nothing));
    }
    for (const InstanceId id : ids) {
        const ModelId model = models.instances().at(id).model;
        must(models.move(id, {}));
        must(models.remove(id));
        must(models.remove(model));
        must(world.commit(nothing));
    }
}

/// Each is added, loaded, moved by a chunk, loaded again and removed.
void use_loaders(World& world, int count) {
    std::vector<LoaderId> ids;
    ids.reserve(count);
    for (int i = 0; i < count; ++i) ids.push_back(must(world.add_loader({spot(i, 1000), 96, 4})));
    world.wait();
    for (int i = 0; i < count; ++i) must(world.move_loader(ids[i], spot(i, 1000) + 64.0));
    world.wait();
    for (const LoaderId id : ids) must(world.remove_loader(id));
    require(world.stats().loaded == 0, "chunks stayed loaded");
}

/// Each is added, asked for its state and removed.
void use_bodies(World& world, int count) {
    Physics physics = must(Physics::create(world));
    std::vector<InstanceId> ids;
    for (int i = 0; i < count; ++i) {
        ids.push_back(must(world.models().place({.pose = {spot(i, 3)}})));
        must(physics.add(ids.back(), {.shape = Solid::sphere(1)}));
    }
    for (const InstanceId id : ids) {
        require(must(physics.state(id)).mass > 0, "a body has no mass");
        must(physics.remove(id));
    }
}

}  // namespace

void add_scaling(Benchmarks& all) {
    all.insert(all.end(), {{"scale/data", [] { return cost_for_each(1000, use_data); }},
                           {"scale/instances", [] { return cost_for_each(1000, use_instances); }},
                           {"scale/loaders", [] { return cost_for_each(30, use_loaders); }},
                           {"scale/bodies", [] { return cost_for_each(200, use_bodies); }}});
}

}  // namespace karst::bench
