// Draws a game's own things in Karst's picture: a skinned mesh, and thousands of particles.
// Usage: own-drawing [OUT.png [WIDTH [FRAMES]]]
#include <karst/formats/image_file.h>
#include <karst/gpu/vulkan.h>
#include <karst/world/world.h>

#include <iostream>

#include "dinosaur.h"
#include "effects.h"
#include "skin_pipeline.h"

namespace {

using namespace karst;

/// A sunny yard with a brazier and a shaft, and a porch with a lamp.
Scene courtyard() {
    Scene scene;
    const auto stone = [&](const char* name, glm::vec3 color) {
        return must(scene.materials.add({.name = name, .color = color, .variation = 0.12f}));
    };
    const MaterialId paving = stone("paving", {0.22, 0.2, 0.16});
    const MaterialId brick = stone("brick", {0.42, 0.26, 0.17});
    const MaterialId marble = stone("marble", {0.62, 0.58, 0.52});
    const MaterialId iron = stone("iron", {0.05, 0.05, 0.06});
    const MaterialId embers = must(scene.materials.add({.name = "embers", .emission = {5, 1.2, 0.1}}));
    const MaterialId lamp = must(scene.materials.add({.name = "lamp", .emission = {20, 6, 36}}));

    const auto block = [](VoxelPos from, VoxelPos to) { return field::box_of({from, to}); };
    std::vector parts{
        subtract(block({-64, -4, -16}, {64, 0, 48}), block({-15, -3, 10}, {-11, 0, 14})).as(paving),
        block({-64, 0, -16}, {0, 9, -13}).as(brick),
        block({0, 0, -16}, {30, 16, -10}).as(brick),
        block({28, 0, -10}, {30, 16, 9}).as(brick),
        block({-1, 16, -16}, {31, 18, 10}).as(marble),
        block({-28, 0, -8}, {-24, 3, -4}).as(iron),
        block({-27, 3, -7}, {-25, 4, -5}).as(embers),
        block({17, 13, 3}, {18, 16, 4}).as(iron),
        block({16, 11, 2}, {19, 13, 5}).as(lamp)};
    for (const int x : {1, 25}) {
        parts.push_back(block({x, 0, 5}, {x + 3, 16, 8}).as(marble));
        for (const int y : {0, 15}) parts.push_back(block({x - 1, y, 4}, {x + 4, y + 1, 9}).as(marble));
    }
    scene.shape = field::union_of(parts);
    scene.lighting.sun = Sun::daylight({-0.15, 0.8, 0.3});
    return scene;
}

}  // namespace

int main(int argc, char** argv) try {
    const int width = argc > 2 ? std::stoi(argv[2]) : 320;
    const int frames = argc > 3 ? std::stoi(argv[3]) : 16;
    constexpr float seconds = 1.0f / 30;
    constexpr float last_moment = 4;

    const GpuDevice device = must(GpuDevice::open());
    Renderer renderer =
        must(Renderer::create(device, {.size = {width, width * 9 / 16}, .quality = Quality::medium}));
    const SkinPipeline pipeline(handles_of(device), dinosaur::mesh());

    World world = must(World::create(courtyard()));
    const Camera camera{.eye = {-9, 12, 50}, .target = {-1, 7.5, 0}, .fov_deg = 36};
    const LoaderId loader = must(world.add_loader({.position = camera.eye, .view_distance = 256}));
    world.wait();
    const Snapshot voxels = must(world.snapshot(loader));

    std::vector<Bone> bones(dinosaur::pose(0).size());
    for (int left = frames - 1; left >= 0; --left) {
        const float time = last_moment - seconds * static_cast<float>(left);
        const auto pose = dinosaur::pose(time);
        const auto last_pose = dinosaur::pose(time - seconds);
        for (std::size_t i = 0; i < bones.size(); ++i) {
            bones[i].to_world = pose[i].to_world;
            bones[i].last_to_world = last_pose[i].to_world;
            // Each bone has its own light, so the head enters a shadow before the tail. Until there is an
            // answer, a bone keeps the light that it had.
            if (const auto light = renderer.light_at(pose[i].joint)) bones[i].light = *light;
        }
        const std::vector<Particle> particles = effects_at(time);
        // A game would also name an image of its swapchain in the target.
        must(draw_to(renderer,
                     {.voxels = voxels,
                      .scene = world.scene(),
                      .camera = camera,
                      .seconds = seconds,
                      .particles = particles},
                     {.overlay = [&](const VulkanCanvas& canvas) { pipeline.draw(canvas, bones); }}));
    }
    must(write_image(argc > 1 ? argv[1] : "own-drawing.png", must(renderer.picture())));
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
