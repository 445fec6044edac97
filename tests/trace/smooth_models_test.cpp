// Which models are smooth to rays, and when a world has their trees ready.
#include <algorithm>
#include <utility>

#include "karst/field/generator.h"
#include "support/worlds.h"
#include "trace/models/model_layer.h"

namespace karst::test {
namespace {

Volume ball_volume(int radius, bool smooth = true) {
    const Generator generator =
        must(Generator::create(ball({0, 0, 0}, radius), scene_of({}).materials, {.smooth = smooth}));
    return must(generator.volume(Box::cube(VoxelPos::from(glm::ivec3(-radius - 4)), 2 * radius + 8)));
}

/// Whether a model is hit at 45 degrees from its top with the normal of a ball, which no block has.
bool shows_round_ball(const Snapshot& voxels, glm::dvec3 center) {
    const glm::dvec3 out = glm::normalize(glm::dvec3(1, 1.1, 0.1));
    const Ray ray{center + 90.0 * out, -out};
    const Hit hit = voxels.trace(ray);
    EXPECT_NE(hit.model, 0u);
    return glm::dot(glm::dvec3(voxels.shading_normal(ray, hit)), out) > 0.99;
}

/// Runs its jobs only when it is told to.
class HeldJobs : public JobSystem {
public:
    [[nodiscard]] int worker_count() const override { return 1; }
    void submit(std::function<void()> job) override { jobs_.push_back(std::move(job)); }
    void run() {
        while (!jobs_.empty()) {
            for (const auto& job : std::exchange(jobs_, {})) job();
        }
    }

private:
    std::vector<std::function<void()>> jobs_;
};

struct SmoothYard {
    static constexpr glm::dvec3 spot{0, 200, 0};

    explicit SmoothYard(JobSystem* jobs = nullptr)
        : world(must(World::create(scene_of(ball({0, 0, 0}, 4), true), {.jobs = jobs}))),
          loader(must(world.add_loader({.view_distance = 64}))) {
        world.wait();
        must(world.snapshot(loader));
    }

    InstanceId place(Volume volume, glm::dvec3 position = spot) {
        return must(
            world.models().place({.model = world.models().add(std::move(volume)), .pose = {position}}));
    }
    Snapshot blocks() { return must(world.snapshot(loader)); }
    bool is_round() { return shows_round_ball(blocks().smoothed(), spot); }

