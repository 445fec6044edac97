// Flood light against a plain breadth-first search, with each instruction set that the processor has.
#include "karst/mesh/light.h"

#include "karst/mesh/meshes.h"
#include "mesh/naive.h"
#include "support/simd_targets.h"

namespace karst::test {
namespace {

constexpr Box built_up{{-20, -8, -20}, {70, 60, 70}};

/// Ground with a roof over a part of it and a sealed cave, so that some sections lie wholly under the sky,
/// some wholly in the dark, and light fades across others.
Volume yard(unsigned seed, int boxes) {
    Random random(seed);
    Volume volume;
    fill(volume, {built_up.min, {70, 30, 70}}, stone);
    fill(volume, {{2, 2, 2}, {60, 9, 60}}, air);
    fill(volume, {{-20, 44, -20}, {20, 45, 28}}, brick);
    fill(volume, {{-10, 20, -10}, {17, 30, 17}}, water);
    fill(volume, {{0, -8, 48}, {16, 0, 64}}, lamp);
    volume.set({15, 16, 15}, lamp);
    volume.set({-15, 31, 24}, torch);
    scatter_boxes(volume, built_up, boxes, 10, random);
    return volume;
}

ChunkLight light_under_sky(const Volume& volume, ChunkPos position, const BlockTypes& types) {
    SkyAbove sky;
    for (Columns& columns : sky) columns.fill(~std::uint64_t{0});
    return {Surroundings::of(volume, position), sky, types};
}

void expect_light(const Volume& volume, const NaiveLight& truth) {
    const BlockTypes types(block_materials());
    const Meshes meshes = Meshes::build(volume, block_materials());
    const ChunkLight light = light_under_sky(volume, {}, types);
    int wrong = 0;
    for_each_voxel(Box::cube({-1, -1, -1}, chunk_side + 2), [&](VoxelPos p) {
        wrong += light.get(p.vec()) != truth.at(p) ? 1 : 0;
        // Above the volume's chunks, `Meshes::light` is the open sky.
        wrong += p.y < chunk_side && !occludes(volume.get(p)) && meshes.light(p) != truth.at(p) ? 1 : 0;
    });
    EXPECT_EQ(wrong, 0);

    // `Meshes` takes short cuts for sections in even light. `mesh_blocks` looks at every cell.
    for (const auto& made : meshes.chunks()) {
        const ChunkLight own = light_under_sky(volume, made->key.position, types);
        BlockMesh mesh;
        mesh_blocks(Surroundings::of(volume, made->key.position), types, mesh, {.light = &own});
        EXPECT_TRUE(mesh.quads == made->blocks.quads) << made->key.position;
    }
}

TEST(FloodLight, IsThatOfABreadthFirstSearchWithEachInstructionSet) {
    for (const auto& [seed, boxes] : {std::pair(1u, 0), std::pair(2u, 25), std::pair(3u, 900)}) {
        const Volume volume = yard(seed, boxes);
        const NaiveLight truth(volume, {{-17, -17, -17}, {81, 81, 81}});
        SCOPED_TRACE(seed);
        for_each_simd_target([&] { expect_light(volume, truth); });
    }
}

}  // namespace
}  // namespace karst::test
