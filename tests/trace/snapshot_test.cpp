#include <hwy/highway.h>

#include "support/helpers.h"
#include "support/ray_checks.h"

namespace karst::test {
namespace {

constexpr std::int64_t one_by_one = 0;

/// The parameter is a Highway target, or `one_by_one`.
class Rays : public testing::TestWithParam<std::int64_t> {
protected:
    void SetUp() override {
        if (GetParam() != one_by_one && (hwy::SupportedTargets() & GetParam()) == 0)
            GTEST_SKIP() << "this processor lacks the target";
        hwy::SetSupportedTargetsForTest(GetParam());
    }
    void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

    /// Also holds the any-hit calls to the closest-hit ones.
    static std::vector<Hit> trace(const Snapshot& snapshot, const std::vector<Ray>& rays) {
        std::vector<Hit> hits(rays.size(), {1, {9, 9, 9}, 9, Face::pos_y});
        std::vector<std::uint8_t> blocked(rays.size(), 1);
        if (GetParam() == one_by_one) {
            std::ranges::transform(rays, hits.begin(), [&](const Ray& ray) { return snapshot.trace(ray); });
            std::ranges::transform(rays, blocked.begin(),
                                   [&](const Ray& ray) { return snapshot.occluded(ray); });
        } else {
            snapshot.trace(rays, hits);
            snapshot.occluded(rays, blocked);
        }
        EXPECT_TRUE(
            std::ranges::equal(hits, blocked, [](const Hit& hit, int any) { return (hit ? 1 : 0) == any; }));
        return hits;
    }
};

std::vector<std::int64_t> all_ways() {
    std::vector<std::int64_t> ways{one_by_one};
    for (std::int64_t targets = HWY_TARGETS; targets != 0; targets &= targets - 1)
        ways.push_back(targets & -targets);
    return ways;
}

std::string way_name(const testing::TestParamInfo<std::int64_t>& way) {
    return way.param == one_by_one ? "OneByOne" : hwy::TargetName(way.param);
}

INSTANTIATE_TEST_SUITE_P(All, Rays, testing::ValuesIn(all_ways()), way_name);

TEST_P(Rays, AgreeWithDda) {
    expect_agreement_with_dda(trace);
}

TEST_P(Rays, CrossWideScenes) {
    expect_wide_scenes_work(trace);
}

TEST_P(Rays, TakeTheFinestLevel) {
    expect_finest_level_is_traced(trace);
}

TEST_P(Rays, NeverLeak) {
    expect_no_leaks(trace);
}

TEST_P(Rays, HaveDocumentedEdgeCases) {
    expect_documented_edge_cases(trace);
}

TEST(Snapshot, KeepsTheVoxelsOfItsMoment) {
    Random random(1);
    const Box box{{-70, -5, 50}, {10, 20, 80}};
    Volume volume;
    fill(volume, {{-64, -5, 50}, {0, 20, 80}}, 4);
    for (int i = 0; i < 5000; ++i)
        volume.set(random.voxel(box), static_cast<MaterialId>(random.integer(0, 40)));
    const Volume before = volume;
    const Snapshot snapshot = Snapshot::build(volume).value();
    fill(volume, box, 9);
    EXPECT_EQ(snapshot.bounds(), before.bounds());
    int wrong = 0;
    for_each_voxel({box.min - glm::ivec3(2), box.max + glm::ivec3(2)},
                   [&](VoxelPos p) { wrong += snapshot.get(p) != before.get(p) ? 1 : 0; });
    EXPECT_EQ(wrong, 0);
}

TEST(Snapshot, RefusesVoxelsTooFarApart) {
    Volume volume;
    volume.set({-world_limit, 0, 0}, 1);
    volume.set({world_limit - 1, 0, 0}, 1);
    EXPECT_TRUE(fails_with(Snapshot::build(volume), "span 2147483648"));
}

}  // namespace
}  // namespace karst::test
