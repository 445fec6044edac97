// What rays see of a piece as it comes loose.
#include "collapse/quarry.h"

namespace karst::test {
namespace {

TEST(Looks, APieceOfSmoothGroundIsTheSameJustBeforeAndJustAfter) {
    const glm::dvec3 middle(0.3, 20.2, 0.4);
    for (const bool by_carve : {false, true}) {
        Quarry quarry(must(World::create(on_ground(
                          {ball(middle, 7, gold), block(boxed({0, 0, 0}, {2, 15, 2}), clay)}, true))),
                      only_falling);
        const Snapshot before = must(quarry.world.snapshot(quarry.loader)).smoothed();
        if (by_carve) {
            must(quarry.physics.carve(Solid::box(8, 2, 8), {{1, 3, 1}}));
        } else {
            quarry.dig(boxed({-3, 2, -3}, {8, 2, 8}));
        }
        quarry.finish();
        quarry.world.update();
        const Snapshot after = must(quarry.world.snapshot(quarry.loader)).smoothed();
        Random random(4);
        for (int i = 0; i < 500; ++i) {
            glm::dvec3 out = random.direction();
            out.y = std::abs(out.y);
            const Ray ray{middle + 12.0 * out, -out};
            const Hit standing = before.trace(ray);
            const Hit loose = after.trace(ray);
            ASSERT_EQ(standing.model, 0u);
            ASSERT_EQ(loose.model, 1u);
            ASSERT_EQ(loose.material, standing.material);
            ASSERT_NEAR(loose.distance, standing.distance, 0.01) << by_carve;
            ASSERT_LT(glm::distance(after.shading_normal(ray, loose), before.shading_normal(ray, standing)),
                      0.03);
        }
    }
}

}  // namespace
}  // namespace karst::test