    World world;
    LoaderId loader;
};

TEST(SmoothModels, AreThoseWithDistancesWhereTheTerrainIsSmooth) {
    SmoothYard yard;
    const InstanceId id = yard.place(ball_volume(9));
    yard.place(ball_volume(9, false), {300, 0, 0});
    EXPECT_TRUE(yard.is_round());
    EXPECT_FALSE(shows_round_ball(yard.blocks(), SmoothYard::spot));
    EXPECT_FALSE(shows_round_ball(yard.blocks().smoothed(), {300, 0, 0}));
    EXPECT_FALSE(
        shows_round_ball(must(Snapshot().with_models(yard.world.models())).smoothed(), SmoothYard::spot));

    // Renderers take the same layer to mean that nothing has changed.
    const Snapshot first = yard.blocks().smoothed();
    EXPECT_EQ(model_layer_of(yard.blocks().smoothed()), model_layer_of(first));
    for (const double z : {300, 600, 900}) {
        must(yard.world.models().move(id, {{0, 0, z}}));
        must(yard.world.set_material(stone,
                                     {.name = "stone", .color = glm::vec3(static_cast<float>(100 / z))}));
        const Snapshot moved = yard.blocks().smoothed();
        EXPECT_TRUE(shows_round_ball(moved, {0, 0, z}));
        EXPECT_EQ(model_layer_of(moved)->parts()[0].accel, model_layer_of(first)->parts()[0].accel);
    }
    must(yard.world.models().remove(id));
    EXPECT_EQ(model_layer_of(yard.blocks().smoothed()), model_layer_of(yard.blocks()));
    EXPECT_TRUE(shows_round_ball(first, SmoothYard::spot));
}

TEST(SmoothModels, FollowTheStatesOfTheirMaterials) {
    SmoothYard yard;
    const InstanceId id = yard.place(ball_volume(9));
    EXPECT_TRUE(yard.is_round());
    Instance own = yard.world.models().instances().at(id);
    own.materials = std::make_shared<const MaterialTable>(yard.world.scene().materials);
    own.pose.position = {300, 0, 0};
    must(yard.world.models().place(own));
    must(yard.world.set_material(stone, {.name = "stone", .state = MatterState::passable}));
    EXPECT_FALSE(yard.is_round());
    EXPECT_TRUE(shows_round_ball(yard.blocks().smoothed(), {300, 0, 0}));
}

TEST(SmoothModels, StaySmoothWhenAHostAddsItsOwnInEachFrame) {
    SmoothYard yard;
    yard.place(ball_volume(9));
    Models models = yard.world.models();
    must(models.place({.model = models.add(ball_volume(5)), .pose = {{300, 0, 0}}}));
    const Snapshot first = must(yard.blocks().with_models(models));
    const Snapshot second = must(yard.blocks().with_models(models, 0, first));
    EXPECT_FALSE(shows_round_ball(second, SmoothYard::spot));
    EXPECT_TRUE(shows_round_ball(second.smoothed(), SmoothYard::spot));
    EXPECT_TRUE(shows_round_ball(second.smoothed(), {300, 0, 0}));
    EXPECT_TRUE(shows_round_ball(must(yard.blocks().smoothed().with_models(models)), {300, 0, 0}));
    EXPECT_EQ(must(second.with_models({})).smoothed().model_count(), 0u);

    const auto trees_of = [](const Snapshot& voxels, int part) {
        return model_layer_of(voxels.smoothed())->parts()[part].accel;
    };
    EXPECT_EQ(trees_of(second, 0), trees_of(yard.blocks(), 0));
    EXPECT_EQ(trees_of(second, 1), trees_of(first, 1));
}

TEST(SmoothModels, ALargeOneIsBlocksUntilAWorkerHasMadeItsTrees) {
    HeldJobs jobs;
    SmoothYard yard(&jobs);
    yard.place(ball_volume(40));
    const Snapshot early = yard.blocks();
    for (int frame = 0; frame < 20; ++frame) EXPECT_FALSE(yard.is_round());
    const Snapshot posed = must(early.with_models(yard.world.models()));
    EXPECT_FALSE(shows_round_ball(posed.smoothed(), SmoothYard::spot));
    jobs.run();
    EXPECT_TRUE(yard.is_round());
    EXPECT_TRUE(shows_round_ball(must(yard.blocks().with_models(yard.world.models(), 0, posed)).smoothed(),
                                 SmoothYard::spot));
    EXPECT_FALSE(shows_round_ball(early.smoothed(), SmoothYard::spot));
}

TEST(SmoothModels, MayComeAndGoWhileWorkersMakeTheirTrees) {
    const auto jobs = make_thread_pool(3);
    SmoothYard yard(jobs.get());
    const Volume large = ball_volume(30);
    for (int round = 0; round < 4; ++round) {
        const InstanceId id = yard.place(large);
        static_cast<void>(yard.blocks());
        if (round % 2 == 0) {
            yard.world.wait();
            EXPECT_TRUE(yard.is_round());
        }
        const ModelId model = yard.world.models().instances().at(id).model;
        must(yard.world.models().remove(id));
        must(yard.world.models().remove(model));
    }
}

TEST(SmoothModels, WithNoWorkerALargeOneTakesSomeFramesOrAWait) {
    SmoothYard yard;
    const Volume large = ball_volume(40);
    const InstanceId id = yard.place(large);
    int frames = 1;
    while (frames < 100 && !yard.is_round()) ++frames;
    EXPECT_GT(frames, 1);
    EXPECT_LT(frames, 20);
    const Snapshot at_once = must(Snapshot::build_smooth(large, yard.world.scene().materials));
    const Snapshot in_steps = yard.blocks().smoothed();
    EXPECT_TRUE(
        std::ranges::equal(model_layer_of(in_steps)->parts()[0].accel->words, accel_of(at_once).words));

    must(yard.world.models().remove(id));
    yard.place(large);
    EXPECT_FALSE(yard.is_round());
    yard.world.wait();
    EXPECT_TRUE(yard.is_round());
}

}  // namespace
}  // namespace karst::test
