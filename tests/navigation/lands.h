// Worlds to find ways in.
#pragma once

#include "karst/navigation/navigation.h"
#include "support/shaped_blocks.h"
#include "support/worlds.h"

namespace karst::test {

/// After those of `scene_of`. The four stairs rise towards +X, -X, +Z and -Z.
inline constexpr MaterialId lava = 5, reeds = 6, slab = 7, fence = 8, door = 9, stairs = 10;

inline Scene land_of(field::Shape shape, bool smooth = false) {
    Scene scene = scene_of(std::move(shape), smooth);
    const ShapeBox low{{0, 0, 0}, {1, 0.5f, 1}};
    for (Material material :
         {Material{.state = MatterState::liquid}, Material{.state = MatterState::passable}, of_boxes({low}),
          of_boxes({{{0.4f, 0, 0}, {0.6f, 1, 1}}}), of_boxes({{{0, 0, 0}, {1, 1, 0.1875f}}}),
          of_boxes({low, {{0.5f, 0.5f, 0}, {1, 1, 1}}}), of_boxes({low, {{0, 0.5f, 0}, {0.5f, 1, 1}}}),
          of_boxes({low, {{0, 0.5f, 0.5f}, {1, 1, 1}}}), of_boxes({low, {{0, 0.5f, 0}, {1, 1, 0.5f}}})}) {
        material.name = std::to_string(scene.materials.size());
        EXPECT_TRUE(scene.materials.add(material));
    }
    return scene;
}

inline World world_of(Scene scene) {
    return must(World::create(std::move(scene), {.trees = false}));
}

/// Loads from -64 * `chunks` / 2 to as far the other way, around the origin.
inline LoaderId load(World& world, int chunks = 4) {
    const LoaderId id = must(world.add_loader({glm::dvec3(0), 32 * chunks, chunks}));
    world.wait();
    return id;
}

inline Navigation on_demand(World& world, const Agent& agent = {}) {
    return must(Navigation::create(world, agent, {.read_on_demand = true}));
}

inline void put(World& world, const Box& box, MaterialId id) {
    Edit edit = world.edit();
    EditView view = must(edit.view(box));
    view.fill(box, id);
    must(edit.apply(view));
    must(world.commit(edit));
}

inline void pour(World& world, const Box& box, Liquid liquid) {
    Edit edit = world.edit();
    for_each_voxel(box, [&](VoxelPos p) { must(edit.set_liquid(p, liquid)); });
    must(world.commit(edit, {.undoable = false}));
}

/// The middle of a voxel's bottom.
inline glm::dvec3 feet(int x, double y, int z) {
    return {x + 0.5, y, z + 0.5};
}

/// Hills within a box, with caves under them, and nothing outside it. `scale` is the voxels in a metre.
inline field::Shape island(const Box& box, std::uint32_t seed, double scale = 1) {
    const field::Shape hills =
        field::heightfield(7 * scale * field::noise2({.size = 30 * scale, .octaves = 2, .seed = seed}) + 12);
    const field::Shape caves =
        field::implicit(8 * scale * (field::noise3({.size = 14 * scale, .seed = seed + 1}) + 0.25));
    return field::intersect(field::subtract(hills, caves), field::box_of(box)).as(stone);
}

/// Carves and adds some balls and boxes, in one commit. They stay within the region.
inline void dig_at_random(World& world, const Box& region, int count, Random& random, double scale = 1) {
    Edit edit = world.edit();
    for (int i = 0; i < count; ++i) {
        const VoxelPos at = random.voxel(region);
        const glm::dvec3 size =
            glm::dvec3(random.integer(1, 12), random.integer(1, 5), random.integer(1, 12)) * scale;
        const field::Shape shape = field::intersect(
            i % 2 == 0 ? ball(at.vec(), random.real(1.5, 5) * scale) : block({at, at + glm::ivec3(size)}),
            field::box_of(region));
        must(i % 5 == 4 ? edit.add(shape) : edit.carve(shape));
    }
    must(world.commit(edit));
}

/// Sets one of the materials on a share of the floors in a region.
inline void scatter_on_floors(World& world, const Box& region, const std::vector<MaterialId>& ids,
                              double share, Random& random) {
    const Volume voxels = must(world.volume(region));
    Edit edit = world.edit();
    EditView view = must(edit.view(region));
    for_each_voxel(region, [&](VoxelPos p) {
        if (voxels.get(p) == air && voxels.get(p - glm::ivec3(0, 1, 0)) == stone && random.real() < share)
            view.set(p, ids[random.integer(0, static_cast<int>(ids.size()))]);
    });
    must(edit.apply(view));
    must(world.commit(edit));
}

}  // namespace karst::test
