// Bodies that the solver leaves rocking or trembling must still come to rest.
#include "physics/stage.h"

namespace karst::test {
namespace {

/// A mast 4 voxels wide, which drops a little onto the ground.
struct Mast : Stage {
    explicit Mast(int tall) : Stage(flat()), height(tall), id(drop(filled({4, tall, 4}), {0, 3, 0})) {
        must(world.set_loader(loader, {{0, 128, 0}, 320, 10}));
        world.wait();
        run(1.5);
    }

    /// Turns it about an edge of its foot, with a share of the speed that just tips it over.
    void tip(double share) {
        const double diagonal = std::hypot(height, 4);
        const double spin = share * std::sqrt(3 * gravity * (diagonal - height)) / diagonal;
        must(physics.set_motion(id, {{spin * height / 2, spin * 2, 0}, {0, 0, -spin}}));
    }

    int height;
    InstanceId id;
};

TEST(Resting, ATallMastStopsRockingAndSleeps) {
    for (const int height : {60, 150, 300}) {
        for (const double share : {0.0, 0.5}) {
            Mast mast(height);
            if (share > 0) mast.tip(share);
            mast.run(40);
            EXPECT_TRUE(mast.state(mast.id).asleep) << height << " " << share;
            EXPECT_NEAR(mast.center(mast.id).y, height / 2.0, 0.05) << height << " " << share;
        }
    }
}

TEST(Resting, AMastThatIsTippedFarEnoughStillTopples) {
    Mast mast(100);
    mast.tip(1.2);
    mast.run(20);
    EXPECT_LT(mast.center(mast.id).y, 25);
}

TEST(Resting, BoxesSleepOnSmoothHills) {
    Random random(1);
    const field::Field height = sin(field::x() * 0.18) * sin(field::z() * 0.13) * 3;
    Stage stage(scene_of(field::heightfield(height).as(stone), true));
    for_each_voxel({{-3, 0, -3}, {3, 1, 3}}, [&](VoxelPos p) {
        const glm::dvec3 corner(p.x * 24 + random.real(0, 5), 6, p.z * 24 + random.real(0, 5));
        stage.drop(filled(random.voxel({{1, 1, 1}, {9, 5, 9}}).vec()), corner, {}, {{}, random.direction()});
    });
    stage.run(25);
    for (const InstanceId id : stage.physics.bodies()) EXPECT_TRUE(stage.state(id).asleep) << id.number;
}

}  // namespace
}  // namespace karst::test
