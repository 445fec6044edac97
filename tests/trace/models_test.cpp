#include <glm/gtc/matrix_transform.hpp>

#include "support/helpers.h"
#include "support/ray_checks.h"
#include "support/simd_targets.h"

namespace karst::test {
namespace {

constexpr Box model_box{{-3, -3, -3}, {4, 4, 4}};

Volume dust(Random& random) {
    Volume volume;
    for (int i = 0; i < 90; ++i)
        volume.set(random.voxel(model_box), static_cast<MaterialId>(random.integer(1, 9)));
    return volume;
}

/// Instances, and beside them matrices that are worked out with no help from Karst.
class Crowd {
public:
    explicit Crowd(int count) {
        for (int i = 0; i < 3; ++i) kinds_.push_back(models.add(volumes_.emplace_back(dust(random))));
        for (int i = 0; i < count; ++i) {
            const int parent = i % 4 == 3 ? random.integer(i - 3, i) : -1;
            const Instance instance{.model = kinds_[i % 3],
                                    .parent = parent < 0 ? InstanceId() : members_[parent].id};
            members_.push_back({models.place(instance).value(), parent});
        }
    }

    void scatter(glm::dvec3 center, double spread) {
        for (Member& member : members_) {
            const auto any = [&](double size) {
                return glm::dvec3{random.real(-size, size), random.real(-size, size),
                                  random.real(-size, size)};
            };
            const glm::dvec3 position = member.parent < 0 ? center + any(spread) : any(9);
            const glm::dvec3 angles = any(180);
            const glm::dvec3 scale = (any(0.6) + 1.0) * glm::sign(any(1));
            ASSERT_TRUE(models.move(member.id,
                                    {position, rotation_from_degrees(angles.x, angles.y, angles.z), scale}));
            glm::dmat4 m = glm::translate(
                member.parent < 0 ? glm::dmat4(1) : members_[member.parent].to_world, position);
            for (int a = 2; a >= 0; --a) m = glm::rotate(m, glm::radians(angles[a]), glm::dmat3(1)[a]);
            member.to_world = glm::scale(m, scale);
            member.to_model = glm::inverse(glm::dmat3(member.to_world));
        }
    }

    struct Answer {
        Hit hit;
        InstanceId instance;
    };

    [[nodiscard]] Answer try_each(const Ray& ray) const {
        Answer best;
        for (std::size_t i = 0; i < members_.size(); ++i) {
            const Member& member = members_[i];
            const glm::dvec3 origin = member.to_model * (ray.origin - glm::dvec3(member.to_world[3]));
            const glm::dvec3 direction = member.to_model * glm::dvec3(ray.direction);
            if (glm::length(glm::cross(origin, glm::normalize(direction))) > 7) continue;
            Hit hit = trace_by_dda(volumes_[i % 3], model_box, {origin, direction});
            hit.distance /= static_cast<float>(glm::length(direction));
            if (hit.distance < best.hit.distance) best = {hit, member.id};
        }
        return best;
    }

