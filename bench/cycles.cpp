// The path tracer against Blender's Cycles, on one exported scene: the time to the same error, on one thread.
#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <glm/trigonometric.hpp>
#include <numbers>

#include "benchmarks.h"
#include "karst/formats/mesh_file.h"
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

/// Two pictures that differ only in their seeds.
struct Pair {
    std::array<Image, 2> pictures;
    Timing time;
    std::string version;  ///< Of Blender.

    /// Of one picture as a screen shows it, against the renderer's own limit.
    [[nodiscard]] double error(const Shot& shot) const {
        return difference(pictures[0], pictures[1], shot.scene.exposure).rms / std::numbers::sqrt2;
    }
};

Pair render_in_karst(const Shot& shot, int samples) {
    Pair pair;
    std::vector<double> seconds(2);
    for (std::uint32_t seed = 0; seed < 2; ++seed) {
        seconds[seed] = seconds_for([&] {
            pair.pictures[seed] =
                must(path_trace(shot.voxels, shot.scene.materials, shot.scene.lighting, shot.camera,
                                {.size = picture_size, .samples = samples, .seed = seed}));
        });
    }
    pair.time = Timing::of(seconds);
    return pair;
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

Pair render_in_cycles(const Shot& shot) {
    const test::ScratchFolder folder;
    World world = must(World::create(shot.scene));
    const Volume volume = must(world.volume(shot.voxels.bounds()));
    must(write_mesh(folder / "scene.glb",
                    {.terrain = VoxelSource::of(volume), .materials = shot.scene.materials}));
    folder.write("job.json", job_for_blender(shot));
    const std::string command = fmt::format(
        "cd '{}' && blender --background --factory-startup --python-exit-code 1 --python "
        "'{}/tools/cycles.py' >/dev/null",
        (folder / "").string(), source_folder().string());
    if (std::system(command.c_str()) != 0)
        throw Skipped("Blender failed; tools/cycles.py is written for 3.4");

    Pair pair;
    std::vector<double> seconds(2);
    std::ifstream(folder / "seconds") >> seconds[0] >> seconds[1];
    pair.version = folder.read("version");
    pair.time = Timing::of(seconds);
    std::ifstream pixels(folder / "pixels", std::ios::binary);
    for (Image& picture : pair.pictures) {
        picture = Image(picture_size.width, picture_size.height);
        for (int y = picture_size.height - 1; y >= 0; --y)
            pixels.read(reinterpret_cast<char*>(&picture.at(0, y)), picture_size.width * sizeof(glm::vec4));
    }
    require(pixels.good(), "Blender's pictures are cut short");
    return pair;
}

/// With the same light, they differ by their noise and nothing more.
void require_agreement(const Shot& shot, const Pair& ours, const Pair& theirs) {
    const auto mean = [](const Pair& pair) {
        return mean_luminance(pair.pictures[0]) + mean_luminance(pair.pictures[1]);
    };
    const double brighter = mean(ours) / mean(theirs) - 1;
    const double apart = difference(ours.pictures[0], theirs.pictures[0], shot.scene.exposure).rms /
                         std::hypot(ours.error(shot), theirs.error(shot));
    const std::string facts = fmt::format(
        "Karst's picture is {:+.2f}% brighter than that of Cycles, and they differ by {:.2f} times their "
        "noise",
        100 * brighter, apart);
    require(std::abs(brighter) < 0.01 && apart < 1.1, facts);
    fmt::print(stderr, "{}\n", facts);
}

}  // namespace

Row against_cycles(const std::string& scene) {
    if (std::system("command -v blender >/dev/null") != 0) throw Skipped("blender is not installed");
    const Shot shot =
        shot_of(in_common(must(read_scene(source_folder() / "bench/lab/scenes" / (scene + ".lua")))));
    const Pair theirs = render_in_cycles(shot);
    const double wanted = theirs.error(shot);
    Pair fewer = render_in_karst(shot, 1);
    Pair more = render_in_karst(shot, 2);
    for (int samples = 4; more.error(shot) > wanted; samples *= 2) {
        require(samples <= 4 * cycles_samples,
                fmt::format("Karst does not reach Cycles' error of {}", wanted));
        fewer = std::exchange(more, render_in_karst(shot, samples));
    }
    require_agreement(shot, more, theirs);
    // Between two powers of two, error is a power of time.
    const double share =
        std::max(std::log(fewer.error(shot) / wanted) / std::log(fewer.error(shot) / more.error(shot)), 0.0);
    const Timing ours = more.time.times(std::pow(fewer.time.seconds / more.time.seconds, 1 - share));
    return time_row(in_seconds, ours, fmt::format("Cycles {}, {} samples", theirs.version, cycles_samples),
                    theirs.time);
}

}  // namespace karst::bench
