// Trees keep to their sizes and materials, are in one piece, and are the same everywhere.
#include "karst/field/tree.h"

#include <cmath>
#include <map>
#include <set>

#include "karst/field/generator.h"
#include "support/chunk_hash.h"
#include "support/helpers.h"

namespace karst::test {
namespace {

using field::Tree;
using field::TreeForm;

constexpr std::array tree_forms{TreeForm::broadleaf, TreeForm::conifer, TreeForm::bush};

Generator tree_generator(const Tree& options) {
    return must(Generator::create(field::tree(options), {}));
}

Volume grown(const Tree& options) {
    return must(tree_generator(options).volume(Box::cube({-64, -64, -64}, 192)));
}

std::map<MaterialId, int> counts_by_material(const Volume& volume) {
    std::map<MaterialId, int> counts;
    volume.for_each_solid([&](VoxelPos /*p*/, MaterialId id) { ++counts[id]; });
    return counts;
}

/// What is left once all that touches the foot of the trunk has been taken away.
Volume loose_parts(Volume volume) {
    for (std::vector<VoxelPos> pending{{0, -1, 0}}; !pending.empty();) {
        const VoxelPos p = pending.back();
        pending.pop_back();
        if (volume.get(p) == air) continue;
        volume.set(p, air);
        for (const glm::ivec3 step : {glm::ivec3(1, 0, 0), glm::ivec3(0, 1, 0), glm::ivec3(0, 0, 1)})
            pending.insert(pending.end(), {p + step, p - step});
    }
    return volume;
}

TEST(GrownTree, FillsItsSizeInOnePiece) {
    for (const TreeForm form : tree_forms) {
        std::uint32_t seed = 0;
        for (const auto& [height, width] : {std::pair(3, 4), {10, 14}, {40, 32}, {60, 16}, {20, 50}}) {
            SCOPED_TRACE(testing::Message() << static_cast<int>(form) << ": " << height << " by " << width);
            const Volume volume =
                grown({.form = form, .height = 1.0 * height, .width = width, .seed = ++seed});
            const Box bounds = volume.bounds();
            EXPECT_LE(bounds.max.y, height);
            EXPECT_GE(bounds.max.y, 0.9 * height - 1);
            EXPECT_EQ(bounds.min.y, -(height + 9) / 10);
            EXPECT_LE(std::max({-bounds.min.x, -bounds.min.z, bounds.max.x, bounds.max.z}), width / 2);
            EXPECT_GE(std::max(bounds.size().x, bounds.size().z), 0.7 * width - 1);
            EXPECT_TRUE(loose_parts(volume).bounds().empty());
        }
    }
}

TEST(GrownTree, HasItsLaterLeavesHigherUp) {
    const Volume volume = grown({.bark = 2, .leaves = {3, 4}});
    EXPECT_EQ(volume.get({0, 0, 0}), 2);
    std::map<MaterialId, double> mean_height;
    const std::map<MaterialId, int> counts = counts_by_material(volume);
    volume.for_each_solid([&](VoxelPos p, MaterialId id) { mean_height[id] += 1.0 * p.y / counts.at(id); });
    ASSERT_EQ(counts.size(), 3);
    EXPECT_GT(mean_height[4], mean_height[3] + 5);
}

TEST(GrownTree, FullnessAddsLeavesAndABareTreeHasBranches) {
    for (const TreeForm form : tree_forms) {
        const auto leaves_at = [&](double fullness) {
            return counts_by_material(grown({.form = form, .fullness = fullness, .leaves = {2}}))[2];
        };
        EXPECT_GT(leaves_at(1), 1.2 * leaves_at(0));
        const Volume bare = grown({.form = form, .width = 30, .bark = 5, .leaves = {}});
        EXPECT_EQ(counts_by_material(bare).size(), 1);
        EXPECT_GT(bare.bounds().size().x, 10);
    }
}

TEST(GrownTree, IsDenserAtCoarseLevels) {
    const Tree options{.form = TreeForm::conifer, .height = 60, .fullness = 0};
    const Volume fine = grown(options);
    const Chunk coarse = tree_generator(options)({{0, 0, 0}, 2});
    int cells = 0;
    int sampled = 0;
    for_each_voxel(Box::cube({}, 16), [&](VoxelPos p) {
        cells += coarse.ids.get(local_of(p)) != air ? 1 : 0;
        sampled += fine.get(VoxelPos::from(p.vec() * 4 + 2)) != air ? 1 : 0;
    });
    EXPECT_GT(cells, 1.5 * sampled);
    EXPECT_GT(sampled, 0);
}

TEST(GrownTree, EachSeedGivesItsOwnPinnedVoxels) {
    std::set<std::uint64_t> hashes;
    std::uint64_t all = 0;
    for (const TreeForm form : tree_forms) {
        for (std::uint32_t seed = 0; seed < 3; ++seed) {
            const std::uint64_t hash =
                hash_of(tree_generator({.form = form, .height = 30, .leaves = {2, 3}, .seed = seed})({}));
            hashes.insert(hash);
            all = all * 31 + hash;
        }
    }
    EXPECT_EQ(hashes.size(), 9);
    EXPECT_EQ(all, 0xca0655ab805ac0a9u);
}

TEST(GrownTree, BadOptionsAreNamed) {
    const auto create = [](const Tree& options) { return Generator::create(field::tree(options), {}); };
    EXPECT_TRUE(fails_with(create({.height = 257}), "tree: height is 257, but must be from 3 to 256"));
    EXPECT_TRUE(fails_with(create({.width = 0}), "width is 0"));
    EXPECT_TRUE(fails_with(create({.fullness = std::nan("")}), "fullness is NaN"));
    EXPECT_TRUE(fails_with(create({.leaves = {1, air}}), "cannot be air"));
    EXPECT_TRUE(fails_with(Generator::create(field::tree({}).shell(1), {}), "has no distance"));
}

}  // namespace
}  // namespace karst::test