    Random random{7};
    Models models;

private:
    struct Member {
        InstanceId id;
        int parent;
        glm::dmat4 to_world{1};
        glm::dmat3 to_model{1};
    };
    std::vector<Volume> volumes_;
    std::vector<ModelId> kinds_;
    std::vector<Member> members_;
};

TEST(ModelRays, TenThousandInstancesEqualBruteForce) {
    Crowd crowd(10'000);
    Snapshot snapshot;
    // The second round refits. The third is at the world's edge.
    for (const auto& [away, spread] : {std::pair(0.0, 300), std::pair(0.0, 30), std::pair(1e9 + 37, 300)}) {
        crowd.scatter(glm::dvec3(away), spread);
        snapshot = Snapshot().with_models(crowd.models, 0, snapshot).value();
        std::vector<Ray> rays(300);
        for (Ray& ray : rays) {
            ray.direction = crowd.random.direction();
            ray.origin =
                away + glm::dvec3(crowd.random.direction()) * 20.0 - glm::dvec3(ray.direction) * 150.0;
        }
        std::vector<Hit> hits(rays.size());
        std::vector<std::uint8_t> blocked(rays.size());
        snapshot.trace(rays, hits);
        snapshot.occluded(rays, blocked);
        EXPECT_GT(std::ranges::count(blocked, 1), 100);
        for (std::size_t i = 0; i < rays.size(); ++i) {
            const auto [truth, instance] = crowd.try_each(rays[i]);
            ASSERT_EQ(static_cast<bool>(hits[i]), static_cast<bool>(truth)) << i;
            ASSERT_EQ(blocked[i] != 0, static_cast<bool>(truth));
            if (!truth) continue;
            ASSERT_NEAR(hits[i].distance, truth.distance, 1e-3) << i;
            ASSERT_EQ(snapshot.model(hits[i].model).instance, instance);
            ASSERT_EQ(std::tie(hits[i].voxel, hits[i].face, hits[i].material),
                      std::tie(truth.voxel, truth.face, truth.material));
            ASSERT_EQ(snapshot.trace(rays[i]).distance, hits[i].distance);
        }
    }
}

/// These are enough rays for each model to go in SIMD lanes.
TEST(ModelRays, LargeBatchesEqualBruteForce) {
    Crowd crowd(700);
    Snapshot snapshot;
    for (const auto& [away, spread] : {std::pair(0.0, 100), std::pair(0.0, 20), std::pair(1e9 + 37, 100)}) {
        crowd.scatter(glm::dvec3(away), spread);
        snapshot = Snapshot().with_models(crowd.models, 0, snapshot).value();
        std::vector<Ray> rays(601);
        std::vector<Crowd::Answer> truths;
        for (Ray& ray : rays) {
            ray.direction = crowd.random.direction();
            ray.origin =
                away + glm::dvec3(crowd.random.direction()) * 20.0 - glm::dvec3(ray.direction) * 150.0;
            truths.push_back(crowd.try_each(ray));
        }
        for_each_simd_target([&] {
            std::vector<Hit> hits(rays.size());
            std::vector<std::uint8_t> blocked(rays.size());
            snapshot.trace(rays, hits);
            snapshot.occluded(rays, blocked);
            EXPECT_GT(std::ranges::count(blocked, 1), 200);
            for (std::size_t i = 0; i < rays.size(); ++i) {
                const auto& [truth, instance] = truths[i];
                ASSERT_EQ(static_cast<bool>(hits[i]), static_cast<bool>(truth)) << i;
                ASSERT_EQ(blocked[i] != 0, static_cast<bool>(truth)) << i;
                if (!truth) continue;
                ASSERT_NEAR(hits[i].distance, truth.distance, 1e-3) << i;
                ASSERT_EQ(snapshot.model(hits[i].model).instance, instance) << i;
                ASSERT_EQ(std::tie(hits[i].voxel, hits[i].face, hits[i].material),
                          std::tie(truth.voxel, truth.face, truth.material))
                    << i;
            }
        });
    }
}

Volume block(MaterialId id) {
    Volume volume;
    fill(volume, {{-1, -1, -1}, {1, 1, 1}}, id);
    return volume;
}

TEST(ModelRays, MoveAndEditWithoutTouchingOlderSnapshots) {
    Models models;
    const ModelId model = models.add(block(1));
    std::vector<InstanceId> row;
    row.reserve(8);
    for (int i = 0; i < 8; ++i) row.push_back(models.place({model, {.position = {4 * i, 0, 0}}}).value());
    const Snapshot ground = Snapshot::build(block(5)).value();
    const Snapshot before = ground.with_models(models).value();
    ASSERT_TRUE(models.move(row[3], {{12, 3, 0}, rotation_from_degrees(0, 0, 30)}));
    ASSERT_TRUE(models.replace(model, block(2)));
    const Snapshot after = ground.with_models(models, 0, before).value();
    const Ray down{{12, 10, 0.5}, {0, -1, 0}};
    EXPECT_EQ(before.trace(down).distance, 9);
    EXPECT_EQ(before.trace(down).material, 1);
    EXPECT_NEAR(after.trace(down).distance, 7 - 2 / std::sqrt(3), 1e-5);
    EXPECT_EQ(after.trace(down).material, 2);
    EXPECT_NEAR(after.normal(after.trace(down)).x, -0.5, 1e-6);
    EXPECT_EQ(after.trace({{0, 10, 0.5}, {0, -1, 0}}).model, 0) << "the terrain wins a tie";
    EXPECT_FALSE(after.occluded({down.origin, down.direction, 5}));
}

TEST(ModelRays, FramesAndKeyframesPlayAndLoop) {
    Models models;
    const Pose raised{{0, 5, 0}};
    const ModelId model =
        models
            .add({{}, {block(1), block(2)}, {{.poses = {{0, {}}, {2, raised}}, .models = {{0, 0}, {1, 1}}}}})
            .value();
    ASSERT_TRUE(models.place({.model = model}));
    ASSERT_TRUE(models.place({.model = model, .pose = {{9, 0, 0}}, .frame = 1, .playing = false}));
    for (int frame = -3; frame < 6; ++frame) {
        const Snapshot snapshot = Snapshot().with_models(models, frame).value();
        const Hit hit = snapshot.trace({{0, 10, 0}, {0, -1, 0}});
        EXPECT_EQ(hit.material, frame % 3 == 0 ? 1 : 2);
        EXPECT_EQ(hit.distance, (frame + 3) % 3 == 2 ? 4 : 9);
        EXPECT_EQ(snapshot.trace({{9, 10, 0}, {0, -1, 0}}).material, 2);
    }
}

TEST(Models, RefuseWhatMakesNoSense) {
    Models models;
    const ModelId model = models.add(block(1));
    const InstanceId group = models.place({.hidden = true}).value();
    const InstanceId child = models.place({.model = model, .parent = group}).value();
    EXPECT_TRUE(models.at_frame(0).value().empty());
    EXPECT_TRUE(fails_with(models.set(group, {.parent = child}), "inside itself"));
    EXPECT_TRUE(fails_with(models.move(child, {.scale = {1, 0, 1}}), "scale"));
    EXPECT_TRUE(fails_with(models.move(child, {.position = {0, std::nan(""), 0}}), "position"));
    EXPECT_TRUE(fails_with(models.place({.model = {99}}), "no model"));
    EXPECT_TRUE(fails_with(models.remove(model), "has instances"));
    ASSERT_TRUE(models.remove(group));
    EXPECT_TRUE(fails_with(models.move(child, {}), "no instance"));
    EXPECT_TRUE(models.remove(model));
}

}  // namespace
}  // namespace karst::test
