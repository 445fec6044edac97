
#include <algorithm>
#include <chrono>

#include "benchmarks.h"
#include "demo.h"
#include "field/unpruned.h"
#include "karst/field/generator.h"
#include "process_memory.h"

namespace karst::bench {
namespace {

struct Cost {
    double seconds, megabytes;
};

/// Loads the demo, and then flies along x in steps of a chunk, waiting for each to load.
Cost visit_demo_here(int threads, Loader loader, int steps) {
    const double memory_before = resident_megabytes();
    const auto start = std::chrono::steady_clock::now();
    const Scene scene = demo_scene();
    const auto jobs = make_thread_pool(threads);
    World world(Generator::create(scene.shape, scene.materials).value(),
                {.jobs = jobs.get(), .cache_bytes = std::size_t{8} << 20});
    loader.position = scene.camera.value_or(Camera()).eye;
    const LoaderId id = world.add_loader(loader).value();
    double peak = 0;
    for (int step = 0; step <= steps; ++step, loader.position.x -= chunk_side) {
        require(world.set_loader(id, loader).has_value(), "the loader left the world");
        world.wait();
        world.update();
        require(world.snapshot(id).value().occluded({loader.position + glm::dvec3(0, 3000, 0), {0, -1, 0}}),
                "the demo has no ground");
        peak = std::max(peak, resident_megabytes());
    }
    return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
            peak - memory_before};
}

Cost visit_demo(int threads, const Loader& loader, int steps = 0) {
    return in_own_process([&] { return visit_demo_here(threads, loader, steps); });
}

}  // namespace

Row field_prune() {
    using namespace field;
    const Field height = 256 + 90 * noise2({.size = 256, .octaves = 5});
    const Shape ground = heightfield(height).displace(12 * noise3({.size = 32, .seed = 1}));
    const Shape caves =
        intersect(implicit(0.2 - noise3({.size = 64, .octaves = 3, .seed = 2})), implicit(height - 96 - y()));
    const Box region = Box::cube({}, 512);
    std::array<Volume, 2> volumes;
    const auto generate = [&](bool prune) {
        const Generator generator = must(Generator::create(subtract(ground, caves), {}));
        volumes[prune ? 0 : 1] = must((prune ? generator : unpruned(generator)).volume(region));
    };
    const std::vector<Timing> times = race({[&] { generate(true); }, [&] { generate(false); }});
    bool same = true;
    for_each_voxel(region, [&](VoxelPos p) { same = same && volumes[0].get(p) == volumes[1].get(p); });
    require(same, "pruning changed the voxels");
    return time_row(in_ms, times[0], "every voxel", times[1]);
}

Row world_threads() {
    // By the visits' own clocks, which leave out starting and ending a process.
    std::vector<double> single;
    std::vector<double> two;
    race({[&] { two.push_back(visit_demo(2, {}).seconds); },
          [&] { single.push_back(visit_demo(1, {}).seconds); }});
    return time_row(in_seconds, Timing::of(two), "one thread", Timing::of(single));
}

Row world_first() {
    const Scene scene = demo_scene();
    const auto jobs = make_thread_pool(2);
    const glm::dvec3 eye = scene.camera.value_or(Camera()).eye;
    const auto load_coarsest = [&] {
        World world(Generator::create(scene.shape, scene.materials).value(), {.jobs = jobs.get()});
        const LoaderId id = world.add_loader({eye}).value();
        constexpr int top_level = 8;
        require(world.wait(Box::cube(VoxelPos::from(eye - 65536.0), 2 * 65536), top_level).has_value() &&
                    world.snapshot(id).value().occluded({eye, {0, -1, 0}}),
                "the demo has no ground");
    };
    return time_row(in_seconds, race({load_coarsest})[0]);
}

Row world_distance() {
    const Cost near = visit_demo(2, {.view_distance = 4096});
    const Cost far = visit_demo(2, {.view_distance = 65536});
    const Row time{far.seconds, "s", "a view of 4,096", near.seconds, near.seconds / far.seconds};
    const Row memory{far.megabytes, "MB", "a view of 4,096", near.megabytes, near.megabytes / far.megabytes};
    return time.ratio < memory.ratio ? time : memory;
}

Row world_flight() {
    const Loader loader{.chunks_across = 8};
    const double brief = visit_demo(2, loader, 30).megabytes;
    const double lengthy = visit_demo(2, loader, 300).megabytes;
    return {lengthy, "MB", "a tenth of the flight", brief, brief / lengthy};
}

}  // namespace karst::bench
