// The path tracer against Blender's Cycles, on one exported scene: the time to the same error, on one thread.
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <glm/trigonometric.hpp>

#include "benchmarks.h"
#include "equal_error.h"
#include "karst/formats/mesh_file.h"
#include "karst/formats/voxel_file.h"
#include "karst/render/best_view.h"
#include "karst/render/path_tracer.h"
#include "karst/script/scene_script.h"
#include "karst/world/world.h"
#include "light_lab.h"
#include "paths.h"
#include "support/scratch_folder.h"

namespace karst::bench {
namespace {

constexpr ImageSize picture_size{320, 180};
constexpr int cycles_samples = 64;
constexpr glm::vec3 sky(0.3f, 0.45f, 0.7f);

/// Keeps what both renderers define alike: matt colours, emitters, the sun and an even sky.
Scene in_common(Scene scene) {
    for (std::size_t id = 1; id < scene.materials.size(); ++id) {
        const Material& material = scene.materials[static_cast<MaterialId>(id)];
        must(scene.materials.replace(
            static_cast<MaterialId>(id),
            {.name = material.name, .color = material.color, .emission = material.emission}));
    }
    scene.lighting = {.sun = scene.lighting.sun, .sky = UniformSky{sky}};
    return scene;
}

/// A scene, and the voxels to export.
struct CyclesJob {
    Shot shot;
    Volume volume;
};

CyclesJob job_of_lab_scene(const std::string& name) {
    const Shot shot =
        shot_of(in_common(must(read_scene(source_folder() / "bench/lab/scenes" / (name + ".lua")))));
    return {shot, must(must(World::create(shot.scene)).volume(shot.voxels.bounds()))};
}

/// The model is framed from its most detailed side, with the sun beside the camera.
CyclesJob job_of_file(const std::string& name) {
    const ModelSet content = must(read_voxel_file(shared_file("corpus/" + name))).content;
    const Volume volume = must(content.flatten());
    const Snapshot voxels = must(Snapshot::build(volume));
    const Orbit orbit = best_orbit(voxels);
    Scene scene;
    scene.materials = content.materials;
    scene.lighting.sun = Sun::daylight(Orbit{orbit.yaw_deg - 62, 46}.direction());
    const Camera camera = frame_volume({}, volume, {1.0 * picture_size.width / picture_size.height, orbit});
    return {{in_common(std::move(scene)), voxels, camera}, volume};
}

PicturePair render_in_karst(const Shot& shot, int samples) {
    return render_pair(
        [&](std::uint32_t seed) {
            return must(path_trace(shot.voxels, shot.scene.materials, shot.scene.lighting, shot.camera,
                                   {.size = picture_size, .samples = samples, .seed = seed}));
        },
        shot.scene.exposure);
}

std::string job_for_blender(const Shot& shot) {
    const auto list = [](glm::dvec3 v) { return fmt::format("[{}, {}, {}]", v.x, v.y, v.z); };
    const Sun& sun = shot.scene.lighting.sun;
    return fmt::format(
        R"({{"width": {}, "height": {}, "samples": {}, "eye": {}, "target": {}, "fov": {}, "sky": {},
                            "sun_direction": {}, "sun_irradiance": {}, "sun_radius": {}}})",
        picture_size.width, picture_size.height, cycles_samples, list(shot.camera.eye),
        list(shot.camera.target), glm::radians(shot.camera.fov_deg), list(sky), list(sun.direction),
        list(sun.irradiance), glm::radians(sun.radius_deg));
}

/// Also gives Blender's version.
std::pair<PicturePair, std::string> render_in_cycles(const CyclesJob& job) {
    const auto& [shot, volume] = job;
    const test::ScratchFolder folder;
    must(write_mesh(folder / "scene.glb",
                    {.terrain = VoxelSource::of(volume), .materials = shot.scene.materials}));
    folder.write("job.json", job_for_blender(shot));
    const std::string command = fmt::format(
        "cd '{}' && blender --background --factory-startup --python-exit-code 1 --python "
        "'{}/tools/cycles.py' >/dev/null",
        (folder / "").string(), source_folder().string());
    if (std::system(command.c_str()) != 0)
        throw Skipped("Blender failed; tools/cycles.py is written for 3.4");

    PicturePair pair{.pictures = {}, .time = {}, .exposure = shot.scene.exposure};
    std::vector<double> seconds(2);
    std::ifstream(folder / "seconds") >> seconds[0] >> seconds[1];
    pair.time = Timing::of(seconds);
    std::ifstream pixels(folder / "pixels", std::ios::binary);
    for (Image& picture : pair.pictures) {
        picture = Image(picture_size.width, picture_size.height);
        for (int y = picture_size.height - 1; y >= 0; --y)
            pixels.read(reinterpret_cast<char*>(&picture.at(0, y)), picture_size.width * sizeof(glm::vec4));
    }
    require(pixels.good(), "Blender's pictures are cut short");
    return {pair, folder.read("version")};
}

Row against_cycles(const CyclesJob& job) {
    const auto [theirs, version] = render_in_cycles(job);
    const EqualError ours = time_to_error(theirs.error(), cycles_samples / 2,
                                          [&](int samples) { return render_in_karst(job.shot, samples); });
    require_same_light(ours.better, theirs, 1.1);
    return time_row(in_seconds, ours.time, fmt::format("Cycles {}, {} samples", version, cycles_samples),
                    theirs.time);
}

}  // namespace

void add_cycles(Benchmarks& all) {
    const auto add = [&](const std::string& name, CyclesJob (*load)(const std::string&), const char* source) {
        all.emplace_back("job/cycles/" + name, [=] {
            if (std::system("command -v blender >/dev/null") != 0) throw Skipped("blender is not installed");
            return against_cycles(load(source));
        });
    };
    add("outdoors", job_of_lab_scene, "outdoors");
    add("lamp-cave", job_of_lab_scene, "lamp-cave");
    add("study", job_of_file, "vox/bevy_study.vox");
    add("street", job_of_file, "vox/kluchek_street_scene.vox");
}

}  // namespace karst::bench
