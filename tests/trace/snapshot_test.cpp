#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <tuple>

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

/// Water with slabs and specks of other materials in it, which are as thick as voxels, bricks or sections.
/// The corner of each section has so many `materials`, which sets the width of its palette indices.
Volume littered_water(const Box& box, int materials, Random& random) {
    Volume volume;
    EditView view = volume.edit(box);
    view.fill(box, 1);
    const auto other = [&] { return static_cast<MaterialId>(materials == 1 ? 2 : 2 * random.integer(0, 2)); };
    for (int i = 0; i < 60; ++i) {
        const int side = 1 << 2 * (i % 3);
        const VoxelPos corner = VoxelPos::from(random.voxel(box).vec() & -side);
        glm::ivec3 size(i % 2 == 0 ? side : std::max(side, 20));
        size[random.integer(0, 3)] = side;
        view.fill({corner, corner + size}, other());
    }
    for (int i = 0; i < 1500; ++i) view.set(random.voxel(Box::cube(box.min, 40)), other());
    for_each_voxel(Box::cube(box.min, 40), [&](VoxelPos p) {
        const glm::ivec3 within = p.vec() & 15;
        const int number = within.x + 16 * (within.z + 16 * within.y);
        if (number < materials - 2) view.set(p, static_cast<MaterialId>(3 + number));
    });
    volume.commit(view);
    return volume;
}

/// One ray may pass an edge on its other side.
void expect_as_dda(const std::vector<Hit>& hits, const Volume& volume, const std::vector<Ray>& rays) {
    const Box bounds = volume.bounds();
    int wrong = 0;
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const Hit truth = trace_by_dda(volume, bounds, rays[i]);
        const Hit& hit = hits[i];
        const bool same =
            std::tie(hit.voxel, hit.face, hit.material) == std::tie(truth.voxel, truth.face, truth.material);
        wrong += same && (hit.distance == truth.distance || std::abs(hit.distance - truth.distance) < 1e-3f)
                     ? 0
                     : 1;
    }
    EXPECT_LE(wrong, 1);
}

TEST_P(Rays, CrossLayersOfAMediumWithPalettesOfAnyWidth) {
    const Box box = Box::cube({-32, -32, -32}, 96);
    for (const int materials : {1, 3, 12, 100, 300}) {
        SCOPED_TRACE(materials);
        Random random(materials);
        const Volume volume = littered_water(box, materials, random);
        std::vector<Ray> rays(3001);
        for (Ray& ray : rays) {
            ray = {random.point(Box::cube(box.min, random.integer(30, 97))), random.direction()};
            ray.medium = volume.get(VoxelPos::from(glm::floor(ray.origin)));
        }
        expect_as_dda(trace(Snapshot::build(volume).value(), rays), volume, rays);
    }
}

TEST_P(Rays, HitFromAGroupThatLeavesTheVolume) {
    Volume volume;
    fill(volume, Box::cube({}, 8), 1);
    Random random(4);
    std::vector<Ray> rays;
    for (int group = 0; group < 6 * 5; ++group) {
        const glm::vec3 outward(normal_of(static_cast<Face>(group % 6)));
        for (int i = 0; i < 64; ++i)
            rays.push_back(
                {glm::dvec3(4.5) + glm::dvec3(outward * 5.0f), outward + 0.3f * random.direction()});
        // One ray in most groups is turned round, or starts inside.
        Ray& odd = rays[rays.size() - 1 - random.integer(0, 64)];
        if (group % 5 < 2) odd.direction = -odd.direction;
        if (group % 5 == 2) odd.origin = glm::dvec3(4.5);
    }
    const std::vector<Hit> hits = trace(Snapshot::build(volume).value(), rays);
    expect_as_dda(hits, volume, rays);
    EXPECT_EQ(std::ranges::count_if(hits, [](const Hit& hit) { return static_cast<bool>(hit); }), 18);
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
