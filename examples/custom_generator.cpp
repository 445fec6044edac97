// A world from a function of one's own: stepped pyramids on a plain. It is edited, saved and opened again.
// Usage: custom-generator WORLD.karst
#include <karst/world/world.h>

#include <cmath>
#include <iostream>

namespace {

using namespace karst;

constexpr double period = 256, tallest = 64;

double height_at(glm::dvec3 p) {
    const double from_tip =
        std::max(std::abs(std::remainder(p.x, period)), std::abs(std::remainder(p.z, period)));
    return std::max(tallest - 4 * std::floor(from_tip / 4), 0.0);
}

CustomGenerator pyramids() {
    MaterialTable materials;
    const MaterialId sand = must(materials.add({.name = "sand", .color = {0.8, 0.6, 0.3}}));
    // Workers call it, many at once, and for coarse levels too. Sampling each cell's middle serves them all.
    const auto make_chunk = [sand](ChunkKey key) -> Chunk {
        if (key.box().min.y >= tallest) return {};
        if (key.box().max.y <= 0) return {Channel(sand)};
        return {Channel::from([&](LocalPos cell) {
            const glm::dvec3 p = key.center_of(cell);
            return p.y < height_at(p) ? sand : air;
        })};
    };
    return {.name = "pyramids", .version = 1, .source = make_chunk, .materials = materials};
}

void report_height(World& world) {
    const LoaderId loader = must(world.add_loader({.view_distance = 1024, .chunks_across = 4}));
    world.wait();
    const Ray down{.origin = {0.5, 100, 0.5}, .direction = {0, -1, 0}};
    std::cout << "The tip is at " << down.at(must(world.snapshot(loader)).trace(down).distance).y << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2) throw std::runtime_error("usage: custom-generator WORLD.karst");
    if (std::filesystem::exists(argv[1])) throw std::runtime_error("name a file that does not exist yet");
    const auto jobs = make_thread_pool();
    {
        World world = must(World::create(pyramids(), {}, {.jobs = jobs.get()}));
        report_height(world);
        Edit edit = world.edit();
        must(edit.carve(field::box(40, 20, 40).translate(0, tallest, 0)));
        must(world.commit(edit));
        must(world.save_as(argv[1]));
    }
    // The file has only the edits, so opening it needs the generator.
    World world = must(World::open(argv[1], {.generator = pyramids()}, {.jobs = jobs.get()}));
    report_height(world);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
