// Builds the test scene from boxes. Each thing is large in the picture, so that a fault in any one shows.
#include "gpu_report/test_scene.h"

#include <algorithm>
#include <cmath>

#include "karst/voxel/edit_view.h"

namespace karst::app {
namespace {

/// The ground is level around the origin, and rises into hills further out.
void add_test_hills(EditView& view, MaterialId id) {
    constexpr int reach = 96;
    for (int z = -reach; z < reach; ++z) {
        for (int x = -reach; x < reach; ++x) {
            const double rise = std::clamp((std::hypot(x, z) - 32) / 40, 0.0, 1.0);
            const auto top = static_cast<int>(rise * (7 + 6 * std::sin(0.09 * x) * std::cos(0.07 * z)));
            view.fill({{x, -2, z}, {x + 1, top, z + 1}}, id);
        }
    }
}

}  // namespace

TestScene::TestScene(bool matt) {
    const auto material = [&](Material made) { return must(scene.materials.add(std::move(made))); };
    EditView view = terrain.edit(Box::world());
    add_test_hills(view, material({.name = "ground", .color = {0.3f, 0.4f, 0.2f}}));
    view.fill({{-16, 0, -11}, {8, 9, -9}}, material({.name = "wall", .color = {0.7f, 0.6f, 0.5f}}));
    view.fill({{-16, 0, -3}, {-9, 7, 4}}, material({.name = "metal",
                                                    .color = {0.9f, 0.7f, 0.3f},
                                                    .metallic = matt ? 0.0f : 1.0f,
                                                    .roughness = 0.3f}));
    view.fill({{-5, 0, 7}, {2, 5, 9}}, material({.name = "glass",
                                                 .color = {0.5f, 0.9f, 0.8f},
                                                 .opacity = matt ? Opacity::opaque : Opacity::translucent}));
    view.fill(Box::cube({-5, 5, -6}, 2), material({.name = "lamp", .emission = {12, 7, 3}}));
    const MaterialId stair = material({.name = "stair",
                                       .color = {0.2f, 0.3f, 0.7f},
                                       .shape = BlockShape::boxes,
                                       .boxes = {{{0, 0, 0}, {1, 0.5f, 1}}, {{0, 0.5f, 0}, {1, 1, 0.5f}}}});
    for (int step = 0; step < 4; ++step) view.fill({{5, step, 11 - step}, {11, step + 1, 12 - step}}, stair);
    terrain.commit(view);

    Volume crate;
    const MaterialId red = material({.name = "crate", .color = {0.7f, 0.1f, 0.08f}});
    for_each_voxel(Box::cube({-3, -3, -3}, 6), [&](VoxelPos p) { crate.set(p, red); });
    must(scene.models.place(
        {scene.models.add(std::move(crate)), {{10, 5, -2}, rotation_from_degrees(20, 35, 0)}}));

    scene.lighting.sun = Sun::daylight({-0.6f, 0.35f, 0.5f});
    voxels = must(must(Snapshot::build(terrain)).with_models(scene.models)).with_shapes(scene.materials);
}

}  // namespace karst::app
