#include <cmath>

#include "c/fixture.h"

namespace karst::test {
namespace {

#if KARST_HAS_PHYSICS

karst_character_state walk_for(karst_character character, const karst_intent* intent, int frames) {
    karst_character_state state{};
    for (int i = 0; i < frames; ++i) EXPECT_OK(karst_character_move(character, intent, 1.0 / 60, &state));
    return state;
}

TEST_F(CApi, ACharacterWaitsForGroundFallsAndWalksToAWall) {
    options.voxel_size = 0.5;
    create(flat_ground);
    fill({{20, 0, -5}, {21, 9, 5}}, glass);
    karst_character_options settings = defaults(karst_default_character_options);
    settings.width = 1;
    settings.walk_speed = 3;
    karst_character walker{};
    ASSERT_OK(karst_character_create(world, {0, 5, 0}, &settings, &walker));
    EXPECT_TRUE(walk_for(walker, nullptr, 1).held);

    ASSERT_NE(load().id, 0);
    // In voxels, gravity is 9.81 / 0.5.
    EXPECT_NEAR(walk_for(walker, nullptr, 30).velocity.y, -9.81, 1e-6);
    const karst_character_state state = walk_for(walker, nullptr, 30);
    EXPECT_TRUE(state.on_ground);
    EXPECT_EQ(state.ground, stone);
    EXPECT_NEAR(state.position.y, 0, 0.05);

    const karst_intent east{1, 0, false, false, false};
    EXPECT_NEAR(walk_for(walker, &east, 60).velocity.x, 6, 1e-6);
    ASSERT_OK(karst_world_update(world, 0));
    EXPECT_NEAR(walk_for(walker, &east, 200).position.x, 19, 0.05);
    const karst_intent jump{0, 0, false, true, false};
    EXPECT_GT(walk_for(walker, &jump, 5).position.y, 0.3);
}

TEST_F(CApi, CharactersBlockEachOtherUntilOneIsDestroyed) {
    create(flat_ground);
    ASSERT_NE(load().id, 0);
    karst_character walker{};
    karst_character guard{};
    ASSERT_OK(karst_character_create(world, {0, 0, 0}, nullptr, &walker));
    ASSERT_OK(karst_character_create(world, {9, 0, 9}, nullptr, &guard));
    ASSERT_OK(karst_character_place(guard, {0, 0, 3}, {}));
    EXPECT_EQ(karst_character_place(guard, {NAN, 0, 0}, {}), KARST_INVALID_ARGUMENT);
    const karst_intent south{0, 1, false, false, false};
    EXPECT_NEAR(walk_for(walker, &south, 90).position.z, 2.4, 0.05);
    ASSERT_OK(karst_character_destroy(guard));
    EXPECT_GT(walk_for(walker, &south, 60).position.z, 5);

    EXPECT_EQ(karst_character_move(walker, nullptr, 2, nullptr), KARST_INVALID_ARGUMENT);
    EXPECT_EQ(karst_character_move(guard, nullptr, 0, nullptr), KARST_BAD_HANDLE);
    EXPECT_EQ(karst_character_destroy(guard), KARST_BAD_HANDLE);
    ASSERT_OK(karst_world_destroy(world, true));
    EXPECT_EQ(karst_character_place(walker, {}, {}), KARST_BAD_HANDLE);
    EXPECT_EQ(karst_character_create(world, {}, nullptr, &walker), KARST_BAD_HANDLE);
}

#else

TEST_F(CApi, CharactersAreUnsupportedWithoutPhysics) {
    create();
    karst_character character{};
    EXPECT_FAILS(karst_character_create(world, {}, nullptr, &character), KARST_UNSUPPORTED, "physics");
}

#endif

}  // namespace
}  // namespace karst::test
