// Flies over an endless world as it streams in, digs where it looks, and takes a picture.
// Usage: dig [OUT.png]
#include <karst/formats/image_file.h>
#include <karst/render/display.h>
#include <karst/render/path_tracer.h>
#include <karst/world/world.h>

#include <iostream>

int main(int argc, char** argv) try {
    using namespace karst;
    Scene scene;
    const MaterialId soil = must(scene.materials.add({.name = "soil", .color = {0.35, 0.2, 0.1}}));
    const MaterialId grass = must(scene.materials.add({.name = "grass", .color = {0.1, 0.3, 0.05}}));
    const field::Field height = 60 * field::noise2({.size = 300, .octaves = 4});
    scene.shape = field::heightfield(height).as(soil).paint(grass, {.depth = 2});

    const auto jobs = make_thread_pool();
    World world = must(World::create(scene, {.jobs = jobs.get()}));
    Ray gaze{.origin = {0, 60, 0}, .direction = {0, -1, -2}};
    const LoaderId player = must(world.add_loader({.position = gaze.origin, .view_distance = 2048}));
    world.wait();  // A game would show a loading screen.

    std::int64_t dug = 0;
    for (int frame = 0; frame < 60; ++frame) {
        gaze.origin.x += 2;
        must(world.move_loader(player, gaze.origin));
        world.update();  // Takes in the chunks that workers have finished, and the edits.
        if (const Hit hit = must(world.snapshot(player)).trace(gaze)) {
            Edit edit = world.edit();
            dug += must(edit.carve(field::sphere(7).translate(gaze.at(hit.distance)))).removed[soil];
            must(world.commit(edit));
        }
    }
    std::cout << "Dug up " << dug << " voxels of soil\n";

    world.wait();
    const Camera camera{.eye = {60, 70, 0}, .target = {60, 10, -130}, .fov_deg = 50};
    const Image light =
        must(path_trace(must(world.snapshot(player)), scene.materials, scene.lighting, camera,
                        {.size = {640, 360}, .samples = 8, .denoise = true, .jobs = jobs.get()}));
    must(write_image(argc > 1 ? argv[1] : "dig.png", tone_map(light)));
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
