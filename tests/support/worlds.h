#pragma once

#include "karst/world/world.h"
#include "support/helpers.h"

namespace karst::test {

inline constexpr MaterialId stone = 1, clay = 2, water = 3, gold = 4;

inline Scene scene_of(field::Shape shape, bool smooth = false) {
    Scene scene;
    scene.shape = std::move(shape);
    scene.smooth = smooth;
    for (const char* const name : {"stone", "clay", "water", "gold"}) {
        const bool liquid = scene.materials.size() == water;
        EXPECT_TRUE(
            scene.materials.add({.name = name, .state = liquid ? MatterState::liquid : MatterState::solid}));
    }
    return scene;
}

inline field::Shape ball(glm::dvec3 center, double radius, MaterialId id = stone) {
    return field::sphere(radius).translate(center.x, center.y, center.z).as(id);
}

inline field::Shape block(const Box& box, MaterialId id = stone) {
    const glm::dvec3 size(box.size());
    const glm::dvec3 middle = glm::dvec3(box.min.vec()) + size / 2.0;
    return field::box(size.x, size.y, size.z).translate(middle.x, middle.y, middle.z).as(id);
}

/// One commit.
inline void add(World& world, const field::Shape& shape) {
    Edit edit = world.edit();
    ASSERT_TRUE(edit.add(shape));
    ASSERT_TRUE(world.commit(edit));
}

inline MaterialId read(World& world, VoxelPos p) {
    return world.edit().get(p).value();
}

/// For `ASSERT_TRUE`, which then shows the error.
template <class T>
testing::AssertionResult ok(const Result<T>& result) {
    return result ? testing::AssertionSuccess() : testing::AssertionFailure() << result.error().message;
}

}  // namespace karst::test
