// Layers of models that follow long sequences of changes, against those that are built afresh.
#include "trace/live/live_models.h"

#include <deque>

#include "support/helpers.h"
#include "trace/tree_pool.h"

namespace karst::test {
namespace {

/// Checks a subtree's links, counts and boxes, and returns how many leaves it has.
std::uint32_t checked_leaves(const Bvh& tree, std::uint32_t index, std::uint32_t parent) {
    const Bvh::Node& node = tree.nodes().at(index);
    EXPECT_TRUE(node.parent == parent && (node.axis == Bvh::leaf) == (index % 2 == 0));
    if (node.axis == Bvh::leaf) return 1;
    Bounds around;
    std::uint32_t leaves = 0;
    std::uint32_t height = 0;
    for (const std::uint32_t child : node.children) {
        leaves += checked_leaves(tree, child, index);
        around.add(tree.nodes()[child].bounds);
        height = std::max(height, tree.nodes()[child].height + 1);
    }
    EXPECT_TRUE(node.items == leaves && node.height == height && height <= Bvh::height_allowed_for(leaves) &&
                node.bounds.low == around.low && node.bounds.high == around.high);
    return leaves;
}

TEST(Bvh, StaysShallowWhenEachBoxHoldsAllBeforeIt) {
    Bvh tree;
    Bvh copy;
    for (std::uint32_t count = 1; count <= 100 && !HasFailure(); ++count) {
        tree.add_item({glm::dvec3(0), glm::dvec3(std::pow(2, count))});
        copy.catch_up(tree, [&](std::uint32_t item) { EXPECT_EQ(item, count - 1); });
        for (const Bvh* const each : {&tree, &copy})
            EXPECT_EQ(checked_leaves(*each, each->root(), Bvh::no_node), count);
    }
}

/// Instances of one brick that come, move and go. One more never shows, so there always is a layer.
class Scrapyard {
public:
    Scrapyard() {
        Volume brick;
        fill(brick, {{0, 0, 0}, {5, 3, 2}}, 1);
        model_ = models_.add(brick);
        must(models_.place({}));
    }

    void place(glm::dvec3 position) {
        live_.note(ids.emplace_back(must(models_.place({model_, pose_at(position)}))));
    }
    void move_any(glm::dvec3 offset) {
        const InstanceId id = ids[random.integer(0, static_cast<int>(ids.size()))];
        must(models_.move(id, pose_at(models_.instances().at(id).pose.position + offset)));
        live_.note(id);
    }
    void remove(int index) {
        must(models_.remove(ids[index]));
        live_.note_removed(ids[index]);
        ids.erase(ids.begin() + index);
    }

    /// Places an instance of a model of its own, as a falling piece has.
    std::weak_ptr<const ModelSet> place_debris(glm::dvec3 position) {
        Volume volume;
        fill(volume, Box::cube({}, random.integer(1, 4)), 1);
        const ModelId model = models_.add(volume);
        live_.note(ids.emplace_back(must(models_.place({model, pose_at(position)}))));
        return models_.models().at(model);
    }
    void remove_with_model(int index) {
        const ModelId model = models_.instances().at(ids[index]).model;
        remove(index);
        live_.note_removed(*models_.models().at(model));
        must(models_.remove(model));
    }

    Snapshot snapshot() {
        return snapshot_from(std::make_shared<Accel>(), must(live_.layer(0, nullptr)), nullptr);
    }

    /// Rays that pass near the instances must meet the same ones as in a new snapshot.
    void expect_like_new(const Snapshot& updated) {
        const Snapshot fresh = must(Snapshot().with_models(models_));
        ASSERT_EQ(updated.model_count(), ids.size());
        EXPECT_EQ(updated.bounds(), fresh.bounds());
        if (ids.empty()) return;
        const Bvh& tree = model_layer_of(updated)->hierarchy();
        ASSERT_EQ(checked_leaves(tree, tree.root(), Bvh::no_node), ids.size());
        std::vector<Ray> rays;
        for (std::size_t i = 0; i < std::max<std::size_t>(ids.size(), 40); ++i) {
            const glm::vec3 direction = random.direction();
            const glm::dvec3 target = models_.instances().at(ids[i % ids.size()]).pose.position;
            const Ray ray{target + glm::dvec3(random.direction() - 9.0f * direction), direction};
            // Where a ray starts inside two models, either may answer.
            if (fresh.trace(ray).distance > 0) rays.push_back(ray);
        }
        ASSERT_TRUE(answers(updated, rays) == answers(fresh, rays));
    }

