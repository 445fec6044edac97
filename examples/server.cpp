// A server with two players, millions of voxels apart. It links karst::world alone, and so no graphics
// library. Each run goes on where the last one stopped. Usage: server WORLD.karst
#include <karst/world/world.h>

#include <iostream>

namespace {

using namespace karst;

Scene make_scene() {
    Scene scene;
    const MaterialId rock = must(scene.materials.add({.name = "rock"}));
    scene.shape = field::heightfield(20 * field::noise2({.size = 200, .octaves = 3})).as(rock);
    return scene;
}

World open_or_create(const std::filesystem::path& path, const WorldOptions& options) {
    if (exists(path)) return must(World::open(path, {}, options));
    World world = must(World::create(make_scene(), options));
    must(world.save_as(path));
    return world;
}

struct Player {
    VoxelPos place;
    LoaderId loader{};
};

/// Takes the top voxel of the ground under a player, unless that has yet to load.
bool dig_under(World& world, VoxelPos p) {
    while (world.get(p) == air) --p.y;
    if (!world.get(p)) return false;
    Edit edit = world.edit();
    must(edit.set(p, air));
    must(world.commit(edit));
    return true;
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2) throw std::runtime_error("usage: server WORLD.karst");
    const auto jobs = make_thread_pool();
    // With no rays to trace and no undo, it needs neither trees nor history.
    World world = open_or_create(argv[1], {.jobs = jobs.get(), .trees = false, .undo_bytes = 0});
    World client = must(World::create(make_scene()));  // It would be on another machine.

    std::array players{Player{{0, 30, 0}}, Player{{5'000'000, 30, -7'000'000}}};
    for (Player& player : players) {
        player.loader = must(
            world.add_loader({.position = player.place.vec(), .view_distance = 128, .chunks_across = 4}));
    }
    world.wait();

    std::size_t sent = 0;
    for (int tick = 0; tick < 20; ++tick) {
        world.update();
        for (Player& player : players) {
            ++player.place.x;
            must(world.move_loader(player.loader, player.place.vec()));
            if (!dig_under(world, player.place)) continue;
            const std::vector<std::uint8_t> packet = must(world.export_commit());
            must(client.import_commit(packet));
            ++sent;
        }
    }
    must(world.save());
    for (const Error& problem : world.take_problems()) std::cerr << problem.message << '\n';
    std::cout << "Sent " << sent << " edits, with " << world.stats().loaded << " chunks loaded\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
