// Whole jobs that a user waits for, each also at ten times its size.
#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>

#include "benchmarks.h"
#include "demo.h"
#include "embree_scene.h"
#include "karst/formats/mesh_file.h"
#include "karst/formats/voxel_file.h"
#include "karst/render/path_tracer.h"
#include "light_lab.h"
#include "ray_sets.h"
#include "support/scratch_folder.h"

namespace karst::bench {
namespace {

/// The ground in a level grows as the square of its width.
Loader demo_loader(int size) {
    return {.chunks_across = size == 1 ? 16 : 50};
}

Job load(int size) {
    return {[size] {
        LoadedDemo demo(demo_loader(size));
        require(demo.snapshot().occluded({demo.camera.eye, {0, -1, 0}}), "the demo has no ground");
    }};
}

/// Bounces off all that is seen from high above, so that the rays visit every level.
Job rays(int size) {
    LoadedDemo demo(demo_loader(size));
    const Snapshot voxels = demo.snapshot();
    const glm::dvec3 eye = demo.camera.eye + glm::dvec3(0, 400, 0);
    const auto bounces =
        std::make_shared<std::vector<Ray>>(bounce_rays(eye, eye + glm::dvec3(0, -500, -1000), voxels));
    const auto hits = std::make_shared<std::vector<Hit>>(bounces->size());
    voxels.trace(*bounces, *hits);
    std::size_t different = 0;
    for (std::size_t i = 0; i < hits->size(); ++i)
        different += voxels.trace((*bounces)[i]).voxel != (*hits)[i].voxel ? 1 : 0;
    require(different < hits->size() / 5000,
            fmt::format("single rays differ from the batch {} times", different));
    return {[=] { voxels.trace(*bounces, *hits); }, [] {}, 1};
}

Job picture(int size) {
    const std::filesystem::path path = shared_file("corpus/vox/kluchek_street_scene.vox");
    return {[=] {
        const auto jobs = make_thread_pool(2);
        const ModelSet content = must(read_voxel_file(path)).content;
        const Volume volume = must(content.flatten());
        const Image radiance = must(path_trace(
            must(Snapshot::build(volume, jobs.get())), content.materials, {}, frame_volume({}, volume),
            {.size = size_for(size, {400, 225}), .samples = 64, .denoise = true, .jobs = jobs.get()}));
        require(mean_luminance(radiance) > 0.01, "the picture is black");
    }};
}

/// From the carve until a snapshot, and the meshes if there are any, show the hole.
Job dig(Mesher mesher, int size) {
    Scene scene = demo_scene();
    scene.smooth = mesher == Mesher::smooth;
    const auto demo = std::make_shared<LoadedDemo>(
        Loader{.view_distance = 1024, .chunks_across = 8, .mesher = mesher}, scene);
    const Ray down{demo->camera.eye, {0, -1, 0}};
    const float depth = demo->snapshot().trace(down).distance;
    const glm::dvec3 center = down.origin - glm::dvec3(0, depth, 0);
    const field::Shape ball = field::sphere(8 * std::cbrt(size)).translate(center);
    const auto carve = [=] {
        const std::uint64_t meshed = demo->world.stats().sections_meshed;
        Edit edit = demo->world.edit();
        must(edit.carve(ball));
        must(demo->world.commit(edit));
        do {
            demo->world.update();
        } while (demo->world.stats().meshing);
        require(demo->snapshot().trace(down).distance > depth + 6, "the hole does not show");
        require(mesher == Mesher::none || demo->world.stats().sections_meshed > meshed,
                "nothing was remeshed");
    };
    const auto undo = [=] {
        require(must(demo->world.undo()), "there is nothing to undo");
        demo->world.wait();
        require(demo->snapshot().trace(down).distance == depth, "the hole has stayed");
    };
    return {carve, undo};
}

double triangles_in(const std::string& glb) {
    constexpr std::size_t json_start = 20;
    nlohmann::json root;
    std::istringstream(glb.substr(json_start)) >> root;
    double corners = 0;
    for (const auto& mesh : root.at("meshes")) {
        for (const auto& primitive : mesh.at("primitives"))
            corners +=
                root.at("accessors").at(primitive.at("indices").get<std::size_t>()).at("count").get<double>();
    }
    return corners / 3;
}

/// The input has a row of `size` models, which share nothing.
Job vox_to_glb(const Terrain& terrain, int size) {
    const auto folder = std::make_shared<test::ScratchFolder>();
    ModelSet set{terrain.materials(), {}, {}};
    for (std::uint32_t i = 0; i < static_cast<std::uint32_t>(size); ++i) {
        set.models.push_back(terrain.volume);
        set.models.back().set({0, Terrain::side - 1, static_cast<int>(i)}, 1);
        set.nodes.push_back({.pose = {{i * Terrain::side, 0, 0}}, .models = {{0, i}}});
    }
    must(write_vox(*folder / "in.vox", set));
    const auto convert = [folder] {
        const auto jobs = make_thread_pool(2);
        MeshContent content;
        must(content.models.place({must(
            content.models.add(must(read_voxel_file(*folder / "in.vox", {.jobs = jobs.get()})).content))}));
        must(write_mesh(*folder / "out.glb", content, {.replace = true, .jobs = jobs.get()}));
    };
    convert();
    // Merging stops at the sides of chunks, which costs a few more.
    const double share = triangles_in(folder->read("out.glb")) /
                         (2.0 * size * static_cast<double>(greedy_quads(terrain).size()));
    require(share > 0.9 && share < 1.5,
            fmt::format("the mesh has {} times the triangles of a plain mesher's", share));
    return {convert};
}

}  // namespace

ImageSize size_for(int size, ImageSize small) {
    return {static_cast<int>(small.width * std::sqrt(size)),
            static_cast<int>(small.height * std::sqrt(size))};
}

void add_job(Benchmarks& all, const std::string& name, const std::function<Job(int)>& make) {
    const auto race_jobs = [](const std::vector<Job>& jobs) {
        std::vector<std::function<void()>> runs(jobs.size());
        std::ranges::transform(jobs, runs.begin(), &Job::run);
        return race(runs, [&](std::size_t i) { jobs[i].reset(); });
    };
    all.emplace_back(name + "/1x", [=] { return time_row(in_ms, race_jobs({make(1)})[0]); });
    all.emplace_back(name + "/10x", [=] {
        const std::vector jobs{make(10), make(1)};
        const std::vector<Timing> times = race_jobs(jobs);
        return time_row(in_ms, times[0], jobs[0].small_jobs == 1 ? "the small job" : "ten of the small job",
                        times[1].times(jobs[0].small_jobs));
    });
}

void add_whole_jobs(Benchmarks& all, const Terrain& terrain) {
    add_job(all, "job/load", load);
    add_job(all, "job/rays", rays);
    add_job(all, "job/picture", picture);
    add_job(all, "job/dig/traced", std::bind_front(dig, Mesher::none));
    add_job(all, "job/dig/blocks", std::bind_front(dig, Mesher::blocks));
    add_job(all, "job/dig/smooth", std::bind_front(dig, Mesher::smooth));
    add_job(all, "job/glb", std::bind_front(vox_to_glb, std::cref(terrain)));
}

}  // namespace karst::bench