    [[nodiscard]] std::uint64_t builds() const { return live_.builds(); }

    Random random{11};
    std::vector<InstanceId> ids;

private:
    static std::vector<std::pair<float, InstanceId>> answers(const Snapshot& snapshot,
                                                             const std::vector<Ray>& rays) {
        std::vector<Hit> hits(rays.size());
        snapshot.trace(rays, hits);
        for (std::size_t i = 0; i < rays.size(); i += 4) hits.push_back(snapshot.trace(rays[i]));
        std::vector<std::pair<float, InstanceId>> found;
        found.reserve(hits.size());
        for (const Hit& hit : hits)
            found.emplace_back(hit.distance, hit ? snapshot.model(hit.model).instance : InstanceId());
        return found;
    }

    Pose pose_at(glm::dvec3 position) { return {position, glm::dvec4(random.direction(), random.real())}; }

    Models models_;
    ModelsLog log_{models_};
    ModelId model_;
    LiveModels live_{models_, log_};
};

TEST(LiveModels, FollowRandomPlacesMovesAndRemovalsWithoutBuildingAgain) {
    Scrapyard yard;
    Random& random = yard.random;
    std::deque<Snapshot> held;
    for (int round = 0; round < 900 && !HasFailure(); ++round) {
        SCOPED_TRACE(round);
        // It fills, empties and fills again.
        const int odds_of_placing = round / 200 % 3 == 0 ? 6 : 2;
        for (int i = random.integer(0, 8); i > 0; --i) {
            const int choice = random.integer(0, 10);
            if (choice < odds_of_placing || yard.ids.empty()) {
                yard.place(random.point(Box::cube({}, 70)));
            } else if (choice < 7) {
                yard.remove(random.integer(0, static_cast<int>(yard.ids.size())));
            } else {
                yard.move_any(random.direction() * (choice == 9 ? 200.0f : 2.0f));
            }
        }
        held.push_back(yard.snapshot());
        // Some layers are never traced, and older ones come back in any order.
        if (random.integer(0, 3) == 0) yard.expect_like_new(held.back());
        while (random.integer(0, 4) < std::ssize(held))
            held.erase(held.begin() + random.integer(0, static_cast<int>(held.size())));
    }
    EXPECT_EQ(yard.builds(), 1);
}

TEST(LiveModels, DebrisComesAndGoesWithItsModelWithoutBuildingAgain) {
    Scrapyard yard;
    constexpr int props = 50;
    for (int i = 0; i < props; ++i) yard.place({9 * i, 0, 0});
    std::vector<std::weak_ptr<const ModelSet>> debris;
    for (int round = 0; round < 40 && !HasFailure(); ++round) {
        debris.push_back(yard.place_debris({9 * round, 20, 0}));
        if (round >= 3) yard.remove_with_model(props);
        yard.expect_like_new(yard.snapshot());
    }
    EXPECT_EQ(yard.builds(), 1);
    // Three are in the air, and the spare layer is one round behind.
    EXPECT_GE(std::ranges::count_if(debris, &std::weak_ptr<const ModelSet>::expired), 36);
}

TEST(LiveModels, FindAllWhenEachIsPlacedFurtherOffThanAllBefore) {
    Scrapyard yard;
    for (int i = 0; i < 90 && !HasFailure(); ++i) {
        glm::dvec3 position(0);
        position[i % 3] = 10 * std::pow(1.22, i);
        yard.place(position);
        yard.expect_like_new(yard.snapshot());
    }
    EXPECT_EQ(yard.builds(), 1);
}

TEST(LiveModels, KeepTheirMemoryAndPrecisionWhileTheyTravel) {
    Scrapyard yard;
    for (int i = 0; i < 100; ++i) yard.place({20 * i, 0, 0});
    Snapshot last = yard.snapshot();
    const std::size_t untraced_bytes = last.memory_bytes();
    yard.expect_like_new(last);
    const std::size_t traced_bytes = last.memory_bytes();
    EXPECT_GT(traced_bytes, untraced_bytes + 100 / WideBvh::width * sizeof(WideBvh::Node));
    for (int i = 1; i <= 300 && !HasFailure(); ++i) {
        yard.remove(0);
        yard.place({10'000 * i, 0, 0});
        last = yard.snapshot();
        yard.expect_like_new(last);
    }
    EXPECT_LT(last.memory_bytes(), 2 * traced_bytes);
    EXPECT_GT(model_layer_of(last)->wide_hierarchy().anchor().x, 2e6);
}

}  // namespace
}  // namespace karst::test
