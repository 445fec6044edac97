// Scattered variants, against scatters of one item and against each other.
#include "karst/field/variants.h"

#include <map>

#include "field/unpruned.h"
#include "karst/field/generator.h"
#include "karst/field/tree.h"
#include "support/chunk_hash.h"
#include "support/helpers.h"

namespace karst::test {
namespace {

using namespace field;

Shape stamped_post(MaterialId material) {
    Volume volume;
    volume.set({}, material);
    return stamp(volume);
}

TEST(Variants, TakeThePlacesOfOneItemInEqualShares) {
    const Scatter options{.spacing = 8, .random_turn = false, .seed = 4};
    const auto scattered = [&](const auto& items) {
        return must(
            must(Generator::create(scatter(items, options), {})).volume({{-200, 0, -200}, {200, 1, 200}}));
    };
    const Volume places = scattered(stamped_post(1));
    const Shape cube = box_of(Box::cube({}, 1));
    for (const std::vector<Shape>& variants :
         {std::vector{stamped_post(1), stamped_post(2), Shape(), stamped_post(3), stamped_post(2)},
          std::vector{cube, cube.as(2), Shape(), stamped_post(3), cube.as(2)}}) {
        const Volume volume = scattered(variants);
        std::map<MaterialId, int> counts;
        places.for_each_solid([&](VoxelPos p, MaterialId /*id*/) { ++counts[volume.get(p)]; });
        volume.for_each_solid([&](VoxelPos p, MaterialId /*id*/) { EXPECT_EQ(places.get(p), 1) << p; });
        // Of 2,500 places. Each margin is four standard deviations.
        for (const MaterialId id : {air, MaterialId{1}, MaterialId{3}}) EXPECT_NEAR(counts[id], 500, 80);
        EXPECT_NEAR(counts[2], 1000, 100);
    }
}

TEST(Variants, AnAtlasHoldsTheSameVoxelsAsSeparateShapes) {
    Volume beam;
    fill(beam, {{-3, 2, 0}, {11, 4, 2}}, 7);
    const std::vector<Shape> variants{tree({.height = 24, .bark = 2, .leaves = {3}}), stamp(beam),
                                      tree({.form = TreeForm::conifer, .height = 44, .leaves = {4, 5}})};
    // A shape that was moved, even by nothing, is no longer known to be only voxels.
    std::vector<Shape> separate = variants;
    separate[1] = separate[1].translate(0, 0, 0);
    const Shape ground = heightfield(12 + 9 * noise2({.size = 50}));
    // At the wide spacing, a point can be far enough from its site to reach another variant in the atlas.
    for (const Scatter& options : {Scatter{.ground = ground, .spacing = 34, .min_scale = 0.7},
                                   Scatter{.ground = ground, .spacing = 60, .min_scale = 0.3, .seed = 1},
                                   Scatter{.ground = ground, .spacing = 26, .random_turn = false}}) {
        const Generator atlas = must(Generator::create(scatter(variants, options), {}));
        const Generator reference = unpruned(must(Generator::create(scatter(separate, options), {})));
        for (const ChunkKey key : {ChunkKey{{-1, 0, 3}}, ChunkKey{{0, 0, -1}, 1}, ChunkKey{{2, 0, 0}, 2}}) {
            EXPECT_EQ(hash_of(atlas(key)), hash_of(reference(key))) << options.spacing << ", " << key.level;
            EXPECT_FALSE(key.level > 0 && atlas(key).ids.uniform());
        }
    }
}

TEST(Variants, KeepTheirPaint) {
    const std::vector<Shape> variants(2, stamped_post(1).paint(6, {}));
    const Generator generator = must(Generator::create(scatter(variants, {.random_turn = false}), {}));
    int posts = 0;
    must(generator.volume(Box::cube({}, 64))).for_each_solid([&](VoxelPos /*p*/, MaterialId id) {
        posts += id == 6 ? 1 : 0;
    });
    EXPECT_EQ(posts, 16);
}

TEST(Variants, BadListsAreNamed) {
    const auto create = [](const std::vector<Shape>& list) {
        return Generator::create(scatter(list, {}), {});
    };
    EXPECT_TRUE(fails_with(create({}), "the number of variants is 0"));
    EXPECT_TRUE(fails_with(create(std::vector(65, sphere(1))), "must be from 1 to 64"));
    EXPECT_TRUE(fails_with(create({sphere(1), plane(0)}), "no end"));
    EXPECT_TRUE(fails_with(create({sphere(1), sphere(-1)}), "the radius is -1"));
    EXPECT_TRUE(fails_with(create({stamped_post(1), tree({.height = 90})}), "spacing must be at least"));
}

}  // namespace
}  // namespace karst::test
